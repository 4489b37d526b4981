"""A seeded casino that writes what game servers would: honest play, and faults on request."""

from audit.simulator.casino import Casino
from audit.simulator.faults import FAULTS, Planted

__all__ = ["FAULTS", "Casino", "Planted"]
