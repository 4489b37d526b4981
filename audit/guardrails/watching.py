from datetime import datetime
from itertools import pairwise

import msgspec
from django.conf import settings
from django.db import transaction

from audit.core.monitor import Monitor
from audit.guardrails import alerts
from audit.models import Snapshot, Watch
from ledger.core.progress import Progress, unwatched
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.engines.crash import Crash
from rounds.models import Round

_BATCH = 20_000


def catch_up(ledger: Ledger, progress: Progress = unwatched, *, wait: bool = False) -> None:
    with exclusive(ledger, "guardrails", wait=wait) as held:
        behind = list(Watch.objects.filter(ledger=ledger, is_behind=True)) if held else []
        for done, watch in enumerate(behind):
            progress("Running guardrails", done, len(behind))
            _catch_up(ledger, watch)


def forget(ledger: Ledger) -> None:
    Watch.objects.filter(ledger=ledger).delete()
    alerts.restore_from_journal(ledger)


def _catch_up(ledger: Ledger, watch: Watch) -> None:
    with transaction.atomic():
        watch = Watch.objects.select_for_update().get(pk=watch.pk)
        if watch.stale_from:
            watch.snapshots.filter(through__gte=watch.stale_from).delete()
            watch.stale_from = None
            watch.save()
    latest = watch.snapshots.order_by("through").last()
    monitor = msgspec.msgpack.decode(latest.state, type=Monitor) if latest else Monitor()
    through, observed = (latest.through, latest.observed) if latest else (None, 0)
    while batch := _observe(ledger, watch.game, monitor, through):
        through, observed = batch[0], observed + batch[1]
        state = msgspec.msgpack.encode(monitor)
        Snapshot.objects.create(watch=watch, through=through, observed=observed, state=state)
        _thin(watch)
    with transaction.atomic():
        alerts.reconcile(ledger, watch.game, monitor.episodes())
        Watch.objects.filter(pk=watch.pk, stale_from=None).update(is_behind=False)


def _observe(
    ledger: Ledger, game: str, monitor: Monitor, after: datetime | None
) -> tuple[datetime, int] | None:
    rounds = Round.objects.filter(ledger=ledger, game=game).order_by("at")
    rounds = rounds.filter(at__gt=after) if after else rounds
    times = list(rounds.values_list("at", flat=True)[:_BATCH])
    if not times:
        return None
    columns = ("judgement__ended_at", "judgement__reported_bust_x100", "judgement__profile")
    rows = rounds.filter(at__lte=times[-1], judgement__ended_at__isnull=False).order_by(
        "at", "name"
    )
    crashes = {
        name: (
            float(1 - engine.chance_of_reaching(101)),
            float(profile.certificate.rtp_percent) / 100,
        )
        for name, profile in queries.catalogue(ledger, game).profiles.items()
        if isinstance(engine := profile.engine, Crash) and engine.chance_of_reaching(101) < 1
    }
    for ended_at, bust_x100, profile in rows.values_list(*columns):
        if profile in crashes:
            budget = settings.ROUNDBOOK_ROUNDS_PER_FALSE_ALARM
            monitor.observe(ended_at, bust_x100 <= 100, *crashes[profile], budget)
    return times[-1], len(times)


def _thin(watch: Watch) -> None:
    """Keep snapshots further apart the older they are, so a rewind costs about its lateness."""
    newest_first = list(watch.snapshots.order_by("-through").values_list("pk", "observed"))
    head = kept = newest_first[0][1]
    dropped = []
    for (pk, observed), (_, older) in pairwise(newest_first[1:]):
        if kept - older <= head - kept:
            dropped.append(pk)
        else:
            kept = observed
    Snapshot.objects.filter(pk__in=dropped).delete()
