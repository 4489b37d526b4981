from collections.abc import Iterator
from datetime import UTC, datetime

from audit.simulator.crash import CrashServer
from audit.simulator.solo import MinesServer
from audit.simulator.stage import Fields, Stage

OPENING = datetime(2025, 3, 1, 10, tzinfo=UTC)


class Casino:
    """The same seed gives the same events. `rounds` is the most Crash rounds that it can play."""

    def __init__(
        self, seed: int, *, rounds: int = 1000, players: int = 40, opening: datetime = OPENING
    ) -> None:
        self.opening = opening
        self.stage = Stage(seed, players)
        self.crash = CrashServer(self.stage, "crash", opening, rounds)
        self.mines = MinesServer(self.stage, "mines", opening)

    def play(self, rounds: int, bets_per_round: int = 5) -> None:
        """Honest Crash rounds, with Mines going on beside them."""
        for _ in range(rounds):
            self.crash.play(self.stage.random.randint(0, 2 * bets_per_round))
            while self.mines.now < self.crash.now:
                self.mines.play()

    def close(self) -> None:
        self.mines.reveal_all()

    def drain(self) -> Iterator[Fields]:
        return self.stage.drain()
