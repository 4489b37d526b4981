from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from audit.core.drift import interpreting
from audit.core.drift.prospects import Tabulated
from audit.guardrails import simulations
from rounds.core import money
from rounds.core.parsing import parse_event
from rounds.engines.examples import examples
from rounds.engines.odds import Odds, Result, Strategy
from rounds.engines.registry import load_engine
from tests.support.scripts import event


@given(
    st.lists(st.fractions(0, 20, max_denominator=300), min_size=1, max_size=8, unique=True),
    st.integers(1, 300) | st.integers(10**18, 10**19),
    st.integers(-1, 1),
    st.data(),
)
def test_the_chance_of_a_payout_is_that_of_the_results_that_pay_it(multipliers, stake, off, data):
    payout = max(money.payout(stake, data.draw(st.sampled_from(multipliers)), None) + off, 0)
    paying = sum(money.payout(stake, multiplier, None) >= payout for multiplier in multipliers)
    prospect = Tabulated(Odds((Result(multiplier), 1) for multiplier in multipliers))
    chance = float(Fraction(paying, len(multipliers)))
    assert prospect.chance_from(payout, stake, None) == (chance, chance)


def test_a_slot_is_simulated_once_for_all_processes(db, monkeypatch):
    example = examples()["orchard-96"]
    certificate = parse_event(event("profile.certified", 0, **example | {"game": "orchard"}))
    asked = certificate, load_engine("reels", certificate.rules), Strategy({"mode": "ante"})
    monkeypatch.setattr(interpreting, "FAST_PLAYS", 5000)
    simulated = interpreting.simulate(*asked).weights
    assert simulations.kept(*asked).weights == simulated
    monkeypatch.delattr(interpreting, "simulate")
    assert simulations.kept(*asked).weights == simulated
