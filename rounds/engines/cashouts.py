"""What is common to the games that a player can leave with a cashout."""

from collections.abc import Sequence

from msgspec.structs import replace

from rounds.core.events import NO_META, Cashout, CashoutAccepted
from rounds.core.money import times
from rounds.engines.interface import Breach, Play, Wrong


def orders_to_judge(play: Play) -> Sequence[Cashout]:
    """One order reported under two ids is one order, and a void leaves nothing to cash out."""
    if len(play.cashouts) < 2 and not play.voided_at:
        return play.cashouts
    distinct: dict[str, Cashout] = {}
    for order in play.cashouts:
        if isinstance(order, CashoutAccepted) or not play.voided_at or order.at < play.voided_at:
            distinct.setdefault(repr(replace(order, id="", source=None, meta=NO_META)), order)
    return list(distinct.values())


def decision(order: Cashout) -> str:
    if isinstance(order, CashoutAccepted):
        automatic = " automatically" if order.trigger == "auto" else ""
        return f"accepted{automatic} at {times(order.multiplier_x100)}"
    return "rejected"


def wrong_decision(order: Cashout, why: str) -> Breach:
    return Breach(Wrong.CASHOUT, f"A cashout was {decision(order)}, but {why}.")
