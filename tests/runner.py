"""`./run test` runs the tests on SQLite, then on PostgreSQL. `./run lint` runs the linters."""

import os
import subprocess
import sys
from contextlib import ExitStack

from tests.support.services import postgresql, postgresql_programs

NO_TESTS_MATCHED = 5
# Autovacuum sees no test's uncommitted rows, and would tell the planner that every table is empty.
QUICK = ("fsync=off", "autovacuum=off")
WORKERS = min((os.cpu_count() or 1) + 1, 4)  # Many tests only wait for a service.
LINTERS = (
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports", "--no-cache", "--no-logo"],
)


def lint():
    return max(subprocess.run(command, check=False).returncode for command in LINTERS)


def test(arguments):
    statuses = [run_pytest("SQLite", "", arguments)]
    with ExitStack() as stack:
        url = os.environ.get("DATABASE_URL", "")
        if not url.startswith("postgres"):
            url = postgresql_programs() and stack.enter_context(postgresql(*QUICK)).url()
        if url:
            statuses.append(
                run_pytest("PostgreSQL", url, [*arguments, "-m", "database and not once"])
            )
        else:
            print("Skipped: the run on PostgreSQL. Install its server, or set DATABASE_URL.")
            statuses.append(1 if os.environ.get("CI") else 0)
    return statuses[0] or (0 if statuses[1] == NO_TESTS_MATCHED else statuses[1])


def run_pytest(name, url, arguments):
    print(f"\nOn {name}:", flush=True)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        f"-n{WORKERS}",
        "--dist=loadgroup",
        *arguments,
    ]
    return subprocess.run(command, env={**os.environ, "DATABASE_URL": url}, check=False).returncode


if __name__ == "__main__":
    sys.exit(lint() if sys.argv[1] == "lint" else test(sys.argv[2:]))
