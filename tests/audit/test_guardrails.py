from random import Random

from audit import pipeline
from audit.simulator import Casino
from tests.support.book import Book


def drifting(*phases):
    casino = Casino(3, rounds=sum(rounds for _, rounds in phases))
    starts = []
    for factor, rounds in phases:
        casino.crash.return_less(factor)
        starts.append(casino.crash.now)
        for _ in range(rounds):
            casino.crash.play(0, with_link=False)
    return list(casino.drain()), starts


def episodes(book):
    return [(a.metric, a.direction, a.at, a.resolved_at, a.message) for a in book.alerts()]


def test_a_lower_return_raises_one_alert_at_the_round_that_tipped_it(book):
    events, (_, cut_at) = drifting(("0.99", 500), ("0.92", 700))
    book.audit(*events)
    [alert] = [alert for alert in book.alerts() if alert.metric == "rtp"]
    assert (alert.game, alert.direction, alert.segment, alert.resolved_at) == (
        "crash",
        "low",
        None,
        None,
    )
    assert alert.at > cut_at
    assert alert.at.isoformat(timespec="milliseconds")[:-6] + "Z" in {
        event["at"] for event in events
    }


def test_an_alert_resolves_and_is_the_same_however_its_events_arrive(home):
    events, (_, mended_at) = drifting(("0.9", 400), ("0.99", 1200))
    backfill, live, jumbled = Book("backfill"), Book("live"), Book("jumbled")
    backfill.audit(*events)
    for book, order in ((live, events), (jumbled, Random(1).sample(events, len(events)))):
        for start in range(0, len(order), 700):
            book.audit(*order[start : start + 700])
    assert episodes(backfill)[0][3] > mended_at
    assert episodes(backfill) == episodes(live) == episodes(jumbled)

    before = [alert.id for alert in live.alerts()]
    pipeline.rebuild(live.ledger)
    assert [alert.id for alert in live.alerts()] == before
