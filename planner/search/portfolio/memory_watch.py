"""Keeps a portfolio within its memory limit, by dropping the search that grows the most."""

from collections.abc import Generator, Iterator
from typing import Generic, TypeVar

from planner.support.memory import release_memory, resident_bytes
from planner.support.meter import Meter

Item = TypeVar("Item")


class MemoryWatch(Generic[Item]):
    """Charges the growth of the process to the stream whose turn it was.

    The last stream is never dropped. This is the one place where more than counted work decides
    the course of a run.
    """

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._growth: dict[Generator[Item, None, None], int] = {}
        self._resident = self._limit = 0
        self._due = meter.work + 10 * meter.tuning.slice_work

    def watched(self, stream: Iterator[Item]) -> Iterator[Item]:
        closable = _closable(stream)
        self._growth[closable] = 0
        return self._with_weighing(closable)

    def _with_weighing(self, stream: Generator[Item, None, None]) -> Iterator[Item]:
        for item in stream:
            if self._resident > self._limit * self._meter.tuning.memory_watched_from:
                self._weigh(stream)
            elif self._meter.work >= self._due:
                self._due = self._meter.work + 10 * self._meter.tuning.slice_work
                self._resident, self._limit = resident_bytes(), self._meter.budget.memory_limit()
            yield item

    def _weigh(self, stream: Generator[Item, None, None]) -> None:
        before, self._resident = self._resident, resident_bytes()
        self._growth[stream] += self._resident - before
        hungriest = max(self._growth, key=self._growth.__getitem__)
        is_worth_it = (
            self._growth[hungriest] > self._limit * self._meter.tuning.least_memory_dropped
        )
        if (
            self._resident > self._limit * self._meter.tuning.memory_dropped_at
            and is_worth_it
            and len(self._growth) > 1
        ):
            del self._growth[hungriest]
            hungriest.close()
            release_memory()
            self._resident = resident_bytes()


def _closable(stream: Iterator[Item]) -> Generator[Item, None, None]:
    yield from stream
