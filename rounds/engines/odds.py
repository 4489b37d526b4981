"""The distribution of one play's result: exact from the rules, or counted from a simulation."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, Self


class Strategy(NamedTuple):
    """One way to play: the bet's parameters and, where there are moves, how many are made."""

    params: Mapping[str, Any]
    moves: int = 0


class Result(NamedTuple):
    multiplier: Fraction
    bonus: bool = False


class Odds:
    def __init__(self, weighted: Iterable[tuple[Result, int]]) -> None:
        merged: Counter[Result] = Counter()
        for result, weight in weighted:
            merged[result] += weight
        self.weights = {result: merged[result] for result in sorted(merged) if merged[result]}
        self.total = sum(self.weights.values())

    @classmethod
    def all_or_nothing(cls, chance: Fraction, multiplier: Fraction) -> Self:
        won, lost = chance.numerator, chance.denominator - chance.numerator
        return cls([(Result(multiplier), won), (Result(Fraction(0)), lost)])

    def mean_of(self, value: Callable[[Result], Fraction | int]) -> Fraction:
        """With a predicate, its chance."""
        return Fraction(
            sum(value(result) * weight for result, weight in self.weights.items()), self.total
        )

    @property
    def rtp(self) -> Fraction:
        return self.mean_of(lambda result: result.multiplier)
