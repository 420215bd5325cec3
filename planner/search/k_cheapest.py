"""Lists plans in the order of their cost, as K* does (Aljazzar and Leue 2011).

A* keeps every edge and goes on past the goal. Once its bound has reached some cost, every cheaper
plan is a path in its graph, and A* has the least cost of each state on such a path. That holds for
any admissible heuristic, consistent or not.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from planner.model.solutions import Shortfall
from planner.search.engines.astar import AStar, Edges
from planner.search.streams import SearchResult, Stream


class ManyPlans(NamedTuple):
    """Says which plans the user wants: up to `most` plans, `within` a factor of the optimum."""

    most: int | None
    within: Fraction | None
    unordered: bool
    diverse: bool

    def identity(self, names: list[str]) -> tuple[str, ...]:
        """Returns what two plans have in common if they count as one."""
        return tuple(sorted(names) if self.unordered else names)


class Step(NamedTuple):
    source: int
    action: int
    cost: int
    target: int


class Detour(NamedTuple):
    """An edge off a best path (a sidetrack) into its node at `position`, and its `extra` cost."""

    extra: int
    position: int
    step: Step


Path = tuple[Step, ...]


class PathLister:
    """Lists the paths to a goal that cost at most `highest`, in a graph that does not change.

    Each is a cheaper one with one more detour, nearer the start than the others (Eppstein 1998).
    Actions with one name are copies of one action, and count once.
    """

    def __init__(
        self, search: AStar, name_of: Callable[[int], str], wanted: ManyPlans, highest: float
    ) -> None:
        assert search.edges is not None
        self._search, self._edges, self._name_of = search, search.edges, name_of
        self._highest = highest
        self.has_skipped_loop = False
        self._skips_free_loops = wanted.most is None and 0 in search.task.cost.tolist()
        self._merges_orders = wanted.unordered and not self._skips_free_loops
        self._ways_into = cache(self._find_ways_into)
        self._best_path = cache(self._find_best_path)
        self._detours = cache(self._find_detours)
        self._goals = [g for g in set(self._edges.goals.tolist()) if search.cost_to(g) <= highest]
        self._slack = highest - min(map(search.cost_to, self._goals), default=0)

    def paths(self) -> Iterator[Path | None]:
        """Yields the paths, the cheapest first, and None for a step of work that gives none."""
        order, search = count(), self._search
        # An entry has the cost, a tie-breaker, a path, where its detours begin, and which is next.
        # That of a goal has no detour, and gets its path only when its turn comes.
        heap: list[tuple[int, int, Path, int, int]] = []
        for goal in sorted(self._goals):
            heappush(heap, (search.cost_to(goal), next(order), (), goal, -1))
        endings: set[tuple[int, ...]] = set()

        def offer(cost: int, path: Path, node: int, number: int) -> None:
            detours = self._detours(node)
            if number < len(detours) and cost + detours[number].extra <= self._highest:
                heappush(heap, (cost + detours[number].extra, next(order), path, node, number))

        while heap:
            cost, _, path, node, number = heappop(heap)
            path = self._best_path(node) if number < 0 else path
            search.meter.spend(2000 + 50 * len(path))
            if number >= 0:
                extra, position, step = self._detours(node)[number]
                offer(cost - extra, path, node, number + 1)
                node, ending = step.source, (step, *path[position:])
                if self._merges_orders:
                    if (key := (node, *sorted(each.action for each in ending))) in endings:
                        yield None
                        continue
                    endings.add(key)
                path = self._best_path(node) + ending
            loop = _last_free_loop(path) if self._skips_free_loops else -1
            if loop < len(self._best_path(node)):  # or else every further detour would keep it
                offer(cost, path, node, 0)
            self.has_skipped_loop |= loop >= 0
            yield path if loop < 0 else None

    def _find_ways_into(self, node: int) -> list[Step]:
        """Returns the steps into a node. The one on its best path comes first."""
        edges, search = self._edges, self._search
        ways = {}
        for edge in edges.into(node):
            step = Step(
                edges.source.items[edge], edges.action.items[edge], edges.cost.items[edge], node
            )
            ways[step.source, self._name_of(step.action)] = step
        search.meter.spend(500 + 400 * len(ways))
        if (parent := search.parent.items[node]) < 0:
            return list(ways.values())
        return [ways.pop((parent, self._name_of(search.action.items[node]))), *ways.values()]

    def _find_best_path(self, node: int) -> Path:
        steps = []
        while node:
            steps.append(self._ways_into(node)[0])
            node = steps[-1].source
        return tuple(reversed(steps))

    def _find_detours(self, node: int) -> list[Detour]:
        cost_to, detours = self._search.cost_to, []
        for position, target in enumerate([0, *(step.target for step in self._best_path(node))]):
            ways = self._ways_into(target)
            self._search.meter.spend(100 * len(ways))
            for step in ways[1:] if position else ways:
                if (extra := cost_to(step.source) + step.cost - cost_to(target)) <= self._slack:
                    detours.append(Detour(extra, position, step))
        return sorted(detours)


def _last_free_loop(path: Path) -> int:
    """Returns where the last loop begins that costs nothing, or -1 if there is none."""
    later: set[int] = set()
    for position in reversed(range(len(path))):
        step = path[position]
        later.add(step.target)
        if step.cost:
            later.clear()
        elif step.source in later:
            return position
    return -1


def cheapest_first(search: AStar, wanted: ManyPlans, seen: set[tuple[str, ...]]) -> Stream:
    """Yields the plans that are not yet `seen`, and last a result without a plan.

    Searching and listing take turns. Each listing starts afresh, so the search first gets twice the
    work that the last one took.
    """
    task, meter = search.task, search.meter
    search.edges = edges = Edges()
    name_of, slice_work, due = cache(task.action_name), meter.tuning.slice_work, 0
    while True:
        for _ in range(1 + due // slice_work):
            search.advance(slice_work)
            yield None
        if not edges.goals.size and not search.finished:
            meter.lower_bound = max(meter.lower_bound, search.bound)
            continue
        limit = math.inf
        if wanted.within is not None and edges.goals.size:
            optimum = search.cost_to(edges.goals.items[0])
            start = task.objective.start * task.cost_scale
            limit = max(optimum, math.floor(wanted.within * (start + optimum) - start))
        highest = limit if search.finished else min(limit, search.bound)
        due, before = 0, meter.work
        lister = PathLister(search, name_of, wanted, highest)
        for path in lister.paths():
            plan = None if path is None else [step.action for step in path]
            identity = None if plan is None else wanted.identity(list(map(name_of, plan)))
            is_new = identity is not None and identity not in seen
            if is_new or meter.work - before > slice_work:
                seen.update([identity] if identity is not None else [])
                due += 2 * (meter.work - before)
                yield SearchResult(plan) if is_new else None
                before = meter.work
        if search.finished or search.bound > limit:
            if lister.has_skipped_loop:
                raise Shortfall(
                    "The list leaves out the endless plans with a loop that costs nothing."
                )
            yield SearchResult(None, reason=search.why_no_plan())
            return
