"""The whole audit, run to the end in this process: project, prove, replay, guardrails."""

from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from audit import accesses, findings, journal, verifications
from audit.core.findings import Kind
from audit.disputes import handling
from audit.guardrails import alerts, watching, windows
from audit.models import BetJudgement, Replays, RoundJudgement, SetAside, Tally, Watch
from audit.replay import queue, steps, tallies, worker
from audit.totals import hours
from ledger import reading
from ledger.core.progress import Progress, unwatched
from ledger.models import Ledger
from ledger.sql.locks import exclusive
from rounds.projection import projector, proving


@dataclass(frozen=True)
class Summary:
    verdicts: dict[str, int]
    findings: int
    alerts: int
    acknowledged_findings: int
    acknowledged_alerts: int
    set_aside: int

    @property
    def all_well(self) -> bool:
        acknowledged = (self.acknowledged_findings, self.acknowledged_alerts)
        return (self.findings, self.alerts) == acknowledged and not self.set_aside


def audit(ledger: Ledger, as_of: datetime | None = None, progress: Progress = unwatched) -> Summary:
    """Catches up with all that was recorded when it began. Workers may run beside it."""
    cutoff = steps.cutoff(as_of)
    catch_up_projections(ledger, progress)
    steps.sweep(ledger, cutoff)
    catch_up_judgements(ledger, cutoff, progress)
    progress("Running guardrails", 0, None)
    while watching.step(ledger, wait=True):
        pass
    return summary(ledger)


def catch_up_judgements(ledger: Ledger, cutoff: datetime, progress: Progress = unwatched) -> None:

    due = queue.waiting(ledger).filter(revision__lte=queue.state(ledger).revision)
    done, total = 0, queue.subjects_waiting(ledger)
    while due.exists():
        if not (judged := worker.work(ledger, cutoff, wait=True)):
            catch_up_projections(ledger, progress)  # A rebuild may have begun.
        done += judged
        progress("Replaying", min(done, total), total)


def catch_up_entries(ledger: Ledger, progress: Progress = unwatched) -> None:
    size = reading.current_size(ledger)
    while projector.position(ledger) < size and steps.project(ledger, wait=True):
        progress("Reading entries", projector.position(ledger), size)


def catch_up_projections(ledger: Ledger, progress: Progress = unwatched) -> None:
    catch_up_entries(ledger, progress)
    done, total = 0, proving.unchecked(ledger).count()
    while checked := steps.prove(ledger, wait=True):
        done += checked
        progress("Proving links", min(done, total), total)
    steps.resume_after_rebuild(ledger)


def summary(ledger: Ledger) -> Summary:
    open_findings = findings.open_findings(ledger)
    return Summary(
        verdicts=tallies.verdicts(ledger),
        findings=open_findings.count(),
        alerts=alerts.open_alerts(ledger).count(),
        acknowledged_findings=open_findings.exclude(acknowledged_at=None).count(),
        acknowledged_alerts=alerts.open_alerts(ledger).exclude(acknowledged_by=None).count(),
        set_aside=SetAside.objects.filter(ledger=ledger).count(),
    )


def backlog(ledger: Ledger) -> int:
    """How many entries and subjects wait."""
    unread = reading.current_size(ledger) - projector.position(ledger)
    return max(unread, 0) + queue.subjects_waiting(ledger)


def is_caught_up(ledger: Ledger) -> bool:
    return (
        projector.position(ledger) >= reading.current_size(ledger)
        and not proving.unchecked(ledger).exists()
        and not queue.waiting(ledger).exists()
    )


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
            Replays.objects.filter(ledger=ledger).update(rebuilding_to=reading.current_size(ledger))
            projector.forget(ledger)
            for model in (BetJudgement, RoundJudgement, SetAside, Tally):
                model.objects.filter(ledger=ledger).delete()
            queue.waiting(ledger).delete()
            journal.lock(ledger)
            findings.restore_from_journal(ledger)
            Watch.objects.filter(ledger=ledger).delete()
            hours.forget(ledger)
            alerts.restore_from_journal(ledger)
            windows.restore_from_journal(ledger)
            accesses.restore_from_journal(ledger)
            handling.restore_from_journal(ledger)
            verifications.restore_from_journal(ledger)
