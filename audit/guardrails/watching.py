"""Brings each game's monitor up to its newest play, rewinding first if late events ask for it."""

import logging
from copy import deepcopy
from itertools import pairwise
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from django.utils import timezone

from audit.core.drift import narrating
from audit.core.drift.departures import COLUMNS, WATCHES
from audit.core.drift.interpreting import Reader
from audit.core.drift.monitor import LAYOUT, Alarm, Budget, Monitor
from audit.core.episodes import DRIFT_METRICS, Episode
from audit.guardrails import alerts, feed, simulations, standing
from audit.models import SetAside, Snapshot, WatchedGame
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.core.catalogue import Catalogue
from rounds.models import Bet, Round

log = logging.getLogger(__name__)

_LOOK_BACK = (4000, 32_000, 200_000)
_OF_BETS = ("short", "over", "void")


def step(ledger: Ledger, *, wait: bool = False) -> bool:
    """One batch for each game that is behind. True if any has more to do."""
    with exclusive(ledger, "guardrails", wait=wait) as held:
        if not held:
            return False
        more = [
            _advance_apart(ledger, watch)
            for watch in WatchedGame.objects.filter(WatchedGame.BEHIND, ledger=ledger)
        ]
        standing.report_findings(ledger)
    return any(more)


def _advance_apart(ledger: Ledger, watch: WatchedGame) -> bool:
    """A game whose monitor raises an error is set aside, and the others are still watched."""
    ours: dict[str, Any] = {"ledger": ledger, "kind": "WatchedGame", "subject_id": watch.pk}
    try:
        has_more = _advance(ledger, watch)
    except DatabaseError:
        raise
    except Exception as error:
        log.exception("Set aside the guardrails of %s in %s", watch.game, ledger.name)
        facts = {"game": watch.game, "subject": f"game:{watch.game}", "error": ascii(error)[:1000]}
        SetAside.objects.update_or_create(**ours, defaults=facts | {"at": timezone.now()})
        return False
    SetAside.objects.filter(**ours).delete()
    return has_more


def _advance(ledger: Ledger, watch: WatchedGame) -> bool:
    if not watch.is_in_pass:
        _rewind(watch)
    watch.snapshots.exclude(layout=LAYOUT).delete()
    catalogue, latest = (
        queries.catalogue(ledger, watch.game),
        watch.snapshots.order_by("through").last(),
    )
    budget = Budget(
        settings.ROUNDBOOK_ROUNDS_PER_FALSE_ALARM, settings.ROUNDBOOK_BETS_PER_FALSE_ALARM
    )
    saved = bytes(latest.state) if latest else None
    monitor = Monitor(catalogue.profiles, budget, saved, simulations.kept)
    if batch := feed.next_batch(watch, latest.through if latest else None):
        observations, through, is_last = batch
        for seen in observations:
            monitor.observe(seen)
        for alarm in (alarm for alarm in monitor.alarms if alarm.account is None):
            _give_account(ledger, watch, catalogue, alarm)
        observed = len(observations) + (latest.observed if latest else 0)
        Snapshot.objects.create(
            watch=watch, through=through, observed=observed, layout=LAYOUT, state=monitor.saved()
        )
        _thin(watch)
        if not is_last:
            return True
    with transaction.atomic():
        episodes = list(map(_episode, monitor.alarms))
        alerts.reconcile(ledger, watch.game, DRIFT_METRICS, episodes, monitor.forgotten_through)
        WatchedGame.objects.filter(pk=watch.pk).update(is_in_pass=False)
    return False


def _rewind(watch: WatchedGame) -> None:
    with transaction.atomic():
        locked = WatchedGame.objects.select_for_update().get(pk=watch.pk)
        watch.snapshots.filter(through__gte=locked.stale_from).delete()
        WatchedGame.objects.filter(pk=watch.pk).update(stale_from=None, is_in_pass=True)


def _give_account(ledger: Ledger, watch: WatchedGame, catalogue: Catalogue, alarm: Alarm) -> None:
    of_rounds = alarm.is_shared and COLUMNS[alarm.column].family.feature not in _OF_BETS
    reader = Reader(catalogue.profiles, deepcopy(alarm.habits), simulations.kept)
    for most in _LOOK_BACK:
        played = feed.latest(watch, Round if of_rounds else Bet, alarm.placed_at, most)
        stretch = narrating.since_onset(alarm, reader, played)
        if len(played) < most or (stretch and stretch[0][0].at > played[most // 4].at):
            break
    if of_rounds:
        played += feed.latest(
            watch, Bet, alarm.placed_at, _LOOK_BACK[-1], stretch[0][0].at if stretch else None
        )
    alarm.account = narrating.account_of(
        alarm, stretch, played, reader, catalogue, queries.currencies(ledger)
    )


def _episode(alarm: Alarm) -> Episode:
    assert alarm.account
    return Episode(
        metric=WATCHES[alarm.watch].metric,
        direction=WATCHES[alarm.watch].direction,
        segment=dict([alarm.segment]) if alarm.segment else None,
        at=alarm.at,
        resolved_at=alarm.resolved_at,
        message=alarm.account.message,
        evidence=alarm.account.evidence,
    )


def _thin(watch: WatchedGame) -> None:
    """Keep snapshots further apart the older they are, so a rewind costs about its lateness."""
    newest_first = list(watch.snapshots.order_by("-through").values_list("pk", "observed"))
    head = kept = newest_first[0][1]
    dropped = []
    for (pk, observed), (_, older) in pairwise(newest_first[1:]):
        if kept - older <= head - kept or observed == kept:
            dropped.append(pk)
        else:
            kept = observed
    Snapshot.objects.filter(pk__in=dropped).delete()
