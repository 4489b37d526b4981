"""python -m tests.drill FIRST [LAST] runs those seeds. A seed that fails keeps its logs."""

import shutil
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

from tests.drill.running import Ground


def main(first, last=None):
    folder = Path(mkdtemp(prefix="roundbook-drill-"))
    failed, faults, calls, failed_calls = [], Counter(), set(), set()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its servers are stopped.
    with Ground(folder) as ground:
        for seed in range(int(first), int(last or first) + 1):
            try:
                done = ground.drill(seed)
            except Exception:
                failed.append(seed)
                print(
                    f"Seed {seed} failed; see {folder / str(seed)}.\n{traceback.format_exc()}",
                    flush=True,
                )
                continue
            faults.update(done.faults)
            calls |= done.calls
            failed_calls |= done.failed_calls
            shutil.rmtree(folder / str(seed))
            print(f"Seed {seed}: {', '.join(done.faults)}", flush=True)
    print(f"Faults: {dict(faults)}.")
    print(f"Of {len(calls)} storage calls, these never failed: {sorted(calls - failed_calls)}.")
    if not failed:
        shutil.rmtree(folder)
    return f"Failed: {failed}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else __doc__)
