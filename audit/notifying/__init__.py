"""Telling operators of alerts, where they already look."""
