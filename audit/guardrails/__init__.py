"""Feeds each game's play to its monitor in the order in which it happened, and keeps the alerts."""
