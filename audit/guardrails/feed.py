"""Tells the guardrails which of their observations are new or have changed."""

from collections.abc import Iterable
from datetime import datetime

from audit.models import Judgement, RoundJudgement, Watch
from ledger.models import Ledger


def note(ledger: Ledger, changes: Iterable[tuple[str, Judgement | None, Judgement]]) -> None:
    """Each change is a game, with a judgement before and after. Call with the journal locked."""
    earliest: dict[str, datetime] = {}
    for game, before, after in changes:
        if _observed(before) != _observed(after):
            at = min(before.at, after.at) if before else after.at
            earliest[game] = min(at, earliest.get(game, at))
    for game, at in earliest.items():
        watch, _ = Watch.objects.select_for_update().get_or_create(
            ledger=ledger, game=game, defaults={"is_behind": True}
        )
        watch.is_behind, watch.stale_from = True, min(at, watch.stale_from or at)
        watch.save()


def _observed(judgement: Judgement | None) -> object:
    if isinstance(judgement, RoundJudgement) and judgement.ended_at:
        return (judgement.at, judgement.profile, judgement.reported_bust_x100, judgement.ended_at)
    return None
