"""A studio's own maths. The engine `acme.wheel@2` is the entry point `acme.wheel.v2`.

A profile names one version for good, so an old bet is never replayed by newer code.
"""

import re
from functools import cache
from importlib.metadata import entry_points

from rounds.engines.interface import Engine, Unavailable

GROUP = "roundbook.engines"
_NAME = re.compile(r"([\w.-]+)@([\w.-]+)", re.ASCII)


def is_plugin(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


@cache
def find(name: str) -> type[Engine] | Unavailable:
    found = entry_points(group=GROUP, name=name.replace("@", ".v"))
    if len({point.value for point in found}) != 1:
        return Unavailable(
            f"the plug-in {name} is {'installed twice' if found else 'not installed'}"
        )
    try:
        engine = next(iter(found)).load()
    except Exception as error:  # Someone else's code, which must not stop the audit.
        return Unavailable(f"the plug-in {name} cannot be loaded ({type(error).__name__})")
    if isinstance(engine, type) and issubclass(engine, Engine) and not engine.shared_rounds:
        return engine
    return Unavailable(f"the plug-in {name} is not an engine for solo bets")
