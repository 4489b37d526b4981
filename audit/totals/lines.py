"""A bet's `Line`, from the columns that the audit stored."""

from audit.core.drift.observations import decode
from audit.core.sums import Line

JUDGED = ("funds", "paid", "jackpot", "traits", "observed")
COLUMNS = ("currency", "stake", *(f"judgement__{name}" for name in JUDGED))


def line_from(
    currency: str,
    stake: int,
    funds: str | None,
    paid: int,
    jackpot: int | None,
    traits: int,
    observed: bytes | None,
) -> Line:
    seen = decode(observed) if observed else None
    return Line(currency, funds or "cash", stake, paid, jackpot or 0, traits, seen)
