"""All that a plug-in engine may import. These names are kept; the modules behind them may move."""

from rounds.core.forms import Invalid
from rounds.core.money import hundredths
from rounds.core.seeds import Draws
from rounds.core.values import Count
from rounds.engines.instant import Drawn, Instant
from rounds.engines.interface import Breach, Engine, Outcome, Play, Step, Wrong
from rounds.engines.odds import Odds, Result, Strategy
from rounds.engines.params import Choices

__all__ = [
    "Breach",
    "Choices",
    "Count",
    "Drawn",
    "Draws",
    "Engine",
    "Instant",
    "Invalid",
    "Odds",
    "Outcome",
    "Play",
    "Result",
    "Step",
    "Strategy",
    "Wrong",
    "hundredths",
]
