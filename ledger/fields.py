"""Columns that behave alike on SQLite and PostgreSQL."""

from typing import Any, TypeVar

import django_stubs_ext
import msgspec
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

django_stubs_ext.monkeypatch()  # Lets Django's generic classes take type arguments.

_Set = TypeVar("_Set")
_Get = TypeVar("_Get")
_MOST_DIGITS = 80


class NameField(models.TextField[_Set, _Get]):
    """Text that compares bytewise, whatever the database's locale."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> dict[str, str | None]:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


class ExactIntegerField(models.Field[_Set, _Get]):
    """An integer of any size. Ten ether in wei already passes 64 bits."""

    _pyi_private_set_type: int
    _pyi_private_get_type: int
    _pyi_lookup_exact_type: int

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        # SQLite turns a large NUMERIC into a float; a "blob" column keeps what it is given.
        return "numeric" if connection.vendor == "postgresql" else "blob"

    def get_db_prep_value(
        self, value: int | None, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> int | str | None:
        if value is None or -(2**63) <= value < 2**63 or connection.vendor == "postgresql":
            return value
        # SQLite sorts text after every integer, so padding keeps large amounts in order.
        return f"{value:0{_MOST_DIGITS}d}"

    def from_db_value(self, value: Any, *_: object) -> int | None:
        return None if value is None else int(value)


class ListField(models.Field[list[Any], list[Any]]):
    """A short list that is only ever read whole. It is JSON in text, which is the smallest."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(
        self, value: list[Any], connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> str:
        return self.as_text(value)

    @staticmethod
    def as_text(value: list[Any]) -> str:
        return msgspec.json.encode(value).decode()

    def from_db_value(self, value: str | None, *_: object) -> list[Any] | None:
        return None if value is None else msgspec.json.decode(value)
