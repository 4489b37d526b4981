from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from ledger.core.checkpoints import TreeHead
from ledger.core.notes import BadNote, Note, Signer, VerifierKey
from tests.support.shared import vectors

SIGNER = Signer("example/log", Ed25519PrivateKey.from_private_bytes(bytes(32)))
OTHER = Signer("example/log", Ed25519PrivateKey.from_private_bytes(bytes(range(32))))
HEAD = TreeHead("example/log", 7, bytes(range(32)))
NOTE = SIGNER.sign(HEAD.text).encode()


def test_the_published_note():
    [case] = vectors("signed_note")["cases"]
    key, note = VerifierKey.parse(case["verifier_key"]), Note.parse(case["note"].encode())
    assert (str(key), note.text) == (case["verifier_key"], case["text"])
    assert note.is_signed_by([key])


def test_a_checkpoint_reads_back_under_its_own_key_only():
    note = Note.parse(NOTE)
    assert TreeHead.of(note) == HEAD
    assert note.is_signed_by([OTHER.verifier, VerifierKey.parse(str(SIGNER.verifier))])
    assert not note.is_signed_by([OTHER.verifier])


def test_a_witness_may_add_its_signature():
    cosigned = NOTE + OTHER.sign(HEAD.text).split("\n\n")[1].encode()
    assert Note.parse(cosigned).is_signed_by([SIGNER.verifier])


@given(st.integers(0, len(NOTE) - 1), st.integers(1, 255))
def test_no_changed_byte_goes_unnoticed(position, flip):
    changed = NOTE[:position] + bytes([NOTE[position] ^ flip]) + NOTE[position + 1 :]
    with suppress(BadNote):
        assert not Note.parse(changed).is_signed_by([SIGNER.verifier])


@pytest.mark.parametrize(
    "text", ["o\n07\n{root}\n", "o\n-1\n{root}\n", "o\n7\nAAAA\n", "o\n7\n", "o\n7\n{root}\n\nx\n"]
)
def test_a_malformed_checkpoint_is_refused(text):
    note = SIGNER.sign(text.format(root=HEAD.text.split()[2]))
    with pytest.raises(BadNote):
        TreeHead.of(Note.parse(note.encode()))


@pytest.mark.parametrize("key", ["", "name", "n+00000000+AAAA", "x" + str(SIGNER.verifier)])
def test_a_malformed_key_is_refused(key):
    with pytest.raises(BadNote):
        VerifierKey.parse(key)
