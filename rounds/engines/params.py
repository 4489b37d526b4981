"""A bet's parameters are evidence, not input: one that is not offered is a breach."""

from collections.abc import Collection, Mapping
from typing import Any

from rounds.core.forms import quote
from rounds.core.values import MAX_INTEGER
from rounds.engines.interface import Breach, Wrong


class Choices:
    """Reads one bet's parameters, and collects what is wrong with them."""

    def __init__(self, params: Mapping[str, Any], *known: str) -> None:
        self._params = params
        self.breaches: list[Breach] = []
        for name in params:
            if name not in known:
                self.refuse(f"The profile has no parameter {quote(name)}.")

    def refuse(self, message: str) -> None:
        self.breaches.append(Breach(Wrong.RULE, message))

    def has(self, name: str) -> bool:
        return name in self._params

    def integer(self, name: str, offered: Collection[int]) -> int | None:
        """The value even if it is not offered, since the bet is still replayed where it can be."""
        value = self._params.get(name)
        usable = type(value) is int and 0 <= value <= MAX_INTEGER
        if not usable or value not in offered:
            self._not_offered(name, offered)
        return value if usable else None

    def name(self, name: str, offered: Collection[str], default: str | None = None) -> str | None:
        value = as_name(self._params.get(name, default))
        if value in offered:
            return value
        self._not_offered(name, offered)
        return None

    def _not_offered(self, name: str, offered: Collection[object]) -> None:
        given = f"{name} {quote(self._params[name])}" if self.has(name) else f"no {name}"
        if isinstance(offered, range):
            listed = f"{offered.start} to {offered.stop - 1}"
        else:
            listed = ", ".join(map(str, offered))
        self.refuse(f"The bet has {given}; the profile offers {listed}.")


def as_name(value: object) -> str | None:
    """A JSON integer is taken as its digits."""
    return str(value) if type(value) in (str, int) else None
