"""Signing checkpoints, and never one that contradicts an earlier one."""

from collections.abc import Iterator

from django.utils import timezone

from ledger import anchors, keys, proofs
from ledger.core import merkle
from ledger.core.checkpoints import TreeHead
from ledger.core.errors import Refusal
from ledger.core.notes import BadNote, Note, VerifierKey
from ledger.models import Checkpoint, Ledger
from ledger.sql.locks import exclusive


class Fork(Refusal):
    """The tree does not continue one that was already signed."""


def newest_checkpoint(ledger: Ledger) -> Checkpoint | None:
    return Checkpoint.objects.filter(ledger=ledger).order_by("size", "id").last()


def sign(ledger: Ledger) -> Checkpoint:
    """A checkpoint of all the entries, anchored. An unchanged tree keeps the one it has."""
    with exclusive(ledger, "sign"):
        return _sign(ledger)


def rotate_key(ledger: Ledger) -> VerifierKey:
    """Hand over to a new key, with one tree signed by both where the old key is at hand."""
    with exclusive(ledger, "sign"):
        try:
            _sign(ledger)
        except keys.MissingKey:
            _refuse_fork(ledger, _head(ledger), newest_checkpoint(ledger))
        key = keys.generate(ledger.origin)
        _sign(ledger)
    return key


def _sign(ledger: Ledger) -> Checkpoint:
    head = _head(ledger)
    newest = newest_checkpoint(ledger)
    note = keys.signer(ledger.origin).sign(head.text)
    _refuse_fork(ledger, head, newest)
    checkpoint = newest
    if checkpoint is None or checkpoint.note != note:
        checkpoint = Checkpoint(ledger=ledger, size=head.size, note=note, signed_at=timezone.now())
    # Anchored first, so that no checkpoint is ever given out that a restore could forget.
    for store in anchors.stores():
        anchors.anchor(store, ledger, checkpoint)
    if checkpoint is not newest:
        checkpoint.save()
    return checkpoint


def _head(ledger: Ledger) -> TreeHead:
    ledger.refresh_from_db()
    try:
        return TreeHead(ledger.origin, ledger.size, ledger.tree().root)
    except ValueError:
        raise Fork("The ledger's size and tree disagree. `roundbook verify` says more.") from None


def _refuse_fork(ledger: Ledger, head: TreeHead, newest: Checkpoint | None) -> None:
    for place, note in _given_out(ledger, newest):
        try:
            old = TreeHead.of(Note.parse(note))
        except BadNote:
            continue  # It promises nothing, and `verify` reports it.
        if old.size > head.size:
            cause = f"covers {old.size:,} entries, but the database has {head.size:,}"
        elif not _continues(ledger, head, old):
            cause = f"has other entries among its {old.size:,} than the database has"
        else:
            continue
        raise Fork(
            f"Refusing to sign a fork of {ledger.name}: a checkpoint in {place} {cause}. "
            "Either the database was restored from an older backup, or it was altered. "
            "`roundbook verify` shows what differs."
        )


def _given_out(ledger: Ledger, newest: Checkpoint | None) -> Iterator[tuple[str, bytes]]:
    if newest:
        yield "the database", newest.note.encode()
    for store in anchors.stores():
        for _, note in anchors.anchored(store, ledger, from_size=newest.size if newest else 0):
            yield str(store), note


def _continues(ledger: Ledger, head: TreeHead, old: TreeHead) -> bool:
    try:
        proof = proofs.consistency_proof(ledger, old.size, head.size)
    except proofs.BrokenTree:
        return False
    return merkle.proves_consistency(old.size, old.root, head.size, head.root, proof)
