"""The one way out for tables. Text stays text, and amounts stay exact."""

from audit.exporting.writer import MEDIA_TYPES, json_pieces, logged, write

__all__ = ["MEDIA_TYPES", "json_pieces", "logged", "write"]
