"""What the service told people, and what they decided, as entries of the ledger's journal.

Tables that people act on are changed only by applying these, so a rebuild gives them back.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TypeVar

import msgspec

from ledger import appending, reading
from ledger.core.entries import Draft, read_envelope
from ledger.models import Ledger

SERVICE = "roundbook"


class Record(msgspec.Struct, kw_only=True, tag_field="type", omit_defaults=True):
    at: datetime


R = TypeVar("R", bound=Record)


class _Tagged(msgspec.Struct):
    type: str


def lock(ledger: Ledger) -> None:
    """Hold this before reading what a record will be decided on. Call inside a transaction."""
    appending.lock(_journal_of(ledger))


def write(ledger: Ledger, records: Sequence[Record], sender: str = SERVICE) -> None:
    prefix = f"{time.time_ns():x}{secrets.token_hex(4)}"
    drafts = [
        Draft(f"{prefix}.{position}", msgspec.json.encode(record))
        for position, record in enumerate(records)
    ]
    appending.append(_journal_of(ledger), appending.seal_all(drafts, sender))


def read(ledger: Ledger, *types: type[R]) -> Iterator[list[tuple[R, str]]]:
    """The records of those types, with their senders, a page at a time."""
    journal = _journal_of(ledger)
    by_tag = {kind.__struct_config__.tag: kind for kind in types}
    for rows in reading.pages(journal, 0, reading.current_size(journal), "body"):
        envelopes = [read_envelope(body) for _, body in rows]
        yield [
            (msgspec.json.decode(envelope.event, type=kind), envelope.sender)
            for envelope in envelopes
            if (kind := by_tag.get(msgspec.json.decode(envelope.event, type=_Tagged).type))
        ]


def _journal_of(ledger: Ledger) -> Ledger:
    assert ledger.journal, "Only an operator's ledger is audited."
    return ledger.journal
