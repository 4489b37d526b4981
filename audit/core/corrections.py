"""What has been put right on a bet, and what is left to."""

from audit.core.bets import JudgedBet
from audit.core.findings import Kind
from rounds.core.histories import BetHistory


def adjusted(history: BetHistory) -> int:
    return sum(adjustment.amount for adjustment in history.adjustments)


def shortfall(judged: JudgedBet) -> int:
    history = judged.case.history
    return max(judged.due - history.paid, 0) if history.is_closed and judged.due is not None else 0


def claim(judged: JudgedBet) -> int:
    """The most that the record supports: what was due, won before a void, or shown on screen."""
    history, kinds = judged.case.history, {fault.kind for fault in judged.faults}
    supported = [history.paid + shortfall(judged)]
    if Kind.WIN_VOIDED in kinds:
        supported.append(judged.replayed or 0)
    if Kind.DISPLAY_WRONG in kinds and not history.voided:
        parts = history.settlements
        supported.append(
            sum(max((s.shown_payout or 0) - (s.jackpot or 0), s.payout) for s in parts)
        )
    return max(supported) - history.paid
