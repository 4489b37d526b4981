from datetime import datetime
from typing import Any, Literal

import msgspec

Direction = Literal["low", "high"]


class Episode(msgspec.Struct, frozen=True, kw_only=True):
    """A stretch of one game's play in which one metric was off. Its times are the events' own."""

    metric: str
    direction: Direction | None
    segment: dict[str, str] | None
    at: datetime
    resolved_at: datetime | None
    message: str
    evidence: dict[str, Any]

    def is_same_as(self, other: "Episode") -> bool:
        """Late events may move an episode's ends, and it is still the one people were told of."""
        return (
            (self.metric, self.direction, self.segment)
            == (other.metric, other.direction, other.segment)
            and (other.resolved_at is None or self.at <= other.resolved_at)
            and (self.resolved_at is None or other.at <= self.resolved_at)
        )
