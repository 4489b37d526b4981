"""Logs as one JSON object a line, with nothing in them that a sender wrote."""

import logging
import re
import traceback
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from django.db import OperationalError

from ledger.core.errors import Refusal, Unreachable

_SECRETS = re.compile(r"rb_[0-9a-f]{8}_\w+|(?<=://)[^/\s@]+(?=@)|\b[0-9a-fA-F]{32,}\b")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Django's own message is the request's path, which may name a seed or a player.
        message = "request failed" if record.name == "django.request" else record.getMessage()
        line = {
            "at": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _redacted(message),
            **getattr(record, "facts", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            # Any other error's message may quote the value that caused it.
            if isinstance(error, Refusal | Unreachable | OperationalError):
                line["cause"] = _redacted(str(error))
            else:
                line["stack"] = [
                    f"{'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}"
                    for frame in traceback.extract_tb(error.__traceback__)
                ]
        return msgspec.json.encode(line).decode()


def _redacted(text: str) -> str:
    return _SECRETS.sub("[redacted]", text.encode(errors="replace").decode())
