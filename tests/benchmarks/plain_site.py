"""How a Django project would usually keep events: one model, and a DRF view that saves one.

This module is also its settings and its URLs. It has no middleware, and asks for no token.
"""

import os

import django
from django.apps import apps
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from rest_framework.response import Response

from config import settings as roundbook

if not settings.configured and "DJANGO_SETTINGS_MODULE" not in os.environ:
    settings.configure(
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["127.0.0.1"],
        DATABASES=roundbook.DATABASES,
        ROOT_URLCONF=__name__,
        USE_I18N=False,
        REST_FRAMEWORK={"DEFAULT_AUTHENTICATION_CLASSES": [], "UNAUTHENTICATED_USER": None},
    )
if not apps.ready:
    django.setup()

from django.db import connection, models
from django.urls import path
from rest_framework.generics import CreateAPIView
from rest_framework.serializers import ModelSerializer
from rest_framework.views import APIView


class StoredEvent(models.Model):
    id = models.BigAutoField(primary_key=True)
    event_id = models.TextField(unique=True)
    type = models.TextField()
    at = models.DateTimeField()
    game = models.TextField(null=True)
    bet = models.TextField(null=True)
    payload = models.JSONField()

    class Meta:
        app_label = "plain"
        indexes = [models.Index(fields=["game", "bet"], name="plain_bet")]


class EventSerializer(ModelSerializer):
    class Meta:
        model = StoredEvent
        fields = ["event_id", "type", "at", "game", "bet", "payload"]
        extra_kwargs = {"event_id": {"validators": []}}  # The index checks it, without a query.


class Nothing(APIView):
    """What a request costs before any work is done: it only parses the body."""

    def post(self, request):
        return Response({"fields": len(request.data)})


def columns_of(event):
    named = {name: event.get(name) for name in ("type", "at", "game", "bet")}
    return {"event_id": event["id"], **named, "payload": event}


def make_table():
    with connection.schema_editor() as editor:
        editor.execute(f"DROP TABLE IF EXISTS {StoredEvent._meta.db_table}")
        editor.create_model(StoredEvent)
        # PostgreSQL would get a fourth index, for LIKE.
        editor.deferred_sql = [sql for sql in editor.deferred_sql if "_like" not in str(sql)]


def application():
    return get_wsgi_application()


urlpatterns = [
    path("events", CreateAPIView.as_view(serializer_class=EventSerializer)),
    path("nothing", Nothing.as_view()),
]
