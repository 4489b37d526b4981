"""Who may do what. Anything that is not granted here is refused."""

from enum import Enum, StrEnum, auto

from rounds.core import events
from rounds.core.events import EVENT_TYPES


class Role(StrEnum):
    RECORDER = auto()
    COMPLIANCE = auto()
    SUPPORT = auto()
    OPERATOR = auto()
    ADMIN = auto()


class Right(Enum):
    APPEND = auto()
    ATTACH = auto()
    READ_PLAY = auto()
    READ_LEDGER = auto()
    READ_FINDINGS = auto()
    READ_ALERTS = auto()
    READ_METRICS = auto()
    ACKNOWLEDGE_FINDINGS = auto()
    QUEUE_REPLAYS = auto()
    HANDLE_ALERTS = auto()


RIGHTS: dict[Role, frozenset[Right]] = {
    Role.RECORDER: frozenset({Right.APPEND}),
    Role.SUPPORT: frozenset({Right.READ_PLAY}),
    Role.OPERATOR: frozenset(
        {Right.APPEND, Right.READ_ALERTS, Right.HANDLE_ALERTS, Right.READ_METRICS}
    ),
    Role.COMPLIANCE: frozenset(Right),
    Role.ADMIN: frozenset(Right),
}

_CERTIFICATION: frozenset[type[events.Event]] = frozenset(
    {
        events.ProfileCertified,
        events.BuildCertified,
        events.CertificateWithdrawn,
        events.GameConfigured,
        events.CurrencyDeclared,
    }
)
# A game server cannot certify itself, and those who certify cannot report play.
MAY_APPEND: dict[Role, frozenset[type[events.Event]]] = {
    Role.RECORDER: frozenset(EVENT_TYPES.values()) - _CERTIFICATION,
    Role.SUPPORT: frozenset(),
    Role.OPERATOR: frozenset({events.GameConfigured}),
    Role.COMPLIANCE: _CERTIFICATION,
    Role.ADMIN: frozenset(EVENT_TYPES.values()),
}
