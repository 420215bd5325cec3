"""Dominance pruning: against the parent, and by action selection (Torralba 2017)."""

from planner.grounding.task.task import State, Task
from planner.search.base import Pruning
from planner.search.pruning.simulation import MOST_COST, STEP, Simulation, numeric_verdicts
from planner.support.containers.arrays import IntList, ints, longs
from planner.support.meter import Meter


class Dominance(Pruning):
    """Drops an action that gains nothing, and takes one alone that is sure to be worth its cost.

    Either way, one of the shortest among the cheapest plans stays. So this can follow stubborn
    sets, which keep such a plan too. The margin of fact y over fact x is at `_row[x] + y`.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Pruning.__init__(self)
        self._task, self._meter = task, meter
        may_help, may_hurt = numeric_verdicts(task)
        self._may_help, self._may_hurt = IntList(may_help), IntList(may_hurt)
        self._lay_out(Simulation(task, may_help, meter).margins)

    def _lay_out(self, margins: dict[tuple[int, int], int]) -> None:
        task = self._task
        self._row, first, size = longs(task.facts, 0), task.first_fact.tolist(), 0
        self._has_row = ints(task.facts, 0)
        for x in sorted({pair[0] for pair in margins}):
            variable = task.variable_of.items[x]
            self._has_row[x], self._row[x] = 1, size - first[variable]
            size += first[variable + 1] - first[variable]
        self._margins = longs(size, -1)
        for (x, y), margin in margins.items():
            self._margins[self._row[x] + y] = margin
        self.is_of_use = bool(margins)

    def prune(self, state: State, applicable: IntList) -> None:
        kept = 0
        self._meter.spend(4 * applicable.size)
        for k in range(applicable.size):
            action = applicable.items[k]
            if self._is_worth_its_cost(state, action):
                applicable.items[0], applicable.size = action, 1
                return
            if not self._gains_nothing(state, action):
                applicable.items[kept] = action
                kept += 1
        applicable.size = kept

    def _is_worth_its_cost(self, state: State, action: int) -> bool:
        effects, total = self._task.effect, 0
        for k in range(effects.start[action], effects.start[action + 1]):
            new = effects.items[k]
            margin = self._margin(state.facts[self._task.variable_of.items[new]], new)
            if margin < 0:
                return False
            total = max(total, margin)
        return total > STEP * self._task.cost.items[action] and not self._may_hurt.items[action]

    def _gains_nothing(self, state: State, action: int) -> bool:
        effects = self._task.effect
        for k in range(effects.start[action], effects.start[action + 1]):
            new = effects.items[k]
            if self._margin(new, state.facts[self._task.variable_of.items[new]]) < 0:
                return False
        return not self._may_help.items[action]

    def _margin(self, x: int, y: int) -> int:
        if x == y:
            return 0
        return self._margins[self._row[x] + y] if self._has_row[x] else -1


def dominance_of(task: Task, meter: Meter) -> Dominance | None:
    """Returns the pruning, unless the costs are unfit, or no fact is as good as another."""
    if max(task.cost.tolist(), default=0) > MOST_COST or task.has_varying_costs:
        return None
    dominance = Dominance(task, meter)
    return dominance if dominance.is_of_use else None
