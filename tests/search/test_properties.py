"""Every registered search, against exhaustive search on random tasks."""

import math
import random
from fractions import Fraction

import pytest

import planner
from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.model.features import features_of
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.textbook.deepening import IterativeDeepening
from planner.solvers.ground.registry import SEARCHES
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.ground_tasks import FRAGMENTS, grounded, samples

pytestmark = pytest.mark.kernels

CONFIGURATIONS = [(search, None) for search in SEARCHES]
CONFIGURATIONS += [(search, heuristic) for search in ("gbfs", "astar") for heuristic in HEURISTICS]


@pytest.mark.parametrize("fragment", FRAGMENTS)
@pytest.mark.parametrize(("search", "heuristic"), CONFIGURATIONS)
def test_plans_are_valid_and_claims_are_true(search, heuristic, fragment):
    for sample in samples(fragment):
        try:
            result = sample.loaded.solve(search=search, heuristic=heuristic)
        except planner.InputError as refusal:
            name, part = (heuristic, HEURISTICS) if heuristic else (search, SEARCHES)
            assert not features_of(sample.problem).keys() <= part[name].supports
            assert refusal.status == "unsupported" and f"{name} cannot handle" in str(refusal)
            continue
        if result.status == "gave-up":
            assert not SEARCHES[search].complete
            continue
        if sample.optimum == math.inf:
            assert result.status == "unsolvable"
            assert result.message
            continue
        assert sample.reference.verdict(result.plan) == (True, None, Fraction(result.cost))
        if result.optimal:
            assert Fraction(result.cost) == sample.problem.initial_cost + sample.optimum
        if search == "astar":
            assert result.optimal == HEURISTICS[heuristic or "hmax"].admissible
        if SEARCHES[search].minimises == "length":
            assert result.optimal or sample.problem.minimises_cost
            assert len(result.plan) == fewest_steps(sample)


def fewest_steps(sample):
    layer, steps = {sample.reference.initial}, 0
    while not any(map(sample.reference.is_goal, layer)):
        layer = {after for state in layer for _, _, after in sample.graph[state]}
        steps += 1
    return steps


@pytest.mark.parametrize("cells", [0, 60])
def test_deepening_with_little_or_no_table(cells):
    for sample, task in grounded("costs") + grounded("symmetric"):
        if len(sample.graph) < 8 or (sample.optimum < math.inf and fewest_steps(sample) < 5):
            meter = Meter(Budget(), tuning=Tuning(deepening_table_cells=cells))
            search = IterativeDeepening(SearchContext(task, meter))
            assert search.advance(10**10)
            assert search.states.count() <= max(1, cells // 10)
            if sample.optimum == math.inf:
                assert search.plan is None
            else:
                assert sample.reference.verdict(list(map(task.action_name, search.plan)))[0]
                assert len(search.plan) == fewest_steps(sample)


def test_goal_stack_seldom_gives_up_on_a_task_that_has_a_plan():
    solvable = [s for s in samples("costs") + samples("symmetric") if s.optimum < math.inf]
    solved = [s for s in solvable if s.loaded.solve(search="goal-stack").status == "solved"]
    assert len(solved) > 0.8 * len(solvable)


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
            search = AStar(SearchContext(task, meter), heuristic)
            assert search.advance(10**9)
            assert sum(task.cost.items[a] for a in search.plan) == sample.optimum * task.cost_scale


@pytest.mark.parametrize("weight", [1, 1.5, 3])
def test_weighted_astar_keeps_within_its_factor(weight):
    for sample in samples("costs"):
        if sample.optimum < math.inf:
            cost = Fraction(sample.loaded.solve(weight=weight, heuristic="lmcut").cost)
            assert cost - sample.problem.initial_cost <= Fraction(weight) * sample.optimum


@pytest.mark.parametrize("search", ["pop", "ehc"])
def test_the_other_incomplete_searches_seldom_give_up(search):
    solvable = [s for s in samples("costs") + samples("symmetric") if s.optimum < math.inf]
    assert sum(s.loaded.solve(search=search).status == "solved" for s in solvable) > 0.8 * len(
        solvable
    )
