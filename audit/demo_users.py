"""Makes the demo's ledger ready for the console: a user for each role, and some work waiting."""

from datetime import timedelta

from django.utils import timezone

from audit import findings, people, verifications
from audit.core.findings import Kind
from audit.disputes import handling
from audit.guardrails import windows
from audit.totals import hours
from ledger.models import Ledger
from ledger.verification import verify_with_journal

_BY = "demo"
# By the finding on the bet: the complaint, the player's made-up words, and how long ago.
_COMPLAINTS = {
    Kind.CASHOUT_WRONG: (
        "cashout",
        "I pressed cash out well before it crashed.",
        timedelta(hours=30),
    ),
    Kind.WIN_VOIDED: ("voided", "I had won, and then the bet disappeared.", timedelta(hours=3)),
}


def staff(ledger: Ledger) -> dict[str, str]:
    """Returns each user's password. They are named for their roles."""
    passwords = {role.value: people.new_password() for role in people.ROLES}
    for role in people.ROLES:
        people.add(ledger, role.value, role, passwords[role], _BY)
    for kind, (complaint, text, ago) in _COMPLAINTS.items():
        for finding in findings.open_findings(ledger).filter(kind=kind)[:1]:
            bet, received_at = finding.subject.removeprefix("bet:"), timezone.now() - ago
            handling.open_dispute(ledger, _BY, bet, complaint, finding.game, text, received_at)
    hours.refresh(ledger)
    windows.check_daily(ledger)
    verifications.note(ledger, verify_with_journal(ledger), _BY)
    return passwords
