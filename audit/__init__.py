"""Judgement: what was due, what is wrong, and what is drifting."""
