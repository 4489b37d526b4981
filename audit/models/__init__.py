"""All but `service` is derived, from the operator's ledger and the journal beside it."""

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
from audit.models.service import JobRun, Token

__all__ = [
    "Alert",
    "BetJudgement",
    "FindingRecord",
    "JobRun",
    "Judgement",
    "ReplayTask",
    "Replays",
    "RoundJudgement",
    "SetAside",
    "Snapshot",
    "Tally",
    "Token",
    "Watch",
]
