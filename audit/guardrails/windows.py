"""The regulator's table: actual against theoretical RTP over a window, and its daily check."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec.structs import astuple

from audit import journal
from audit.core.drift.expecting import expected
from audit.core.drift.reading import SIMULATE_AFTER_PLAYS, Habits, Reader
from audit.core.drift.totals import Totalling, Totals
from audit.guardrails import feed
from audit.models import DayTotals, RtpCheck, Watch
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.models import Game

DIMENSIONS = ("game", "profile", "stake", "channel")
CALENDAR = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
ROLLING_DAYS = 30
_MOST_ROWS_RECORDED = 60


class Window(NamedTuple):
    first: date
    last: date

    @classmethod
    def of(cls, first: date | None, last: date | None, days: int = ROLLING_DAYS) -> "Window":
        """With no first day, it is so many days to the last, which is today unless given."""
        last = last or timezone.now().date()
        return cls(first or date.fromordinal(max(last.toordinal() - days + 1, 1)), last)


class Checked(journal.Record, kw_only=True, tag="rtp.checked"):
    game: str
    first: date
    last: date
    rows: list[dict[str, Any]]  # None at all means that there was no play.


def table(
    ledger: Ledger,
    window: Window,
    by: str = "game",
    each: str | None = None,
    game: str | None = None,
) -> list[dict[str, Any]]:
    """A row for each game, slice and currency: for the window, or `each` day, month or year."""
    refresh(ledger)
    days = DayTotals.objects.filter(watch__ledger=ledger, dimension=by, day__range=window)
    days = days.filter(watch__game=game) if game else days
    sums: dict[tuple[str, str, str, str], Totals] = defaultdict(Totals)
    for name, day, value, currency, totals in days.order_by("day").values_list(
        "watch__game", "day", "value", "currency", "totals"
    ):
        period = day.strftime(CALENDAR[each]) if each else f"{window.first}/{window.last}"
        sums[name, period, value, currency] += Totals(*totals)
    return [
        {
            "game": name,
            "period": period,
            "by": by,
            "slice": value,
            "currency": currency,
            **totals.figures(),
        }
        for (name, period, value, currency), totals in sorted(sums.items(), key=itemgetter(0))
    ]


def check_daily(ledger: Ledger) -> None:
    """Of the 30 days to yesterday, for every game: a quiet or unplayed one is recorded too."""
    now = timezone.now()
    window = Window.of(None, now.date() - timedelta(days=1))
    done = RtpCheck.objects.filter(ledger=ledger, day=window.last).values_list("game", flat=True)
    for game in sorted(
        set(Game.objects.filter(ledger=ledger).values_list("name", flat=True)) - set(done)
    ):
        rows = [row for by in DIMENSIONS for row in table(ledger, window, by, game=game)]
        rows.sort(key=lambda row: (row["by"] != "game", row["within_weighted_tolerance"]))
        record = Checked(
            at=now, game=game, first=window.first, last=window.last, rows=rows[:_MOST_ROWS_RECORDED]
        )
        with transaction.atomic():
            journal.write(ledger, [record])
            _keep(ledger, record)


def checks(ledger: Ledger) -> QuerySet[RtpCheck]:
    return RtpCheck.objects.filter(ledger=ledger).order_by("day", "game")


def check_as_json(check: RtpCheck) -> dict[str, Any]:
    outside = sum(not row["within_weighted_tolerance"] for row in check.rows)
    result = (
        f"{outside} of {len(check.rows)} rows outside the weighted tolerance"
        if check.rows
        else "No play"
    )
    return {name: getattr(check, name) for name in ("game", "day", "checked_at", "rows")} | {
        "result": result
    }


def restore_from_journal(ledger: Ledger) -> None:
    RtpCheck.objects.filter(ledger=ledger).delete()
    for page in journal.read(ledger, Checked):
        for record, _ in page:
            _keep(ledger, record)


def refresh(ledger: Ledger) -> None:
    """Total again each day from the first that has changed."""
    with exclusive(ledger, "totals"):
        for watch in Watch.objects.filter(ledger=ledger, totals_stale_from__isnull=False):
            with transaction.atomic():
                # Dropped with the mark, so that a crash leaves a gap for the next refresh to fill.
                stale_from = Watch.objects.select_for_update().get(pk=watch.pk).totals_stale_from
                assert stale_from
                watch.days.filter(day__gte=stale_from.date()).delete()
                Watch.objects.filter(pk=watch.pk).update(totals_stale_from=None, is_totalling=True)
        for watch in Watch.objects.filter(ledger=ledger, is_totalling=True):
            _total_new_days(ledger, watch)
            Watch.objects.filter(pk=watch.pk).update(is_totalling=False)


def _total_new_days(ledger: Ledger, watch: Watch) -> None:
    latest = watch.days.order_by("day").values_list("day", flat=True).last()
    after = datetime.combine(latest, time.max, UTC) if latest else None
    profiles = queries.catalogue(ledger, watch.game).profiles
    reader = Reader(profiles, Habits(plays=dict.fromkeys(profiles, SIMULATE_AFTER_PLAYS)))
    for day, played in groupby(feed.since(watch, after), lambda seen: seen.at.date()):
        slices: dict[tuple[str, str, str], Totalling] = defaultdict(Totalling)
        for seen in played:
            if expectation := expected(reader, seen):
                values = ("", seen.profile, seen.stake_level, seen.channel or "")
                for dimension, value in zip(DIMENSIONS, values, strict=True):
                    slices[dimension, value, seen.currency].add(seen, expectation)
        DayTotals.objects.bulk_create(
            DayTotals(
                watch=watch,
                day=day,
                dimension=dimension,
                value=value,
                currency=currency,
                totals=list(astuple(each.totals())),
            )
            for (dimension, value, currency), each in slices.items()
        )


def _keep(ledger: Ledger, record: Checked) -> None:
    kept = {"checked_at": record.at, "rows": record.rows}
    RtpCheck.objects.update_or_create(
        ledger=ledger, game=record.game, day=record.last, defaults=kept
    )
