"""Checks of an installation. Each says how to mend what it finds."""

from audit.doctor.diagnosis import Diagnosis, State
from audit.doctor.examining import examine

__all__ = ["Diagnosis", "State", "examine"]
