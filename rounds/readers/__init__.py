"""From a file's bytes to each event's fields, in flat memory. A bad line costs only itself."""

from rounds.readers.formats import read_file
from rounds.readers.items import Item

__all__ = ["Item", "read_file"]
