import json
import re
from copy import deepcopy
from pathlib import Path

import pytest

from rounds import client, plugin
from tests.released import RELEASES, interfaces
from tests.released.interfaces import STEP, breaks, of_the_api

FINDINGS = "/api/v1/ledgers/{ledger}/findings"


@pytest.fixture(scope="module")
def document():
    return interfaces.openapi()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_nothing_that_was_released_is_broken(release, document):
    api, others = (
        json.loads((release / f"{n}.json").read_text()) for n in ("openapi", "interfaces")
    )
    assert list(breaks(of_the_api(api), of_the_api(document))) == []
    assert list(breaks(others, interfaces.besides_the_api())) == []


def limit(document):
    return next(p for p in document["paths"][FINDINGS]["get"]["parameters"] if p["name"] == "limit")


def shape(document, name):
    return document["components"]["schemas"][name]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda d: d["paths"].pop(FINDINGS), "findings is gone"),
        (lambda d: limit(d).update(required=True), "limit: it is now required"),
        (lambda d: limit(d)["schema"].update(maximum=5), "limit: its maximum fell"),
        (lambda d: limit(d).update(name="size", required=True), "size is new, and required"),
        (lambda d: shape(d, "Entry")["properties"].pop("sender"), "sender is gone"),
        (lambda d: shape(d, "Entry")["required"].remove("index"), "index: it may now be absent"),
        (lambda d: shape(d, "Entry")["properties"]["index"].update(type="string"), "type is wider"),
        (lambda d: limit(d)["schema"].update(maximum=10**6), None),
        (lambda d: shape(d, "Entry")["properties"].update(more={"type": "string"}), None),
    ],
)
def test_a_break_in_the_api_is_told_and_an_addition_is_not(document, change, told):
    change(changed := deepcopy(document))
    found = list(breaks(of_the_api(document), of_the_api(changed)))
    assert any(each.endswith(told) for each in found) if told else found == []


@pytest.mark.parametrize(
    ("place", "change", "told"),
    [
        ("roundbook serve/--port", {"default": 80}, "its default changed"),
        ("roundbook token/--role", {"enum": ["admin"]}, "its enum is narrower"),
        ("roundbook findings/--json", {"takes": "1"}, "its takes changed"),
        ("rounds.client.Client/token=", {"position": 0}, "its position changed"),
        ("stored seed.committed/length", {"default": 10**9}, "its default changed"),
    ],
)
def test_a_break_in_a_command_a_name_or_a_stored_default_is_told(place, change, told):
    now, place = interfaces.besides_the_api(), place.replace("/", STEP)
    assert list(breaks(now, now | {place: now[place] | change})) == [f"{place}: {told}"]


@pytest.mark.parametrize("module", [client, plugin])
def test_the_manual_lists_the_public_names(module):
    page = Path("docs/compatibility.md").read_text()
    listed = re.search(rf"`{module.__name__}` \|(.*?)\|", page)[1]
    assert sorted(re.findall(r"\w+", listed)) == sorted(module.__all__)
