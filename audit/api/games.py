"""The operators' dashboards."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import certificates, dashboards
from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core.roles import Right
from audit.totals import daily
from audit.totals.daily import Window


class _Dashboard(LedgerView):
    rights = {"GET": Right.READ_ALERTS}

    def window(self, asked: dict[str, Any]) -> Window:
        return daily.window_asked(self.ledger, asked.get("first"), asked.get("last"))


class Games(_Dashboard):
    @extend_schema(parameters=[queries.DaysQuery], responses=answers.page_of(answers.Game))
    def get(self, request: Request, ledger: str) -> Response:
        """All games at a glance."""
        window = self.window(self.asked(queries.DaysQuery))
        return self.one_page(dashboards.overview(self.ledger, window))


class Dashboard(_Dashboard):
    @extend_schema(parameters=[queries.DashboardQuery], responses=answers.Dashboard)
    def get(self, request: Request, ledger: str) -> Response:
        """One game's RTP over time, win bands, rates and segments."""
        asked = self.asked(queries.DashboardQuery)
        window, currency = self.window(asked), asked.get("currency")
        return Response(dashboards.dashboard(self.ledger, asked["game"], window, currency))


class MathsSheet(_Dashboard):
    @extend_schema(parameters=[queries.ProfileOfGame], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, ledger: str) -> Response:
        """A profile's maths sheet, as `roundbook profile --json` has it."""
        asked = self.asked(queries.ProfileOfGame)
        return Response(dashboards.maths_sheet(self.ledger, asked["game"], asked["profile"]))


class ProfileChoice(LedgerView):
    rights = {"POST": Right.CONFIGURE}

    @extend_schema(
        request=queries.ProfileOfGame, responses={200: answers.Declared, 415: answers.Error}
    )
    def post(self, request: Request, ledger: str) -> Response:
        """Record that a game runs a certified profile from now on. Its other terms stay."""
        sent = self.sent(queries.ProfileOfGame)
        event = certificates.choose_profile(self.ledger, self.token.sender, **sent)
        return Response({"id": event.id, "at": event.at})
