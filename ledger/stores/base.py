from collections.abc import Iterator
from typing import Protocol


class Store(Protocol):
    """Every method raises `Unreachable` where the store does not answer."""

    def put(self, name: str, content: bytes) -> None:
        """Write a file durably, unless one has that name already."""

    def get(self, name: str) -> bytes | None:
        """What was first written under a name."""

    def names(self, folder: str, start: str = "") -> Iterator[str]:
        """The files at any depth of a folder, in order, from the name `start` onwards."""

    def folders(self, folder: str) -> list[str]:
        """The last parts of the names of the folders directly in one."""
