"""The pins are exactly what pyproject.toml needs, directly or not."""

import tomllib
from importlib.metadata import requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def applies(requirement, extras=()):
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras))


def pinned(*files):
    lines = [line for file in files for line in (ROOT / file).read_text().splitlines()]
    pins = filter(applies, (Requirement(line) for line in lines if line[:1].isalnum()))
    return {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in pins}


def needed(lines):
    waiting, found = list(map(Requirement, lines)), set()
    while waiting:
        if (requirement := waiting.pop()) not in found:
            found.add(requirement)
            theirs = map(Requirement, requires(requirement.name) or [])
            waiting += [each for each in theirs if applies(each, requirement.extras)]
    return found


def disagreements(lines, pins):
    wanted = [(canonicalize_name(each.name), each.specifier) for each in needed(lines)]
    unmet = {name for name, specifier in wanted if name not in pins or pins[name] not in specifier}
    return unmet | pins.keys() - {name for name, _ in wanted}


def test_the_products_pins():
    pins = pinned("requirements.txt")
    assert disagreements(PROJECT["dependencies"], pins) == set()
    assert disagreements(PROJECT["dependencies"], pins | {"django": "4.0", "spare": "1"}) == {
        "django",
        "spare",
    }


def test_the_tests_pins():
    lines = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    assert disagreements(lines, pinned("requirements.txt", "tests/requirements.txt")) == set()
