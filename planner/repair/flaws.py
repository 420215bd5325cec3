"""A heuristic for the problem of edits: how much is wrong with the rest of the old plan."""

from array import array

from planner.heuristics.base import Heuristic
from planner.repair.edits import DROP_COST, KEEP_COST, cursor_position, keeps
from planner.run.meter import Meter
from planner.task.constants import MAX_ESTIMATE
from planner.task.task import State, Task


class FlawCount(Heuristic):
    """Pretends that every later step is done, whether it applies or not. A *flaw* is a precondition
    or a goal that would then be false, and is taken to cost `price`.

    The goal is regressed through the steps once. That leaves, for each position, the flaws that
    are there whatever the state, and the facts that the state has to supply.
    """

    def __init__(self, task: Task, meter: Meter, steps: int, price: int) -> None:
        super().__init__(task, meter)
        self._price = price
        self._variable_of = variable_of = task.variable_of.tolist()
        positions = (cursor_position(task.atom_name(fact)) for fact in range(task.facts))
        self._position_of = {fact: at for fact, at in enumerate(positions) if at is not None}
        keeping = {
            self._position_of[fact]: action
            for action in range(task.actions)
            if keeps(task.action_name(action))
            for fact in task.precondition.row(action)
            if fact in self._position_of
        }

        needed, cost = set(task.goal.tolist()), 0
        self._rests = [(frozenset(needed), cost)]
        for position in reversed(range(steps)):
            meter.spend(100 + 10 * len(needed))
            if (action := keeping.get(position)) is None:
                cost += DROP_COST
            else:
                given = {variable_of[fact]: fact for fact in task.effect.row(action)}
                unknown = self._perhaps_changed(action)
                needed = {fact for fact in needed if variable_of[fact] not in unknown}
                cost += price * sum(given.get(variable_of[fact], fact) != fact for fact in needed)
                needed = {fact for fact in needed if variable_of[fact] not in given}
                needed.update(task.precondition.row(action))
                cost += KEEP_COST
            needed -= self._position_of.keys()
            self._rests.append((frozenset(needed), cost))
        self._rests.reverse()

    def _perhaps_changed(self, action: int) -> set[int]:
        """Returns the variables that the action may or may not change: conditional and derived
        ones.
        """
        task, first = self.task, self.task.first_conditional.items
        effects = map(task.conditional_effect.row, range(first[action], first[action + 1]))
        changed = {self._variable_of[fact] for facts in effects for fact in facts}
        return changed.union(range(task.basic_variables, task.variables))

    def evaluate(self, state: State) -> int:
        facts = set(array("i", bytes(state.facts)))
        needed, cost = self._rests[self._position_of[min(facts & self._position_of.keys())]]
        self.meter.spend(500 + 20 * len(facts))
        return min(cost + self._price * len(needed - facts), MAX_ESTIMATE)
