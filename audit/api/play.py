"""Bets and rounds: listed as last audited, or replayed afresh."""

from datetime import datetime
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import evidence, findings
from audit.api import answers, queries
from audit.api.base import LedgerView
from audit.core.roles import Right
from audit.replay import reports, steps
from audit.replay.requests import requeue
from rounds.models import Bet, Round

_ZIP = "application/zip"


class Bets(LedgerView):
    rights = {"GET": Right.READ_PLAY}

    @extend_schema(parameters=[queries.BetsQuery], responses=answers.page_of(answers.ListedBet))
    def get(self, request: Request, ledger: str) -> Response:
        """List bets in the order in which they were first recorded."""
        doubted = findings.doubted_contexts(self.ledger)
        bets = Bet.objects.select_related("judgement")
        return self.page(bets, self.asked(queries.BetsQuery), lambda bet: _bet(bet, doubted))


class Rounds(LedgerView):
    rights = {"GET": Right.READ_PLAY}

    @extend_schema(parameters=[queries.RoundsQuery], responses=answers.page_of(answers.ListedRound))
    def get(self, request: Request, ledger: str) -> Response:
        """List the rounds that have events of their own."""
        rounds = Round.objects.select_related("judgement")
        return self.page(rounds, self.asked(queries.RoundsQuery), _round)


class _Replay(LedgerView):
    rights = {"GET": Right.READ_PLAY}

    def cutoff(self) -> datetime:
        as_of = self.asked(queries.ReplayQuery).get("as_of")
        steps.catch_up_briefly(self.ledger)
        return steps.cutoff(as_of)


class BetReplay(_Replay):
    @extend_schema(
        operation_id="replay_bet", parameters=[queries.ReplayQuery], responses=answers.BetReplay
    )
    def get(self, request: Request, ledger: str, game: str, bet: str) -> Response:
        """Replay one bet from the ledger, with each step of the working."""
        return Response(reports.replay_bet(self.ledger, bet, game, self.cutoff()).as_json())


class RoundReplay(_Replay):
    @extend_schema(
        operation_id="replay_round", parameters=[queries.ReplayQuery], responses=answers.RoundReplay
    )
    def get(self, request: Request, ledger: str, game: str, round: str) -> Response:
        """Replay one round and its bets from the ledger."""
        return Response(reports.replay_round(self.ledger, round, game, self.cutoff()).as_json())


class Evidence(LedgerView):
    rights = {"GET": Right.READ_PLAY}

    @extend_schema(
        parameters=[queries.EvidenceQuery],
        responses={(200, _ZIP): OpenApiTypes.BINARY, 409: answers.Error},
    )
    def get(self, request: Request, ledger: str) -> HttpResponse:
        """A bet's evidence pack, for a player or an adjudicator."""
        asked = self.asked(queries.EvidenceQuery)
        steps.catch_up_briefly(self.ledger)
        pack = evidence.make_pack(self.ledger, asked["bet"], asked.get("game"), self.token.sender)
        return HttpResponse(
            pack, _ZIP, headers={"Content-Disposition": 'attachment; filename="evidence.zip"'}
        )


class Replays(LedgerView):
    rights = {"POST": Right.QUEUE_REPLAYS}

    @extend_schema(
        request=queries.ReplayRequest, responses={202: answers.Queued, 415: answers.Error}
    )
    def post(self, request: Request, ledger: str) -> Response:
        """Queue play to be judged again: a bet, a round, or a game's, build's or period's."""
        return Response(requeue(self.ledger, **self.sent(queries.ReplayRequest)), 202)


def _bet(bet: Bet, doubted: set[tuple[str, str]]) -> dict[str, Any]:
    judged = {name: _judged(bet, name) for name in ("profile", "verdict", "due", "paid")}
    amounts = {"stake": bet.stake, "due": judged["due"], "paid": judged["paid"]}
    marked = [subject for _, subject, *_ in _judged(bet, "marks") or []]
    context = {f"build:{bet.build}", f"profile:{judged['profile']}", f"game:{bet.game}", *marked}
    return {
        "bet": bet.name,
        **{
            name: getattr(bet, name)
            for name in ("game", "at", "round", "player", "build", "currency")
        },
        **judged,
        **{name: None if amount is None else str(amount) for name, amount in amounts.items()},
        "caveats": sorted(subject for subject in context if (subject, bet.game) in doubted),
    }


def _round(round_: Round) -> dict[str, Any]:
    return {
        "round": round_.name,
        **{name: getattr(round_, name) for name in ("game", "at", "seed", "nonce")},
        "profile": _judged(round_, "profile"),
        "bust_x100": _judged(round_, "derived_bust_x100"),
        "reported_bust_x100": round_.bust_x100,
    }


def _judged(played: Bet | Round, field: str) -> Any:
    return getattr(getattr(played, "judgement", None), field, None)
