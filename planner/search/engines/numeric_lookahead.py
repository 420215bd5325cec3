"""Lookahead on a relaxed plan with repetition counts."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State
from planner.heuristics.relaxation.numeric_hff import NumericHFF
from planner.search.context import SearchContext
from planner.search.engines.descent import Descent
from planner.search.engines.lookahead import Lookahead
from planner.support.containers.arrays import IntList, ints


class NumericLookahead(Lookahead):
    """Runs a relaxed plan, and leaves its comparisons to `Descent` where it can.

    Each time, it does the first of these that is possible:

    1. It applies a step that achieves an atom, or that is a supply.
    2. It descends to the comparisons among the goals.
    3. It descends to the precondition of a step, the costliest first, and repeats that step.
    4. It repairs the plan, as for a classical task.
    """

    def __init__(self, context: SearchContext) -> None:
        Lookahead.__init__(self, context)
        self._counted: NumericHFF = context.hff  # type: ignore[assignment]
        self._numbers: Numbers = context.task.numbers
        self._descent = Descent(context, self._counted.graph)
        tuning = context.meter.tuning
        self._most_steps = max(
            tuning.most_lookahead_steps, tuning.lookahead_steps_per_goal * context.task.goal.size
        )
        if context.task.numbers.has_exact_updates():
            self._most_steps = tuning.most_exact_lookahead_steps
        self._left = ints(context.task.actions, 0)  # the repeats that each step has left
        self._saved = State(context.task)

    def run(self, state: State, goals: IntList, choices: IntList) -> None:
        self.path.size = self.passed.size = 0
        self._count_goals(goals, choices, 1)
        self._take_relaxed_plan()
        for k in range(self._pending.size):
            action = self._graph.edge_action.items[self._pending.items[k]]
            if action >= 0:
                self._left[action] = self._counted.count[action]
        repairs = 0
        while self._pending.size and self.path.size < self._most_steps:
            if (
                self._take_ready_step(state)
                or self._reach_goals(state, goals)
                or self._reach_step(state)
            ):
                repairs = 0
            elif repairs < self._most_repairs and (action := self._repair(state)) >= 0:
                repairs += 1
                self._apply(state, action)
            else:
                break
            self._drop_finished(state, -2)
        while self._pending.size:
            self._count_preconditions(self._pending.pop(), -1)
        self._count_goals(goals, choices, -1)

    def _is_useful(self, state: State, edge: int) -> bool:
        action, fact = self._graph.edge_action.items[edge], self._graph.edge_fact.items[edge]
        if action >= 0 and not self._left[action]:
            return False
        if self._numbers.comparison_of[fact] >= 0 and self._need[fact]:
            return True  # it may hold now, and still be used up
        return Lookahead._is_useful(self, state, edge)

    def _is_due(self, state: State, edge: int) -> bool:
        action = self._graph.edge_action.items[edge]
        if action < 0 or not self._left[action]:
            return False
        return self._counted.is_supply[action] > 0 or Lookahead._is_useful(self, state, edge)

    def _take_ready_step(self, state: State) -> bool:
        graph, chosen = self._graph, -1
        self._meter.spend(12 * self._pending.size)
        for k in range(self._pending.size):
            edge = self._pending.items[k]
            action = graph.edge_action.items[edge]
            if not self._is_due(state, edge) or not self._applies(state, edge):
                continue
            if self._counted.is_supply[action]:
                chosen = edge
                break
            if self._numbers.comparison_of[graph.edge_fact.items[edge]] >= 0:
                continue
            if chosen < 0 or (self._should_wait(chosen) and not self._should_wait(edge)):
                chosen = edge
        if chosen >= 0:
            self._repeat(state, chosen)
        return chosen >= 0

    def _applies(self, state: State, edge: int) -> bool:
        graph = self._graph
        if not self._task.satisfies(state, graph.conditions, graph.edge_node.items[edge]):
            return False
        return self._numbers.allows(state, graph.edge_action.items[edge])

    def _repeat(self, state: State, edge: int) -> None:
        action = self._graph.edge_action.items[edge]
        while self._is_due(state, edge) and self._applies(state, edge):
            self._apply(state, action)
            self._left[action] -= 1
            if self.path.size >= self._most_steps:
                return

    def _reach_goals(self, state: State, goals: IntList) -> bool:
        """Descends towards the comparisons among the goals, and in the bodies of pending axioms."""
        graph, descent = self._graph, self._descent
        descent.targets.size = descent.keep.size = 0
        for k in range(goals.size):
            self._aim_at(goals.items[k])
        if self._hff.exploration.nearest >= 0:
            self._aim_at(self._hff.exploration.nearest)
        for k in range(self._pending.size):
            edge = self._pending.items[k]
            if graph.edge_action.items[edge] < 0:
                node = graph.edge_node.items[edge]
                for i in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
                    self._aim_at(graph.conditions.items[i])
        descent.keep.size = 0
        return self._descend(state, False)

    def _reach_step(self, state: State) -> bool:
        graph, descent = self._graph, self._descent
        for k in range(self._pending.size - 1, -1, -1):
            edge = self._pending.items[k]
            if not self._is_due(state, edge):
                continue
            self._meter.spend(15)
            descent.targets.size = descent.keep.size = 0
            node = graph.edge_node.items[edge]
            for i in range(graph.conditions.start[node], graph.conditions.start[node + 1]):
                self._aim_at(graph.conditions.items[i])
            if not self._all_hold(state, descent.keep):
                continue
            has_moved = self._descend(state, True)
            if self._is_due(state, edge) and self._applies(state, edge):
                self._repeat(state, edge)
                return True
            if has_moved:
                self._left[graph.edge_action.items[edge]] = 0
                return True
        return False

    def _aim_at(self, fact: int) -> None:
        if self._numbers.comparison_of[fact] >= 0:
            self._descent.targets.push(self._numbers.comparison_of[fact])
        else:
            self._descent.keep.push(fact)

    def _all_hold(self, state: State, facts: IntList) -> bool:
        for k in range(facts.size):
            if not self._task.holds(state, facts.items[k]):
                return False
        return True

    def _descend(self, state: State, must_finish: bool) -> bool:
        """Runs the descent, and returns whether it has moved. A failed one is taken back."""
        descent = self._descent
        if not descent.targets.size:
            return False
        self._saved.copy_from(state)
        self._meter.spend(len(state.facts) // 2 + len(state.values))
        if not descent.run(state, self._most_steps - self.path.size, must_finish):
            state.copy_from(self._saved)
            return False
        for k in range(descent.path.size):
            action = descent.path.items[k]
            self.path.push(action)
            self._left[action] = max(0, self._left[action] - 1)
        return descent.path.size > 0
