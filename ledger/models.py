"""Triggers keep entries, nodes, checkpoints and attachments write-once: see `ledger.schema`."""

from typing import Any

from django.db import models

from ledger.core.merkle import Frontier
from ledger.fields import NameField


class Ledger(models.Model):
    """One log. Its row is the counter that numbers entries, and the lock that orders writers."""

    id = models.AutoField(primary_key=True)
    name = NameField(unique=True)
    origin = NameField(unique=True)
    size = models.BigIntegerField(default=0)
    frontier = models.BinaryField(default=b"")
    # What the service and its users decide is kept apart from what the operator reports.
    journal = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")

    def tree(self) -> Frontier:
        return Frontier.from_bytes(self.size, bytes(self.frontier))

    def checkpoints(self) -> models.QuerySet["Checkpoint"]:
        return Checkpoint.objects.filter(ledger=self, origin=self.origin).order_by("size", "id")

    def with_journal(self) -> list["Ledger"]:
        return [self, self.journal] if self.journal else [self]


def ledger_key() -> Any:
    """The first column of a large table's keys, so it needs no index of its own.

    It has no constraint either: ledgers are never deleted, and a check on each row would
    halve the speed of a COPY.
    """
    return models.ForeignKey(
        Ledger, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )


class Entry(models.Model):
    pk = models.CompositePrimaryKey("ledger_id", "index")
    ledger = ledger_key()
    index = models.BigIntegerField()
    key = NameField()
    leaf_hash = models.BinaryField()
    body = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "key"], name="entry_key")]


class Node(models.Model):
    """The hash of a perfect subtree. Lower ones are cheap to work out from the leaves."""

    LOWEST_LEVEL = 8

    pk = models.CompositePrimaryKey("ledger_id", "level", "offset")
    ledger = ledger_key()
    level = models.SmallIntegerField()
    offset = models.BigIntegerField()
    hash = models.BinaryField()


class Checkpoint(models.Model):
    ledger = ledger_key()
    origin = NameField()  # The ledger's own, unless a fork was accepted since.
    size = models.BigIntegerField()
    note = models.TextField()
    signed_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["ledger", "size", "id"], name="checkpoint_size")]


class Attachment(models.Model):
    """A file too large for an entry. An entry names it by its hash, which is what proves it."""

    MAX_BYTES = 64 * 1024 * 1024

    ledger = ledger_key()
    sha256 = NameField()
    content = models.BinaryField()
    sender = models.TextField()
    recorded_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ledger", "sha256"], name="attachment_hash")]


class KnownStore(models.Model):
    """A store that has been anchored to, and so cannot be empty."""

    origin = NameField()
    store = NameField()
    last_start = models.BigIntegerField(default=0)  # Where to start looking for its last segment.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["origin", "store"], name="known_store_once")]
