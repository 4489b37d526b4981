"""All but `service` is derived, from the operator's ledger and the journal beside it."""

from audit.models.accesses import Access, PlayerAccess
from audit.models.findings import FindingRecord, Tally
from audit.models.guardrails import Alert, Notice, RtpCheck, Snapshot, Watch
from audit.models.replay import (
    BetJudgement,
    Judgement,
    Replays,
    ReplayTask,
    RoundJudgement,
    SetAside,
)
from audit.models.service import JobRun, Token
from audit.models.totals import DaySums, HourSums

__all__ = [
    "Access",
    "Alert",
    "BetJudgement",
    "DaySums",
    "FindingRecord",
    "HourSums",
    "JobRun",
    "Judgement",
    "Notice",
    "PlayerAccess",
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
