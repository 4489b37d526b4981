from typing import Any

from django.db import models

from ledger.fields import NameField
from ledger.models import ledger_key


class Watch(models.Model):
    """Whether a game's guardrails have anything to do."""

    ledger = ledger_key()
    game = NameField()
    is_behind = models.BooleanField()
    # The earliest play that is new or has changed since the monitor last looked.
    stale_from = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "game"], name="watch_game")]


class Snapshot(models.Model):
    """A monitor's state after all play up to a time. Late events rewind it to an earlier one."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="snapshots")
    through = models.DateTimeField()
    observed = models.BigIntegerField()
    state = models.BinaryField()


class Alert(models.Model):
    """One episode's latest state. The journal has its history."""

    id = NameField(primary_key=True)
    ledger = ledger_key()
    game = NameField()
    metric = NameField()
    direction = NameField(null=True)
    segment = models.JSONField(null=True)
    at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    message = models.TextField()
    evidence = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["ledger", "game", "at"], name="alert_time")]

    def as_json(self) -> dict[str, Any]:
        fields = ("id", "game", "metric", "direction", "segment", "at", "resolved_at", "message")
        return {name: getattr(self, name) for name in fields} | {"evidence": self.evidence}
