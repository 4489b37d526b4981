"""A table's cells are all text. Which field a column is says what its text means."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from rounds.core.decoding import decode_json
from rounds.core.events import EVENT_TYPES
from rounds.core.forms import Invalid, quote

_INTEGER = re.compile(r"-?[0-9]{1,60}")
_FREE_TEXT = {"salt", "value", "client_seed", "reason"}
_INTEGERS = {"nonce", "step", "choice", "part", "length", "decimals"}
_FLAGS = {"won", "bonus"}
_OBJECTS = {"params", "meta", "rules", "limits"}
_LISTS = {"profiles", "modes"}
_DECIMAL_RULES = {"return_factor", "growth"}

FIELDS = {"type"} | {name for form in EVENT_TYPES.values() for name in form.__struct_fields__}


class Columns:
    def __init__(self, header: Sequence[str]) -> None:
        self._paths = [_path(heading) for heading in header]
        named = [path for path in self._paths if path != ("",)]
        if twice := [path for path in set(named) if named.count(path) > 1]:
            raise Invalid(f"The header has the column {quote('.'.join(twice[0]))} twice")
        self.width = len(header)
        self._readers = [_reader(path) for path in self._paths]

    def fields(self, row: Sequence[str]) -> dict[str, Any]:
        if len(row) > len(self._paths) and any(cell.strip() for cell in row[len(self._paths) :]):
            raise Invalid(f"The row has {len(row)} cells, but the header has {len(self._paths)}")
        fields: dict[str, Any] = {}
        for path, read, cell in zip(self._paths, self._readers, row, strict=False):
            if _is_absent(cell, path):
                continue
            try:
                _put(fields, path, read(cell))
            except Invalid as invalid:
                raise Invalid(f"In the column {quote('.'.join(path))}: {invalid}") from None
        # An empty cell is absent, but a seed and nonce show that an empty client seed was meant.
        if (
            "seed" in fields
            and "bet" in fields
            and (("client_seed",), "") in zip(self._paths, row, strict=False)
        ):
            fields["client_seed"] = ""
        return fields


def is_header(row: Sequence[str]) -> bool:
    return len({_path(heading)[0] for heading in row} & FIELDS) >= 2


def _path(heading: str) -> tuple[str, ...]:
    """Case is ignored, except in the names that senders choose: currencies, modes and `meta`."""
    field, *inner = [part.strip() for part in heading.split(".")]
    match field.lower(), inner:
        case "meta", _:
            return ("meta", *inner)
        case "limits", [currency, *rest]:
            return ("limits", currency, *map(str.lower, rest))
        case "rules", [rule, mode, *rest] if rule.lower() == "modes":
            return ("rules", "modes", mode, *map(str.lower, rest))
    return (field.lower(), *map(str.lower, inner))


def _is_absent(cell: str, path: tuple[str, ...]) -> bool:
    return (cell if path[0] in _FREE_TEXT else cell.strip()).lower() in ("", "null")


def _reader(path: tuple[str, ...]) -> Callable[[str], object]:
    field = path[0]
    if len(path) > 1:
        is_decimal = field == "rules" and (path[-1] in _DECIMAL_RULES or "modes" in path[:-1])
        return (
            str.strip
            if is_decimal and not path[-1].endswith(("_x100", "rows", "bands"))
            else _inner
        )
    if field in _FREE_TEXT:
        return str
    if field in _INTEGERS or field.endswith("_x100"):
        return _integer
    if field in _FLAGS:
        return _flag
    if field in _OBJECTS:
        return _json
    return _list if field in _LISTS else str.strip


def _integer(cell: str) -> object:
    """Other text is left as it is, for the event's own check to refuse."""
    return int(cell) if _INTEGER.fullmatch(cell.strip()) else cell.strip()


def _flag(cell: str) -> object:
    return {"true": True, "false": False}.get(cell.strip().lower(), cell.strip())


def _json(cell: str) -> object:
    return decode_json(cell.encode(errors="surrogateescape"))


def _list(cell: str) -> object:
    return _json(cell) if cell.lstrip().startswith("[") else [cell.strip()]


def _inner(cell: str) -> object:
    if cell.lstrip().startswith(("[", "{")):
        return _json(cell)
    value = _integer(cell)
    return _flag(value) if isinstance(value, str) else value


def _put(fields: dict[str, Any], path: tuple[str, ...], value: object) -> None:
    for part in path[:-1]:
        fields = fields.setdefault(part, {})
        if not isinstance(fields, dict):
            raise Invalid("another column gives the same field")
    if path[-1] in fields:
        raise Invalid("another column gives the same field")
    fields[path[-1]] = value
