"""Judging and statistics: pure functions over values, with no Django, clock or I/O."""
