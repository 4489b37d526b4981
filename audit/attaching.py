from audit.replay import queue
from ledger import attachments
from ledger.models import Ledger
from rounds import queries
from rounds.core.catalogue import ALL_TIME
from rounds.core.values import encode
from rounds.models import Profile
from rounds.projection.certification import touch_period


def attach(ledger: Ledger, content: bytes, sender: str) -> str:
    """Keep a file, and judge again any game whose profile was waiting for it."""
    with queue.revising(ledger, queue.Cause.WIDE_CHANGE) as touch:
        known = attachments.digests(ledger)
        digest = attachments.add(ledger, content, sender)
        profiles = [] if digest in known else list(Profile.objects.filter(ledger=ledger))
        waiting = [
            profile
            for profile, entries in zip(profiles, queries.entries_of(ledger, profiles), strict=True)
            if any(digest.encode() in encode(entry.event).lower() for entry in entries)
        ]
        touch(Profile, [profile.id for profile in waiting])
        for game in {profile.game for profile in waiting}:
            touch_period(ledger, game, ALL_TIME, touch)
    return digest
