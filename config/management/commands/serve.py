import os
from argparse import ArgumentParser, Namespace

from django.db import connection

from ledger.cli.command import RoundbookCommand, positive
from ledger.core.errors import Refusal


class Command(RoundbookCommand):
    help = "Serve the console and the API; with no REDIS_URL, run the jobs too"
    examples = """
        roundbook serve                             # then open http://127.0.0.1:8000/
        ROUNDBOOK_URL=https://roundbook.example.com roundbook serve --host 0.0.0.0
    """
    reports = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument(
            "--port", type=positive, default=8000, metavar="N", help="default: 8000"
        )
        parser.add_argument(
            "--processes",
            type=positive,
            metavar="N",
            help="default: one a core up to 4; 1 on SQLite",
        )

    def run(self, options: Namespace) -> None:
        """It serves every ledger."""
        from config.server import Server

        if options.port > 65_535:
            raise Refusal("A port is at most 65535.")
        host = f"[{options.host}]" if ":" in options.host else options.host
        cores = 1 if connection.vendor == "sqlite" else min(os.cpu_count() or 1, 4)
        Server(f"{host}:{options.port}", options.processes or cores).run()
