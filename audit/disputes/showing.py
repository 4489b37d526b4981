"""Disputes with their histories, and what is owed on them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from audit.core import tables
from audit.core.bets import JudgedBet, judge_bet
from audit.core.cases import BetCase
from audit.core.corrections import shortfall
from audit.core.findings import Verdict
from audit.core.tables import Column, Holds, Row
from audit.disputes import records, texts
from audit.disputes.records import Step
from audit.models import Dispute
from audit.replay import loading
from ledger.core.errors import NotFound
from ledger.models import Ledger
from rounds import queries
from rounds.models import Bet

QUEUES = ("undecided", "overdue", "escalated", "owed", "decided", "all")
COLUMNS = (
    Column("dispute", "Dispute", Holds.COUNT),
    Column("received_at", "Received", Holds.TIME),
    tables.GAME,
    tables.BET,
    tables.PLAYER,
    Column("complaint", "Complaint"),
    Column("state", "State"),
    Column("assignee", "Assigned to"),
    Column("deadline", "Next deadline", Holds.TIME),
    Column("answered_at", "Answered", Holds.TIME),
    Column("decided_at", "Decided", Holds.TIME),
    Column("outcome", "Outcome"),
    tables.CURRENCY,
    Column("award", "Award", Holds.AMOUNT),
    Column("owed", "Still owed", Holds.AMOUNT),
)


class Happening(NamedTuple):
    at: datetime
    by: str
    type: str
    summary: str
    text: str | None
    text_state: str | None  # "kept", "erased", or "missing" where no erasure accounts for it.


def find(ledger: Ledger, number: int) -> Dispute:
    if number < 2**31 and (dispute := Dispute.objects.filter(ledger=ledger, number=number).first()):
        dispute.ledger = ledger
        return dispute
    raise NotFound(f"There is no dispute D-{number} in the ledger {ledger.name}.")


def of_bet(ledger: Ledger, case: BetCase) -> Dispute | None:
    return Dispute.objects.filter(ledger=ledger, bet=case.name, game=case.game).first()


def queue(ledger: Ledger, name: str) -> QuerySet[Dispute]:
    """The nearest deadline first, and then the newest."""
    disputes = Dispute.objects.filter(ledger=ledger)
    its_bet = Bet.objects.filter(ledger=ledger, name=OuterRef("bet"), game=OuterRef("game"))
    unpaid = Q(judgement__paid__lt=OuterRef("paid_in_all")) | Q(
        judgement__paid__lt=F("judgement__due"), judgement__verdict=Verdict.FAULTY
    )
    return {
        "undecided": disputes.exclude(state=Dispute.State.DECIDED),
        "overdue": disputes.filter(deadline__lt=timezone.now()),
        "escalated": disputes.filter(state=Dispute.State.ESCALATED),
        "owed": disputes.filter(Exists(its_bet.filter(unpaid))),
        "decided": disputes.filter(state=Dispute.State.DECIDED),
        "all": disputes,
    }[name].order_by(F("deadline").asc(nulls_last=True), "-number")


def cases_of(ledger: Ledger, disputes: Sequence[Dispute]) -> list[BetCase | None]:
    """None only while the projections are being rebuilt."""
    bets = queries.by_name(ledger, Bet, {(each.bet, each.game) for each in disputes})
    cases = {(case.name, case.game): case for case in loading.bet_cases(ledger, bets)}
    return [cases.get((each.bet, each.game)) for each in disputes]


def bet_of(dispute: Dispute) -> JudgedBet:
    bet = queries.one_named(dispute.ledger, Bet, dispute.bet, dispute.game)
    return judge_bet(loading.bet_cases(dispute.ledger, [bet])[0])


def owed(dispute: Dispute, judged: JudgedBet) -> int:
    """Until it is paid, as by a `bet.adjusted`. No decision can hide a shortfall."""
    awarded = 0 if dispute.paid_in_all is None else dispute.paid_in_all - judged.case.history.paid
    return max(awarded, shortfall(judged))


def rows_of(ledger: Ledger, disputes: Iterable[Dispute]) -> list[Row]:
    disputes = list(disputes)
    return list(map(row_of, disputes, cases_of(ledger, disputes)))


def row_of(dispute: Dispute, case: BetCase | None) -> Row:
    placed = case.history.placed if case else None
    return {column.key: getattr(dispute, column.key, None) for column in COLUMNS} | {
        "dispute": dispute.number,
        "player": placed.player if placed else dispute.player,
        "currency": placed and placed.currency,
        "award": dispute.award if dispute.outcome else None,
        "owed": owed(dispute, judge_bet(case)) if case else None,
        "is_overdue": dispute.is_overdue(timezone.now()),
    }


def steps_of(dispute: Dispute) -> list[tuple[Step, str]]:
    return [(records.decode(row.record), row.by) for row in dispute.steps.order_by("entry")]


def history(dispute: Dispute, judged: JudgedBet) -> list[Happening]:
    steps = steps_of(dispute)
    kept = texts.find(step.text_sha256 for step, _ in steps)
    erased_to = max(
        (n for n, (s, _) in enumerate(steps) if isinstance(s, records.Erased)), default=0
    )
    happenings = []
    for place, (step, by) in enumerate(steps):
        # A restored backup may bring back a text that the journal says was erased.
        text = None if place < erased_to else kept.get(step.text_sha256 or "")
        state = "kept" if text else "erased" if place < erased_to else "missing"
        kind = str(step.__struct_config__.tag).removeprefix("dispute.")
        summary = _summary(step, judged.case)
        happenings.append(Happening(step.at, by, kind, summary, text, step.text_sha256 and state))
    return happenings


def _summary(step: Step, case: BetCase) -> str:
    match step:
        case records.Opened():
            return f"Opened: “{records.COMPLAINTS[step.complaint]}”"
        case records.Assigned():
            return f"Assigned to {step.to or 'no one'}"
        case records.Answered():
            return "The player was answered"
        case records.Escalated():
            return "Escalated to compliance"
        case records.Decided():
            award = f", with an award of {case.money(step.award)}" if step.award else ""
            return f"Decided: {step.outcome.replace('_', ' ')}{award}"
        case records.Erased():
            return "Its free text was erased"
    return "Note"
