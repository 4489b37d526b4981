from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import projecting
from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core import tables
from audit.core.roles import Right
from audit.disputes import handling, showing
from audit.models import Dispute

_CHANGED = {200: answers.DisputeInFull, 415: answers.Error}


class _DisputeView(LedgerView):
    rights = {"POST": Right.HANDLE_DISPUTES}

    def in_full(self, dispute: Dispute, status: int = 200) -> Response:
        judged = showing.bet_of(dispute)
        row = showing.row_of(dispute, judged.case)
        self.log_view(f"dispute {dispute.reference}", [row["player"]])
        history = [happening._asdict() for happening in showing.history(dispute, judged)]
        return Response(_listed(row) | {"history": history}, status)


class Disputes(_DisputeView):
    rights = dict.fromkeys(["GET", "POST"], Right.HANDLE_DISPUTES)

    @extend_schema(
        operation_id="list_disputes",
        parameters=[queries.DisputesQuery],
        responses=answers.page_of(answers.Dispute),
    )
    def get(self, request: Request, ledger: str) -> Response:
        """List a queue of disputes, oldest first."""
        wanted = self.asked(queries.DisputesQuery)
        found, next_ = self.paged(showing.queue(self.ledger, wanted.pop("queue")), wanted, "number")
        rows = showing.rows_of(self.ledger, found)
        self.log_view("disputes", (row["player"] for row in rows))
        return Response({"results": list(map(_listed, rows)), "next": next_})

    @extend_schema(
        request=queries.NewDispute, responses={201: answers.DisputeInFull, 415: answers.Error}
    )
    def post(self, request: Request, ledger: str) -> Response:
        """Open a dispute on a bet."""
        sent = self.sent(queries.NewDispute)
        projecting.catch_up_briefly(self.ledger)
        return self.in_full(handling.open_dispute(self.ledger, self.token.sender, **sent), 201)


class OneDispute(_DisputeView):
    rights = {"GET": Right.HANDLE_DISPUTES}

    @extend_schema(responses=answers.DisputeInFull)
    def get(self, request: Request, ledger: str, number: int) -> Response:
        """A dispute, with its history and what is still owed."""
        projecting.catch_up_briefly(self.ledger)
        return self.in_full(showing.find(self.ledger, number))


class Assignment(_DisputeView):
    @extend_schema(request=queries.Assignment, responses=_CHANGED)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Assign it to a user, or to no one."""
        to = self.sent(queries.Assignment).get("to")
        return self.in_full(handling.assign(self.ledger, number, self.token.sender, to))


class Notes(_DisputeView):
    @extend_schema(request=queries.Written, responses=_CHANGED)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Add a note."""
        text = self.sent(queries.Written)["text"]
        return self.in_full(handling.note(self.ledger, number, self.token.sender, text))


class Answers(_DisputeView):
    @extend_schema(request=queries.Written, responses=_CHANGED)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Record that the player was written to, which meets the first deadline."""
        text = self.sent(queries.Written)["text"]
        return self.in_full(handling.answer(self.ledger, number, self.token.sender, text))


class Escalation(_DisputeView):
    @extend_schema(request=queries.Written, responses=_CHANGED)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Escalate it to compliance."""
        text = self.sent(queries.Written)["text"]
        return self.in_full(handling.escalate(self.ledger, number, self.token.sender, text))


class Decision(_DisputeView):
    @extend_schema(request=queries.Decision, responses=_CHANGED)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Decide it. Only compliance decides one that is escalated."""
        sent, by = self.sent(queries.Decision), self.token.sender
        return self.in_full(handling.decide(self.ledger, number, by, self.granted, **sent))


class Erasure(_DisputeView):
    rights = {"POST": Right.OVERSEE_DISPUTES}

    @extend_schema(request=None, responses=answers.DisputeInFull)
    def post(self, request: Request, ledger: str, number: int) -> Response:
        """Erase its free text for good."""
        return self.in_full(handling.erase(self.ledger, number, self.token.sender))


def _listed(row: tables.Row) -> dict[str, Any]:
    return tables.as_json(showing.COLUMNS, row) | {"is_overdue": row["is_overdue"]}
