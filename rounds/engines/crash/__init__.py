from rounds.engines.crash.engine import Crash

__all__ = ["Crash"]
