"""When each stretch of entries happened, so that a search of a period can pass over the others."""

from collections.abc import Sequence
from itertools import groupby

from ledger.models import Ledger
from ledger.sql import bulk
from rounds.core.stored import Recorded
from rounds.models import Stretch, id_for


def note(ledger: Ledger, entries: Sequence[Recorded]) -> None:
    stretches = []
    for number, some in groupby(entries, lambda entry: entry.index // Stretch.ENTRIES):
        times, id_ = [entry.event.at for entry in some], id_for(ledger.pk, number * Stretch.ENTRIES)
        stretches.append(Stretch(id_, ledger.pk, min(times), max(times)))
    first = stretches[0]
    begun = bulk.find(Stretch, ["id"], [(first.id,)])
    for before in begun:
        first.earliest = min(first.earliest, before.earliest)
        first.latest = max(first.latest, before.latest)
    bulk.replace(stretches, [before.id for before in begun])
