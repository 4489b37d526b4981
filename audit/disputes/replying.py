from audit.core import corrections, replies
from audit.core.bet_reports import BetReport
from audit.disputes import showing
from audit.models import Dispute
from ledger.models import Ledger


def draft(ledger: Ledger, report: BetReport, language: str) -> str:
    """With the decision of the bet's dispute, if that stands."""
    judged = report.judged
    if (dispute := showing.of_bet(ledger, judged.case)) is None:
        return replies.draft(report, language, owed=corrections.shortfall(judged))
    outcome = dispute.outcome if dispute.state == Dispute.State.DECIDED else None
    return replies.draft(report, language, outcome, showing.owed(dispute, judged))
