"""Finds a table's header among the titles and export details that may stand above it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from rounds.core.forms import Invalid
from rounds.readers.items import Record, Unreadable

MOST_LINES_ABOVE_HEADER = 20
MAX_COLUMNS = 1000
LONGEST_HEADING = 256  # Any more characters are ignored.

# How many of a row's cells are headings that the reader hopes for.
Score = Callable[[Sequence[str]], int]

LEAST_SCORE = 2

_NOT_IN_A_KEY = re.compile(r"[\s_\-\ufeff]+")


def heading_key(heading: str) -> str:
    """The same for "Bet ID", "bet_id" and "betId"."""
    return _key(heading[:LONGEST_HEADING])


@lru_cache(maxsize=MAX_COLUMNS)
def _key(heading: str) -> str:
    return _NOT_IN_A_KEY.sub("", unicodedata.normalize("NFKC", heading)).casefold()


def among(headings: Iterable[str]) -> Score:
    keys = set(map(heading_key, headings))

    def score(row: Sequence[str]) -> int:
        return len(keys.intersection(map(heading_key, row))) if len(row) <= MAX_COLUMNS else 0

    return score


def any_words(row: Sequence[str]) -> int:
    """For a table of which nothing is known, whose header is its row with the most words."""
    words = {cell for cell in row if cell.strip()[:1].isalpha()}
    return len(words) if len(row) <= MAX_COLUMNS else 0


def no_header() -> Unreadable:
    return Unreadable(f"No header was found in the first {MOST_LINES_ABOVE_HEADER + 1} lines")


def under(header: Sequence[str], records: Iterable[Record]) -> Iterator[Record]:
    """Leaves out empty rows, and the header where exports were joined end to end."""
    again = list(header[1:])
    for line, cells, original in records:
        if not isinstance(cells, list):
            yield line, cells, original
        elif any(map(str.strip, cells[len(header) :])):
            cause = f"The row has {len(cells)} cells, but the header has {len(header)}"
            yield line, Invalid(cause), original
        elif any(map(str.strip, cells)) and cells[1:] != again:
            yield line, cells, original
