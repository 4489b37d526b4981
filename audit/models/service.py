from django.db import models

from ledger.fields import NameField
from ledger.models import Ledger


class Token(models.Model):
    """Its id is public, and stands in every entry that it sends. Its secret is never stored."""

    id = NameField(primary_key=True)
    ledger = models.ForeignKey(Ledger, models.PROTECT, related_name="+")
    role = NameField()
    name = models.TextField()
    digest = NameField(unique=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    @property
    def sender(self) -> str:
        return f"token:{self.id}"


class JobRun(models.Model):
    """When one of a ledger's jobs last ran. The schedule is kept here, not in the broker."""

    ledger = models.ForeignKey(Ledger, models.PROTECT, related_name="+")
    job = NameField()
    tried_at = models.DateTimeField()
    succeeded_at = models.DateTimeField(null=True)
    error = models.TextField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "job"], name="job_run_once")]
