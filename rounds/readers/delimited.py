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
    is_spaced: bool  # A space follows each delimiter, and so is no part of a client seed.


def find_layout(head: bytes) -> Layout | None:
    for position, line in enumerate(head.splitlines()[: MOST_LINES_ABOVE_HEADER + 1]):
        if line.lstrip().startswith((b"{", b"[")):
            return None
        for delimiter in DELIMITERS:
            text = line[:MAX_LINE_BYTES].decode(errors="replace")
            if is_header(next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])):
                return Layout(
                    position, delimiter, text.count(delimiter) == text.count(f"{delimiter} ")
                )
    return None


def read_table(chunks: Iterable[bytes], layout: Layout) -> Iterator[Item]:
    source = _Lines(islice(lines(chunks), layout.lines_above, None), layout.lines_above)
    rows = csv.reader(
        source, delimiter=layout.delimiter, skipinitialspace=layout.is_spaced, strict=True
    )
    columns = None
    while True:
        number = source.begin_row()
        try:
            if (row := _next_row(rows, source)) is None:
                return
            if columns is None:
                columns = Columns(row)
            elif len(row) < columns.width and not source.row_ends_its_line:
                raise Invalid("The file ends in the middle of this row")
            elif any(cell.strip() for cell in row):
                yield number, columns.fields(row)
        except Invalid as invalid:
            yield number, invalid
            if columns is None or isinstance(invalid, CutShort):
                return


def _next_row(rows: Iterator[list[str]], source: "_Lines") -> list[str] | None:
    try:
        row = next(rows, None)
    except csv.Error as error:
        source.give_back_all_but_one()  # An open quote has swallowed the rows after it.
        raise Invalid(f"The row's quotes do not pair up ({error})") from None
    if not source.row_is_utf8:
        raise Invalid("The text is not UTF-8")
    return row


class _Lines:
    """Counts the lines that the CSV reader takes, and remembers those of the current row."""

    def __init__(self, source: Iterator[bytes | None], number: int) -> None:
        self.row_is_utf8 = True
        self._number = number
        self._source = source
        self._row: list[bytes] = []
        self._given_back: list[bytes] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._given_back.pop() if self._given_back else next(self._source)
        self._number += 1
        if line is None:
            raise too_long()
        self._row.append(line)
        try:
            return line.decode()
        except UnicodeDecodeError:
            self.row_is_utf8 = False
            return line.decode(errors="replace")

    @property
    def row_ends_its_line(self) -> bool:
        return self._row[-1].endswith((b"\n", b"\r"))

    def begin_row(self) -> int:
        self._row, self.row_is_utf8 = [], True
        return self._number + 1

    def give_back_all_but_one(self) -> None:
        self._given_back += reversed(self._row[1:])
        self._number -= len(self._row) - 1
