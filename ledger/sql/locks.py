from contextlib import AbstractContextManager

from ledger.models import Ledger
from ledger.sql.dialect import dialect


def exclusive(ledger: Ledger, job: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Let one process at a time do a ledger's job. Yields whether this one may."""
    return dialect().lock(f"{ledger.pk}/{job}", wait=wait)
