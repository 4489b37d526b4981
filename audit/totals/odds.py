"""A slot with no exact odds is simulated once, and the result is kept for every process."""

from fractions import Fraction
from hashlib import sha256

from audit.core.drift.observations import Observation, encode
from audit.core.drift.prospects import Prospect, Simulated
from audit.core.drift.reading import Habits, Reader
from audit.models import SimulatedOdds
from rounds.core.catalogue import Catalogue
from rounds.engines.interface import Engine
from rounds.engines.odds import Odds, Result, Strategy
from rounds.maths.simulation import Simulation

_FAST_PLAYS, _PLAIN_PLAYS = 2_000_000, 100_000
_MOST_REMEMBERED = 256
_prospects: dict[str, Prospect] = {}


class KnowingReader(Reader):
    """It has each slot's odds from the first play, so no figure depends on what was read before."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(catalogue.profiles, Habits())
        self._known: dict[tuple[str, bytes], Prospect] = {}

    def prospect(self, seen: Observation, engine: Engine) -> Prospect:
        if (key := (seen.profile, encode(seen.params))) not in self._known:
            found = super().prospect(seen, engine)
            if type(found) is Prospect and engine.replayable:
                certificate = self.profiles[seen.profile].certificate
                digest = sha256(encode([certificate.engine, certificate.rules, seen.params]))
                found = _simulated(digest.hexdigest(), engine, Strategy(seen.params))
            self._known[key] = found
        return self._known[key]


def _simulated(digest: str, engine: Engine, strategy: Strategy) -> Prospect:
    if digest not in _prospects:
        if len(_prospects) == _MOST_REMEMBERED:
            _prospects.clear()
        _prospects[digest] = Simulated(_odds(digest, engine, strategy), engine.exact_rtp(strategy))
    return _prospects[digest]


def _odds(digest: str, engine: Engine, strategy: Strategy) -> Odds:
    if kept := SimulatedOdds.objects.filter(digest=digest).first():
        return Odds((Result(Fraction(n, d), bonus), count) for n, d, bonus, count in kept.results)
    simulation = Simulation(engine, strategy)
    odds = simulation.run(_FAST_PLAYS if simulation.is_fast else _PLAIN_PLAYS).odds
    results = [(*r.multiplier.as_integer_ratio(), r.bonus, n) for r, n in odds.weights.items()]
    SimulatedOdds.objects.bulk_create([SimulatedOdds(digest, results)], ignore_conflicts=True)
    return odds
