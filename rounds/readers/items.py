from rounds.core.decoding import decode_json
from rounds.core.forms import Invalid

MAX_LINE_BYTES = 1024 * 1024

# A line's number, and its decoded fields or the `Invalid` that says why it has none.
Item = tuple[int, object]


def too_long() -> Invalid:
    return Invalid(f"One event's text is at most {MAX_LINE_BYTES:,} bytes")


def json_item(line: int, text: bytes | None) -> Item:
    """`text` is None where it was too long to keep."""
    try:
        return line, too_long() if text is None else decode_json(text)
    except Invalid as invalid:
        return line, invalid
