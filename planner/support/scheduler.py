"""Shares out counted work among searches that take turns in one process.

A search takes part as a *stream*: an iterator that does a slice of work each time that it is asked
for an item. The clock plays no part, so a run repeats exactly.
"""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from planner.support.meter import Meter

Item = TypeVar("Item")


class Participant(Generic[Item]):
    """A stream, its share of the work, and the work that it has had so far."""

    def __init__(self, stream: Iterator[Item], share: int = 1) -> None:
        self.stream = stream
        self.share = share
        self.work = 0


def in_turns(participants: Iterable[Participant[Item]], meter: Meter) -> Iterator[Item]:
    """Yields the items of all the streams, until each has ended.

    The next turn goes to the one that has had the least work for its share, and among equals to the
    first. The caller may change the shares between two items.
    """
    running = list(participants)
    while running:
        turn = min(running, key=lambda each: each.work / each.share)
        before = meter.work
        try:
            item = next(turn.stream)
        except StopIteration:
            running.remove(turn)
            continue
        turn.work += meter.work - before + 1
        yield item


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
