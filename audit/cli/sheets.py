"""Maths sheets, laid out for a terminal."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeGuard

from ledger.cli.terminal import Terminal
from rounds.core.money import times

Sheet = Mapping[str, Any]

_MODES_SIDE_BY_SIDE = 4
_LABELS = {
    "rtp_percent": "RTP, %",
    "jackpot_rtp_percent": "Jackpot RTP, %",
    "house_edge_percent": "House edge, %",
    "sd": "SD",
    "skewness": "Skewness",
    "kurtosis": "Kurtosis",
    "hit_rate": "Hit rate (×1 or more)",
    "any_win_rate": "Any win",
    "bonus_rate": "Bonus rate",
    "mean_bonus": "Mean bonus, ×",
    "jackpot_rate": "Jackpot rate",
    "max_win": "Maximum win, ×",
    "max_win_one_in": "  one play in",
}


def show_sheet(terminal: Terminal, sheet: Sheet) -> None:
    terminal.say(_title(sheet), "bold")
    claim = {True: "Its rules bear that out.", False: "Its rules do not give that.", None: ""}
    if sheet["claimed_rtp_percent"]:
        terminal.say(
            f"It claims {sheet['claimed_rtp_percent']}%. {claim[sheet['claim_holds']]}",
            "bold red" if sheet["claim_holds"] is False else "",
        )
    _side_by_side(terminal, sheet["modes"])
    if "targets" in sheet:
        terminal.say()
        terminal.table(
            ["Target>", "Reached>", "Paid>", "RTP, %>", "SD>", "Flight, s>"],
            map(_target, sheet["targets"]),
        )
    for mines, cells in groupby(sheet.get("grid", []), itemgetter("mines")):
        terminal.say(f"\nWith {mines} mine{'s' * (mines > 1)}:", "bold")
        terminal.table(["Picks>", "Multiplier>", "Chance>", "RTP, %>"], map(_cell, cells))


def show_comparison(terminal: Terminal, first: Sheet, second: Sheet) -> None:
    terminal.say(f"A is {_title(first)}\nB is {_title(second)}", "bold")
    for name in {**first["modes"], **second["modes"]}:
        ours, theirs = (dict(_rows(sheet["modes"].get(name, {}))) for sheet in (first, second))
        terminal.say()
        terminal.table(
            [name, "A>", "B>", "B − A>"],
            [
                (
                    label,
                    _number(a),
                    _number(b),
                    _number(b - a) if _is_number(a) and _is_number(b) else "",
                )
                for label in {**ours, **theirs}
                for a, b in [(ours.get(label), theirs.get(label))]
            ],
        )


def show_simulation(terminal: Terminal, mode: str, result: Sheet) -> None:
    how = "with NumPy" if result["fast"] else "by replay"
    terminal.say(f"{mode}: {result['plays']:,} plays {how}, from seed {result['seed']}", "bold")
    terminal.table(
        ["Figure", "Simulated>", "99% interval>", "Theory>", ""],
        (
            (
                _LABELS.get(name, name.replace("band", "Win of")),
                _number(figure["simulated"]),
                " to ".join(map(_number, figure["interval"] or ())),
                _number(figure["theory"]),
                "outside" if figure["agrees"] is False else "",
            )
            for name, figure in result["figures"].items()
            if figure["simulated"] or figure["theory"]
        ),
    )
    if result["too_few_plays"]:
        terminal.say("Too few of the plays differed for the RTP and SD to have intervals.")


def _title(sheet: Sheet) -> str:
    return f"{sheet['game']}, profile {sheet['profile']}, engine {sheet['engine']}"


def _side_by_side(terminal: Terminal, modes: Mapping[str, Sheet]) -> None:
    names = list(modes)
    for start in range(0, len(names), _MODES_SIDE_BY_SIDE):
        some = names[start : start + _MODES_SIDE_BY_SIDE]
        columns = [dict(_rows(modes[name])) for name in some]
        longest_first = sorted(columns, key=len, reverse=True)
        labels = dict.fromkeys(label for column in longest_first for label in column)
        rows = [[label, *(_number(column.get(label)) for column in columns)] for label in labels]
        terminal.say()
        terminal.table(["", *(f"{name}>" for name in some)], rows)


def _rows(mode: Sheet) -> Iterator[tuple[str, object]]:
    if not mode:
        return
    yield "Method", mode["method"]
    if intervals := mode.get("intervals"):
        low, high = intervals.get("rtp_percent", (0, 0))
        yield "  plays", mode["plays"]
        yield "  RTP to within", (high - low) / 2 or "exact"
    labels = _LABELS | ({"max_win": "Largest win seen, ×"} if intervals else {})
    yield from ((label, mode[name]) for name, label in labels.items() if mode.get(name))
    yield from ((f"Win of {band}", share) for band, share in mode.get("bands", {}).items())
    for name, streak in mode.get("streaks", {}).items():
        yield f"{name.capitalize()} streak: mean length", streak["mean_length"]
        yield f"  10 {name} in a row", streak["chance_of_10"]
        yield f"  longest {name} in 1,000", streak["median_longest_in_1000"]
    yield from (
        (f"Ahead after {int(n):,}, about", _roughly(chance))
        for n, chance in mode.get("chance_ahead", {}).items()
    )
    if ruin := mode.get("risk_of_ruin"):
        yield (
            f"{ruin['bankroll']:,} stakes lost in {ruin['plays']:,}, about",
            _roughly(ruin["chance"]),
        )
    for margin, plays in mode.get("plays_to_settle", {}).items():
        yield f"Plays for RTP ± {margin}", plays


def _target(row: Sheet) -> list[str]:
    figures = [_number(row[name]) for name in ("reached", "win_chance", "rtp_percent", "sd")]
    return [times(row["target_x100"]), *figures, f"{row['flight_ms'] / 1000:.3f}"]


def _cell(row: Sheet) -> list[object]:
    return [
        row["picks"],
        times(row["multiplier_x100"]),
        _number(row["win_chance"]),
        f"{row['rtp_percent']:.2f}",
    ]


def _roughly(chance: float) -> float:
    """Two digits, which is all that a convolution on a grid supports."""
    return float(f"{chance:.2g}")


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float)


def _number(value: object) -> str:
    if not _is_number(value):
        return "" if value is None else str(value)
    if abs(value) < 1e-12:  # Below what the convolutions can tell from nothing.
        return "0"
    return f"{value:,.0f}" if abs(value) >= 100_000 else f"{value:,.6g}"
