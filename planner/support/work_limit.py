"""A meter for a side job, which ends after a fixed amount of work and so always alike."""

from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.support.tuning import DEFAULT_TUNING, Tuning


class OutOfWork(LimitReached):
    def __init__(self, status: str = "", message: str = "The work ran out.") -> None:
        super().__init__("timeout", message)


class _WorkLimit(Budget):
    def __init__(self, outer: Budget, work: int, tuning: Tuning) -> None:
        super().__init__(None, outer.memory)
        self.meter = Meter(self, None, tuning)
        self._outer, self._work = outer, work

    def poll(self) -> None:
        self._outer.poll()
        if self.meter.work > self._work:
            raise OutOfWork


def limited_meter(work: int, outer: Budget, tuning: Tuning = DEFAULT_TUNING) -> Meter:
    """Returns a meter that raises OutOfWork after so much work, and keeps to the outer budget."""
    return _WorkLimit(outer, work, tuning).meter
