"""Near the memory limit, a portfolio drops its hungriest search and goes on."""

from itertools import islice

from planner.portfolio.memory_watch import MemoryWatch
from planner.run.budget import Budget
from planner.run.memory import release_memory, resident_bytes
from planner.run.meter import Meter
from planner.run.scheduler import Participant, in_turns


def test_the_hungriest_stream_is_dropped_and_the_other_goes_on():
    release_memory()
    limit = 2 * resident_bytes() + 2**28
    meter = Meter(Budget(memory=limit))

    def stream(name, size):
        kept = []
        while True:
            kept.append(b"x" * size)
            meter.spend(meter.tuning.slice_work)
            yield name

    watch = MemoryWatch(limit, meter)
    streams = [watch.watched(stream("hungry", limit // 100)), watch.watched(stream("frugal", 1000))]
    names = list(islice(in_turns(map(Participant, streams), meter), 400))
    assert "hungry" in names[:10] and set(names[200:]) == {"frugal"}
