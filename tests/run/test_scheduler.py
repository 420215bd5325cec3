"""Streams get work in proportion to their shares, and can be paused."""

from collections import Counter
from functools import partial
from itertools import islice, repeat

import pytest

from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_slices, in_turns, within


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


def counting(meter, log):
    try:
        for _ in range(10):
            meter.spend(meter.tuning.slice_work)
        return "done"
    except LimitReached as limit:
        raise LimitReached(limit.status, f"{limit} At {meter.work}.") from None
    finally:
        log.append(meter.work)


def test_a_function_runs_in_slices_and_is_unwound_when_it_is_dropped():
    meter, log = Meter(Budget()), []
    assert len(list(in_slices(partial(counting, meter, log), meter))) == 10
    meter = Meter(Budget())
    slices = in_slices(partial(counting, meter, log), meter)
    next(slices), next(slices), slices.close()
    assert log == [10_000_000, 2_000_000] and meter.on_work is None


def test_a_limit_is_raised_where_the_function_has_paused():
    meter = Meter(Budget())
    next(slices := in_slices(partial(counting, meter, []), meter))
    with pytest.raises(LimitReached, match=r"Late\. At 1000000\."):
        slices.throw(LimitReached("timeout", "Late."))


@pytest.mark.parametrize(("work", "result"), [(3_000_000, None), (11_000_000, [None] * 10)])
def test_running_out_of_work_is_an_answer_even_within_another_function(work, result):
    meter = Meter(Budget())
    inner = partial(in_slices, partial(counting, meter, []), meter)
    assert within(work, lambda: list(inner()), meter) == result
    assert meter.work == min(work, 10_000_000)
