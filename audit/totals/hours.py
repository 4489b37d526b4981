"""Keeps the sums current. The audit only marks the hours it changed; they are totalled later."""

import secrets
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import starmap
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import QuerySet

from audit.core import sums
from audit.core.drift.interpreting import Reader
from audit.core.drift.observations import decode
from audit.core.sums import Line, Sums
from audit.models import BetJudgement, DaySums, HourSums, Judgement, SumsBasis
from audit.totals import bases, lines
from audit.totals.daily import ALL_DAYS, Window
from audit.totals.pricing import reader_of
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.models import Bet, Round
from rounds.projection import projector

HOUR = timedelta(hours=1)
_STEP_SECONDS = 1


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


def refresh(ledger: Ledger, window: Window = ALL_DAYS, game: str | None = None) -> None:
    """Total all of that play that has changed by now."""
    bases.mark_changed(ledger)
    rows = stale(ledger).filter(hour__range=window.moments, **{"game": game} if game else {})
    for day in _days_of(rows):
        with exclusive(ledger, "totals"):
            _total_day(ledger, *day)


def step(ledger: Ledger) -> bool:
    """The oldest stale days, for a second or so. True if it ran out of time."""
    deadline, failure = time.monotonic() + _STEP_SECONDS, None
    with exclusive(ledger, "totals", wait=False) as held:
        if not held:
            return False
        bases.mark_changed(ledger)
        days = _days_of(stale(ledger))
        failed: set[str] = set()
        for game, day in (each for each in days if each[0] not in failed):
            try:
                _total_day(ledger, game, day)
            except DatabaseError:
                raise
            except Exception as error:  # One game's trouble must not leave the others stale.
                failure = error
                failed.add(game)
            # Live play makes the newest day stale again at once, so that day is never a backlog.
            if time.monotonic() > deadline and day < days[-1][1] and game not in failed:
                return True
    if failure:
        raise failure
    return False


def forget(ledger: Ledger) -> None:
    for model in (HourSums, DaySums, SumsBasis):
        model.objects.filter(ledger=ledger).delete()


def of_day(ledger: Ledger, game: str, day: date) -> QuerySet[HourSums]:
    rows = HourSums.objects.filter(ledger=ledger, game=game, hour__range=Window(day, day).moments)
    return rows.order_by("hour")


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


def _days_of(rows: QuerySet[HourSums]) -> list[tuple[str, date]]:
    found = rows.order_by("hour").values_list("game", "hour")
    return list(dict.fromkeys((game, hour.date()) for game, hour in found))


def _total_day(ledger: Ledger, game: str, day: date) -> None:
    # The marks are read first: whatever is loaded after them is at least as new.
    rows = list(of_day(ledger, game, day))
    reader = reader_of(queries.catalogue(ledger, game))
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
    bets = lines.judged(Bet.objects.filter(**within(row)))
    found = bets.order_by("at", "name").values_list(*lines.COLUMNS).iterator(chunk_size=5000)
    return starmap(lines.line_from, found)
