"""API tokens. Making, expiring and revoking one is an entry in its ledger's journal."""

import secrets
import time
from datetime import datetime
from hashlib import sha256
from threading import Lock

from django.db import transaction
from django.utils import timezone

from audit import journal
from audit.core.roles import Role
from audit.models import Token
from ledger.core.errors import NotFound, Refusal
from ledger.models import Ledger

# A look-up would cost more than the rest of a request with one event.
REMEMBERED_SECONDS = 0.25

_just_seen: dict[str, tuple[Token, float]] = {}
_remembering = Lock()


class TokenChanged(journal.Record, kw_only=True, tag="token.changed"):
    token: str
    role: str
    name: str
    expires_at: datetime | None
    revoked_at: datetime | None


class BadToken(Refusal):
    pass


def issue(
    ledger: Ledger, role: Role, by: str, name: str = "", expires_at: datetime | None = None
) -> tuple[Token, str]:
    """The token, and its secret text, which cannot be had again."""
    id_ = secrets.token_hex(4)
    secret = f"rb_{id_}_{secrets.token_hex(24)}"
    token = Token(
        id=id_,
        ledger=ledger,
        role=role,
        name=name,
        digest=_digest(secret),
        created_at=timezone.now(),
        expires_at=expires_at,
    )
    _save(token, by, is_new=True)
    return token, secret


def expire(ledger: Ledger, id_: str, at: datetime, by: str) -> Token:
    token = _find(ledger, id_)
    token.expires_at = at
    return _save(token, by)


def revoke(ledger: Ledger, id_: str, by: str) -> Token:
    token = _find(ledger, id_)
    token.revoked_at = token.revoked_at or timezone.now()
    return _save(token, by)


def authenticate(secret: str, *, to_record: bool = False) -> Token:
    """To record, a token just seen is not looked up again, so its ledger's size may be old."""
    token = (_remembered if to_record else _stored)(_digest(secret))
    if token is None:
        raise BadToken("The token is not known.")
    if (state := state_of(token)) != "active":
        raise BadToken(f"The token is {state}.")
    return token


def restore_from_journal(ledger: Ledger) -> None:
    """A restored backup may hold a token that has been revoked since."""
    for page in journal.read(ledger, TokenChanged):
        for change, _ in page:
            ends = {"expires_at": change.expires_at, "revoked_at": change.revoked_at}
            Token.objects.filter(ledger=ledger, id=change.token, revoked_at=None).update(**ends)


def state_of(token: Token) -> str:
    if token.revoked_at:
        return "revoked"
    return "expired" if token.expires_at and token.expires_at <= timezone.now() else "active"


def _stored(digest: str) -> Token | None:
    return Token.objects.select_related("ledger").filter(digest=digest).first()


def _remembered(digest: str) -> Token | None:
    with _remembering:  # Or every thread would look it up at once.
        asked_at = time.monotonic()
        token, seen_at = _just_seen.get(digest, (None, 0))
        is_stale = token is None or asked_at >= seen_at + REMEMBERED_SECONDS
        if is_stale and (token := _stored(digest)):
            _just_seen[digest] = token, asked_at
        return token


def _digest(secret: str) -> str:
    # It is 192 random bits, so a fast hash is as good as a slow one.
    return sha256(secret.encode()).hexdigest()


def _find(ledger: Ledger, id_: str) -> Token:
    """By its id, or by its whole text, which has the id in it."""
    id_ = id_.removeprefix("rb_").partition("_")[0]
    if token := Token.objects.filter(ledger=ledger, id=id_).first():
        return token
    raise NotFound(f"{ledger.name} has no token {id_!r}. `roundbook token --list` lists them.")


def _save(token: Token, by: str, *, is_new: bool = False) -> Token:
    record = TokenChanged(
        at=timezone.now(),
        token=token.id,
        role=token.role,
        name=token.name,
        expires_at=token.expires_at,
        revoked_at=token.revoked_at,
    )
    with transaction.atomic():
        token.save(force_insert=is_new)
        journal.write(token.ledger, [record], by)
    if not is_new:
        time.sleep(REMEMBERED_SECONDS)  # So that the change holds everywhere once this returns.
    return token
