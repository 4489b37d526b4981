"""Finding entries by what their events say."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from ledger import reading
from ledger.models import Entry, Ledger
from ledger.sql import bulk
from rounds.core.identity import KEY_SEPARATOR
from rounds.core.stored import Recorded, decode_entry
from rounds.models import Bet
from rounds.projection import projector

MOST_SCANNED = 100_000
_SCAN_PAGE = 2000


class Found(NamedTuple):
    entries: list[tuple[Recorded, bytes]]
    resume_at: int | None


def search(
    ledger: Ledger,
    wanted: Mapping[str, str],
    *,
    start: int = 0,
    limit: int = 100,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Found:
    """Entries whose fields equal those wanted. It may stop short, and then says where to resume."""
    found: list[tuple[Recorded, bytes]] = []
    for scanned, (index, body) in enumerate(_candidates(ledger, wanted, start)):
        if len(found) == limit or scanned == MOST_SCANNED:
            return Found(found, index)
        entry = decode_entry(index, body)
        at = entry.event.at
        in_period = not (since and at < since) and not (until and at >= until)
        if in_period and all(_field(entry, name) == value for name, value in wanted.items()):
            found.append((entry, body))
    return Found(found, None)


def _field(entry: Recorded, name: str) -> Any:
    if name == "type":
        return entry.event.type_name()
    return entry.sender if name == "sender" else getattr(entry.event, name, None)


def _candidates(ledger: Ledger, wanted: Mapping[str, str], start: int) -> Iterator[Any]:
    """Uses an index where one serves, and reads the entries in order where none does."""
    size = reading.current_size(ledger)
    indexes: list[int] = []
    scan_from = start
    if "id" in wanted:
        keys = (wanted["id"] + KEY_SEPARATOR, wanted["id"] + chr(ord(KEY_SEPARATOR) + 1))
        where = 'ledger_id = {0} AND "key" >= {1} AND "key" < {2}'
        indexes = [index for (index,) in bulk.probe(Entry, ["index"], where, [(ledger.pk, *keys)])]
        scan_from = size
    elif column := next((c for c in ("bet", "player") if c in wanted), None):
        # Conflicting attempts belong to no bet, so they are found by their id alone.
        scan_from = max(start, projector.position(ledger))
        where = bulk.equal("ledger_id", "name" if column == "bet" else column)
        rows = bulk.probe(Bet, ["entries"], where, [(ledger.pk, wanted[column])])
        indexes = [index for (some,) in rows for index in some if index < scan_from]

    indexes = sorted(index for index in indexes if index >= start)
    for first in range(0, len(indexes), _SCAN_PAGE):
        some = indexes[first : first + _SCAN_PAGE]
        bodies = reading.bodies_by_index(ledger, some)
        yield from ((index, bodies[index]) for index in some if index in bodies)
    for first in range(scan_from, size, _SCAN_PAGE):
        yield from reading.page(ledger, first, min(first + _SCAN_PAGE, size), "body")
