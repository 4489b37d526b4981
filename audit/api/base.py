from collections.abc import Callable, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from rest_framework.exceptions import NotFound, ParseError
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework.views import APIView

from audit import accesses
from audit.api import bodies
from audit.api.queries import Strict
from audit.core.roles import Right
from audit.models import Token
from ledger.models import Ledger


class LedgerView(APIView):
    rights: dict[str, Right] = {}

    @property
    def allowed_methods(self) -> list[str]:
        return list(self.rights)

    @property
    def token(self) -> Token:
        assert isinstance(self.request.auth, Token)
        return self.request.auth

    @property
    def ledger(self) -> Ledger:
        return self.token.ledger

    def log_view(self, subject: str, players: Iterable[str | None]) -> None:
        accesses.viewed(self.ledger, self.token.sender, subject, players)

    def asked(self, form: type[Strict]) -> dict[str, Any]:
        """The query's parameters."""
        return _checked(form, self.request.query_params.dict())

    def sent(self, form: type[Strict]) -> dict[str, Any]:
        """The body's fields."""
        return _checked(form, bodies.small_json(self.request))

    def page(
        self,
        rows: QuerySet[Any],
        wanted: dict[str, Any],
        shown: Callable[[Any], object],
        *order: str,
    ) -> Response:
        """This ledger's rows that fit what is wanted."""
        paging = CursorPagination()
        paging.page_size, paging.ordering = wanted.pop("limit"), order or ("id",)
        wanted.pop("cursor", None)
        try:
            found = paging.paginate_queryset(
                rows.filter(ledger=self.ledger, **wanted), self.request
            )
        except (ValueError, OverflowError, ValidationError, NotFound):
            raise ParseError("cursor: Follow `next` as it was given.") from None
        return Response({"results": list(map(shown, found or [])), "next": paging.get_next_link()})


def _checked(form: type[Strict], data: object) -> dict[str, Any]:
    checked = form(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
