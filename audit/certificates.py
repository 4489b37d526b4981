"""What was in force at a moment, and the events by which people change that."""

import secrets
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from django.utils import timezone

from audit import projecting
from audit.core.certifications import told
from ledger.core.errors import NotFound, Refusal
from ledger.models import Ledger
from rounds import queries, recording
from rounds.core.catalogue import Catalogue
from rounds.core.decoding import decode_json
from rounds.core.events import BuildCertified, CertificateWithdrawn, Event, ProfileCertified
from rounds.core.forms import suggestion
from rounds.core.parsing import parse_event
from rounds.core.stored import Recorded
from rounds.core.values import encode
from rounds.engines.registry import comparable_rules
from rounds.models import Bet, Game

_LIVE_WITHIN = timedelta(hours=1)
_BETS_LOOKED_AT = 500


class Change(NamedTuple):
    at: datetime
    text: str
    sender: str
    recorded_at: datetime
    entry: int


class InForce(NamedTuple):
    game: str
    profile: str | None  # As configured, certified or not.
    is_certified: bool
    engine: str | None
    rtp_percent: str | None
    configured: Change | None
    certified_profiles: list[str]
    certified_builds: list[str]  # For that profile.
    playing_builds: list[str]  # Those that took the latest bets of the hour before.

    @property
    def uncertified_builds(self) -> list[str]:
        return [build for build in self.playing_builds if build not in self.certified_builds]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"configured": self.configured and self.configured._asdict()}


def game_names(ledger: Ledger) -> list[str]:
    return list(Game.objects.filter(ledger=ledger).order_by("name").values_list("name", flat=True))


def require_game(ledger: Ledger, game: str) -> None:
    if game not in (names := game_names(ledger)):
        raise NotFound(f"There is no game {game!r}{suggestion(game, names)}.")


def in_force(ledger: Ledger, at: datetime, game: str | None = None) -> list[InForce]:
    if game is not None:
        require_game(ledger, game)
    games = queries.by_name(ledger, Game, [(n,) for n in ([game] if game else game_names(ledger))])
    catalogues = queries.catalogues(ledger, [row.name for row in games])
    found = zip(games, queries.entries_of(ledger, games), strict=True)
    return sorted(_in_force(ledger, row.name, catalogues[row.name], its, at) for row, its in found)


def changes(ledger: Ledger, game: str) -> list[Change]:
    """Newest first."""
    found = queries.entries_of(ledger, queries.by_name(ledger, Game, [(game,)]))
    entries = sorted((e for some in found for e in some), key=lambda entry: entry.event.order)
    return [_change(entry) for entry in reversed(entries)]


def certified_profiles(catalogue: Catalogue, at: datetime) -> list[str]:
    certified = set()
    for event in (event for event in catalogue.events if event.at <= at):
        if isinstance(event, ProfileCertified):
            certified.add(event.profile)
        elif isinstance(event, CertificateWithdrawn):
            certified.discard(event.profile or "")
    return sorted(certified)


def declare(ledger: Ledger, by: str, type_: str, at: datetime | None, **fields: Any) -> Event:
    """Record a certification event. A person's slip is refused, where a server's is evidence."""
    when = (at or timezone.now()).isoformat()
    fields = {"id": secrets.token_hex(8), "type": type_, "at": when, "source": "console", **fields}
    event = parse_event(fields)
    projecting.catch_up_briefly(ledger)
    _refuse_slips(event, queries.catalogue(ledger, fields["game"]))
    if refused := recording.record(ledger, [(1, fields)], by).refused:
        raise Refusal(str(refused[0]["reason"]))
    projecting.catch_up_briefly(ledger)
    return event


def choose_profile(ledger: Ledger, by: str, game: str, profile: str) -> Event:
    """From now on. A configuration replaces the last one whole, so its other terms are repeated."""
    projecting.catch_up_briefly(ledger)
    require_game(ledger, game)
    catalogue, now = queries.catalogue(ledger, game), timezone.now()
    if profile not in certified_profiles(catalogue, now):
        raise Refusal(f"{profile} is not a certified profile of {game}.")
    before = catalogue.terms.at(now).configuration
    kept = ("modes", "limits", "market", "min_rtp_percent")
    terms = decode_json(encode({name: getattr(before, name) for name in kept})) if before else {}
    claimed = catalogue.profiles[profile].certificate.rtp_percent
    if (least := terms.get("min_rtp_percent")) and Fraction(claimed) < Fraction(least):
        raise Refusal(f"{profile} returns {claimed}%, which is below this market's {least}%.")
    return declare(ledger, by, "game.configured", now, game=game, profile=profile, **terms)


def _refuse_slips(event: Event, catalogue: Catalogue) -> None:
    match event:
        case ProfileCertified() if known := catalogue.profiles.get(event.profile):
            if maths_of(known.certificate) != maths_of(event):
                raise Refusal(f"{event.profile} is certified with other rules. Use a new name.")
        case CertificateWithdrawn():
            name, names = (
                (event.profile, catalogue.profiles)
                if event.profile
                else (event.build, catalogue.builds)
            )
            if name not in names:
                raise Refusal(f"{event.game} has no certificate {name!r}{suggestion(name, names)}.")
        case BuildCertified():
            for name in event.profiles:
                if name not in catalogue.profiles:
                    nearest = suggestion(name, catalogue.profiles)
                    raise Refusal(f"{event.game} has no profile {name!r}{nearest}.")


def maths_of(certificate: ProfileCertified) -> object:
    return certificate.engine, comparable_rules(certificate.engine, certificate.rules)


def _in_force(
    ledger: Ledger, game: str, catalogue: Catalogue, entries: list[Recorded], at: datetime
) -> InForce:
    terms = catalogue.terms.at(at)
    name = terms.configuration.profile if terms.configuration else None
    profile = catalogue.profiles.get(name or "")
    before = Bet.objects.filter(ledger=ledger, game=game, at__range=(at - _LIVE_WITHIN, at))
    builds = before.order_by("-at").values_list("build", flat=True)[:_BETS_LOOKED_AT]
    return InForce(
        game=game,
        profile=name,
        is_certified=terms.profile is not None,
        engine=profile.certificate.engine if profile else None,
        rtp_percent=profile.certificate.rtp_percent if profile else None,
        configured=next((_change(e) for e in entries if e.event == terms.configuration), None),
        certified_profiles=certified_profiles(catalogue, at),
        certified_builds=sorted(
            b for b in catalogue.builds if catalogue.may_run(b, name or "", at)
        ),
        playing_builds=sorted(set(filter(None, builds))),
    )


def _change(entry: Recorded) -> Change:
    return Change(entry.event.at, told(entry.event), entry.sender, entry.recorded_at, entry.index)
