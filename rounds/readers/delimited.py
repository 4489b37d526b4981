"""CSV and its kin, with a column for each field."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rounds.core.forms import Invalid
from rounds.readers.cells import Columns, is_header
from rounds.readers.chunks import CutShort, lines
from rounds.readers.items import MAX_LINE_BYTES, Item, too_long

DELIMITERS = ",;\t|"
MOST_LINES_ABOVE_HEADER = 20

csv.field_size_limit(MAX_LINE_BYTES)


class Layout(NamedTuple):
    lines_above: int
    delimiter: str


def find_layout(head: bytes) -> Layout | None:
    for position, line in enumerate(head.splitlines()[: MOST_LINES_ABOVE_HEADER + 1]):
        if line.lstrip().startswith((b"{", b"[")):
            return None
        for delimiter in DELIMITERS:
            text = line[:MAX_LINE_BYTES].decode(errors="replace")
            if is_header(next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])):
                return Layout(position, delimiter)
    return None


def read_table(chunks: Iterable[bytes], layout: Layout) -> Iterator[Item]:
    source = _Lines(islice(lines(chunks), layout.lines_above, None), layout.lines_above)
    rows = csv.reader(source, delimiter=layout.delimiter, strict=True)
    columns = None
    while True:
        number = source.number + 1
        try:
            row = next(rows, None)
            if row is None:
                return
            if source.take_damage():
                raise Invalid("The text is not UTF-8")
            if columns is None:
                columns = Columns(row)
            elif any(cell.strip() for cell in row):
                yield number, columns.fields(row)
        except (Invalid, csv.Error) as error:
            source.take_damage()
            yield number, error if isinstance(error, Invalid) else _malformed(error, number, source)
            if columns is None or isinstance(error, CutShort):
                return


def _malformed(error: csv.Error, first: int, source: "_Lines") -> Invalid:
    lost = f"; it runs to line {source.number}" if source.number > first else ""
    return Invalid(f"The row's quotes do not pair up ({error}){lost}")


class _Lines:
    """Counts the lines that the CSV reader takes, and can go on after one that it refuses."""

    def __init__(self, source: Iterator[bytes | None], number: int) -> None:
        self.number = number
        self._source = source
        self._damaged = False

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = next(self._source)
        self.number += 1
        if line is None:
            raise too_long()
        try:
            return line.decode()
        except UnicodeDecodeError:
            self._damaged = True
            return line.decode(errors="replace")

    def take_damage(self) -> bool:
        damaged, self._damaged = self._damaged, False
        return damaged
