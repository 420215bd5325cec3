"""A heuristic that the user has written as a Python function."""

import math
import struct
from array import array
from collections.abc import Callable, Iterable

from planner.heuristics.base import Heuristic
from planner.run.meter import Meter
from planner.task.constants import DEAD_END, MAX_ESTIMATE
from planner.task.simulator import Simulator
from planner.task.task import State, Task

_HIGHEST = 1e300


class FunctionHeuristic(Heuristic):
    """Calls the user's function with all true atoms, including those that no action changes.

    `evaluate` has to round, so a search orders its nodes by the two keys, which do not. They rely
    on each node being evaluated once, in the order of the nodes' numbers.
    """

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
        self._estimates = array("d")
        self._names = [task.atom_name(fact) for fact in range(task.facts)]
        self._fixed = frozenset(start).difference(self._names)
        if task.numbers is not None:
            state = State(task)
            Simulator(task, meter).start(state)
            self._fixed -= frozenset(task.atoms_in(state))

    def evaluate(self, state: State) -> int:
        self.meter.spend(100_000)  # enough to poll the budget, since the function may be slow
        atoms = self._fixed.union(filter(None, [self._names[fact] for fact in state.facts]))
        if self.task.numbers is not None:
            atoms = atoms.union(self.task.atoms_in(state))
        estimate = self._function(atoms)
        if not estimate >= 0:
            raise ValueError(f"the heuristic returned {estimate!r}, and not a number from 0 up")
        self._estimates.append(abs(min(estimate, _HIGHEST)))
        if estimate == math.inf:
            self.has_pruned = True
            return DEAD_END
        return round(min(estimate * self.task.cost_scale, MAX_ESTIMATE))

    def major_key(self, node: int, g: float) -> int:
        """Returns an integer below 2^62 that is in the order of g + h.

        The bits of positive floats are in the order of their values.
        """
        value = g / self.task.cost_scale + self._estimates[node]
        return int.from_bytes(struct.pack(">d", value)) >> 1

    def minor_key(self, node: int) -> int:
        """Returns an integer below 2^31 that is in the order of h, to break ties."""
        return self.major_key(node, 0) >> 31
