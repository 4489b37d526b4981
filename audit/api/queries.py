"""What can be asked of each route. A field's `source` is its database look-up."""

from collections.abc import Mapping
from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import BooleanField, CharField, ChoiceField, DateField, IntegerField

from audit.core.findings import Kind, Verdict
from audit.core.sums import DIMENSIONS
from audit.guardrails.windows import CALENDAR
from audit.totals.reading import ROLLING_DAYS
from rounds.core import forms, values
from rounds.core.events import EVENT_TYPES

MAX_PAGE = 1000


class Strict(serializers.Serializer[Any]):
    """A misspelt filter must not quietly return everything."""

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, Mapping) else ():
            if name not in self.fields:
                unknown = (
                    f"There is no {forms.quote(name)} here{forms.suggestion(name, self.fields)}."
                )
                raise serializers.ValidationError({"request": unknown})
        return super().to_internal_value(data)


class _Value(serializers.Field[Any, Any, Any, Any]):
    """Read as it would be in an event."""

    kind: ClassVar[object]

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"required": False, **options})

    def to_internal_value(self, data: object) -> object:
        try:
            return forms.reader_for(self.kind)(data)
        except forms.Invalid as invalid:
            raise serializers.ValidationError(f"It {invalid}.") from None


@extend_schema_field({"type": "string", "minLength": 1, "maxLength": values.MAX_NAME_CHARACTERS})
class Name(_Value):
    kind = values.Name


@extend_schema_field({"type": "string", "format": "date-time"})
class Time(_Value):
    kind = values.Time


@extend_schema_field({"type": "string", "pattern": "^[0-9]{1,38}$"})
class Amount(_Value):
    kind = values.Amount


class Text(CharField):
    """DRF would take a number for its digits."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


def _position(**options: Any) -> IntegerField:
    return IntegerField(min_value=0, max_value=values.MAX_INTEGER, **options)


class Paged(Strict):
    cursor = CharField(required=False, help_text="From the `next` of the page before.")
    limit = IntegerField(min_value=1, max_value=MAX_PAGE, default=100)


class InPeriod(Paged):
    game = Name()
    since = Time(source="at__gte", help_text="Inclusive.")
    until = Time(source="at__lt", help_text="Exclusive.")


class EventsQuery(Strict):
    cursor = _position(default=0, help_text="The index of the first entry to look at.")
    limit = IntegerField(min_value=1, max_value=MAX_PAGE, default=100)
    type = ChoiceField(list(EVENT_TYPES), required=False)
    id = Name()
    game = Name()
    bet = Name()
    round = Name()
    seed = Name()
    player = Name()
    build = Name()
    sender = Name()
    profile = Name()
    min_amount = Amount(help_text="A stake, payout, refund or amount, without its sign.")
    max_amount = Amount()
    since = Time(help_text="Inclusive, by the event's `at`.")
    until = Time(help_text="Exclusive.")


class BetsQuery(InPeriod):
    player = Name()
    round = Name()
    seed = Name()
    build = Name(help_text="The one that took the bet.")
    currency = Name()
    profile = Name(source="judgement__profile")
    verdict = ChoiceField([v.value for v in Verdict], source="judgement__verdict", required=False)
    min_stake = Amount(source="stake__gte")
    max_stake = Amount(source="stake__lte")


class RoundsQuery(InPeriod):
    seed = Name()
    profile = Name(source="judgement__profile")


class FindingsQuery(InPeriod):
    kind = ChoiceField([kind.value for kind in Kind], required=False)
    subject = CharField(required=False, trim_whitespace=False, help_text="Such as `bet:b-31`.")
    all = BooleanField(default=False, help_text="Cleared findings too.")


class AlertsQuery(InPeriod):
    metric = Name()
    all = BooleanField(default=False, help_text="Resolved alerts too.")


class ReplayQuery(Strict):
    as_of = Time(help_text="Count grace periods as if it were this time.")


class EvidenceQuery(Strict):
    bet = Name(required=True)
    game = Name(help_text="Where several games have that id.")


class InclusionQuery(Strict):
    index = _position()
    size = _position(required=False, help_text="Default: the newest checkpoint's.")


class ConsistencyQuery(Strict):
    old_size = _position()
    size = _position(required=False, help_text="Default: the newest checkpoint's.")


class RtpQuery(Strict):
    game = Name()
    by = ChoiceField(DIMENSIONS, default="game")
    each = ChoiceField(list(CALENDAR), required=False)
    first = DateField(required=False)
    last = DateField(required=False, help_text="Default: today.")
    days = IntegerField(
        min_value=1, max_value=36_500, default=ROLLING_DAYS, help_text="With no `first`."
    )


class ChecksQuery(Paged):
    game = Name()
    first = DateField(source="day__gte", required=False)
    last = DateField(source="day__lte", required=False)


class Reasoned(Strict):
    reason = Text(help_text="Kept for good, so it must hold no personal data.")


class Silence(Reasoned):
    until = Time(required=True)


class Acknowledgement(Reasoned):
    subject = Text(trim_whitespace=False)
    game = Name()
    kind = ChoiceField([kind.value for kind in Kind], required=False)


class ReplayRequest(Strict):
    bet = Name()
    round = Name()
    build = Name()
    game = Name()
    since = Time()
    until = Time()
