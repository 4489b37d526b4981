"""python -m tests.released keeps the interfaces and a small ledger of this version, for good."""

import json
import os
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.released import FOLDER


def main(home):
    for name in [name for name in os.environ if name.startswith(("ROUNDBOOK_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "ROUNDBOOK_HOME": str(home)}
    django.setup()
    from tests.released import interfaces, specimen

    (folder := FOLDER / version("roundbook")).mkdir()
    kept = {
        "openapi": interfaces.openapi(),
        "interfaces": interfaces.besides_the_api(),
        "expected": specimen.make(folder),
    }
    for name, content in kept.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")
    with tarfile.open(folder / "home.tar.xz", "w:xz") as tar:
        for name in ("roundbook.sqlite3", "anchors", "keys"):
            tar.add(home / name, name, filter=_without_private_keys)


def _without_private_keys(member):
    return None if member.name.endswith(".pem") else member


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
