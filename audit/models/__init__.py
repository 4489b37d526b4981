"""All but `service` is derived, from the operator's ledger and the journal beside it."""

from audit.models.findings import FindingRecord, Tally
from audit.models.guardrails import Alert, DayTotals, Notice, RtpCheck, Snapshot, Watch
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
    "DayTotals",
    "FindingRecord",
    "JobRun",
    "Judgement",
    "Notice",
    "ReplayTask",
    "Replays",
    "RoundJudgement",
    "RtpCheck",
    "SetAside",
    "Snapshot",
    "Tally",
    "Token",
    "Watch",
]
