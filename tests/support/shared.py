"""Simulated cases and public data that lie beside the checkout, where they do."""

import gzip
import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared(name):
    if not (path := SHARED / name).exists():
        pytest.skip("needs the folder ../shared")
    return path


def vectors(name):
    return json.loads(shared(f"real/vectors/{name}.json").read_text())


def events_in(name):
    content = shared(name).read_bytes()
    content = gzip.decompress(content) if name.endswith(".gz") else content
    return [json.loads(line) for line in content.splitlines()]


def expected(case):
    return json.loads(shared(f"cases/{case}.expected.json").read_text())
