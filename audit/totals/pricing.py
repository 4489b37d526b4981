from audit.core.drift.interpreting import SIMULATE_AFTER_PLAYS, Habits, Reader
from audit.guardrails import simulations
from rounds.core.catalogue import Catalogue


def reader_of(catalogue: Catalogue) -> Reader:
    """It has a slot's odds from the first play, so no figure depends on what was read before."""
    plays = dict.fromkeys(catalogue.profiles, SIMULATE_AFTER_PLAYS)
    return Reader(catalogue.profiles, Habits(plays=plays), simulations.kept)
