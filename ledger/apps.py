from typing import Any

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        from ledger.schema import guard_tables

        post_migrate.connect(guard_tables, sender=self)
        connection_created.connect(_prepare_session)


def _prepare_session(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "postgresql":
        # An acknowledged event must be on disk, even where the server is tuned not to wait.
        # Compiling a query that probes an index takes longer than running it.
        connection.connection.execute(
            "SET jit = off; SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
