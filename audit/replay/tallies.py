"""Totals over judgements, moved by the difference that each new judgement makes."""

from collections import Counter
from collections.abc import Collection

from django.db.models import F, Sum

from audit import findings
from audit.core.findings import Kind, Verdict
from audit.core.subjects import counted_finding
from audit.models import BetJudgement, Judgement, Tally
from ledger.models import Ledger

Key = tuple[str, str, str, str]  # Kind, game, subject and reason.


def count(totals: Counter[Key], game: str, judgement: Judgement, sign: int) -> None:
    if isinstance(judgement, BetJudgement) and judgement.verdict:
        totals[Tally.VERDICT, game, judgement.verdict, ""] += sign
    for kind, subject, reason, share in judgement.marks:
        totals[kind, game, subject, reason] += sign * share


def move(ledger: Ledger, differences: Counter[Key]) -> None:
    """Call with the journal locked."""
    moved = {key: difference for key, difference in differences.items() if difference}
    for key, difference in moved.items():
        fields = dict(zip(("kind", "game", "subject", "reason"), key, strict=True), ledger=ledger)
        if not Tally.objects.filter(**fields).update(total=F("total") + difference):
            Tally.objects.create(**fields, total=difference)
    if marked := {(subject, game) for kind, game, subject, _ in moved if kind != Tally.VERDICT}:
        report(ledger, marked)


def report(ledger: Ledger, subjects: Collection[tuple[str, str]]) -> None:
    """Bring the findings on those builds and games into line with their totals."""
    shares: dict[tuple[str, str, str], dict[str, int]] = {}
    for tally in Tally.objects.filter(ledger=ledger, total__gt=0).exclude(kind=Tally.VERDICT):
        if (tally.subject, tally.game) in subjects:
            shares.setdefault((tally.kind, tally.game, tally.subject), {})[tally.reason] = (
                tally.total
            )
    current = [
        counted_finding(Kind(kind), game, subject, by_reason)
        for (kind, game, subject), by_reason in shares.items()
    ]
    findings.reconcile(ledger, subjects, current)


def verdicts(ledger: Ledger, game: str | None = None) -> dict[str, int]:
    tallies = Tally.objects.filter(ledger=ledger, kind=Tally.VERDICT)
    if game is not None:
        tallies = tallies.filter(game=game)
    totals = dict(tallies.values_list("subject").annotate(Sum("total")))
    return {verdict.value: int(totals.get(verdict, 0)) for verdict in Verdict}
