"""A Crash bet's working, in words."""

from fractions import Fraction

from rounds.core.money import decimal, times
from rounds.engines.cashouts import decision
from rounds.engines.crash.clock import BEYOND_ANY_BUST_X100, elapsed_ms
from rounds.engines.crash.orders import Referee, Ruling
from rounds.engines.interface import Outcome, Step


class CrashOutcome(Outcome, kw_only=True):
    referee: Referee
    rulings: list[Ruling]

    def because(self) -> str:
        referee = self.referee
        bust, target_x100 = times(referee.bust_x100), referee.target_x100
        for ruling in self.rulings:
            if ruling.stands_at_x100:
                at = times(ruling.stands_at_x100)
                return f"the cashout order stood at {at}, and the round bust at {bust}"
        if target_x100 is not None and referee.pays(target_x100):
            return f"the {times(target_x100)} target was reached, and the round bust at {bust}"
        if timed := [ruling for ruling in self.rulings if ruling.ms is not None]:
            return f"the cashout order did not stand: {timed[0].why}"
        if target_x100 is not None:
            return f"the target {referee.misses(target_x100)}"
        return f"the round bust at {bust} with no cashout standing"

    def steps(self) -> list[Step]:
        referee = self.referee
        pays = "at or below" if referee.ties_pay else "strictly below"
        steps = [
            Step("Tie rule", f"A multiplier pays {pays} the bust, {times(referee.bust_x100)}.")
        ]
        if referee.target_x100 is not None:
            reached = "pays" if referee.pays(referee.target_x100) else "does not pay"
            steps.append(Step("Target", f"{times(referee.target_x100)}, which {reached}."))
        for ruling in self.rulings:
            if ruling.ms is not None:
                steps.append(Step("Clock", self._clock_reading(ruling, ruling.ms)))
            verdict = "" if ruling.is_right else " That is wrong."
            steps.append(Step("Order", f"It was {decision(ruling.order)}; {ruling.why}.{verdict}"))
        return steps

    def _clock_reading(self, ruling: Ruling, ms: int) -> str:
        clock, order = self.referee.clock, ruling.order
        text = f"The order was received at t = {ms:,} ms"
        if order.client_at:
            text += f", {elapsed_ms(order.client_at, order.at):,} ms after the client's own time"
        if ms < 0 or clock.live_x100(ms) == BEYOND_ANY_BUST_X100:
            return text + "."
        return (
            f"{text}.\n100 × exp({decimal(clock.growth, 18)} × {ms} / 1000) = "
            f"{decimal(Fraction(clock.curve_x100(ms)), 4)}, floored: {times(clock.live_x100(ms))}"
        )
