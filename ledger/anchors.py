"""Copies of the checkpoints, kept where the database's owner cannot reach them."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from django.conf import settings

from ledger.models import Checkpoint, Ledger
from ledger.stores.base import Store
from ledger.stores.folder import FolderStore


def stores() -> list[Store]:
    places = settings.ROUNDBOOK_ANCHORS or [str(settings.ROUNDBOOK_HOME / "anchors")]
    return [FolderStore(Path(place).expanduser()) for place in places]


def folder_of(ledger: Ledger) -> str:
    """A ledger's place in a store: its name, then the random part of its origin."""
    return f"{ledger.name}/{ledger.origin.split('/')[1]}"


def sortable(number: int) -> str:
    """A path that sorts as the number does, and leaves no folder with too many files."""
    digits = f"{number:015}"
    return f"{digits[:7]}/{digits[7:10]}/{digits}"


def anchor(store: Store, ledger: Ledger, checkpoint: Checkpoint) -> None:
    note = checkpoint.note.encode()
    # The digest keeps a fork, or another key's signature, from taking the same name.
    name = f"{sortable(checkpoint.size)}-{sha256(note).hexdigest()[:16]}.note"
    store.put(f"{folder_of(ledger)}/checkpoints/{name}", note)


def anchored(store: Store, ledger: Ledger, from_size: int = 0) -> Iterator[tuple[str, bytes]]:
    """The names and notes of a ledger's checkpoints in a store, smallest tree first."""
    folder = f"{folder_of(ledger)}/checkpoints"
    for name in store.names(folder, start=f"{folder}/{sortable(from_size)}"):
        if name.endswith(".note") and (note := store.get(name)) is not None:
            yield name, note
