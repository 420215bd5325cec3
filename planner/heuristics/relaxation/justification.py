"""h_max under costs that keep falling: the graph that LM-cut cuts."""

from planner.containers.arrays import IntList, Rows, grouped, ints
from planner.heuristics.relaxation.exploration import MonotoneQueue
from planner.run.meter import Meter
from planner.task.constants import DEAD_END, MAX_ESTIMATE
from planner.task.task import State, Task


class JustificationGraph:
    """The relaxed task as *operators*, each with a dearest precondition as its `supporter`.

    An action has an operator for its effect and one for each conditional effect. Axioms, and the
    step from all the goals to the extra fact `goal`, belong to an extra action that is free. An
    operator is reachable when its `unmet` is 0.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._truth = task.facts  # the precondition of operators that have no other
        self.goal = task.facts + 1
        self.preconditions, self._effects, self.action = Rows(), Rows(), IntList()
        self.full_cost = ints(task.actions + 1, 0)
        self.cost = ints(task.actions + 1, 0)
        self.h_max = ints(task.facts + 2, 0)
        self._is_needed = ints(task.facts + 2, 0)
        self._add_operators()
        self._index()

    def _add_operators(self) -> None:
        task = self._task
        for facts in (task.goal, task.precondition, task.conditional_condition, task.axiom_body):
            for k in range(facts.size):
                self._is_needed[facts.items[k]] = 1
        first = task.first_conditional
        for action in range(task.actions):
            self.full_cost[action] = min(task.cost.items[action], MAX_ESTIMATE)
            if not task.is_consistent(task.precondition, action):
                continue
            self.preconditions.push_row(task.precondition, action)
            self._push_effect(task.effect, action)
            self._end_operator(action)
            for effect in range(first.items[action], first.items[action + 1]):
                self.preconditions.push_row(task.precondition, action)
                self.preconditions.push_row(task.conditional_condition, effect)
                self._push_effect(task.conditional_effect, effect)
                self._end_operator(action)
        for axiom in range(task.axiom_body.count):
            self.preconditions.push_row(task.axiom_body, axiom)
            self._effects.push(task.axiom_head.items[axiom])
            self._end_operator(task.actions)
        for variable in range(task.basic_variables, task.variables):
            self._effects.push(task.first_fact.items[variable])  # being false comes for free
        self._end_operator(task.actions)
        for k in range(task.goal.size):
            self.preconditions.push(task.goal.items[k])
        self._effects.push(self.goal)
        self._end_operator(task.actions)

    def _push_effect(self, effects: Rows, row: int) -> None:
        for k in range(effects.start[row], effects.start[row + 1]):
            if self._is_needed[effects.items[k]]:
                self._effects.push(effects.items[k])

    def _end_operator(self, action: int) -> None:
        self._meter.spend(60)
        if not self._effects.pending():
            self.preconditions.discard_pending()
            return
        if not self.preconditions.pending():
            self.preconditions.push(self._truth)
        self.preconditions.end_set()
        self._effects.end_row()
        self.action.push(action)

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
        self._meter.budget.reserve(16 * pushes)
        self._queue = MonotoneQueue(facts + 256, pushes)

    def explore(self, state: State) -> None:
        """Dijkstra from a state. It stops early only if the goal is free, which leaves no cut."""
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
        self._meter.spend(work)

    def discount(self, actions: IntList, amount: int) -> None:
        """Make some actions cheaper, and pass on the fall in h_max."""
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
        self._meter.spend(work)

    def _costliest_precondition(self, operator: int, costliest: int) -> int:
        for k in range(self.preconditions.start[operator], self.preconditions.start[operator + 1]):
            if self.h_max[self.preconditions.items[k]] > self.h_max[costliest]:
                costliest = self.preconditions.items[k]
        return costliest

    def _support(self, operator: int, fact: int) -> None:
        self.supporter[operator] = fact
        self._height[operator] = self.h_max[fact]
        self._relax(operator)

    def _relax(self, operator: int) -> None:
        cost = min(self._height[operator] + self.cost[self.action.items[operator]], MAX_ESTIMATE)
        for k in range(self._effects.start[operator], self._effects.start[operator + 1]):
            fact = self._effects.items[k]
            if cost < self.h_max[fact]:
                self.h_max[fact] = cost
                self._queue.push(cost, fact)
