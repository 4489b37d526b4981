from argparse import Namespace

from django.db import connection

from ledger import schema
from ledger.cli.command import RoundbookCommand


class Command(RoundbookCommand):
    """`roundbook migrate`. It has another name here so as not to hide Django's."""

    help = "Create or upgrade the database's tables and their write-once triggers"
    examples = "DATABASE_URL=postgres://owner@localhost/roundbook roundbook migrate"
    needs_database = False

    def run(self, options: Namespace) -> None:
        schema.upgrade()
        if options.json:
            self.terminal.json({"ok": True, "database": connection.vendor})
        else:
            self.terminal.say(f"The {connection.display_name} database is up to date.")
