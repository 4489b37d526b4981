"""A client for game servers. It needs only the standard library, so this file can be copied.

    with Client("https://roundbook.example.com", token) as roundbook:
        roundbook.send({"id": "e-1", "type": "round.started", ...})

Sending again is always safe, since Roundbook counts an event that it has as a duplicate.
"""

import gzip
import json
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPException
from threading import Event, Lock, Thread
from typing import Any, Self
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, Request, build_opener

__all__ = ["Client", "NotDelivered", "Refused", "Totals"]

_LONGEST_PAUSE_SECONDS = 5


class NotDelivered(Exception):
    """The events are still in the client's `pending`, and `flush` tries them again."""


class Refused(Exception):
    """Roundbook will never take these events as they are. Each comes with the reason."""

    def __init__(self, events: list[tuple[dict[str, Any], str]]) -> None:
        super().__init__(f"{len(events)} refused, the first because: {events[0][1]}")
        self.events = events


@dataclass
class Totals:
    recorded: int = 0
    duplicates: int = 0
    conflicts: int = 0


class Client:
    """Safe to share between threads. An event is durable once `flush` or `close` has returned."""

    def __init__(
        self,
        url: str,
        token: str,
        ledger: str = "main",
        *,
        batch_size: int = 1000,
        flush_every_seconds: float = 1,
        give_up_after_seconds: float = 300,
    ) -> None:
        self.totals = Totals()
        self.pending: list[bytes] = []
        self._url = f"{url.rstrip('/')}/api/v1/ledgers/{quote(ledger, safe='')}/events"
        self._token = token
        self._batch_size = batch_size
        self._give_up_after = give_up_after_seconds
        self._refused: list[tuple[dict[str, Any], str]] = []
        self._sending = Lock()
        self._closed = Event()
        Thread(target=self._flush_regularly, args=[flush_every_seconds], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, event: Mapping[str, Any]) -> None:
        """Queue an event. With a full batch it waits for delivery, so that memory stays bounded."""
        self.pending.append(json.dumps(event, default=_time, allow_nan=False).encode())
        if len(self.pending) >= self._batch_size:
            self._deliver()

    def flush(self) -> None:
        """Raises `Refused` for the events refused since the last flush, once the rest are in."""
        self._deliver()
        with self._sending:
            refused, self._refused = self._refused, []
        if refused:
            raise Refused(refused)

    def close(self) -> None:
        self._closed.set()
        self.flush()

    def _flush_regularly(self, seconds: float) -> None:
        while not self._closed.wait(seconds):
            with suppress(NotDelivered):  # They stay pending, and the caller's own flush will say.
                self._deliver()

    def _deliver(self) -> None:
        with self._sending:
            left, size = len(self.pending), self._batch_size
            while left:
                batch = self.pending[: min(size, left)]
                status, answer = self._post_until_answered(batch)
                if status == 413 and len(batch) > 1:
                    size = len(batch) // 2
                    continue
                self._account_for(batch, status, answer)
                del self.pending[: len(batch)]
                left -= len(batch)

    def _account_for(self, batch: list[bytes], status: int, answer: dict[str, Any]) -> None:
        if status == 413:
            self._refused.append((json.loads(batch[0]), answer.get("error", "It is too large.")))
            return
        if "recorded" not in answer:
            raise NotDelivered(f"The answer was {status}: {answer.get('error', 'not a receipt')}")
        self.totals.recorded += answer["recorded"]
        self.totals.duplicates += answer["duplicates"]
        self.totals.conflicts += answer["conflicts"]
        self._refused += [
            (json.loads(batch[r["line"] - 1]), r["reason"]) for r in answer["refused"]
        ]

    def _post_until_answered(self, batch: list[bytes]) -> tuple[int, dict[str, Any]]:
        body = gzip.compress(b"\n".join(batch), compresslevel=1)
        deadline, pause = time.monotonic() + self._give_up_after, 0.1
        while True:
            try:
                status, answer, wait = self._post(body)
                if status not in (408, 429) and status < 500:
                    return status, answer
                cause = f"status {status}"
            except (OSError, HTTPException) as error:
                cause, wait = repr(error), 0
            if time.monotonic() >= deadline:
                raise NotDelivered(
                    f"No answer in {self._give_up_after} seconds; the last was {cause}."
                )
            time.sleep(max(wait, random.uniform(pause / 2, pause)))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _post(self, body: bytes) -> tuple[int, dict[str, Any], int]:
        """The status, the answer, and the seconds that the server asks for before another try."""
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/x-ndjson",
            "Content-Encoding": "gzip",
        }
        try:
            response = build_opener(_NoRedirects).open(
                Request(self._url, body, headers), timeout=60
            )
        except HTTPError as error:
            response = error
        with response:
            is_json = response.headers.get_content_type() == "application/json"
            answer = json.loads(response.read()) if is_json else {}
            wait = response.headers.get("Retry-After", "")
            return response.status, answer, int(wait) if wait.isdecimal() else 0


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would drop the events, and hand the token to whoever is there."""

    def redirect_request(self, *_: Any) -> None:
        return None


def _time(value: object) -> str:
    if isinstance(value, datetime) and value.tzinfo:
        return value.isoformat()
    raise TypeError(f"An event cannot hold {value!r}: use integers, text and aware datetimes.")
