"""A file as a stream of UTF-8 chunks, however it was packed and encoded."""

import codecs
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

from rounds.core.forms import Invalid
from rounds.readers.items import MAX_LINE_BYTES

CHUNK_BYTES = 256 * 1024
GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS


class CutShort(Invalid):
    """The rest of the file cannot be read. What came before it is good."""


def peek(chunks: Iterable[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `size` bytes, if there are so many, and all the chunks again."""
    rest = iter(chunks)
    head = b""
    try:
        while len(head) < size and (chunk := next(rest, None)) is not None:
            head += chunk
    except CutShort as cut:
        return head, chain([head], _raising(cut))
    return head, chain([head], rest)


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Unlike `gzip.open`, this gives every byte that precedes a damaged part."""
    inflater = zlib.decompressobj(_GZIP_WINDOW)
    try:
        for chunk in chunks:
            while chunk:
                if inflater.eof:  # Gzip files may be joined end to end, and padded with zeros.
                    if not (chunk := chunk.lstrip(b"\0")):
                        break
                    inflater = zlib.decompressobj(_GZIP_WINDOW)
                yield inflater.decompress(chunk, CHUNK_BYTES)
                chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error as error:
        raise CutShort(f"The gzip data is damaged ({error}); the rest was not read") from None
    if not inflater.eof:
        raise CutShort("The gzip data ends early; the rest was not read")


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    head, chunks = peek(chunks, 4)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _from_utf16(chunks)
    return chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)


def lines(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Each line with its ending, whichever that is; None for one that is too long to keep."""
    rest, overflowed = b"", False
    for chunk in chunks:
        whole = (rest + chunk).splitlines(keepends=True)
        # A last line that ends in CR waits too: its LF may be in the next chunk.
        rest = whole.pop() if whole and not whole[-1].endswith(b"\n") else b""
        for line in whole:
            yield None if overflowed or len(line) > MAX_LINE_BYTES else line
            overflowed = False
        if len(rest) > MAX_LINE_BYTES:
            rest, overflowed = rest[-1:], True
    if rest:
        yield None if overflowed else rest


def _from_utf16(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # A lone surrogate passes through, so that it costs only its own line.
    try:
        for text in codecs.iterdecode(chunks, "utf-16", errors="surrogatepass"):
            yield text.encode(errors="surrogatepass")
    except UnicodeDecodeError:
        raise CutShort("The UTF-16 text ends in the middle of a character") from None


def _raising(cut: CutShort) -> Iterator[bytes]:
    yield b""
    raise cut
