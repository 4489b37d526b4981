import logging
import os
import socket
from argparse import ArgumentParser, Namespace

from django.conf import settings
from django.db import connections

from ledger.cli.command import RoundbookCommand, positive
from ledger.core.errors import Refusal, Unreachable

log = logging.getLogger(__name__)


class Command(RoundbookCommand):
    help = "Run a Celery worker, with the schedule; start as many as you need"
    examples = "REDIS_URL=redis://localhost:6379/0 roundbook worker --processes 4"
    reports = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes",
            type=positive,
            default=min(max(os.cpu_count() or 1, 2), 8),
            metavar="N",
            help="with one, a long job holds up the rest (default: %(default)s)",
        )

    def run(self, options: Namespace) -> None:
        """It serves every ledger."""
        if not settings.REDIS_URL:
            raise Refusal(
                "A worker needs REDIS_URL. Without it, `roundbook serve` runs the jobs itself."
            )
        from config.celery import app

        try:
            with app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=3, interval_start=1, interval_step=0)
        except Exception as error:  # Each layer under Celery has errors of its own.
            raise Unreachable(f"Redis could not be reached: {error}") from None

        connections.close_all()
        logging.captureWarnings(True)
        log.info("The worker is starting.", extra={"facts": {"processes": options.processes}})
        app.Worker(
            hostname=f"roundbook-{os.getpid()}@{socket.gethostname()}",
            concurrency=options.processes,
            beat=True,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
