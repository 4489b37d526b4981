"""Reports, exports, the access log, what was in force, and the ledger's health."""

from typing import Any

from django.http import HttpResponseBase
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from audit import certificates, exporting, health, projecting, reports
from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core.roles import Right
from audit.exporting.responses import download, json_document
from audit.listings import LISTINGS, accesses
from audit.models import Access

_FILES: dict[Any, Any] = {
    (200, media_type.partition(";")[0]): OpenApiTypes.BINARY
    for media_type in exporting.MEDIA_TYPES.values()
}


class Report(LedgerView):
    rights = {"GET": Right.READ_REPORTS}

    @extend_schema(
        parameters=[
            OpenApiParameter("report", location="path", enum=list(reports.REPORTS)),
            queries.ReportQuery,
        ],
        responses={(200, "application/json"): answers.Report, **_FILES, 409: answers.Error},
    )
    def get(self, request: Request, ledger: str, report: str) -> HttpResponseBase:
        """Make a report. With the `asked` of an earlier one, it is the very same again."""
        asked = self.asked(queries.ReportQuery)
        format_, by = asked.pop("format"), self.token.sender
        issued = reports.make(self.ledger, report, asked)
        if format_ == "json":
            table = exporting.logged(self.ledger, issued.table, format_, by)
            return json_document(issued._replace(table=table).as_json())
        return download(self.ledger, issued.table, format_, by, issued.file_stem)


def export_of(name: str, form: type[queries.Strict]) -> type[LedgerView]:
    listing = LISTINGS[name]
    fields = {
        "cursor": None,
        "limit": None,
        "format": ChoiceField(list(exporting.MEDIA_TYPES), default="csv"),
    }
    query = type(f"{name.title()}Export", (form,), fields)

    class Export(LedgerView):
        rights = {"GET": listing.right}

        @extend_schema(
            description=f"Export the {listing.title.lower()}. CSV is streamed, however long.",
            parameters=[query],
            responses=_FILES,
        )
        def get(self, request: Request, ledger: str) -> HttpResponseBase:
            wanted = self.asked(query)
            format_, table = wanted.pop("format"), listing.table(self.ledger, wanted)
            return download(self.ledger, table, format_, self.token.sender, f"{ledger}-{name}")

    return Export


class Accesses(LedgerView):
    rights = {"GET": Right.READ_ACCESSES}

    @extend_schema(parameters=[queries.AccessesQuery], responses=answers.page_of(answers.Access))
    def get(self, request: Request, ledger: str) -> Response:
        """List who looked at players' data, and who exported what."""
        wanted = self.asked(queries.AccessesQuery)
        paging = queries.paging_of(wanted)
        return self.page(accesses.matching(self.ledger, wanted), paging, Access.as_json)


class InForce(LedgerView):
    rights = {"GET": Right.READ_ALERTS}

    @extend_schema(parameters=[queries.InForceQuery], responses=answers.page_of(answers.InForce))
    def get(self, request: Request, ledger: str) -> Response:
        """What was in force at a moment, and who put it there."""
        asked = self.asked(queries.InForceQuery)
        projecting.catch_up_briefly(self.ledger)
        found = certificates.in_force(
            self.ledger, asked.get("at") or timezone.now(), asked.get("game")
        )
        return self.one_page(each.as_json() for each in found)


class LedgerHealth(LedgerView):
    rights = {"GET": Right.READ_LEDGER}

    @extend_schema(responses=answers.LedgerHealth)
    def get(self, request: Request, ledger: str) -> Response:
        """The last checkpoint, the anchors, the verifications, and the bets by verdict."""
        self.ledger.refresh_from_db()
        return Response(health.health(self.ledger))
