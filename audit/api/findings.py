from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import findings
from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core.roles import Right
from audit.listings import bets
from audit.listings.findings import matching
from audit.models import FindingRecord


class Findings(LedgerView):
    rights = {"GET": Right.READ_FINDINGS}

    @extend_schema(
        parameters=[queries.FindingsQuery], responses=answers.page_of(answers.KeptFinding)
    )
    def get(self, request: Request, ledger: str) -> Response:
        """List the open findings."""
        wanted = self.asked(queries.FindingsQuery)
        paging = queries.paging_of(wanted)
        if "player" in wanted and (
            found := bets.matching(self.ledger, {"player": wanted["player"]})[:1]
        ):
            self.log_view("findings", [found[0].player])
        return self.page(matching(self.ledger, wanted), paging, FindingRecord.as_json)


class Acknowledgements(LedgerView):
    rights = {"POST": Right.ACKNOWLEDGE_FINDINGS}

    @extend_schema(
        request=queries.Acknowledgement, responses={200: answers.Acknowledged, 415: answers.Error}
    )
    def post(self, request: Request, ledger: str) -> Response:
        """Acknowledge a subject's open findings. They stay open, but no longer notify."""
        sent = self.sent(queries.Acknowledgement)
        return Response(
            {"acknowledged": findings.acknowledge(self.ledger, by=self.token.sender, **sent)}
        )
