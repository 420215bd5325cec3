"""Lookahead (Vidal 2004): run as much of a relaxed plan as can really be run."""

from planner.grounding.task.task import State
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, ints


class Lookahead:
    """Applies the pending steps of the last relaxed plan, cheapest first.

    A step is put off if what it adds is mutex with what other steps need, unless no other step
    applies. When none applies, one action from outside the plan may *repair* it by adding a needed
    fact, such as a return trip that the relaxation did not need. A step is dropped once nothing
    that it adds is missing.

    `_need[f]` counts the pending steps and goals that need fact f, and `_demand[g]` the pending
    steps' preconditions within mutex group g. After a run, `path` has the actions, and `passed` the
    facts that they added.
    """

    def __init__(self, context: SearchContext) -> None:
        self.path = IntList()
        self.passed = IntList()
        self._task = context.task
        self._meter = context.meter
        self._hff = context.hff
        self._graph = context.hff.exploration.graph
        self._simulator = context.simulator
        self._successors = context.successors
        self._groups_of = context.groups_of
        self._most_repairs = context.meter.tuning.lookahead_repairs_in_a_row
        self._pending = IntList()
        self._applicable = IntList()
        self._need = ints(context.task.facts, 0)
        self._demand = ints(context.task.mutex_groups.count, 0)
        self._urgency = ints(context.task.facts, 0)
        self._is_choice = ints(context.task.facts, 0)
        self._is_goal = context.goal_flags

    def run(self, state: State, goals: IntList, choices: IntList) -> None:
        """Advances `state`, on which h_FF has just been called with these goals and choices."""
        self.path.size = self.passed.size = 0
        self._count_goals(goals, choices, 1)
        self._take_relaxed_plan()
        repairs = 0
        while self._pending.size:
            action = self._next_step(state)
            if action < 0 and repairs < self._most_repairs:
                action = self._repair(state)
                repairs += 1
            if action < 0:
                break
            self._apply(state, action)
            if self._drop_finished(state, action):
                repairs = 0
        while self._pending.size:
            self._count_preconditions(self._pending.pop(), -1)
        self._count_goals(goals, choices, -1)

    def _apply(self, state: State, action: int) -> None:
        self._simulator.apply(state, action)
        self.path.push(action)
        for k in range(self._simulator.gained.size):
            self.passed.push(self._simulator.gained.items[k])

    def _take_relaxed_plan(self) -> None:
        steps, order = self._hff.steps, []
        for k in range(steps.size):
            cost = self._hff.exploration.cost[self._graph.edge_fact.items[steps.items[k]]]
            order.append(cost * steps.size + steps.size - 1 - k)
        order.sort()
        for key in order:
            edge = steps.items[steps.size - 1 - key % steps.size]
            self._pending.push(edge)
            self._count_preconditions(edge, 1)
        self._meter.spend(60 * steps.size)

    def _count_goals(self, goals: IntList, choices: IntList, change: int) -> None:
        for k in range(goals.size):
            self._need[goals.items[k]] += change
        for k in range(choices.size):
            self._is_choice[choices.items[k]] += change
        if self._hff.exploration.nearest >= 0:
            self._need[self._hff.exploration.nearest] += change

    def _count_preconditions(self, edge: int, change: int) -> None:
        conditions, node = self._graph.conditions, self._graph.edge_node.items[edge]
        for k in range(conditions.start[node], conditions.start[node + 1]):
            fact = conditions.items[k]
            self._need[fact] += change
            for i in range(self._groups_of.start[fact], self._groups_of.start[fact + 1]):
                self._demand[self._groups_of.items[i]] += change

    def _next_step(self, state: State) -> int:
        graph, fallback = self._graph, -1
        self._meter.spend(12 * self._pending.size)
        for k in range(self._pending.size):
            edge = self._pending.items[k]
            action = graph.edge_action.items[edge]
            if action >= 0 and self._task.satisfies(
                state, graph.conditions, graph.edge_node.items[edge]
            ):
                if not self._should_wait(edge):
                    return action
                fallback = action if fallback < 0 else fallback
        return fallback

    def _should_wait(self, edge: int) -> bool:
        fact = self._graph.edge_fact.items[edge]
        self._count_preconditions(edge, -1)
        others = 0
        for i in range(self._groups_of.start[fact], self._groups_of.start[fact + 1]):
            others = max(others, self._demand[self._groups_of.items[i]] - self._need[fact])
        self._count_preconditions(edge, 1)
        return others > 0

    def _repair(self, state: State) -> int:
        """Returns the action that adds the most urgent missing fact with the least harm, or -1."""
        conditions = self._graph.conditions
        for k in range(self._pending.size - 1, -1, -1):
            node = self._graph.edge_node.items[self._pending.items[k]]
            for i in range(conditions.start[node], conditions.start[node + 1]):
                self._urgency[conditions.items[i]] = k
        self._successors.collect(state, self._applicable)
        self._meter.spend(10 * (self._applicable.size + self._pending.size))
        best, best_rank = -1, 0
        for k in range(self._applicable.size):
            rank = self._repair_rank(state, self._applicable.items[k])
            if rank >= 0 and (best < 0 or rank < best_rank):
                best, best_rank = self._applicable.items[k], rank
        return best

    def _repair_rank(self, state: State, action: int) -> int:
        """Ranks an action as a repair, where lower is better. It is -1 if it adds nothing needed.

        It ranks by the needed facts and goals that the action undoes, then by urgency, then by
        whether it reaches a choice, and last by the number of its deletes.
        """
        task = self._task
        harm, urgency, misses_choice, deletes = 0, -1, 1, 0
        for k in range(task.effect.start[action], task.effect.start[action + 1]):
            fact = task.effect.items[k]
            old = state.facts[task.variable_of.items[fact]]
            if old == fact:
                continue
            deletes += task.is_atom.items[old]
            if self._need[old] or self._is_goal[old]:
                harm += 1
            if self._is_choice[fact]:
                misses_choice = 0
            if self._need[fact] and (urgency < 0 or self._urgency[fact] < urgency):
                urgency = self._urgency[fact]
        if urgency < 0:
            return -1
        rank = _then(0, harm, 16)
        rank = _then(rank, urgency, 65536)
        rank = _then(rank, misses_choice, 2)
        return _then(rank, deletes, 256)

    def _drop_finished(self, state: State, applied: int) -> bool:
        """Drops the pending steps that are done or useless. Returns whether there was any.

        The costliest steps are looked at first, so that a step which only served them is dropped
        too.
        """
        before = self._pending.size
        for k in range(before - 1, -1, -1):
            edge = self._pending.items[k]
            if self._graph.edge_action.items[edge] == applied or not self._is_useful(state, edge):
                self._count_preconditions(edge, -1)
                self._pending.items[k] = -1
        self._pending.size = 0
        for k in range(before):
            if self._pending.items[k] >= 0:
                self._pending.items[self._pending.size] = self._pending.items[k]
                self._pending.size += 1
        return self._pending.size < before

    def _is_useful(self, state: State, edge: int) -> bool:
        if self._is_missing(state, self._graph.edge_fact.items[edge]):
            return True
        action, effect = self._graph.edge_action.items[edge], self._task.effect
        if action >= 0:
            for k in range(effect.start[action], effect.start[action + 1]):
                if self._is_missing(state, effect.items[k]):
                    return True
        return False

    def _is_missing(self, state: State, fact: int) -> bool:
        return self._need[fact] > 0 and not self._task.holds(state, fact)


def _then(rank: int, tie_breaker: int, levels: int) -> int:
    """Returns one number that sorts by `rank`, and then by a tie-breaker capped below `levels`."""
    return rank * levels + min(tie_breaker, levels - 1)
