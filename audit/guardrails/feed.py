"""The stored observations: reading them in order, and noting which are new or have changed."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from audit.core.drift.observations import Observation, decode
from audit.models import Judgement, Watch
from ledger.models import Ledger
from rounds.models import Bet, Round

BATCH = 20_000
_OBSERVED = "judgement__observed"


class Batch(NamedTuple):
    observations: list[Observation]
    through: datetime
    is_last: bool


def note(ledger: Ledger, changes: Iterable[tuple[str, Judgement | None, Judgement]]) -> None:
    """Each change is a game, with a judgement before and after. Call with the journal locked."""
    earliest: dict[str, datetime] = {}
    for game, before, after in changes:
        if (before.observed if before else None) != after.observed:
            at = min(before.at, after.at) if before else after.at
            earliest[game] = min(at, earliest.get(game, at))
    for game, at in earliest.items():
        watch, _ = Watch.objects.select_for_update().get_or_create(ledger=ledger, game=game)
        watch.stale_from = min(at, watch.stale_from or at)
        watch.save()


def next_batch(watch: Watch, after: datetime | None) -> Batch | None:
    """The next play in time. It never ends within a tie."""
    sources = [
        _play(watch, model).filter(**{"at__gt": after} if after else {}) for model in (Bet, Round)
    ]
    times = [list(source.order_by("at").values_list("at", flat=True)[:BATCH]) for source in sources]
    if not any(times):
        return None
    cut_short = [some[-1] for some in times if len(some) == BATCH]
    through = min(cut_short) if cut_short else max(some[-1] for some in times if some)
    rows = [
        (at, position, name, observed)
        for position, source in enumerate(sources)
        for at, name, observed in source.filter(at__lte=through).values_list(
            "at", "name", _OBSERVED
        )
        if observed
    ]
    return Batch([decode(row[-1]) for row in sorted(rows)], through, not cut_short)


def latest(
    watch: Watch,
    model: type[Bet | Round],
    through: datetime,
    most: int,
    start: datetime | None = None,
) -> list[Observation]:
    """Oldest first."""
    rows = _play(watch, model).filter(at__lte=through, judgement__observed__isnull=False)
    rows = rows.filter(at__gte=start) if start else rows
    return [
        decode(seen)
        for seen in rows.order_by("-at", "-name").values_list(_OBSERVED, flat=True)[:most]
    ][::-1]


def _play(watch: Watch, model: type[Bet | Round]) -> QuerySet[Any]:
    return model.objects.filter(ledger_id=watch.ledger_id, game=watch.game)
