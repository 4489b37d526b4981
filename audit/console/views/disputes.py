from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from audit.console.forms import disputes as forms
from audit.console.forms.fields import Form
from audit.console.views.base import Acting, Action, LedgerPage
from audit.console.views.play import BetView
from audit.core import corrections
from audit.core.bets import JudgedBet
from audit.core.roles import Right
from audit.disputes import handling, showing
from audit.disputes.records import COMPLAINTS
from audit.models import Dispute
from ledger.core.errors import Refusal

_IN_A_QUEUE = (
    "dispute",
    "bet",
    "player",
    "complaint",
    "state",
    "assignee",
    "deadline",
    "currency",
    "owed",
)
COLUMNS = [column for column in showing.COLUMNS if column.key in _IN_A_QUEUE]
_QUEUES = ("undecided", "mine", *showing.QUEUES[1:])
_ROWS = 50


class Queue(LedgerPage):
    right = Right.HANDLE_DISPUTES

    def get(self, request: HttpRequest) -> HttpResponse:
        name = asked if (asked := request.GET.get("queue", "")) in _QUEUES else _QUEUES[0]
        if name == "mine":
            disputes = showing.queue(self.ledger, "undecided").filter(assignee=self.user.name)
        else:
            disputes = showing.queue(self.ledger, name)
        paged = Paginator(disputes, _ROWS).get_page(request.GET.get("page"))
        rows = showing.rows_of(self.ledger, paged)
        self.log_rows("disputes", rows)
        return self.show(
            "disputes", queues=_QUEUES, queue=name, paged=paged, columns=COLUMNS, rows=rows
        )


class NewDispute(Acting, BetView):
    right = Right.HANDLE_DISPUTES

    def get(self, request: HttpRequest) -> HttpResponse:
        report, form = (
            self.replay(self.named(), self.game_named()),
            self.form(forms.Opening, "open"),
        )
        case = report.judged.case
        try:
            if form.is_valid():
                by, facts = self.user.sender, form.given()
                dispute = handling.open_dispute(
                    self.ledger, by, case.name, game=case.game, assignee=self.user.name, **facts
                )
                messages.success(request, f"{dispute.reference} is open, and assigned to you.")
                return HttpResponseRedirect(self.viewer.url("dispute", dispute.number))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        self.log_view(f"{case.game} bet:{case.name}", [report.player])
        return self.show(
            "new_dispute", 400 if form.errors else 200, form=form, **self.about(report)
        )


class DisputePage(Acting, BetView):
    right = Right.HANDLE_DISPUTES

    def get(self, request: HttpRequest, number: int) -> HttpResponse:
        dispute = showing.find(self.ledger, number)
        report = self.replay(dispute.bet, dispute.game)
        self.log_view(f"dispute {dispute.reference}", [report.player])
        return self.show_or_act(
            "dispute",
            self._actions(dispute, report.judged),
            **self.about(report),
            dispute=dispute,
            complaint=COMPLAINTS[dispute.complaint],
            row=showing.row_of(dispute, report.judged.case),
            history=showing.history(dispute, report.judged),
        )

    def _actions(self, dispute: Dispute, judged: JudgedBet) -> dict[str, Action]:
        which, placed = (self.ledger, dispute.number, self.user.sender), judged.case.history.placed

        def step(name: str, kind: type[Form], take: Callable[..., object], told: str) -> Action:
            def do(form: Form) -> str:
                take(*which, form.cleaned_data["text"])
                return told

            return Action(self.form(kind, name), do)

        def assign(form: forms.Assignment) -> str:
            assignee = handling.assign(*which, form.cleaned_data["to"] or None).assignee
            return f"It is assigned to {assignee or 'no one'}."

        def decide(form: forms.Decision) -> str:
            award = form.in_units("award", placed.currency if placed else "units")
            if not form.errors:
                outcome, text = form.cleaned_data["outcome"], form.cleaned_data["text"]
                handling.decide(
                    *which, self.viewer.rights, outcome, award, text, form.cleaned_data["paid"]
                )
            return "The decision is recorded."

        def erase(form: forms.Erasure) -> str:
            handling.erase(*which)
            return "Its free text is erased."

        paid = judged.case.history.paid
        deciding = self.form(forms.Decision, "decide", initial={"paid": paid})
        claim = judged.case.money(corrections.claim(judged))
        deciding.fields[
            "award"
        ].help_text = f"If upheld and left empty, what the record supports: {claim}."
        return {
            "assign": Action(
                self.form(forms.Assignment, "assign", initial={"to": dispute.assignee}), assign
            ),
            "note": step("note", forms.Note, handling.note, "The note is added."),
            "answer": step("answer", forms.Answer, handling.answer, "The answer is recorded."),
            "escalate": step(
                "escalate", forms.Escalation, handling.escalate, "It is with compliance."
            ),
            "decide": Action(deciding, decide),
            "erase": Action(self.form(forms.Erasure, "erase"), erase, Right.OVERSEE_DISPUTES),
        }
