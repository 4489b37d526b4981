from argparse import Namespace

from ledger import anchors, archive, signing
from ledger.cli.command import Exit, RoundbookCommand
from ledger.cli.terminal import counted
from ledger.core.segments import BadSegment


class Command(RoundbookCommand):
    help = "Copy new entries to the anchors' stores, in sealed segments"
    examples = """
        roundbook archive                           # a worker does this on its schedule
        ROUNDBOOK_ANCHORS=s3://audit-vault/roundbook roundbook archive
    """

    def run(self, options: Namespace) -> Exit:
        try:
            with self.terminal.progress() as progress:
                logs = self.ledger(options).with_journal()
                size, *_ = [archive.archive(log, progress) for log in logs]
        except (signing.Fork, BadSegment) as error:
            self.terminal.fail(str(error))
            return Exit.FOUND_WRONG
        stores = [str(store) for store in anchors.stores()]
        if options.json:
            self.terminal.json({"size": size, "stores": stores})
        else:
            self.terminal.say(f"{counted(size, 'entry', 'entries')} in {', '.join(stores)}.")
        return Exit.OK
