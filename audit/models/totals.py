from django.db import models
from django.db.models import Q

from ledger.fields import ListField, NameField
from ledger.models import ledger_key


class HourSums(models.Model):
    """The `Sums` of one game's play that was placed in one UTC hour."""

    ledger = ledger_key()
    game = NameField()
    hour = models.DateTimeField()
    sums = models.BinaryField(default=b"{}")
    # No entry from this index on has changed the hour's play.
    through = models.BigIntegerField()
    # New at each change and null once totalled, so that a change during the totalling is not lost.
    stale_mark = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "game", "hour"], name="hour_sums")]
        indexes = [
            models.Index(fields=["ledger", "through"], name="hour_sums_changed"),
            models.Index(
                fields=["ledger", "hour"],
                condition=Q(stale_mark__isnull=False),
                name="hour_sums_stale",
            ),
        ]


class DaySums(models.Model):
    """Its hours' sums, added up."""

    ledger = ledger_key()
    game = NameField()
    day = models.DateField()
    sums = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "day", "game"], name="day_sums")]


class SimulatedOdds(models.Model):
    """By a digest of the engine, the rules and the bet's parameters."""

    digest = NameField(primary_key=True)
    results = ListField()


class SumsBasis(models.Model):
    """The profiles by which a game's hours were totalled."""

    ledger = ledger_key()
    game = NameField()
    profiles = ListField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "game"], name="sums_basis")]
