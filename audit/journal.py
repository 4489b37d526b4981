"""What the service told people, and what they decided, as entries of the ledger's journal.

Tables that people act on are changed only by applying these, so a rebuild gives them back.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import TypeVar

import msgspec

from ledger import appending, reading
from ledger.core.entries import Draft, read_envelope
from ledger.models import Ledger
from rounds.core.forms import Invalid
from rounds.core.values import read_text

SERVICE = "roundbook"


class Record(msgspec.Struct, kw_only=True, tag_field="type", omit_defaults=True):
    at: datetime


R = TypeVar("R", bound=Record)


class _Tagged(msgspec.Struct):
    type: str


def lock(ledger: Ledger) -> None:
    """Hold this before reading what a record will be decided on. Call inside a transaction.

    It also orders the writers of what changes with such records: tallies, sums and the outbox.
    """
    appending.lock(_journal_of(ledger))


def write(ledger: Ledger, records: Sequence[Record], sender: str = SERVICE) -> None:
    drafts = [Draft(key_of(event), event) for event in map(msgspec.json.encode, records)]
    appending.append(_journal_of(ledger), appending.wrap_all(drafts, sender))


def write_one(ledger: Ledger, record: Record, sender: str = SERVICE) -> int:
    """Returns its entry's index. Call inside a transaction."""
    write(ledger, [record], sender)
    return size(ledger) - 1


def check_reason(reason: str) -> None:
    """Why someone decided something, which is kept for good."""
    try:
        if not read_text(reason).strip():
            raise Invalid("must be given")
        if "\0" in reason:
            raise Invalid("must not hold U+0000")
    except Invalid as invalid:
        raise invalid.under("reason") from None


def key_of(event: bytes) -> str:
    """A record has its time in it, so only the very same record has the same key."""
    return sha256(event).hexdigest()[:32]


def size(ledger: Ledger) -> int:
    return reading.current_size(_journal_of(ledger))


def read(
    ledger: Ledger, *types: type[R], span: range | None = None
) -> Iterator[list[tuple[R, str]]]:
    """The records of those types, with their senders, a page at a time."""
    for page in read_numbered(ledger, *types, span=span):
        yield [(record, sender) for _, record, sender in page]


def read_numbered(
    ledger: Ledger, *types: type[R], span: range | None = None
) -> Iterator[list[tuple[int, R, str]]]:
    span = range(size(ledger)) if span is None else span
    by_tag = {kind.__struct_config__.tag: kind for kind in types}
    for rows in reading.pages(_journal_of(ledger), span.start, span.stop, "body"):
        envelopes = [(index, read_envelope(body)) for index, body in rows]
        yield [
            (index, msgspec.json.decode(envelope.event, type=kind), envelope.sender)
            for index, envelope in envelopes
            if (kind := by_tag.get(msgspec.json.decode(envelope.event, type=_Tagged).type))
        ]


def _journal_of(ledger: Ledger) -> Ledger:
    assert ledger.journal, "Only an operator's ledger is audited."
    return ledger.journal
