"""A wheel of fortune. A version that has been certified is never edited or removed."""

from rounds.plugin import (
    Choices,
    Count,
    Drawn,
    Draws,
    Instant,
    Odds,
    Result,
    Step,
    Strategy,
    hundredths,
)


class Wheel(Instant, frozen=True, kw_only=True):
    segments_x100: tuple[Count, ...] = (0, 0, 0, 130, 350)  # Fields are the profile's rules.

    def choose(self, choices: Choices) -> tuple[int, ...]:
        return self.segments_x100  # A bet has no parameters, so any that it sends are a finding.

    def draw(self, bet: tuple[int, ...], draws: Draws) -> Drawn:
        pays_x100 = bet[draws.below(len(bet))]
        return Drawn(hundredths(pays_x100), pays_x100)

    def working(self, bet: tuple[int, ...], draws: Draws) -> list[Step]:
        return [Step("Wheel", f"It pays {self.draw(bet, draws).result_x100} hundredths.")]

    def odds(self, strategy: Strategy) -> Odds | None:
        """Optional. With it, the sheet is exact and the certificate's RTP is checked."""
        return Odds((Result(hundredths(pays_x100)), 1) for pays_x100 in self.segments_x100)


class WheelWithRespin(Wheel, frozen=True, kw_only=True):
    def draw(self, bet: tuple[int, ...], draws: Draws) -> Drawn:
        first = super().draw(bet, draws)
        return first if first.multiplier else super().draw(bet, draws)

    def odds(self, strategy: Strategy) -> None:
        """Left to simulation."""
