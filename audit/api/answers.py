"""The shape of each answer, for the OpenAPI document. A test holds the real ones against it."""

from functools import cache
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.fields import (
    BooleanField,
    CharField,
    ChoiceField,
    DateField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    ListField,
    RegexField,
)

from audit.core.findings import Kind, Verdict

Shape = serializers.Serializer[Any]
_VERDICTS = [verdict.value for verdict in Verdict]


def _amount(**options: Any) -> RegexField:
    return RegexField(r"^-?[0-9]+$", help_text="In the currency's smallest unit.", **options)


def _text_or_null() -> CharField:
    return CharField(allow_null=True)


@cache
def page_of(shape: type[Shape]) -> Any:
    fields = {"results": shape(many=True), "next": _text_or_null()}
    return inline_serializer(f"{shape.__name__}Page", fields)


class Error(Shape):
    error = CharField()


class RefusedLine(Shape):
    line = IntegerField(help_text="In an array, the item's position from 1.")
    reason = CharField()


class Receipt(Shape):
    recorded = IntegerField()
    duplicates = IntegerField()
    conflicts = IntegerField()
    refused = RefusedLine(many=True)
    refused_count = IntegerField()


class Entry(Shape):
    index = IntegerField()
    recorded_at = DateTimeField()
    sender = CharField()
    conflict = BooleanField()
    event = DictField(help_text="With its amounts as strings of digits.")
    entry = CharField(help_text="Exactly the text that was hashed.")


class Finding(Shape):
    kind = ChoiceField([kind.value for kind in Kind])
    game = _text_or_null()
    subject = CharField()
    message = CharField()
    at = DateTimeField(required=False)
    due = _amount(required=False)
    paid = _amount(required=False)
    currency = CharField(required=False)
    hint = CharField(required=False)


class KeptFinding(Finding):
    raised_at = DateTimeField()
    cleared_at = DateTimeField(allow_null=True)
    acknowledged = DictField(allow_null=True)


class Alert(Shape):
    id = CharField()
    game = _text_or_null()
    severity = ChoiceField(["warning", "critical"])
    metric = CharField()
    direction = ChoiceField(["low", "high"], allow_null=True)
    segment = DictField(child=CharField(), allow_null=True)
    at = DateTimeField()
    resolved_at = DateTimeField(allow_null=True)
    message = CharField()
    evidence = DictField()
    acknowledged = DictField(allow_null=True)
    silenced_until = DateTimeField(allow_null=True)


class RtpRow(Shape):
    game = CharField()
    period = CharField()
    by = CharField()
    slice = CharField(allow_blank=True)
    currency = CharField()
    plays = IntegerField()
    staked = _amount()
    paid = _amount()
    jackpots = _amount()
    actual_rtp_percent = FloatField()
    theoretical_rtp_percent = FloatField()
    actual_sd = FloatField()
    theoretical_sd = FloatField()
    tolerance_percent = FloatField(help_text="1.96 SD / √plays.")
    weighted_tolerance_percent = FloatField(
        help_text="Allowing for uneven stakes and shared busts."
    )
    within_tolerance = BooleanField()
    within_weighted_tolerance = BooleanField()


class RtpCheck(Shape):
    game = CharField()
    day = DateField()
    checked_at = DateTimeField()
    result = CharField()
    rows = RtpRow(many=True)


class _Bet(Shape):
    game = CharField()
    bet = CharField()
    round = _text_or_null()
    player = _text_or_null()
    currency = _text_or_null()
    stake = _amount(allow_null=True)
    profile = _text_or_null()
    due = _amount(allow_null=True)


class ListedBet(_Bet):
    at = DateTimeField()
    build = _text_or_null()
    verdict = ChoiceField(_VERDICTS, allow_null=True, help_text="Null until it is audited.")
    paid = _amount(allow_null=True)
    caveats = ListField(
        child=CharField(), help_text="Its build, profile or game, if one has a finding."
    )


class ListedRound(Shape):
    game = CharField()
    round = CharField()
    at = DateTimeField()
    seed = _text_or_null()
    nonce = IntegerField(allow_null=True)
    profile = _text_or_null()
    bust_x100 = IntegerField(allow_null=True, help_text="As derived from the chain.")
    reported_bust_x100 = IntegerField(allow_null=True)


class Step(Shape):
    label = CharField(allow_blank=True)  # type: ignore[assignment]
    text = CharField(allow_blank=True)


class BetOutline(_Bet):
    verdict = ChoiceField(_VERDICTS)
    paid = _amount()
    from_seed = BooleanField(help_text="False where `due` rests on the server's own report.")
    summary = CharField()
    findings = Finding(many=True)


class BetReplay(BetOutline):
    steps = Step(many=True)
    entries = ListField(child=IntegerField())


class RoundReplay(Shape):
    game = CharField()
    round = CharField()
    bust_x100 = IntegerField(required=False, help_text="As derived from the chain.")
    reported_bust_x100 = IntegerField(required=False)
    bets = BetOutline(many=True)
    findings = Finding(many=True)
    steps = Step(many=True)


class InclusionProof(Shape):
    index = IntegerField()
    size = IntegerField()
    root = CharField(help_text="Hashes are in base64.")  # type: ignore[assignment]
    proof = ListField(child=CharField())


class ConsistencyProof(Shape):
    old_size = IntegerField()
    old_root = CharField(help_text="Hashes are in base64.")
    size = IntegerField()
    root = CharField()  # type: ignore[assignment]
    proof = ListField(child=CharField())


class Keys(Shape):
    key = CharField()
    retired = ListField(child=CharField())


class Attached(Shape):
    sha256 = CharField()


class Acknowledged(Shape):
    acknowledged = IntegerField()


class Queued(Shape):
    bets = IntegerField()
    rounds = IntegerField()


class Health(Shape):
    ok = BooleanField()
