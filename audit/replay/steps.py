"""The steps that feed the queue. Each does one batch, and says how large it was."""

import time
from collections.abc import Iterable
from datetime import datetime
from functools import partial

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from audit import findings
from audit.core.hints import EXPLAINED
from audit.models import BetJudgement, FindingRecord, Replays, RoundJudgement
from audit.replay import queue
from audit.replay.queue import Cause
from ledger import reading
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds import queries
from rounds.models import Bet, Currency, Profile, Round, Seed, Subject
from rounds.projection import projector, proving
from rounds.projection.gathering import Touch

_BRIEF_SECONDS = 2


def cutoff(as_of: datetime | None = None) -> datetime:
    """What has been quiet since this moment is past its grace period."""
    return (as_of or timezone.now()) - settings.ROUNDBOOK_GRACE


def project(ledger: Ledger, *, wait: bool = False) -> int:
    with exclusive(ledger, "project", wait=wait) as held:
        entries = projector.read_next(ledger) if held else []
        if entries:
            with queue.revising(ledger) as touch:
                projector.apply(ledger, entries, partial(_route, ledger, touch))
    return len(entries)


def prove(ledger: Ledger, *, wait: bool = False) -> int:
    with exclusive(ledger, "prove", wait=wait) as held:
        checked = proving.check_next(ledger) if held else None
        if checked:
            with queue.revising(ledger) as touch:
                proving.save(ledger, checked, touch)
    return len(checked.links) if checked else 0


def catch_up_briefly(ledger: Ledger) -> None:
    """So that someone who asks about an event just sent is answered, even with no worker up."""
    size, deadline = reading.current_size(ledger), time.monotonic() + _BRIEF_SECONDS
    while projector.position(ledger) < size and time.monotonic() < deadline:
        project(ledger, wait=True)
    while proving.next_is_quick(ledger, before_entry=size) and time.monotonic() < deadline:
        if not prove(ledger):
            time.sleep(0.02)  # Someone else is at it.


def resume_after_rebuild(ledger: Ledger) -> None:
    rebuilt_to = queue.state(ledger).rebuilding_to
    if rebuilt_to is None or projector.position(ledger) < rebuilt_to:
        return
    if not proving.unchecked(ledger).exists():
        Replays.objects.filter(ledger=ledger, rebuilding_to=rebuilt_to).update(
            rebuilding_to=None, rebuilt_at_revision=F("revision")
        )


def is_rebuilding(ledger: Ledger) -> bool:
    replays = queue.state(ledger)
    unjudged = queue.waiting(ledger).filter(revision__lte=replays.rebuilt_at_revision)
    return replays.rebuilding_to is not None or unjudged.exists()


def sweep(ledger: Ledger, cutoff: datetime) -> None:
    """Queue whatever the grace clock has changed its mind about."""
    sides = (Q(waiting_since__lte=cutoff), Q(overdue_since__gt=cutoff))
    changed = [
        (
            model,
            judgements.objects.filter(side, ledger=ledger).values_list("pk", flat=True),
        )
        for model, judgements in ((Round, RoundJudgement), (Bet, BetJudgement))
        for side in sides
    ]
    if any(ids.exists() for _, ids in changed):
        with queue.revising(ledger, Cause.GRACE) as touch:
            for model, ids in changed:
                touch(model, ids.iterator())


def _route(ledger: Ledger, touch: Touch, model: type[Subject], ids: Iterable[int]) -> None:
    """Some events change no judgement, but may change how open findings are worded."""
    open_findings = findings.open_findings(ledger)
    if model is Currency:
        return _reword(ledger, touch, open_findings)
    if model is Profile or model is Seed:
        ids = list(ids)
        hinted = open_findings.filter(kind__in=EXPLAINED)
        if games := {profile.game for profile in queries.by_id(Profile, ids) if model is Profile}:
            _reword(ledger, touch, hinted.filter(game__in=games))
        if model is Seed and any(seed.is_chain for seed in queries.by_id(Seed, ids)):
            _reword(ledger, touch, hinted.filter(subject__startswith="round:"))
    return touch(model, ids)


def _reword(ledger: Ledger, touch: Touch, rows: QuerySet[FindingRecord]) -> None:
    subjects = set(rows.values_list("subject", "game"))
    for model, prefix in ((Bet, "bet:"), (Round, "round:")):
        names = [(s.removeprefix(prefix), game) for s, game in subjects if s.startswith(prefix)]
        touch(model, [row.id for row in queries.by_name(ledger, model, names)])
