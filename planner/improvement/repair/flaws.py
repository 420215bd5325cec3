"""A heuristic for the problem of edits: how much is wrong with the rest of the old plan."""

from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.improvement.repair.edits import DROP_COST, KEEP_COST, EditProblem
from planner.model.solutions import action_of
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.meter import Meter


class FlawCount(Heuristic):
    """Pretends that every later step is done, whether it applies or not. A *flaw* is a precondition
    or a goal that would then be false, and is taken to cost `price`.

    The goal is regressed through the steps once. That leaves, for each position, the flaws that
    are there whatever the state, and the facts that the state has to supply. Row k of `_cost` and
    of `_needed` has these for the position with k steps to go.
    """

    def __init__(self, task: Task, meter: Meter, edits: EditProblem, price: int) -> None:
        Heuristic.__init__(self, task, meter)
        self._price = price
        self._steps = steps = len(edits.cursors) - 1
        self._position_of = ints(task.facts, -1)
        variable_of, cursors = task.variable_of.tolist(), {}
        for k in range(self.task.facts):
            self._position_of[k] = edits.cursors.get(task.atom_name(k), -1)
            if self._position_of[k] >= 0:
                cursors[k] = self._position_of[k]
        self._cursor_variables = IntList(sorted({variable_of[fact] for fact in cursors}))
        keeping = {
            cursors[fact]: action
            for action in range(task.actions)
            if action_of(task.action_name(action)) in edits.keeping
            for fact in task.precondition.row(action)
            if fact in cursors
        }
        self._needed, self._cost = Rows(), IntList()
        needed, cost = set(task.goal.tolist()).difference(cursors), 0
        self._add_row(needed, cost)
        for position in reversed(range(steps)):
            meter.spend(100 + 10 * len(needed))
            if (action := keeping.get(position)) is None:
                cost += DROP_COST
            else:
                given = {variable_of[fact]: fact for fact in task.effect.row(action)}
                unknown = self._perhaps_changed(action, variable_of)
                needed = {fact for fact in needed if variable_of[fact] not in unknown}
                cost += price * sum([given.get(variable_of[f], f) != f for f in needed])
                needed = {fact for fact in needed if variable_of[fact] not in given}
                needed.update([f for f in task.precondition.row(action) if f not in cursors])
                cost += KEEP_COST
            self._add_row(needed, cost)

    def _add_row(self, needed: set[int], cost: int) -> None:
        for fact in needed:
            self._needed.push(fact)
        self._needed.end_row()
        self._cost.push(cost)

    def _perhaps_changed(self, action: int, variable_of: list[int]) -> set[int]:
        """Returns the variables that the action may or may not change: conditional and derived
        ones.
        """
        task, first = self.task, self.task.first_conditional
        effects = range(first.items[action], first.items[action + 1])
        facts = [fact for effect in effects for fact in task.conditional_effect.row(effect)]
        changed = {variable_of[fact] for fact in facts}
        return changed.union(range(task.basic_variables, task.variables))

    def evaluate(self, state: State) -> int:
        position = 0
        for k in range(self._cursor_variables.size):
            fact = state.facts[self._cursor_variables.items[k]]
            position = max(position, self._position_of[fact])
        row, flaws = self._steps - position, 0
        for k in range(self._needed.start[row], self._needed.start[row + 1]):
            flaws += 0 if self.task.holds(state, self._needed.items[k]) else 1
        self.meter.spend(20 + self._cursor_variables.size + 2 * self._needed.length(row))
        return self._cost.items[row] + self._price * flaws
