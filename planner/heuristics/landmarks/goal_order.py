"""Reasonable orders between goals (Koehler and Hoffmann 2000), from mutexes and achievers."""

from graphlib import CycleError, TopologicalSorter

from planner.containers.arrays import IntList, Rows, ints
from planner.run.meter import Meter
from planner.task.task import Task


class GoalOrder:
    """Orders the goals so that none is reached only to be undone for the sake of another.

    Goal p comes before goal q if q is false just before or just after every action that achieves p.
    Cycles are broken.

    `goals` lists the goal facts with predecessors first, and row i of `before` has the
    predecessors of `goals[i]`. `groups_of` has each fact's mutex groups.
    """

    def __init__(self, task: Task, groups_of: Rows, meter: Meter) -> None:
        self._task = task
        self._groups_of = groups_of
        self._meter = meter
        earlier = self._find_orders()
        order = _sorted_without_cycles(earlier, meter)
        self.goals = IntList(order)
        self.before = Rows([earlier[goal] for goal in order])

    def _find_orders(self) -> dict[int, list[int]]:
        task = self._task
        self._goal_in = ints(task.mutex_groups.count, -1)
        self._last_visit = ints(task.facts, -1)
        self._visit = 0
        earlier: dict[int, list[int]] = {goal: [] for goal in task.goal.tolist()}
        for goal in earlier:
            for group in self._groups_of.row(goal):
                self._goal_in[group] = goal
        achievers = task.effect.transposed(task.facts)
        conditional = set(task.conditional_effect.tolist())
        for goal in earlier:
            if goal not in conditional:
                for later in self._ruled_out_by_all(achievers, goal):
                    earlier[later].append(goal)
        return {q: [p for p in before if q not in earlier[p]] for q, before in earlier.items()}

    def _ruled_out_by_all(self, achievers: Rows, goal: int) -> list[int]:
        common = IntList()
        for k in range(achievers.start[goal], achievers.start[goal + 1]):
            self._meter.spend(30)
            self._visit += 1
            found = common if k == achievers.start[goal] else None
            self._mark_rivals(self._task.precondition, achievers.items[k], found)
            self._mark_rivals(self._task.effect, achievers.items[k], found)
            kept = 0
            for i in range(common.size):
                if self._last_visit[common.items[i]] == self._visit and common.items[i] != goal:
                    common.items[kept] = common.items[i]
                    kept += 1
            common.size = kept
            if not kept:
                break
        return common.tolist()

    def _mark_rivals(self, facts: Rows, action: int, found: IntList | None) -> None:
        """Marks the goals that are mutex with a fact of the action's row."""
        for k in range(facts.start[action], facts.start[action + 1]):
            fact = facts.items[k]
            for i in range(self._groups_of.start[fact], self._groups_of.start[fact + 1]):
                goal = self._goal_in[self._groups_of.items[i]]
                if goal >= 0 and goal != fact and self._last_visit[goal] != self._visit:
                    self._last_visit[goal] = self._visit
                    if found is not None:
                        found.push(goal)


def _sorted_without_cycles(earlier: dict[int, list[int]], meter: Meter) -> list[int]:
    """Removes from `earlier` the orders on each cycle that it finds."""
    while True:
        meter.spend(300 * len(earlier))
        try:
            return list(TopologicalSorter(earlier).static_order())
        except CycleError as error:
            cycle = error.args[1]
            for position in range(1, len(cycle)):
                earlier[cycle[position]].remove(cycle[position - 1])
