"""A heuristic that the user has written as a Python function."""

import math
from collections.abc import Callable, Iterable

from planner.heuristics.base import Heuristic
from planner.run.meter import Meter
from planner.task.constants import DEAD_END, MAX_ESTIMATE
from planner.task.task import State, Task


class FunctionHeuristic(Heuristic):
    """Calls the user's function with all true atoms, including those that no action changes."""

    def __init__(
        self,
        task: Task,
        meter: Meter,
        function: Callable[[frozenset[str]], float],
        start: Iterable[str],
    ) -> None:
        super().__init__(task, meter)
        self.has_pruned = False
        self._function = function
        self._names = [task.atom_name(fact) for fact in range(task.facts)]
        self._fixed = frozenset(start).difference(self._names)

    def evaluate(self, state: State) -> int:
        self.meter.spend(100_000)  # enough to poll the budget, since the function may be slow
        atoms = self._fixed.union(filter(None, [self._names[fact] for fact in state.facts]))
        estimate = self._function(atoms)
        if estimate == math.inf:
            self.has_pruned = True
            return DEAD_END
        if not estimate >= 0:
            raise ValueError(f"the heuristic returned {estimate!r}, and not a number from 0 up")
        return round(min(estimate * self.task.cost_scale, MAX_ESTIMATE))
