"""Every registered search, against exhaustive search on random tasks."""

import heapq
import math
import random
from fractions import Fraction

import pytest

from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.run.budget import Budget
from planner.run.meter import Meter
from planner.search.astar import AStar
from planner.search.open_list import OpenList
from planner.search.registry import SEARCHES
from planner.search.toolkit import Toolkit
from tests.ground_tasks import FRAGMENTS, grounded, samples

METHODS = [(search, None) for search in SEARCHES]
METHODS += [(search, heuristic) for search in ("gbfs", "astar") for heuristic in HEURISTICS]


@pytest.mark.parametrize("fragment", FRAGMENTS)
@pytest.mark.parametrize(("search", "heuristic"), METHODS)
def test_plans_are_valid_and_claims_are_true(search, heuristic, fragment):
    for sample in samples(fragment):
        result = sample.loaded.solve(search=search, heuristic=heuristic)
        if sample.optimum == math.inf:
            assert result.status == "unsolvable"
            assert result.message
            continue
        assert sample.reference.verdict(result.plan) == (True, None, Fraction(result.cost))
        if result.optimal:
            assert Fraction(result.cost) == sample.problem.initial_cost + sample.optimum
        if search == "astar":
            assert result.optimal == HEURISTICS[heuristic or "hmax"].admissible
        if search == "bfs" and not sample.problem.minimises_cost:
            assert result.optimal


class Erratic(Heuristic):
    """Admissible but inconsistent: the true distance in some states, and 0 in the others."""

    def evaluate(self, state):
        return self.values.get(tuple(state.facts), 0)


def test_astar_reopens_under_an_inconsistent_heuristic():
    rng = random.Random(0)
    for sample, task in grounded("costs") + grounded("strips"):
        if sample.optimum == math.inf:
            continue
        exact = {
            tuple(state.facts): int(min(sample.distances[lifted], 1000) * task.cost_scale)
            for lifted, _, state, _ in sample.walk(task)
        }
        for _ in range(10):
            meter = Meter(Budget())
            heuristic = Erratic(task, meter)
            heuristic.values = {state: h for state, h in exact.items() if rng.random() < 0.4}
            search = AStar(Toolkit(task, meter), heuristic)
            assert search.advance(10**9)
            assert sum(task.cost.items[a] for a in search.plan) == sample.optimum * task.cost_scale


def test_open_list_is_a_stable_priority_queue():
    rng = random.Random(0)
    open_list, heap = OpenList(Meter(Budget())), []
    for item in range(5000):
        key = (rng.choice([0, 1, 2, 2**40, 2**61]), rng.randrange(2))
        open_list.push(*key, item)
        heapq.heappush(heap, (*key, item))
        while heap and rng.random() < (0.3 if item % 1000 < 700 else 0.8):
            major, _, expected = heapq.heappop(heap)
            assert (open_list.pop(), open_list.major) == (expected, major)
        assert open_list.size == len(heap)
