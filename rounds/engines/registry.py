"""From a certificate's `engine` and `rules` to the engine that replays it."""

from typing import Any

import msgspec

from rounds.core import forms
from rounds.core.forms import Invalid, quote, suggestion
from rounds.engines.crash import Crash
from rounds.engines.interface import Engine, Unavailable
from rounds.engines.mines import Mines

ENGINES: dict[str, type[Engine]] = {"crash": Crash, "mines": Mines}

Rules = dict[str, Any] | None


def check_rules(name: str, rules: Rules) -> None:
    _build(name, rules)


def load_engine(name: str, rules: Rules) -> Engine | Unavailable:
    try:
        return _build(name, rules)
    except Invalid as invalid:
        return Unavailable(f"this installation cannot use its profile ({invalid})")


def comparable_rules(name: str, rules: Rules) -> Rules:
    """The same for two spellings of the same rules."""
    engine = load_engine(name, rules)
    if isinstance(engine, Unavailable):
        return rules or None
    return msgspec.to_builtins(engine, enc_hook=str, order="sorted")  # type: ignore[no-any-return]


def _build(name: str, rules: Rules) -> Engine:
    if name not in ENGINES:
        raise Invalid(f"{quote(name)} is not known{suggestion(name, ENGINES)}", "engine")
    try:
        return forms.read(ENGINES[name], rules or {})
    except Invalid as invalid:
        raise invalid.under("rules") from None
