"""Counts work, which the searches use in place of time."""

from collections.abc import Callable

from planner.support.budget import Budget
from planner.support.trace import Trace
from planner.support.tuning import DEFAULT_TUNING, Tuning

_WORK_BETWEEN_POLLS = 100_000


class Meter:
    """Counts the work and the states of one run, and polls its budget as the work goes by.

    A unit of work is about one step of an inner loop. Effort is shared out by work and not by
    seconds, so that a run repeats exactly. Every phase has the meter, so it also carries the
    run's trace and its tuning constants.
    """

    def __init__(
        self, budget: Budget, trace: Trace | None = None, tuning: Tuning = DEFAULT_TUNING
    ) -> None:
        self.tuning = tuning
        self.budget = budget
        self.trace = trace or Trace()
        self.work = 0
        self.expanded = 0
        self.evaluated = 0
        self.generated = 0
        self.reopened = self.dead_ends = 0  # only A* and eager greedy search count these
        self.lower_bound = -1  # on the scaled cost of a plan, once a search has proved one
        self.on_work: Callable[[], None] | None = None  # for `scheduler.in_slices` alone
        self._next_poll = 0

    def count_states_of(self, other: "Meter") -> None:
        self.expanded += other.expanded
        self.evaluated += other.evaluated
        self.generated += other.generated

    def spend(self, work: int) -> None:
        self.work += work
        if self.work >= self._next_poll:
            self._next_poll = self.work + _WORK_BETWEEN_POLLS
            self.budget.poll()
            if self.on_work is not None:
                self.on_work()
