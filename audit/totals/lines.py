"""A bet's `Line`, from the columns that the audit stored."""

from django.db.models import QuerySet

from audit.core.drift.observations import decode
from audit.core.sums import Line
from audit.models import SetAside
from rounds.models import Bet

JUDGED = ("funds", "paid", "jackpot", "traits", "observed")
COLUMNS = ("currency", "stake", *(f"judgement__{name}" for name in JUDGED))


def judged(bets: QuerySet[Bet]) -> QuerySet[Bet]:
    """Those that have a line. One that was set aside has a judgement, but no figures."""
    unjudged = SetAside.objects.filter(kind=Bet.__name__).values("subject_id")
    return bets.filter(player__isnull=False, judgement__isnull=False).exclude(id__in=unjudged)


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
