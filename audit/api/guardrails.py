"""Alerts, and the regulator's table."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core.roles import Right
from audit.guardrails import alerts, windows
from audit.models import Alert, RtpCheck
from audit.totals.daily import Window

_DECIDED = {200: answers.Alert, 415: answers.Error}


class Alerts(LedgerView):
    rights = {"GET": Right.READ_ALERTS}

    @extend_schema(parameters=[queries.AlertsQuery], responses=answers.page_of(answers.Alert))
    def get(self, request: Request, ledger: str) -> Response:
        """List the open alerts."""
        wanted = self.asked(queries.AlertsQuery)
        if not wanted.pop("all"):
            wanted["resolved_at"] = None
        found, next_ = self.paged(Alert.objects.all(), wanted, "at", "id")
        self.log_view("alerts", (alert.player for alert in found))
        return Response({"results": [alert.as_json() for alert in found], "next": next_})


class Acknowledgement(LedgerView):
    rights = {"POST": Right.HANDLE_ALERTS}

    @extend_schema(request=queries.Reasoned, responses=_DECIDED)
    def post(self, request: Request, ledger: str, alert: str) -> Response:
        """Acknowledge an alert. It stays open, but only its end is told."""
        reason = self.sent(queries.Reasoned)["reason"]
        return _shown(self, alerts.acknowledge(self.ledger, alert, reason, self.token.sender))


class Silence(LedgerView):
    rights = {"POST": Right.HANDLE_ALERTS}

    @extend_schema(request=queries.Silence, responses=_DECIDED)
    def post(self, request: Request, ledger: str, alert: str) -> Response:
        """Hold an alert's notices back until a time."""
        sent = self.sent(queries.Silence)
        return _shown(self, alerts.silence(self.ledger, alert, by=self.token.sender, **sent))


class Rtp(LedgerView):
    rights = {"GET": Right.READ_ALERTS}

    @extend_schema(parameters=[queries.RtpQuery], responses=answers.page_of(answers.RtpRow))
    def get(self, request: Request, ledger: str) -> Response:
        """Actual against theoretical RTP over a window of UTC days. It is all one page."""
        asked = self.asked(queries.RtpQuery)
        window = Window.of(asked.pop("first", None), asked.pop("last", None), asked.pop("days"))
        return self.one_page(windows.table(self.ledger, window, **asked))


class RtpChecks(LedgerView):
    rights = {"GET": Right.READ_ALERTS}

    @extend_schema(parameters=[queries.ChecksQuery], responses=answers.page_of(answers.RtpCheck))
    def get(self, request: Request, ledger: str) -> Response:
        """List the daily checks, each of the 30 days to its `day`."""
        return self.page(
            RtpCheck.objects.all(), self.asked(queries.ChecksQuery), windows.check_as_json
        )


def _shown(view: LedgerView, alert: Alert) -> Response:
    view.log_view(f"alert {alert.id}", [alert.player])
    return Response(alert.as_json())
