from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.core import merkle
from tests.support.shared import vectors


def plain_root(leaves):
    """The definition in RFC 6962, section 2.1, word for word."""
    if len(leaves) < 2:
        return leaves[0] if leaves else sha256().digest()
    split = 1
    while 2 * split < len(leaves):
        split *= 2
    return sha256(b"\x01" + plain_root(leaves[:split]) + plain_root(leaves[split:])).digest()


def some_leaves(size):
    return [merkle.leaf_hash(b"%d" % index) for index in range(size)]


def hashes(leaves, path):
    return [plain_root(leaves[node.start : node.stop]) for node in path]


def damaged(proof):
    yield [*proof, bytes(32)]
    for position in range(len(proof)):
        yield proof[:position] + proof[position + 1 :]
        yield [*proof[:position], bytes(32), *proof[position + 1 :]]


def test_published_roots_and_proofs():
    published = vectors("rfc6962")
    leaves = [merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in published["leaves"]]
    for case in published["cases"]:
        if case["kind"] == "root":
            assert merkle.root_of(leaves[: case["size"]]).hex() == case["root"]
            continue
        proof = [bytes.fromhex(digest) for digest in case["proof"]]
        if case["kind"] == "inclusion":
            index, size, root = case["index"], case["size"], bytes.fromhex(case["root"])
            assert hashes(leaves, merkle.inclusion_path(index, size)) == proof
            assert merkle.proves_inclusion(leaves[index], index, size, proof, root)
        else:
            old, new = case["size1"], case["size2"]
            old_root, root = bytes.fromhex(case["root1"]), bytes.fromhex(case["root2"])
            assert hashes(leaves, merkle.consistency_path(old, new)) == proof
            assert merkle.proves_consistency(old, old_root, new, root, proof)


@given(st.lists(st.integers(0, 70), max_size=8))
def test_a_frontier_gives_the_same_tree_however_it_is_fed_and_stored(batches):
    leaves, frontier = some_leaves(sum(batches)), merkle.Frontier()
    completed = {}
    for batch in batches:
        completed |= frontier.extend(leaves[frontier.size : frontier.size + batch], 2)
        frontier = merkle.Frontier.from_bytes(frontier.size, bytes(frontier))
        assert frontier.root == plain_root(leaves[: frontier.size])
    assert completed == {
        merkle.Subtree(level, offset): plain_root(leaves[offset << level : (offset + 1) << level])
        for level in range(2, 10)
        for offset in range(len(leaves) >> level)
    }


@pytest.mark.parametrize("size", range(1, 20))
def test_every_inclusion_proof_holds_and_no_damaged_one(size):
    leaves = some_leaves(size)
    root = plain_root(leaves)
    for index, leaf in enumerate(leaves):
        proof = hashes(leaves, merkle.inclusion_path(index, size))
        assert merkle.proves_inclusion(leaf, index, size, proof, root)
        assert not merkle.proves_inclusion(bytes(32), index, size, proof, root)
        for other in set(range(-1, size + 1)) - {index}:
            assert not merkle.proves_inclusion(leaf, other, size, proof, root)
        assert not any(merkle.proves_inclusion(leaf, index, size, p, root) for p in damaged(proof))


@pytest.mark.parametrize("size", range(20))
def test_every_consistency_proof_holds_and_no_damaged_one(size):
    leaves = some_leaves(size)
    root = plain_root(leaves)
    for old in range(size + 1):
        old_root, proof = (
            plain_root(leaves[:old]),
            hashes(leaves, merkle.consistency_path(old, size)),
        )
        assert merkle.proves_consistency(old, old_root, size, root, proof)
        assert not merkle.proves_consistency(old, bytes(32), size, root, proof)
        assert merkle.proves_consistency(old, old_root, size, bytes(32), proof) == (old == 0 < size)
        assert not any(
            merkle.proves_consistency(old, old_root, size, root, p) for p in damaged(proof)
        )
    assert not merkle.proves_consistency(size + 1, root, size, root, [])


def test_a_hash_cannot_borrow_bytes_from_its_neighbour():
    left, right = some_leaves(2)
    root = merkle.node_hash(left, right)
    assert not merkle.proves_inclusion(left + right[:1], 0, 2, [right[1:]], root)


def test_a_node_is_made_of_its_perfect_subtrees():
    parts = merkle.subtrees(range(8, 15))
    assert [part.leaves for part in parts] == [range(8, 12), range(12, 14), range(14, 15)]


def test_a_frontier_with_a_hash_missing_is_refused():
    with pytest.raises(ValueError, match="shorter"):
        merkle.Frontier.from_bytes(3, bytes(32))
