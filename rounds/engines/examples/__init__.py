"""Slots that between them use every part of the `reels` engine."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def examples() -> dict[str, dict[str, Any]]:
    """By name, the fields of each one's `profile.certified`."""
    found = sorted((f for f in files(__name__).iterdir() if f.name.endswith(".json")), key=str)
    return {file.name.removesuffix(".json"): json.loads(file.read_text()) for file in found}
