"""Roots and proofs from the stored tree, in two queries whatever its size."""

from collections.abc import Sequence

from ledger.core import merkle
from ledger.core.errors import Refusal
from ledger.models import Entry, Ledger, Node
from ledger.sql import bulk


class BrokenTree(Refusal):
    pass


def root_at(ledger: Ledger, size: int) -> bytes:
    _require_size(ledger, size)
    return _hashes(ledger, [range(size)])[0]


def frontier_at(ledger: Ledger, size: int) -> merkle.Frontier:
    _require_size(ledger, size)
    edge = [subtree.leaves for subtree in merkle.subtrees(range(size))]
    return merkle.Frontier(size, _hashes(ledger, edge))


def inclusion_proof(ledger: Ledger, index: int, size: int) -> list[bytes]:
    _require_size(ledger, size)
    if not 0 <= index < size:
        raise Refusal(f"Entry {index} is not among the first {size}; entries count from 0.")
    return _hashes(ledger, merkle.inclusion_path(index, size))


def consistency_proof(ledger: Ledger, old_size: int, size: int) -> list[bytes]:
    _require_size(ledger, size)
    if not 0 <= old_size <= size:
        raise Refusal(f"A tree of {size} entries cannot begin with one of {old_size}.")
    return _hashes(ledger, merkle.consistency_path(old_size, size))


def _require_size(ledger: Ledger, size: int) -> None:
    if not 0 <= size <= ledger.size:
        raise Refusal(f"The ledger has {ledger.size} entries, so there is no tree of {size}.")


def _hashes(ledger: Ledger, nodes: Sequence[range]) -> list[bytes]:
    parts = [merkle.subtrees(node) for node in nodes]
    wanted = {subtree for part in parts for subtree in part}
    low = {subtree for subtree in wanted if subtree.level < Node.LOWEST_LEVEL}

    stored = bulk.find(
        Node, ["ledger_id", "level", "offset"], [(ledger.pk, *subtree) for subtree in wanted - low]
    )
    known = {merkle.Subtree(node.level, node.offset): bytes(node.hash) for node in stored}
    spans = [(ledger.pk, subtree.leaves.start, subtree.leaves.stop) for subtree in low]
    where = 'ledger_id = {0} AND "index" >= {1} AND "index" < {2}'
    leaves: dict[int, bytes] = dict(bulk.probe(Entry, ["index", "leaf_hash"], where, spans))
    try:
        for subtree in low:
            known[subtree] = merkle.root_of([leaves[index] for index in subtree.leaves])
        return [merkle.join([known[subtree] for subtree in part]) for part in parts]
    except KeyError:
        raise BrokenTree("Part of the tree is missing. `roundbook verify` says where.") from None
