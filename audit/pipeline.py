"""The whole audit, run to the end in this process: project, prove, replay, guardrails."""

from dataclasses import dataclass
from datetime import datetime

from audit import findings, projecting
from audit.guardrails import alerts, watching
from audit.models import SetAside
from audit.replay import grace, queue, tallies, worker
from ledger import reading
from ledger.core.progress import Progress, unwatched
from ledger.models import Ledger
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
    cutoff = grace.cutoff(as_of)
    projecting.catch_up_projections(ledger, progress)
    grace.sweep(ledger, cutoff)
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
            projecting.catch_up_projections(ledger, progress)  # A rebuild may have begun.
        done += judged
        progress("Replaying", min(done, total), total)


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
