"""The stored observations: reading them in order, and noting which are new or have changed."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from audit.core.drift.observations import Observation, decode
from audit.models import Judgement, WatchedGame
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
    if not earliest:
        return
    watches = WatchedGame.objects.select_for_update().filter(ledger=ledger, game__in=earliest)
    stale_from = dict(watches.values_list("game", "stale_from"))
    WatchedGame.objects.bulk_create(
        [
            WatchedGame(ledger=ledger, game=game, stale_from=at)
            for game, at in earliest.items()
            if (known := stale_from.get(game)) is None or at < known
        ],
        update_conflicts=True,
        update_fields=["stale_from"],
        unique_fields=["ledger", "game"],
    )


def next_batch(watch: WatchedGame, after: datetime | None) -> Batch | None:
    """The next play in time. It never ends within a tie."""
    sources = [
        _play(watch, model).filter(**{"at__gt": after} if after else {}) for model in (Bet, Round)
    ]
    times = [source.order_by("at").values_list("at", flat=True) for source in sources]
    cut_short = [at for some in times for at in some[BATCH - 1 : BATCH]]
    if not (ends := cut_short or [at for some in times for at in some.reverse()[:1]]):
        return None
    through = min(ends) if cut_short else max(ends)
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
    watch: WatchedGame,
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


def _play(watch: WatchedGame, model: type[Bet | Round]) -> QuerySet[Any]:
    return model.objects.filter(ledger_id=watch.ledger_id, game=watch.game)
