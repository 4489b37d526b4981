from datetime import datetime
from hashlib import sha256

from audit import attaching, projecting
from audit.certificates import maths_of
from ledger.core.errors import Refusal
from ledger.models import Ledger
from rounds import queries, recording
from rounds.core.events import ProfileCertified
from rounds.core.figures import UNCLAIMED
from rounds.core.identity import draft_of
from rounds.core.money import with_point
from rounds.core.parsing import parse_event
from rounds.engines.interface import Engine, Unavailable
from rounds.profile_files import DraftProfile

_KEPT = ("game", "profile", "engine", "rtp_percent", "rules", "volatility", "lab", "certificate")


def certify(
    ledger: Ledger, draft: DraftProfile, claims: dict[str, str], at: datetime, sender: str
) -> tuple[ProfileCertified, bool]:
    """Record a profile and its tables. Returns the standing certificate, and whether it is new."""
    if isinstance(draft.profile.engine, Unavailable):
        raise Refusal(f"Nothing was recorded: {draft.profile.engine.reason}.")
    drafted = {name: getattr(draft.profile.certificate, name) for name in _KEPT}
    fields = {**drafted, **claims, "type": "profile.certified", "at": at.isoformat()}
    if fields["rtp_percent"] == UNCLAIMED:
        fields["rtp_percent"] = _own_rtp(draft.profile.engine)
    fields["id"] = (
        "profile-" + sha256(f"{fields['game']}\n{fields['profile']}".encode()).hexdigest()[:16]
    )
    certificate = parse_event(fields)
    assert isinstance(certificate, ProfileCertified)
    draft_of(certificate)  # Refuses one that is too large, before anything is kept.

    projecting.catch_up_entries(ledger)
    known = queries.catalogue(ledger, certificate.game).profiles.get(certificate.profile)
    if known and maths_of(known.certificate) != maths_of(certificate):
        raise Refusal(f"{certificate.profile} is certified with other rules. Use a new name.")
    for content in draft.attachments.values():
        attaching.attach(ledger, content, sender)
    if known:
        return known.certificate, False
    recording.record(ledger, [(1, fields)], sender)
    return certificate, True


def _own_rtp(engine: Engine) -> str:
    """The RTP that the rules give, to two places."""
    if (returns := engine.rtp_range()) is None:
        raise Refusal("These rules give no exact RTP: state the certified one in rtp_percent.")
    return with_point(round(10_000 * returns[1]), 2).replace(",", "")
