from collections.abc import Iterable, Iterator

from rounds.readers.chunks import CutShort, lines
from rounds.readers.items import Item, json_item


def read_json_lines(chunks: Iterable[bytes]) -> Iterator[Item]:
    number = 0
    try:
        for number, line in enumerate(lines(chunks), 1):
            if line is None or not line.isspace():
                yield json_item(number, line)
    except CutShort as cut:
        yield number + 1, cut
