"""Dropping all that is derived, and deriving it again."""

from contextlib import ExitStack
from datetime import datetime

from django.db import transaction

from audit import accesses, findings, journal, tokens, verifications
from audit.core.findings import Kind
from audit.disputes import handling
from audit.guardrails import alerts, watching, windows
from audit.models import (
    BetJudgement,
    ReplayState,
    RoundJudgement,
    SetAside,
    SimulatedOdds,
    Tally,
    WatchedGame,
)
from audit.pipeline import Summary, audit, summary
from audit.replay import queue, tallies
from audit.totals import hours
from ledger import reading
from ledger.core.progress import Progress, unwatched
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds.projection import projector


def rebuild(
    ledger: Ledger, as_of: datetime | None = None, progress: Progress = unwatched
) -> Summary:
    """Drop all that is derived, and derive it again from the ledger and its journal."""
    _forget(ledger)
    audit(ledger, as_of, progress)
    counted = (Kind.BUILD_UNCERTIFIED, Kind.PROFILE_UNCERTIFIED)
    with transaction.atomic():
        journal.lock(ledger)
        restored = findings.open_findings(ledger).filter(kind__in=counted)
        tallies.report(ledger, set(restored.values_list("subject", "game")))
    watching.step(ledger, wait=True)
    return summary(ledger)


def _forget(ledger: Ledger) -> None:
    jobs = [
        "project",
        "prove",
        "guardrails",
        "totals",
        *(f"replay/{shard}" for shard in range(queue.SHARDS)),
    ]
    with ExitStack() as stack:
        for job in jobs:
            stack.enter_context(exclusive(ledger, job))
        with queue.revising(ledger):
            ReplayState.objects.filter(ledger=ledger).update(
                rebuilding_to=reading.current_size(ledger)
            )
            projector.forget(ledger)
            for model in (BetJudgement, RoundJudgement, SetAside, Tally):
                model.objects.filter(ledger=ledger).delete()
            queue.waiting(ledger).delete()
            journal.lock(ledger)
            findings.restore_from_journal(ledger)
            WatchedGame.objects.filter(ledger=ledger).delete()
            hours.forget(ledger)
            alerts.restore_from_journal(ledger)
            windows.restore_from_journal(ledger)
            accesses.restore_from_journal(ledger)
            handling.restore_from_journal(ledger)
            verifications.restore_from_journal(ledger)
            tokens.restore_from_journal(ledger)
            SimulatedOdds.objects.all().delete()
