"""What makes a bet worth listing in a report. Few bets have any, so only those are indexed."""

from enum import IntFlag

from audit.core.bets import JudgedBet

LARGE_MULTIPLE = 100


class Trait(IntFlag):
    UNFINISHED = 1
    VOID = 2
    ADJUSTED = 4
    JACKPOT = 8
    LARGE_WIN = 16
    MISPAID = 32


def traits_of(judged: JudgedBet) -> int:
    history = judged.case.history
    if (placed := history.placed) is None:
        return 0
    if not history.is_closed:
        return Trait.UNFINISHED.value
    paid, traits = history.paid, 0
    if history.voided:
        traits |= Trait.VOID
    if history.adjustments:
        traits |= Trait.ADJUSTED
    if history.jackpot:
        traits |= Trait.JACKPOT
    if paid >= LARGE_MULTIPLE * placed.stake:
        traits |= Trait.LARGE_WIN
    if judged.due is not None and judged.due != paid:
        traits |= Trait.MISPAID
    return int(traits)
