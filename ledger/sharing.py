"""Lets the threads of one process share a commit, which costs far more than a small batch."""

from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from threading import Lock

from ledger import appending
from ledger.appending import Essence, Fate, Sealed
from ledger.models import Ledger

_Request = tuple[Sequence[Sealed], Future[list[Fate]]]


class SharedCommits:
    """Whichever thread gets its turn appends for all that are waiting, and none waits idly."""

    def __init__(self, essence: Essence) -> None:
        self._essence = essence
        self._lines: dict[int, tuple[Lock, SimpleQueue[_Request]]] = {}

    def append(self, ledger: Ledger, entries: Sequence[Sealed]) -> list[Fate]:
        """Returns only after the commit. Never call it inside a transaction of your own."""
        turn, waiting = self._lines.get(ledger.pk) or self._lines.setdefault(
            ledger.pk, (Lock(), SimpleQueue())
        )
        answer: Future[list[Fate]] = Future()
        waiting.put((entries, answer))
        with turn:
            if not answer.done():
                self._commit(ledger, [waiting.get() for _ in range(waiting.qsize())])
        return answer.result()

    def _commit(self, ledger: Ledger, requests: list[_Request]) -> None:
        try:
            together = [entry for entries, _ in requests for entry in entries]
            fates = iter(appending.append(ledger, together, self._essence))
        except BaseException as error:
            for _, answer in requests:
                answer.set_exception(error)
            raise
        for entries, answer in requests:
            answer.set_result(list(islice(fates, len(entries))))
