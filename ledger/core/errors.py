class Refusal(Exception):
    """A request or an input that cannot be taken. The message tells its sender why."""


class NotFound(Refusal):
    """Nothing goes by that name."""


class Unreachable(Exception):
    """Something outside the process did not answer. Trying again later may work."""
