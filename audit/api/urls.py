from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from audit.api import events, findings, guardrails, operations, play, proofs

# An id may hold a slash, so those parts are paths.
_of_a_ledger = [
    path("events", events.Events.as_view(), name="events"),
    path("events/<int:index>/receipt", proofs.Receipt.as_view(), name="receipt"),
    path("attachments", events.Attachments.as_view(), name="attachments"),
    path("attachments/<str:sha256>", events.Attachment.as_view(), name="attachment"),
    path("bets", play.Bets.as_view(), name="bets"),
    path("rounds", play.Rounds.as_view(), name="rounds"),
    path("games/<path:game>/bets/<path:bet>", play.BetReplay.as_view(), name="bet"),
    path("games/<path:game>/rounds/<path:round>", play.RoundReplay.as_view(), name="round"),
    path("evidence", play.Evidence.as_view(), name="evidence"),
    path("replays", play.Replays.as_view(), name="replays"),
    path("findings", findings.Findings.as_view(), name="findings"),
    path("findings/acknowledgements", findings.Acknowledgements.as_view(), name="acknowledgements"),
    path("alerts", guardrails.Alerts.as_view(), name="alerts"),
    path(
        "alerts/<str:alert>/acknowledgement",
        guardrails.Acknowledgement.as_view(),
        name="acknowledgement",
    ),
    path("alerts/<str:alert>/silence", guardrails.Silence.as_view(), name="silence"),
    path("rtp", guardrails.Rtp.as_view(), name="rtp"),
    path("rtp/checks", guardrails.RtpChecks.as_view(), name="checks"),
    path("checkpoint", proofs.NewestCheckpoint.as_view(), name="checkpoint"),
    path("keys", proofs.Keys.as_view(), name="keys"),
    path("proofs/inclusion", proofs.Inclusion.as_view(), name="inclusion"),
    path("proofs/consistency", proofs.Consistency.as_view(), name="consistency"),
]

urlpatterns = [
    path("api/v1/ledgers/<str:ledger>/", include(_of_a_ledger)),
    path("api/v1/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/v1/docs", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="docs"),
    path("healthz", operations.Health.as_view(), name="healthz"),
    path("metrics", operations.Metrics.as_view(), name="metrics"),
]
