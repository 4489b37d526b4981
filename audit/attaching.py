from ledger import attachments
from ledger.models import Ledger


def attach(ledger: Ledger, content: bytes, sender: str) -> str:
    return attachments.add(ledger, content, sender)
