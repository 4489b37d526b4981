"""Keeps the sums current. The audit only marks the hours it changed; they are totalled later."""

import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import starmap
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from audit.core import sums
from audit.core.drift.observations import decode
from audit.core.drift.reading import Reader
from audit.core.sums import Line, Sums
from audit.models import BetJudgement, DaySums, HourSums, Judgement
from audit.totals import lines
from audit.totals.odds import KnowingReader
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.models import Bet, Round
from rounds.projection import projector

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def mark(ledger: Ledger, changes: Iterable[tuple[str, Judgement | None, Judgement]]) -> None:
    """Each change is a game, with a judgement before and after. Call with the journal locked."""
    touched = set()
    for game, before, after in changes:
        if before is None:
            touched.add((game, after.at.timestamp() // 3600))
        elif _may_differ(before, after):
            touched.update((game, each.at.timestamp() // 3600) for each in (before, after))
    if touched:
        changed = {"through": projector.position(ledger), "stale_mark": secrets.randbits(63)}
        rows = [
            HourSums(
                ledger=ledger, game=game, hour=datetime.fromtimestamp(3600 * n, UTC), **changed
            )
            for game, n in sorted(touched)
        ]
        HourSums.objects.bulk_create(
            rows,
            update_conflicts=True,
            update_fields=list(changed),
            unique_fields=["ledger", "game", "hour"],
        )


def stale(ledger: Ledger) -> QuerySet[HourSums]:
    return HourSums.objects.filter(ledger=ledger, stale_mark__isnull=False)


def refresh(ledger: Ledger) -> None:
    """Total all that has changed by now."""
    for day in _stale_days(ledger):
        with exclusive(ledger, "totals"):
            _total_day(ledger, *day)


def step(ledger: Ledger) -> bool:
    """One game's oldest stale day. True if the stale days are more than live play makes."""
    with exclusive(ledger, "totals", wait=False) as held:
        days = _stale_days(ledger) if held else []
        latest = days[-1][1] if days else None
        backlog = [each for each in days if each[1] != latest]
        for game, day in backlog[:1] or days:
            _total_day(ledger, game, day)
    return bool(backlog)


def forget(ledger: Ledger) -> None:
    for model in (HourSums, DaySums):
        model.objects.filter(ledger=ledger).delete()


def of_day(ledger: Ledger, game: str, day: date) -> QuerySet[HourSums]:
    start = datetime.combine(day, time.min, UTC)
    return HourSums.objects.filter(
        ledger=ledger, game=game, hour__range=(start, start + (DAY - HOUR))
    ).order_by("hour")


def within(row: HourSums) -> dict[str, Any]:
    """The filter for an hour's play."""
    period = {"at__gte": row.hour, "at__lt": row.hour + HOUR}
    return {"ledger_id": row.ledger_id, "game": row.game, **period}


def _may_differ(before: Judgement, after: Judgement) -> bool:
    if before.observed != after.observed or before.at != after.at:
        return True
    if not isinstance(after, BetJudgement):
        return False
    # Without an observation, nothing here would show a change of stake.
    return not after.observed or any(getattr(before, f) != getattr(after, f) for f in lines.JUDGED)


def _stale_days(ledger: Ledger) -> list[tuple[str, date]]:
    found = stale(ledger).order_by("hour").values_list("game", "hour")
    return list(dict.fromkeys((game, hour.date()) for game, hour in found))


def _total_day(ledger: Ledger, game: str, day: date) -> None:
    # The marks are read first: whatever is loaded after them is at least as new.
    rows = list(of_day(ledger, game, day))
    reader = KnowingReader(queries.catalogue(ledger, game))
    fresh = [row for row in rows if row.stale_mark is not None]
    if not fresh:
        return
    for row in fresh:
        row.sums = sums.encode(_total_hour(row, reader))
    whole = sums.encode(sums.together(sums.decode(row.sums) for row in rows))
    with transaction.atomic():
        DaySums.objects.update_or_create(
            ledger=ledger, game=game, day=day, defaults={"sums": whole}
        )
        for row in fresh:
            HourSums.objects.filter(pk=row.pk).update(sums=row.sums)
            HourSums.objects.filter(pk=row.pk, stale_mark=row.stale_mark).update(stale_mark=None)


def _total_hour(row: HourSums, reader: Reader) -> Sums:
    rounds = Round.objects.filter(**within(row)).values_list("judgement__observed", flat=True)
    return sums.add_up(reader, _lines(row), (decode(seen) for seen in rounds if seen))


def _lines(row: HourSums) -> Iterator[Line]:
    bets = Bet.objects.filter(**within(row), player__isnull=False, judgement__isnull=False)
    found = bets.order_by("at", "name").values_list(*lines.COLUMNS).iterator(chunk_size=5000)
    return starmap(lines.line_from, found)
