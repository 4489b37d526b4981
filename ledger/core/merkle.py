"""The Merkle tree of RFC 6962, with its inclusion and consistency proofs."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple, Self

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()

# Copying a hash that has begun is quicker than beginning one.
_new_leaf, _new_node = sha256(b"\x00").copy, sha256(b"\x01").copy


def leaf_hash(entry: bytes) -> bytes:
    leaf = _new_leaf()
    leaf.update(entry)
    return leaf.digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    node = _new_node()
    node.update(left + right)
    return node.digest()


class Subtree(NamedTuple):
    """The perfect subtree over the leaves from `offset << level`, 2**level of them."""

    level: int
    offset: int

    @property
    def leaves(self) -> range:
        return range(self.offset << self.level, (self.offset + 1) << self.level)


def subtrees(leaves: range) -> list[Subtree]:
    """The perfect subtrees, largest first, that make up one node of a tree."""
    found = []
    start = leaves.start
    while start < leaves.stop:
        level = (leaves.stop - start).bit_length() - 1
        found.append(Subtree(level, start >> level))
        start += 1 << level
    return found


def join(hashes: Sequence[bytes]) -> bytes:
    """The hash of a node, from those of its `subtrees`."""
    if not hashes:
        return EMPTY_ROOT
    joined = hashes[-1]
    for left in reversed(hashes[:-1]):
        joined = node_hash(left, joined)
    return joined


class Frontier:
    """The right edge of a tree: all that is needed to extend it and to take its root."""

    def __init__(self, size: int = 0, hashes: Iterable[bytes] = ()) -> None:
        levels = [subtree.level for subtree in subtrees(range(size))]
        self.size = size
        self._unpaired = dict(zip(levels, hashes, strict=True))

    @classmethod
    def from_bytes(cls, size: int, packed: bytes) -> Self:
        starts = range(0, len(packed), HASH_BYTES)
        return cls(size, (packed[start : start + HASH_BYTES] for start in starts))

    def copy(self) -> "Frontier":
        return Frontier(self.size, self._hashes())

    def __bytes__(self) -> bytes:
        return b"".join(self._hashes())

    @property
    def root(self) -> bytes:
        return join(self._hashes())

    def extend(self, leaves: Sequence[bytes], keep_from_level: int = 64) -> dict[Subtree, bytes]:
        """Add leaf hashes, and return the subtrees that they complete at or above a level."""
        completed: dict[Subtree, bytes] = {}
        row, level, offset = list(leaves), 0, self.size
        while row:
            if level >= keep_from_level:
                completed |= {Subtree(level, at): node for at, node in enumerate(row, offset)}
            if offset % 2:
                row.insert(0, self._unpaired.pop(level))
            if len(row) % 2:
                self._unpaired[level] = row.pop()
            row = list(map(node_hash, row[::2], row[1::2]))
            level, offset = level + 1, offset // 2
        self.size += len(leaves)
        return completed

    def _hashes(self) -> list[bytes]:
        return [self._unpaired[level] for level in sorted(self._unpaired, reverse=True)]


def root_of(leaves: Sequence[bytes]) -> bytes:
    frontier = Frontier()
    frontier.extend(leaves)
    return frontier.root


def inclusion_path(index: int, size: int) -> list[range]:
    """The nodes whose hashes prove that a leaf is in a tree, from the leaf upwards."""
    path = []
    node = range(size)
    while len(node) > 1:
        left, right = _children(node)
        node, sibling = (left, right) if index in left else (right, left)
        path.append(sibling)
    return path[::-1]


def consistency_path(old_size: int, size: int) -> list[range]:
    """The nodes whose hashes prove that a tree begins with an older one, lowest first."""
    if old_size == 0:
        return []
    path = []
    node = range(size)
    while node.stop != old_size:
        left, right = _children(node)
        node, sibling = (left, right) if old_size <= left.stop else (right, left)
        path.append(sibling)
    if node.start:  # Otherwise it is the old root, which the verifier has.
        path.append(node)
    return path[::-1]


def proves_inclusion(
    leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes
) -> bool:
    if not 0 <= index < size:
        return False
    path = inclusion_path(index, size)
    if not _fits(proof, path):
        return False
    node = leaf
    for sibling, digest in zip(path, proof, strict=True):
        node = node_hash(digest, node) if sibling.start < index else node_hash(node, digest)
    return node == root


def proves_consistency(
    old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    if not 0 <= old_size <= size:
        return False
    path = consistency_path(old_size, size)
    if not _fits(proof, path):
        return False
    if old_size == 0:
        return old_root == EMPTY_ROOT and (size > 0 or root == EMPTY_ROOT)
    steps = list(zip(path, proof, strict=True))
    old = new = steps.pop(0)[1] if steps and path[0].stop == old_size else old_root
    for sibling, digest in steps:
        if sibling.start < old_size:
            old, new = node_hash(digest, old), node_hash(digest, new)
        else:
            new = node_hash(new, digest)
    return old == old_root and new == root


def _children(node: range) -> tuple[range, range]:
    left_size = 1 << ((len(node) - 1).bit_length() - 1)
    return node[:left_size], node[left_size:]


def _fits(proof: Sequence[bytes], path: Sequence[range]) -> bool:
    return len(proof) == len(path) and all(len(digest) == HASH_BYTES for digest in proof)
