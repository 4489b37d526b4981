import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from ledger import signing
from ledger.cli.command import Exit, RoundbookCommand
from ledger.cli.sender import local_sender
from ledger.core.errors import Refusal, Unreachable
from ledger.core.progress import Progress
from ledger.ledgers import open_ledger
from ledger.models import Ledger
from rounds.readers import read_file
from rounds.readers.chunks import CHUNK_BYTES
from rounds.recording import Receipt, record

_MOST_REFUSALS_SHOWN = 50


class Command(RoundbookCommand):
    help = "Append events from JSON Lines, a JSON array or a table, gzipped or not"
    examples = """
        roundbook record march.jsonl.gz april.csv
        game-server --dump | roundbook record - --ledger malta
    """

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="- is standard input")

    def run(self, options: Namespace) -> Exit:
        for name in options.files:  # A slip in the last name should stop it before the first.
            if name != "-" and not Path(name).is_fifo():
                Path(name).open("rb").close()
        ledger = open_ledger(options.ledger)
        receipt = Receipt()
        with self.terminal.progress() as progress:
            for name in options.files:
                file = name.encode(errors="replace").decode() if len(options.files) > 1 else None
                record(ledger, read_file(_chunks(name, progress)), local_sender(), receipt, file)
        if receipt.recorded or receipt.conflicts:
            self._sign(ledger)
        if options.json:
            self.terminal.json(asdict(receipt))
        else:
            self._show(receipt)
        return Exit.REFUSED if receipt.refused else Exit.OK

    def _sign(self, ledger: Ledger) -> None:
        try:
            signing.sign(ledger)
        except (Refusal, Unreachable) as error:
            self.terminal.remark(f"The events are recorded, but no checkpoint was signed. {error}")

    def _show(self, receipt: Receipt) -> None:
        for refusal in receipt.refused[:_MOST_REFUSALS_SHOWN]:
            place = f"{refusal['file']}, line" if "file" in refusal else "Line"
            self.terminal.remark(f"{place} {refusal['line']}: {refusal['reason']}")
        if (unshown := receipt.refused_count - _MOST_REFUSALS_SHOWN) > 0:
            self.terminal.remark(f"…and {unshown:,} more; --json lists them.")
        self.terminal.say(
            f"Recorded {receipt.recorded:,}. Duplicates {receipt.duplicates:,}, "
            f"conflicts {receipt.conflicts:,}, refused {receipt.refused_count:,}."
        )


def _chunks(name: str, progress: Progress) -> Iterator[bytes]:
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        size, done = os.fstat(file.fileno()).st_size or None, 0
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
            done += len(chunk)
            progress(f"Recording {Path(name).name}", done, size)
