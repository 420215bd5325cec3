"""The justification graph of LM-cut: h_max, kept up to date while action costs fall."""

from array import array

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.relaxation.exploration import MonotoneQueue
from planner.heuristics.relaxation.operators import DeleteRelaxation
from planner.support.containers.arrays import IntList, Rows, grouped, ints
from planner.support.meter import Meter


class JustificationGraph(DeleteRelaxation):
    """Keeps h_max up to date, and for each operator a costliest precondition as its `supporter`.

    Unlike `RelaxedTask` it merges no operators, since LM-cut changes the cost of each action on its
    own. The free operators, and one that leads from all the goals to the extra fact `goal`, belong
    to an extra action that costs nothing. An operator is reachable when its `unmet` is 0.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        DeleteRelaxation.__init__(self, task, meter)
        self._truth = task.facts  # the precondition of operators that have no other
        self.goal = task.facts + 1
        self.preconditions, self._effects, self.action = Rows(), Rows(), IntList()
        self.full_cost = ints(task.actions + 1, 0)
        self.cost = ints(task.actions + 1, 0)
        self.h_max = ints(task.facts + 2, 0)
        self._first_repeated = MAX_ESTIMATE  # a numeric task has `repeats` for those from here on
        self.repeats = array("d", [1.0])
        self._build()
        self._index()

    def _build(self) -> None:
        for action in range(self.task.actions):
            self.full_cost[action] = min(self.task.cost.items[action], MAX_ESTIMATE)
        self.add_operators()
        self.new_effects = IntList([self.goal])
        self.add_operator(Rows([self.task.goal.tolist()]), 0, -1)

    def add_operator(self, preconditions: Rows, row: int, action: int) -> None:
        if action >= 0 and not self.task.is_consistent(self.task.precondition, action):
            return
        self.meter.spend(60)
        if not self.new_effects.size:
            return
        self.preconditions.push_row(preconditions, row)
        if not self.preconditions.pending():
            self.preconditions.push(self._truth)
        self.preconditions.end_row()
        for k in range(self.new_effects.size):
            self._effects.push(self.new_effects.items[k])
        self._effects.end_row()
        self.action.push(action if action >= 0 else self.task.actions)

    def _index(self) -> None:
        facts, operators = len(self.h_max), self.action.size
        self.achievers = self._effects.transposed(facts)
        self._watchers = self.preconditions.transposed(facts)
        self._operators_of = grouped(self.action, len(self.cost))
        self.unmet, self._all_unmet = ints(operators, 0), ints(operators, 0)
        self.supporter, self._height = ints(operators, 0), ints(operators, 0)
        self._ready = ints(operators + 1, 0)
        pushes = facts
        for operator in range(operators):
            self._all_unmet[operator] = self.preconditions.length(operator)
            pushes += (self.preconditions.length(operator) + 1) * self._effects.length(operator)
        self.meter.budget.reserve(16 * pushes)
        self._queue = MonotoneQueue(facts + 256, pushes)

    def explore(self, state: State) -> None:
        """Computes h_max from a state. It stops early only if the goal costs 0."""
        queue, watchers = self._queue, self._watchers
        queue.clear()
        self.unmet[:] = self._all_unmet
        for fact in range(len(self.h_max)):
            self.h_max[fact] = DEAD_END
        for variable in range(len(state.facts)):
            self.h_max[state.facts[variable]] = 0
            queue.push(0, state.facts[variable])
        self.h_max[self._truth] = 0
        queue.push(0, self._truth)
        work = len(self.h_max) + len(self.unmet) // 4
        while self.h_max[self.goal] and (fact := queue.pop()) >= 0:
            if queue.key > self.h_max[fact]:
                continue
            ready = 0
            for k in range(watchers.start[fact], watchers.start[fact + 1]):
                operator = watchers.items[k]
                self.unmet[operator] -= 1
                # Written always and kept only if complete: a branch here would be unpredictable.
                self._ready[ready] = operator
                ready += self.unmet[operator] == 0
            for k in range(ready):
                self._support(self._ready[k], fact)
            work += 10 + watchers.length(fact) + 6 * ready
        self.meter.spend(work)

    def discount(self, actions: IntList, amount: int) -> None:
        """Makes some actions cheaper, and updates h_max."""
        queue, watchers, operators = self._queue, self._watchers, self._operators_of
        queue.clear()
        for i in range(actions.size):
            action = actions.items[i]
            self.cost[action] -= amount
            for k in range(operators.start[action], operators.start[action + 1]):
                if not self.unmet[operators.items[k]]:
                    self._relax(operators.items[k])
        work = 15 * actions.size
        while self.h_max[self.goal] and (fact := queue.pop()) >= 0:
            if queue.key > self.h_max[fact]:
                continue
            work += 10 + watchers.length(fact)
            for k in range(watchers.start[fact], watchers.start[fact + 1]):
                operator = watchers.items[k]
                if self.supporter[operator] == fact and not self.unmet[operator]:
                    self._support(operator, self._costliest_precondition(operator, fact))
                    work += 10
        self.meter.spend(work)

    def _costliest_precondition(self, operator: int, costliest: int) -> int:
        for k in range(self.preconditions.start[operator], self.preconditions.start[operator + 1]):
            if self.h_max[self.preconditions.items[k]] > self.h_max[costliest]:
                costliest = self.preconditions.items[k]
        return costliest

    def _support(self, operator: int, fact: int) -> None:
        self.supporter[operator] = fact
        self._height[operator] = self.h_max[fact]
        self._relax(operator)

    def cost_of(self, operator: int) -> int:
        if operator < self._first_repeated:
            return self.cost[self.action.items[operator]]
        cost = self.cost[self.action.items[operator]] * self.repeats[operator]
        return int(min(cost, MAX_ESTIMATE))

    def _relax(self, operator: int) -> None:
        cost = min(self._height[operator] + self.cost_of(operator), MAX_ESTIMATE)
        for k in range(self._effects.start[operator], self._effects.start[operator + 1]):
            fact = self._effects.items[k]
            if cost < self.h_max[fact]:
                self.h_max[fact] = cost
                self._queue.push(cost, fact)
