"""From a file's bytes to each event's fields, in flat memory. A bad line costs only itself."""

from rounds.readers.conventions import Conventions
from rounds.readers.formats import read_file
from rounds.readers.items import Item

__all__ = ["Conventions", "Item", "read_file"]
