"""NumPy players, which play many at once. Given the same draws, each pays what replay pays."""

from rounds.engines.crash import Crash
from rounds.engines.interface import Engine
from rounds.engines.mines import Mines
from rounds.engines.odds import Strategy
from rounds.engines.reels import Reels
from rounds.engines.table import Table
from rounds.maths.fast.base import FastPlayer
from rounds.maths.fast.line_slot import LineSlotPlayer
from rounds.maths.fast.simple import CrashPlayer, MinesPlayer, TablePlayer


def fast_player(engine: Engine, strategy: Strategy) -> FastPlayer | None:
    """By exact type, since a plug-in that extends one of these may play otherwise."""
    if type(engine) is Crash:
        return CrashPlayer(engine, strategy)
    if type(engine) is Table:
        return TablePlayer(engine, strategy)
    if type(engine) is Mines:
        return MinesPlayer(engine, strategy)
    if type(engine) is Reels and LineSlotPlayer.can_play(engine):
        return LineSlotPlayer(engine, strategy)
    return None
