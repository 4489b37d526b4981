from typing import Any

from django.db import models
from django.db.models import Q

from audit.core.findings import Finding, Kind
from ledger.fields import ExactIntegerField, ListField, NameField
from ledger.models import ledger_key


class FindingRecord(models.Model):
    """A finding's latest state. The journal has its history."""

    ledger = ledger_key()
    subject = NameField()
    game = NameField()  # Empty for a seed or an event.
    kind = NameField()
    message = models.TextField()
    at = models.DateTimeField(null=True)
    due = ExactIntegerField(null=True)
    paid = ExactIntegerField(null=True)
    currency = NameField(null=True)
    hint = models.TextField(null=True)
    raised_at = models.DateTimeField()
    cleared_at = models.DateTimeField(null=True)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.TextField(null=True)
    acknowledged_because = models.TextField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["ledger", "subject", "game", "kind"], name="finding_key"
            )
        ]
        indexes = [
            models.Index(fields=["ledger", "id"], condition=Q(cleared_at=None), name="finding_open")
        ]

    @property
    def finding(self) -> Finding:
        return Finding(
            kind=Kind(self.kind),
            game=self.game or None,
            subject=self.subject,
            message=self.message,
            at=self.at,
            due=self.due,
            paid=self.paid,
            currency=self.currency,
            hint=self.hint,
        )

    def as_json(self) -> dict[str, Any]:
        acknowledged = self.acknowledged_at and {
            "at": self.acknowledged_at,
            "by": self.acknowledged_by,
            "reason": self.acknowledged_because,
        }
        return self.finding.as_json() | {
            "raised_at": self.raised_at,
            "cleared_at": self.cleared_at,
            "acknowledged": acknowledged,
        }


class Tally(models.Model):
    """A running total over judgements, so that no question needs a pass over all the bets."""

    VERDICT = "verdict"

    ledger = ledger_key()
    game = NameField()
    kind = NameField()  # VERDICT, or the kind of a finding that counts marks.
    subject = NameField()
    reason = NameField()
    total = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["ledger", "kind", "game", "subject", "reason"], name="tally_key"
            )
        ]


class VerificationRun(models.Model):
    """One check of the whole ledger, as the journal records it."""

    ledger = ledger_key()
    at = models.DateTimeField()
    by = NameField()
    size = models.BigIntegerField()
    ok = models.BooleanField()
    problems = ListField()
