from argparse import ArgumentParser, Namespace

from audit.cli.command import AuditCommand, name_argument
from audit.cli.display import show_alerts
from audit.guardrails import alerts


class Command(AuditCommand):
    help = "List the open alerts"
    examples = """
        roundbook alerts
        roundbook alerts --all --game crash         # resolved episodes too
    """

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="every episode, open or resolved")
        parser.add_argument("--game", type=name_argument, help="only this game's")

    def run(self, options: Namespace) -> None:
        ledger = self.ledger(options)
        self.remark_if_behind(ledger)
        rows = alerts.all_alerts(ledger) if options.all else alerts.open_alerts(ledger)
        rows = rows.filter(game=options.game) if options.game else rows
        if options.json:
            self.terminal.json_list(alert.as_json() for alert in rows)
        elif rows:
            show_alerts(self.terminal, rows)
        else:
            self.terminal.say("No alerts." if options.all else "No open alerts.")
