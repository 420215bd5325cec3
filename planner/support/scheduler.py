"""Shares out counted work among searches that take turns in one process.

A search takes part as a *stream*: an iterator that does a slice of work each time that it is asked
for an item. The clock plays no part, so a run repeats exactly.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Generic, TypeVar

from planner.support.budget import LimitReached
from planner.support.meter import Meter

Item = TypeVar("Item")


class Participant(Generic[Item]):
    """A stream, its share of the work, and the work that it has had so far.

    It gets its first turn once a participant with a share of 1 has done `delay` units of work. It
    may count its work on a `meter` of its own.
    """

    def __init__(self, stream: Iterator[Item], share: float = 1, delay: int = 0) -> None:
        self.stream = stream
        self.share = share
        self.delay = delay
        self.meter: Meter | None = None
        self.work = 0


def in_turns(participants: Iterable[Participant[Item]], meter: Meter) -> Iterator[Item]:
    """Yields the items of all the streams, until each has ended.

    The next turn goes to the one that has had the least work for its share, and among equals to the
    first. The caller may change the shares between two items.
    """
    running = list(participants)
    while running:
        turn = min(running, key=lambda each: each.delay + each.work / each.share)
        counter = turn.meter or meter
        before = counter.work
        try:
            item = next(turn.stream)
        except StopIteration:
            running.remove(turn)
            continue
        turn.work += counter.work - before + 1
        yield item


def favouring_the_winner(
    participants: list[Participant[Item | None]], factor: int, meter: Meter
) -> Iterator[Item | None]:
    """Runs streams in turns. The last to yield anything but None has its share multiplied."""
    shares = [each.share for each in participants]

    def watched(winner: int, stream: Iterator[Item | None]) -> Iterator[Item | None]:
        for item in stream:
            for number, each in enumerate(participants if item is not None else ()):
                share = shares[number] * (factor if number == winner else 1)
                each.work, each.share = int(each.work * share / each.share), share
            yield item

    for number, each in enumerate(participants):
        each.stream = watched(number, each.stream)
    return in_turns(participants, meter)


def for_work(stream: Iterator[Item], work: int, meter: Meter) -> Iterator[Item]:
    """Yields the items of a stream until it has done this much work. It can be resumed later.

    What others do between two of its items does not count.
    """
    while work > 0:
        before = meter.work
        try:
            item = next(stream)
        except StopIteration:
            return
        work -= meter.work - before
        yield item


def in_slices(job: Callable[[], Item], meter: Meter, work: int = 0) -> Generator[None, None, Item]:
    """Turns a function that cannot yield, such as the grounder, into a stream of its own.

    The function runs as a coroutine, which its meter pauses after each slice of `work`. A limit
    that is thrown into the stream is raised where the function has paused.
    """
    from greenlet import getcurrent, greenlet

    worker, due = greenlet(job), 0
    limit: LimitReached | None = None

    def pause() -> None:
        if meter.work >= due:
            worker.parent.switch()

    try:
        while True:
            due, worker.parent = meter.work + (work or meter.tuning.slice_work), getcurrent()
            outer, meter.on_work = meter.on_work, pause
            try:
                result: Item = worker.switch() if limit is None else worker.throw(limit)
            finally:
                meter.on_work = outer
            if worker.dead:
                return result
            if outer is not None:  # this stream is itself within such a function
                outer()
            try:
                yield None
            except LimitReached as thrown:
                limit = thrown
    finally:
        if worker:
            worker.throw()


def within(work: int, job: Callable[[], Item], meter: Meter) -> Item | None:
    """Returns the result of a function, or None if that takes more than this much work."""
    with closing(in_slices(job, meter, max(1, work))) as slices:
        try:
            return next(slices)
        except StopIteration as end:
            result: Item = end.value
            return result
