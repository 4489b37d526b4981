"""All of it is derived, from the operator's ledger and from the journal beside it."""

from audit.models.findings import FindingRecord, Tally
from audit.models.guardrails import Alert, Snapshot, Watch
from audit.models.replay import (
    BetJudgement,
    Judgement,
    Replays,
    ReplayTask,
    RoundJudgement,
    SetAside,
)

__all__ = [
    "Alert",
    "BetJudgement",
    "FindingRecord",
    "Judgement",
    "ReplayTask",
    "Replays",
    "RoundJudgement",
    "SetAside",
    "Snapshot",
    "Tally",
    "Watch",
]
