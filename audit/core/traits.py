"""What makes a bet worth listing in a report. Few bets have any, so only those are indexed."""

from enum import IntFlag

from audit.core.bets import JudgedBet
from audit.core.corrections import claim

LARGE_MULTIPLE = 100


class Trait(IntFlag):
    UNFINISHED = 1
    VOID = 2
    ADJUSTED = 4
    JACKPOT = 8
    LARGE_WIN = 16
    MISPAID = 32  # Paid other than was due, or less than the player can claim.


def traits_of(judged: JudgedBet) -> int:
    history = judged.case.history
    traits = Trait.ADJUSTED.value if history.adjustments else 0
    if (placed := history.placed) is None:
        return traits
    if not history.is_closed:
        return traits | Trait.UNFINISHED.value
    paid = history.paid
    if history.voided:
        traits |= Trait.VOID
    if history.jackpot:
        traits |= Trait.JACKPOT
    if paid >= LARGE_MULTIPLE * placed.stake:
        traits |= Trait.LARGE_WIN
    if judged.faults and (claim(judged) or judged.due not in (None, paid)):
        traits |= Trait.MISPAID
    return int(traits)
