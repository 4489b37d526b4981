"""One player's totals, luck and streaks."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from audit.core import luck, sums, tables
from audit.core.sums import Line, Sums, Takings
from audit.core.tables import Column, Holds, Row
from audit.core.traits import Trait
from audit.listings import bets
from audit.listings.listing import Wanted
from audit.totals.lines import COLUMNS as OF_A_LINE
from audit.totals.lines import judged, line_from
from audit.totals.pricing import reader_of
from ledger.core.errors import NotFound
from ledger.models import Ledger
from rounds import queries

LATEST_BETS = 1000
MOST_BETS = 200_000
COLUMNS = (
    tables.CURRENCY,
    Column("bets", "Bets", Holds.COUNT),
    Column("staked", "Staked", Holds.AMOUNT),
    tables.PAID,
    Column("jackpots", "Jackpots", Holds.AMOUNT),
    Column("net", "Net", Holds.AMOUNT),
    Column("rtp_percent", "Return", Holds.PERCENT),
    Column("expected", "Expected", Holds.AMOUNT),
    Column("usual_from", "Usually from", Holds.AMOUNT),
    Column("usual_to", "Usually to", Holds.AMOUNT),
    Column("luck", "Luck"),
)


class Standing(NamedTuple):
    player: str
    bets: int
    is_whole: bool  # False where there are earlier bets than those counted.
    verdicts: dict[str, int]
    totals: list[Row]
    longest_losing_run: int
    streaks: dict[str, dict[str, Any]]  # By game.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"totals": [tables.as_json(COLUMNS, row) for row in self.totals]}


def standing(ledger: Ledger, player: str, wanted: Wanted, most: int = LATEST_BETS) -> Standing:
    """Of their latest audited bets that fit. Test funds are left out."""
    if not (
        queries.is_storable(player) and bets.matching(ledger, {"player": player}).order_by("at")[:1]
    ):
        raise NotFound(f"There is no player {player!r} in the ledger {ledger.name}.")
    theirs = judged(bets.matching(ledger, {**wanted, "player": player}))
    theirs = theirs.exclude(judgement__funds="test")
    columns = ("game", "judgement__verdict", *OF_A_LINE)
    found = list(theirs.order_by("-at", "-id").values_list(*columns)[: most + 1])
    played = [(game, verdict, line_from(*rest)) for game, verdict, *rest in reversed(found[:most])]

    by_game: dict[str, list[Line]] = defaultdict(list)
    for game, _, line in played:
        by_game[game].append(line)
    readers = {name: reader_of(c) for name, c in queries.catalogues(ledger, by_game).items()}
    whole = sums.together(sums.add_up(readers[game], lines) for game, lines in by_game.items())
    streaks = {
        game: luck.streaks(
            [t for each in lines if each.seen and (t := luck.trial_of(readers[game], each.seen))]
        )
        for game, lines in sorted(by_game.items())
    }
    nets: Counter[str] = Counter()
    for *_, line in played:
        if not line.traits & Trait.UNFINISHED:
            nets[line.currency] += line.paid + line.jackpot - line.stake * (line.funds != "free")
    finished = (line for *_, line in played if not line.traits & (Trait.VOID | Trait.UNFINISHED))
    return Standing(
        player=player,
        bets=len(played),
        is_whole=len(found) <= most,
        verdicts=dict(Counter(verdict for _, verdict, _ in played if verdict)),
        totals=[
            row
            for currency in sorted(whole.takings)
            if (row := _totals(whole, currency, nets[currency]))
        ],
        longest_losing_run=luck.longest_run(line.paid < line.stake for line in finished),
        streaks={game: found for game, found in streaks.items() if found},
    )


def _totals(whole: Sums, currency: str, net: int) -> Row | None:
    takings = sum(whole.takings[currency].values(), Takings())
    if not takings.bets:
        return None
    row = {
        "currency": currency,
        **{name: getattr(takings, name) for name in ("bets", "staked", "paid", "jackpots")},
        "net": net,
        "rtp_percent": 100 * takings.paid / takings.staked,
    }
    # Luck is told only where the chances of every bet are known.
    if (totals := whole.whole.get(currency)) and totals.plays == takings.bets:
        low, high = luck.usual_range(totals)
        told = "unlucky" if totals.paid < low else "lucky" if totals.paid > high else "ordinary"
        row |= {
            "expected": round(totals.expected),
            "usual_from": low,
            "usual_to": high,
            "luck": told,
        }
    return row
