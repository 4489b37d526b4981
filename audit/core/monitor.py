"""A Shiryaev–Roberts monitor of Crash's return, which shows in its share of instant busts."""

from datetime import datetime
from math import log

import msgspec

from audit.core.episodes import Direction, Episode
from audit.core.wording import moment

# Each departure multiplies the chance of an instant bust by one of these.
_FACTORS: dict[Direction, tuple[float, ...]] = {
    "low": (1.25, 1.5, 2, 3, 5, 10),
    "high": (0.75, 0.5, 0.25, 0.05),
}
_WEIGHT = 0.2  # Of the game's budget of false alarms, for each direction.
_RECOVERED = log(1000)


class _Side(msgspec.Struct):
    statistics: list[float]
    tipped_at: datetime | None = None
    factor: float = 1.0
    recovery: float = 0.0
    message: str = ""


class Monitor(msgspec.Struct):
    sides: dict[Direction, _Side] = {}
    closed: list[Episode] = []

    def observe(self, at: datetime, instant: bool, chance: float, rtp: float, budget: int) -> None:
        for direction, factors in _FACTORS.items():
            side = self.sides.setdefault(direction, _Side([0.0] * len(factors)))
            if side.tipped_at:
                milder = _ratio((1 + side.factor) / 2, chance, instant)
                side.recovery = max(0, side.recovery - log(milder))
                if side.recovery >= _RECOVERED:
                    self.closed.append(_episode(direction, self.sides.pop(direction), at))
                continue
            side.statistics = [
                (statistic + 1) * _ratio(factor, chance, instant)
                for statistic, factor in zip(side.statistics, factors, strict=True)
            ]
            if _WEIGHT * sum(side.statistics) / len(factors) >= budget:
                side.tipped_at = at
                side.factor = factors[side.statistics.index(max(side.statistics))]
                side.message = (
                    f"By {moment(at)}, {chance * side.factor:.1%} of rounds bust at once, "
                    f"where the profile gives {chance:.1%}. That is an RTP near "
                    f"{rtp * _ratio(side.factor, chance, False):.1%}, not {rtp:.1%}."
                )

    def episodes(self) -> list[Episode]:
        tipped = [(direction, side) for direction, side in self.sides.items() if side.tipped_at]
        return self.closed + [_episode(direction, side, None) for direction, side in tipped]


def _ratio(factor: float, chance: float, instant: bool) -> float:
    departed = min(chance * factor, (1 + chance) / 2)
    return departed / chance if instant else (1 - departed) / (1 - chance)


def _episode(direction: Direction, side: _Side, resolved_at: datetime | None) -> Episode:
    assert side.tipped_at
    return Episode(
        metric="rtp",
        direction=direction,
        segment=None,
        at=side.tipped_at,
        resolved_at=resolved_at,
        message=side.message,
        evidence={},
    )
