"""From what a sender wrote to an event, or to the reason why it is not one."""

import json
from collections import Counter
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from rounds.core.events import EVENT_TYPES, Event, ProfileCertified
from rounds.core.forms import Invalid, quote, reader_for, suggestion
from rounds.core.values import MAX_NESTING
from rounds.engines.registry import check_rules

# No float is ever made: a number with a point stays exactly as it was written.
_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_READERS = {name: reader_for(form) for name, form in EVENT_TYPES.items()}


def decode_json(text: bytes) -> Any:
    try:
        value = _decode(text)
        if type(value) is dict and _may_repeat_a_key(text, value):
            json.loads(text, object_pairs_hook=_refuse_repeated_keys)
    except RecursionError:
        raise Invalid(f"The JSON is nested more than {MAX_NESTING} deep") from None
    except UnicodeDecodeError:
        raise Invalid("The text is not UTF-8") from None
    except (msgspec.ValidationError, InvalidOperation):
        raise Invalid("A number has too many digits; an amount may have 38") from None
    except ValueError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        raise Invalid(f"Not valid JSON: {cause[:1].lower()}{cause[1:]}") from None
    return value


def parse_event(fields: object) -> Event:
    if type(fields) is not dict:
        raise Invalid(f"An event is a JSON object, not {quote(fields)}")
    fields = fields.copy()
    name = fields.pop("type", None)
    if name is None:
        raise Invalid("The event lacks type")
    if type(name) is not str or name not in _READERS:
        raise Invalid(f"There is no event type {quote(name)}{suggestion(name, _READERS)}")
    try:
        event: Event = _READERS[name](fields)
        event.check()
        if type(event) is ProfileCertified:
            check_rules(event.engine, event.rules)
    except Invalid as invalid:
        raise Invalid(f"{name}{':' if invalid.path else ''} {invalid}") from None
    return event


def _may_repeat_a_key(text: bytes, fields: dict[str, Any]) -> bool:
    """Counting the keys spares nearly every event a second, slower parse."""
    keys = len(fields)
    for nested in (fields.get("params"), fields.get("meta")):
        if type(nested) is dict:
            keys += len(nested)
    return text.count(b'":') != keys


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise Invalid(f"The field {quote(key)} is given twice")
