"""Simulating a slot takes seconds, so each result is kept for every process and restart."""

from fractions import Fraction
from hashlib import sha256

from audit.core.drift import interpreting
from audit.core.drift.observations import encode
from audit.models import SimulatedOdds
from rounds.core.events import ProfileCertified
from rounds.engines.interface import Engine
from rounds.engines.odds import Odds, Result, Strategy


def kept(certificate: ProfileCertified, engine: Engine, strategy: Strategy) -> Odds:
    asked = [certificate.engine, certificate.rules, strategy.params, interpreting.METHOD]
    digest = sha256(encode(asked)).hexdigest()
    if row := SimulatedOdds.objects.filter(digest=digest).first():
        return Odds((Result(Fraction(n, d), bonus), count) for n, d, bonus, count in row.results)
    odds = interpreting.simulate(certificate, engine, strategy)
    results = [(*r.multiplier.as_integer_ratio(), r.bonus, n) for r, n in odds.weights.items()]
    SimulatedOdds.objects.bulk_create([SimulatedOdds(digest, results)], ignore_conflicts=True)
    return odds
