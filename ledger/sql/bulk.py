"""Reading and writing thousands of rows in one statement, at the database's own speed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from django.db import DEFAULT_DB_ALIAS, connection, connections, models

from ledger.fields import ExactIntegerField, ListField
from ledger.sql.dialect import Row, dialect

M = TypeVar("M", bound=models.Model)
Key = tuple[str | int, ...]
_Converter = Callable[[Any], Any]


def insert_rows(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Insert tuples that hold every column, in the model's order."""
    if rows:
        fields = _fields(model)
        dialect().insert(model._meta.db_table, fields, _convert(rows, map(_to_database, fields)))


def insert(instances: Sequence[models.Model]) -> None:
    if instances:
        model = type(instances[0])
        as_row = attrgetter(*(field.attname for field in _fields(model)))
        insert_rows(model, list(map(as_row, instances)))


def replace(instances: Sequence[models.Model], existing_ids: Collection[int]) -> None:
    """Write instances, of which those with the given ids are there already."""
    if existing_ids:
        meta = instances[0]._meta
        table, id_column = meta.db_table, meta.pk.column
        found = _query(table, f'"{id_column}"', f'"{id_column}" = {{0}}', (0,))
        with connection.cursor() as cursor:
            keys = _as_json([(id_,) for id_ in existing_ids])
            cursor.execute(f'DELETE FROM {table} WHERE "{id_column}" IN ({found})', [keys])
    insert(instances)


def probe(
    model: type[models.Model], columns: Sequence[str], where: str, keys: Collection[Key]
) -> list[Row]:
    """The rows that match any key. In `where`, `{0}`, `{1}`… stand for a key's parts."""
    if not keys:
        return []
    fields = _named(model, columns)
    query = _query(model._meta.db_table, select_list(model, columns), where, next(iter(keys)))
    return list(_convert(dialect().fetch(query, [_as_json(keys)]), map(_from_database, fields)))


def find(model: type[M], by: Sequence[str], keys: Collection[Key]) -> list[M]:
    """The instances whose columns `by` equal any key. An index must lead with those columns."""
    columns = [field.attname for field in _fields(model)]
    return [model(*row) for row in probe(model, columns, equal(*by), keys)]


def equal(*columns: str) -> str:
    """The `where` in which each column equals its part of the key."""
    return " AND ".join(f'"{column}" = {{{part}}}' for part, column in enumerate(columns))


def select_list(model: type[models.Model], columns: Sequence[str]) -> str:
    # Whoever edits a row in SQLite can leave text where the bytes were.
    return ", ".join(
        f'CAST("{field.column}" AS {field.db_type(connection)})'
        if isinstance(field, models.BinaryField)
        else f'"{field.column}"'
        for field in _named(model, columns)
    )


def _named(model: type[models.Model], columns: Sequence[str]) -> list["models.Field[Any, Any]"]:
    by_name = {field.attname: field for field in _fields(model)}
    return [by_name[column] for column in columns]


def _query(table: str, columns: str, where: str, sample: Key) -> str:
    parts = [dialect().key_part(position, type(part)) for position, part in enumerate(sample)]
    return dialect().for_each_key(columns, table, where.format(*parts))


def _as_json(keys: Collection[Key]) -> str:
    return msgspec.json.encode(list(keys)).decode()


@cache
def _fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    return list(model._meta.concrete_fields)


def _to_database(field: "models.Field[Any, Any]") -> _Converter | None:
    database = connections[DEFAULT_DB_ALIAS]
    on_sqlite = database.vendor == "sqlite"
    if isinstance(field, ListField) or (on_sqlite and isinstance(field, ExactIntegerField)):
        return lambda value: field.get_db_prep_value(value, database)
    if on_sqlite and isinstance(field, models.DateTimeField):
        return _as_naive_text
    return None


def _from_database(field: "models.Field[Any, Any]") -> _Converter | None:
    if isinstance(field, ListField | ExactIntegerField):
        return field.from_db_value
    if connection.vendor == "sqlite" and isinstance(field, models.DateTimeField):
        return lambda naive: naive and naive.replace(tzinfo=UTC)
    if connection.vendor == "sqlite" and isinstance(field, models.BooleanField):
        return lambda flag: flag if flag is None else bool(flag)
    return None


def _as_naive_text(moment: datetime | None) -> str | None:
    return str(moment.astimezone(UTC)).removesuffix("+00:00") if moment else None


def _convert(rows: Sequence[Row], converters: Iterable[_Converter | None]) -> Iterable[Row]:
    converters = list(converters)
    if not rows or not any(converters):
        return rows
    columns = zip(converters, zip(*rows, strict=True), strict=True)
    converted = [map(convert, column) if convert else column for convert, column in columns]
    return zip(*converted, strict=True)
