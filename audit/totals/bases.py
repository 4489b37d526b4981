"""An hour's sums rest on its game's profiles, which a late certificate or table can change."""

import secrets

from django.db import transaction

from audit import journal
from audit.models import HourSums, SumsBasis
from ledger.models import Ledger
from rounds import queries
from rounds.core.catalogue import Catalogue
from rounds.engines.interface import Unavailable
from rounds.models import Game
from rounds.projection import projector


def mark_changed(ledger: Ledger) -> None:
    """A new profile changes nothing; another certificate or a table for a known one does."""
    games = list(Game.objects.filter(ledger=ledger).values_list("name", flat=True))
    known = dict(SumsBasis.objects.filter(ledger=ledger).values_list("game", "profiles"))
    for game, catalogue in queries.catalogues(ledger, games).items():
        before, now = known.get(game, []), _basis(catalogue)
        if before == now:
            continue
        with transaction.atomic():
            journal.lock(ledger)
            if any(profile not in now for profile in before):
                HourSums.objects.filter(ledger=ledger, game=game).update(
                    through=projector.position(ledger), stale_mark=secrets.randbits(63)
                )
            SumsBasis.objects.update_or_create(ledger=ledger, game=game, defaults={"profiles": now})


def _basis(catalogue: Catalogue) -> list[list[object]]:
    return [
        [name, each.certificate.source, each.certificate.id, isinstance(each.engine, Unavailable)]
        for name, each in sorted(catalogue.profiles.items())
    ]
