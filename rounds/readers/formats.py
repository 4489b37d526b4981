"""Tells a file's format from its content, since names mislead and standard input has none."""

import re
from collections.abc import Iterable, Iterator

from rounds.readers.chunks import CHUNK_BYTES, GZIP_MAGIC, as_utf8, inflated, peek
from rounds.readers.delimited import find_layout, read_table
from rounds.readers.items import Item
from rounds.readers.json_array import read_json_array
from rounds.readers.json_lines import read_json_lines

# A bad first line of JSON Lines may begin with a bracket too.
_BAD_FIRST_LINE = re.compile(
    rb"""\[\s*\[                             # as no array of events does
       | \[[^\r\n]*[^\s,][ \t]*[\r\n]\s*\{   # with no comma before the next line's object
       | \[[A-Z0-9][^\r\n,]*\]                # a log's [INFO] or [12:00]
    """,
    re.VERBOSE,
)


def read_file(chunks: Iterable[bytes]) -> Iterator[Item]:
    magic, chunks = peek(chunks, len(GZIP_MAGIC))
    if magic.startswith(GZIP_MAGIC):
        chunks = inflated(chunks)
    head, chunks = peek(as_utf8(chunks), CHUNK_BYTES)
    start = head.lstrip()
    if start.startswith(b"[") and not _BAD_FIRST_LINE.match(start):
        return read_json_array(chunks)
    if layout := find_layout(head):
        return read_table(chunks, layout)
    return read_json_lines(chunks)
