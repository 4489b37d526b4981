from argparse import ArgumentParser, Namespace

from ledger import keys, signing
from ledger.cli.command import RoundbookCommand
from ledger.ledgers import JOURNAL_SUFFIX, open_ledger


class Command(RoundbookCommand):
    help = "Print the ledger's verifier key"
    examples = """
        roundbook key               # publish this: it checks every checkpoint
        roundbook key --rotate      # sign with a new key from now on
        roundbook key --all         # the retired keys too, oldest first
    """

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rotate", action="store_true", help="retire the key for a new one")
        parser.add_argument("--all", action="store_true", help="print retired keys as well")

    def run(self, options: Namespace) -> None:
        is_journal = options.ledger.endswith(JOURNAL_SUFFIX)
        ledger = self.ledger(options) if is_journal else open_ledger(options.ledger)
        if options.rotate:
            for log in ledger.with_journal():
                signing.rotate_key(log)
        published = keys.published(ledger.origin)
        if options.json:
            self.terminal.json(published)
        else:
            self.terminal.say(
                "\n".join([*(published["retired"] if options.all else []), published["key"]])
            )
