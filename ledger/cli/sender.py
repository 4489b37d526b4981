import getpass
from contextlib import suppress


def local_sender() -> str:
    """Who an entry says sent it, when it came from the command line."""
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return f"cli:{getpass.getuser()[:64]}"
    return "cli"
