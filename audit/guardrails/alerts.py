"""Opening, resolving and withdrawing alerts. Each change is an entry in the journal."""

import secrets
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone
from msgspec.structs import asdict

from audit import journal
from audit.core.episodes import Episode
from audit.models import Alert
from ledger.models import Ledger


class _AboutAlert(journal.Record, kw_only=True):
    alert: str
    game: str
    episode: Episode


class Opened(_AboutAlert, kw_only=True, tag="alert.opened"):
    pass


class Resolved(_AboutAlert, kw_only=True, tag="alert.resolved"):
    pass


class Withdrawn(_AboutAlert, kw_only=True, tag="alert.withdrawn"):
    """Late events took its evidence away."""


def all_alerts(ledger: Ledger) -> QuerySet[Alert]:
    return Alert.objects.filter(ledger=ledger).order_by("at", "game", "metric")


def open_alerts(ledger: Ledger) -> QuerySet[Alert]:
    return all_alerts(ledger).filter(resolved_at=None)


def reconcile(ledger: Ledger, game: str, episodes: Sequence[Episode]) -> None:
    """Make those the game's alerts. Call inside a transaction."""
    journal.lock(ledger)
    stored = {alert.id: _episode_of(alert) for alert in all_alerts(ledger).filter(game=game)}
    now = timezone.now()
    changes: list[_AboutAlert] = []
    for episode in episodes:
        id_ = next((id_ for id_, known in stored.items() if known.is_same_as(episode)), None)
        known = stored.pop(id_) if id_ else None
        id_ = id_ or secrets.token_hex(6)
        if known is None or (known.resolved_at and not episode.resolved_at):
            changes.append(Opened(at=now, alert=id_, game=game, episode=episode))
        if episode.resolved_at and not (known and known.resolved_at):
            changes.append(Resolved(at=now, alert=id_, game=game, episode=episode))
        if known and known != episode:
            Alert.objects.filter(id=id_).update(**asdict(episode))
    changes += [Withdrawn(at=now, alert=id_, game=game, episode=old) for id_, old in stored.items()]
    journal.write(ledger, changes)
    for change in changes:
        _apply(ledger, change)


def restore_from_journal(ledger: Ledger) -> None:
    """Call with the journal locked."""
    all_alerts(ledger).delete()
    for page in journal.read(ledger, Opened, Resolved, Withdrawn):
        for change, _ in page:
            _apply(ledger, change)


def _apply(ledger: Ledger, change: _AboutAlert) -> None:
    if isinstance(change, Withdrawn):
        Alert.objects.filter(id=change.alert).delete()
    else:
        fields = {"ledger": ledger, "game": change.game, **asdict(change.episode)}
        Alert.objects.update_or_create(id=change.alert, defaults=fields)


def _episode_of(alert: Alert) -> Episode:
    return Episode(**{name: getattr(alert, name) for name in Episode.__struct_fields__})
