"""Reasonable orders between goals (Koehler and Hoffmann 2000), from mutexes and achievers."""

from graphlib import CycleError, TopologicalSorter

from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Rows, ints
from planner.support.meter import Meter


class GoalOrder:
    """Orders the goals so that none is reached only to be undone for the sake of another.

    Goal p comes before goal q if q is false just before or just after every action that achieves p.
    Cycles are broken.

    An achiever *rules out* the goals that are mutex with its precondition or effect. If the
    achievers of p rule out different goals, the order is built backwards. Among the goals not yet
    placed, p can be last if some achiever of p rules out none of them. Then p comes before the
    goals that this achiever does rule out.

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
        ways = {g: self._ways_to(achievers, g) for g in earlier if g not in conditional}
        ruled_out = _from_the_end(list(earlier), ways)
        for goal, options in ways.items():
            common = sorted(set(options[0]).intersection(*options))
            for later in ruled_out.get(goal, common):
                earlier[later].append(goal)
        return {q: [p for p in before if q not in earlier[p]] for q, before in earlier.items()}

    def _ways_to(self, achievers: Rows, goal: int) -> list[tuple[int, ...]]:
        """Returns the goals that each achiever rules out, or no goal if one rules out none."""
        ways: dict[tuple[int, ...], None] = {}
        found = IntList()
        for k in range(achievers.start[goal], achievers.start[goal + 1]):
            self._meter.spend(30)
            self._visit += 1
            self._last_visit[goal], found.size = self._visit, 0
            self._mark_rivals(self._task.precondition, achievers.items[k], found)
            self._mark_rivals(self._task.effect, achievers.items[k], found)
            if not found.size:
                return [()]
            ways[tuple(found.tolist())] = None
        return list(ways) or [()]

    def _mark_rivals(self, facts: Rows, action: int, found: IntList) -> None:
        """Marks the goals that are mutex with a fact of the action's row."""
        for k in range(facts.start[action], facts.start[action + 1]):
            fact = facts.items[k]
            for i in range(self._groups_of.start[fact], self._groups_of.start[fact + 1]):
                goal = self._goal_in[self._groups_of.items[i]]
                if goal >= 0 and goal != fact and self._last_visit[goal] != self._visit:
                    self._last_visit[goal] = self._visit
                    found.push(goal)


def _from_the_end(
    goals: list[int], ways: dict[int, list[tuple[int, ...]]]
) -> dict[int, tuple[int, ...]]:
    """Chooses for each goal, if it can, an achiever that rules out only later goals."""
    chosen: dict[int, tuple[int, ...]] = {}
    waiting: dict[int, list[tuple[int, tuple[int, ...]]]] = {goal: [] for goal in goals}
    queue = [(goal, way) for goal in goals for way in ways.get(goal, [()]) if not way]
    for goal, options in ways.items():
        for way in options:
            for later in way:
                waiting[later].append((goal, way))
    for goal, way in queue:
        if goal not in chosen:
            chosen[goal] = way
            for other, option in waiting[goal]:
                if all(each in chosen for each in option):
                    queue.append((other, option))
    return chosen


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
