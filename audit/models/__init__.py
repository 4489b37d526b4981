"""All but `service`, `people` and free text is derived, from a ledger and its journal."""

from audit.models.accesses import Access, PlayerAccess
from audit.models.disputes import Dispute, DisputeStep, FreeText
from audit.models.findings import FindingRecord, Tally, VerificationRun
from audit.models.guardrails import Alert, Notice, RtpCheck, Snapshot, WatchedGame
from audit.models.people import Membership, SignInAttempt, User
from audit.models.replay import (
    BetJudgement,
    Judgement,
    ReplayState,
    ReplayTask,
    RoundJudgement,
    SetAside,
)
from audit.models.service import JobRun, Token
from audit.models.totals import DaySums, HourSums, SimulatedOdds, SumsBasis

__all__ = [
    "Access",
    "Alert",
    "BetJudgement",
    "DaySums",
    "Dispute",
    "DisputeStep",
    "FindingRecord",
    "FreeText",
    "HourSums",
    "JobRun",
    "Judgement",
    "Membership",
    "Notice",
    "PlayerAccess",
    "ReplayState",
    "ReplayTask",
    "RoundJudgement",
    "RtpCheck",
    "SetAside",
    "SignInAttempt",
    "SimulatedOdds",
    "Snapshot",
    "SumsBasis",
    "Tally",
    "Token",
    "User",
    "VerificationRun",
    "WatchedGame",
]
