"""A heuristic that the user has written as a Python function."""

import math
import struct
from array import array
from collections.abc import Callable, Iterable
from typing import Any

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.simulator import Simulator
from planner.grounding.task.successors import SuccessorGenerator
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter

_HIGHEST = 1e300


def checked(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wraps the user's function, to raise ValueError unless it returns a number from 0 up."""
    size = getattr(function, "batch_size", None)
    if size is not None and not size >= 1:
        raise ValueError(f"the heuristic's batch_size is {size!r}, and not from 1 up")

    def of_batch(states: list[frozenset[str]]) -> list[float]:
        estimates = [_estimate(float(each)) for each in function(states)]
        if len(estimates) != len(states):
            raise ValueError(f"the heuristic gave {len(estimates)} values for {len(states)} states")
        return estimates

    return (lambda state: _estimate(function(state))) if size is None else of_batch


def _estimate(value: float) -> float:
    if not value >= 0:
        raise ValueError(f"the heuristic returned {value!r}, and not a number from 0 up")
    return value


class FunctionHeuristic(Heuristic):
    """Calls the user's function with all true atoms, including those that no action changes.

    `evaluate` must round to an integer, so a search orders its nodes by `major_key` and `minor_key`
    instead. Those need each node to be evaluated once, in the order of the nodes' numbers.

    A function with a `batch_size` takes a list of states. It gets the new successors of a state all
    together, just before that state is expanded.
    """

    def __init__(
        self,
        task: Task,
        meter: Meter,
        function: Callable[[Any], Any],
        start: Iterable[str],
    ) -> None:
        super().__init__(task, meter)
        self.has_pruned = False
        self._function = checked(function)
        self._batch_size: int | None = getattr(function, "batch_size", None)
        self._known: dict[tuple[int, ...], float] = {}  # from the batches
        self._simulator, self._child = Simulator(task, meter), State(task)
        self._successors = SuccessorGenerator(task, meter) if self._batch_size else None
        self._estimates = array("d")
        self._names = [task.atom_name(fact) for fact in range(task.facts)]
        self._fixed = frozenset(start).difference(self._names)
        if task.numbers is not None:
            self._simulator.start(self._child)
            self._fixed -= frozenset(task.atoms_in(self._child))

    def _atoms(self, state: State) -> frozenset[str]:
        self.meter.spend(100_000)  # enough to poll the budget, since the function may be slow
        atoms = self._fixed.union(filter(None, [self._names[fact] for fact in state.facts]))
        return atoms if self.task.numbers is None else atoms.union(self.task.atoms_in(state))

    def revise(self, state: State, estimate: int) -> int:
        if self._successors is not None:
            child, applicable, new = self._child, IntList(), {}
            self._successors.collect(state, applicable)
            for action in applicable.tolist():
                child.copy_from(state)
                self._simulator.apply(child, action)
                if (key := (*child.facts, *child.values)) not in self._known:
                    new[key] = self._atoms(child)
            self._ask(new)
        return estimate

    def _ask(self, states: dict[tuple[int, ...], frozenset[str]]) -> None:
        keys, size = list(states), self._batch_size or 1
        for batch in (keys[first : first + size] for first in range(0, len(keys), size)):
            estimates = self._function([states[key] for key in batch])
            self._known.update(zip(batch, estimates, strict=True))

    def evaluate(self, state: State) -> int:
        if self._batch_size is None:
            estimate = self._function(self._atoms(state))
        else:
            if (key := (*state.facts, *state.values)) not in self._known:
                self._ask({key: self._atoms(state)})
            estimate = self._known[key]
        self._estimates.append(abs(min(estimate, _HIGHEST)))
        if estimate == math.inf:
            self.has_pruned = True
            return DEAD_END
        return round(min(estimate * self.task.cost_scale, MAX_ESTIMATE))

    def major_key(self, node: int, g: float) -> int:
        """Returns an integer below 2^62 that sorts like g + h.

        It uses the bits of the float, which for positive floats sort like their values.
        """
        value = g / self.task.cost_scale + self._estimates[node]
        return int.from_bytes(struct.pack(">d", value)) >> 1

    def minor_key(self, node: int) -> int:
        """Returns an integer below 2^31 that sorts like h, to break ties."""
        return self.major_key(node, 0) >> 31
