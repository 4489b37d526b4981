"""Turns new entries into projections, and says which of those they may have changed."""
