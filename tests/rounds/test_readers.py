import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rounds.readers import read_file
from rounds.recording import Receipt, accepted
from tests.rounds.test_events import ONE_OF_EACH
from tests.support.book import as_lines
from tests.support.scripts import crash, mines

EVENTS = [
    *ONE_OF_EACH,
    mines.bet(client_seed=' a,"b"]}\\\n', player="ñ"),
    mines.bet(client_seed=""),
]
GOOD = as_lines([crash.placed("good")])


def read(content, chunk=65536):
    receipt = Receipt()
    chunks = (content[start : start + chunk] for start in range(0, len(content), chunk))
    drafts = list(accepted(read_file(chunks), receipt))
    return drafts, [(refusal["line"], refusal["reason"]) for refusal in receipt.refused]


def as_table(events, **dialect):
    def cells(event):
        params = {f"params.{name}": value for name, value in (event.get("params") or {}).items()}
        flat = {name: value for name, value in event.items() if name != "params"} | params
        return {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in flat.items()}

    rows, text = [cells(event) for event in events], io.StringIO(newline="")
    writer = csv.DictWriter(text, sorted({name for row in rows for name in row}), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


FORMS = {
    "array": json.dumps(EVENTS).encode(),
    "indented array": json.dumps(EVENTS, indent=2).encode(),
    "array, an item a line": b"[\n" + b",\n".join(as_lines(EVENTS).splitlines()) + b"\n]",
    "crlf": as_lines(EVENTS).replace(b"\n", b"\r\n\r\n"),
    "bom": b"\xef\xbb\xbf" + as_lines(EVENTS),
    "utf-16": as_lines(EVENTS).decode().encode("utf-16"),
    "gzip": gzip.compress(as_lines(EVENTS[:3])) + gzip.compress(as_lines(EVENTS[3:])),
    "csv": as_table(EVENTS),
    "tsv": as_table(EVENTS, delimiter="\t", lineterminator="\n"),
    "titled csv": b"sep=;\r\nMarch\r\n"
    + as_table(EVENTS, delimiter=";").replace(b";id;", b"; ID ;"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("chunk", [1, 7, 65536])
def test_every_form_gives_the_same_entries(form, chunk):
    assert read(FORMS[form], chunk) == (read(as_lines(EVENTS))[0], [])


@pytest.mark.parametrize("content", [b"", b"\n \n", b"[]", b" [ ]\n", gzip.compress(b"")])
def test_an_empty_file_is_no_error(content):
    assert read(content) == ([], [])


BAD_LINES = {
    "not json": (b"hello", "Not valid JSON"),
    "not an object": (b"[1, 2]", "An event is a JSON object"),
    "cut": (GOOD[:40], "Not valid JSON"),
    "long": (b'{"id":"' + b"x" * 20_000_000 + b'"}', "at most 1,048,576 bytes"),
    "deep": (b"[" * 200_000, "nested more than"),
    "digits": (b'{"stake":' + b"9" * 5000 + b"}", "too many digits"),
    "nul": (GOOD.strip().replace(b"alice", b"a\0"), "Not valid JSON"),
    "surrogate": (GOOD.strip().replace(b"alice", b"\\ud800"), "Not valid JSON"),
    "no text": (GOOD.strip().replace(b"alice", b"\xff"), "--encoding"),
}


@pytest.mark.parametrize("name", BAD_LINES)
@pytest.mark.parametrize("before", [0, 2])
def test_a_bad_line_costs_only_itself(name, before):
    line, cause = BAD_LINES[name]
    drafts, [(number, reason)] = read(GOOD * before + line + b"\n" + GOOD)
    assert (len(drafts), number) == (before + 1, before + 1)
    assert cause in reason


@pytest.mark.parametrize("name", ["long", "digits", "nul", "surrogate", "not an object"])
def test_a_bad_item_of_an_array_costs_only_itself(name):
    drafts, [(number, _)] = read(b"[" + b",".join([GOOD, BAD_LINES[name][0], GOOD]) + b"]")
    assert (len(drafts), number) == (2, 2)


def test_a_bad_row_is_named_by_its_first_line():
    table = as_table([mines.bet(client_seed="two\nlines"), mines.bet(stake="1.5"), mines.bet()])
    drafts, [(number, reason)] = read(table)
    assert (len(drafts), number) == (2, 4)
    assert "stake must be a whole number" in reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(GOOD * 3)[:-8], "gzip data ends early"),
        (gzip.compress(GOOD * 3) + b"junk", "gzip data is damaged"),
        (b"[" + b",".join([GOOD] * 3) + b',{"id', "array never ends"),
        (b"[" + b",".join([GOOD] * 3) + b"] x", "more text after"),
    ],
)
def test_what_precedes_the_damage_is_kept_and_the_damage_is_reported(content, cause):
    drafts, [(number, reason)] = read(content)
    assert (len(drafts), number) == (3, 4)
    assert cause in reason


@given(st.sampled_from(sorted(FORMS)), st.data())
def test_no_damage_crashes_a_reader_or_goes_wholly_unremarked(form, data):
    content = FORMS[form]
    start = data.draw(st.integers(0, len(content) - 1))
    drafts, refused = read(
        content[:start] + data.draw(st.binary(max_size=4)) + content[start + 1 :]
    )
    assert refused or len(drafts) >= len(EVENTS) - 1


def test_an_open_quote_costs_only_its_own_row():
    table = as_table([crash.placed(player=name) for name in ("a", "oops", "b", "c")])
    drafts, [(number, reason)] = read(table.replace(b"oops", b'"oops'))
    assert (len(drafts), number, "quotes" in reason) == (3, 3, True)


def test_a_table_cut_off_in_its_last_row_does_not_record_half_an_amount():
    table = b"id,type,at,game,build,bet,payout,part\n1,bet.settled,2025-03-01T10:00:00Z,g,1,b,12"
    assert read(table) == ([], [(2, "The file ends in the middle of this row.")])
    assert len(read(table + b"345\n")[0]) == 1


def test_a_client_seed_spelled_null_is_not_taken_for_an_empty_one():
    assert "lacks client_seed" in read(as_table([mines.bet(client_seed="null")]))[1][0][1]


def test_json_lines_may_follow_a_logs_own_lines():
    drafts, refused = read(b"[INFO] start\n[INFO] dump\n" + GOOD)
    assert (len(drafts), [number for number, _ in refused]) == (1, [1, 2])


def test_a_space_after_each_comma_is_not_taken_into_a_client_seed():
    events = [mines.bet(client_seed="lucky"), mines.settled(0)]
    assert read(as_table(events).replace(b",", b", ")) == read(as_lines(events))
