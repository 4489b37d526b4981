"""Settings as the environment gives them, refused by name where they cannot be read."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    """A list, separated by commas."""
    return [word.strip() for word in text(name).split(",") if word.strip()]


def whole_number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit() and len(value) <= 12):
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def database(home: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if not url:
        return _sqlite(home / "roundbook.sqlite3")
    try:
        parsed = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        parsed = {}  # The library's message may quote the password.
    match parsed.get("ENGINE"):
        case "django.db.backends.sqlite3":
            return _sqlite(Path(str(parsed["NAME"])))
        case "django.db.backends.postgresql":
            return _postgresql(parsed)
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/NAME, "
        "with any special character in the password percent-encoded."
    )


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Writers queue from the start; a read lock cannot wait to become a write lock.
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            # In WAL mode, only FULL makes each commit survive a power cut.
            "init_command": "PRAGMA synchronous=FULL; PRAGMA cache_size=-32768",
        },
    }


def _postgresql(parsed: dict[str, Any]) -> dict[str, Any]:
    return {**parsed, "OPTIONS": {"connect_timeout": 10, **parsed.get("OPTIONS", {})}}
