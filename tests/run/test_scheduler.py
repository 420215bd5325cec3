"""Streams get work in proportion to their shares, and can be paused."""

from collections import Counter
from itertools import islice, repeat

from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns


def working(meter, name, work, items=10**9):
    for _ in repeat(None, items):
        meter.spend(work)
        yield name


def test_work_follows_the_shares_and_not_the_number_of_turns():
    meter = Meter(Budget())
    slow, quick = Participant(working(meter, "a", 999), 3), Participant(working(meter, "b", 99))
    turns = in_turns([slow, quick], meter)
    assert Counter(islice(turns, 130)) == {"a": 30, "b": 100}
    quick.share = 30
    assert set(islice(turns, 100)) == {"b"}


def test_the_others_go_on_when_a_stream_ends():
    meter = Meter(Budget())
    streams = working(meter, "a", 0, 1), working(meter, "b", 0, 3)
    assert "".join(in_turns(map(Participant, streams), meter)) == "abbb"


def test_a_stream_is_paused_after_its_own_work():
    meter = Meter(Budget())
    stream, taken = working(meter, "a", 10, 5), 0
    for _ in for_work(stream, 30, meter):
        meter.spend(1000)
        taken += 1
    assert (taken, list(for_work(stream, 0, meter))) == (3, [])
    assert len(list(for_work(stream, 1000, meter))) == 2
