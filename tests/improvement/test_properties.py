"""The search over plans on seeded random tasks, against the naive semantics."""

from math import inf

import pytest

import planner
from planner.improvement.plan_search.search import sequence_search
from planner.search.context import SearchContext
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.numbers import exact_cost
from tests.support.ground_tasks import FRAGMENTS as CLASSICAL
from tests.support.ground_tasks import ground_text, samples, solve_with
from tests.support.operations import LOCKS, ROUNDS, TOURS, shop, trip
from tests.support.random_numbers import FRAGMENTS as NUMERIC
from tests.support.random_numbers import numeric_samples
from tests.support.random_time import FRAGMENTS, as_triples, plan_lines, temporal_samples
from tests.temporal.test_properties import QUICK

pytestmark = pytest.mark.kernels

BRIEF = QUICK.changed(shortest_annealed=0, first_round_work=1000, plan_search_work=300_000)


def solvable(kind):
    if kind == "trips":
        return [trip(0, 7, model) for model in TOURS + ROUNDS]
    if kind == "numeric":
        return [s.texts for each in NUMERIC for s in numeric_samples(each) if s.is_solvable]
    return [s.texts for each in CLASSICAL for s in samples(each) if s.optimum < inf]


@pytest.mark.parametrize("kind", ["classical", "numeric", "trips"])
def test_each_annealed_plan_is_valid_and_has_the_cost_that_the_search_gives_it(kind):
    annealed = 0
    for seed, texts in enumerate(solvable(kind)):
        task = planner.load(*texts)
        first = task.solve(first=True)
        context = SearchContext(ground_text(*texts), Meter(Budget(), tuning=BRIEF))
        search, plan = sequence_search(context, seed), context.plan_of(first.plan)
        assert plan is not None, texts
        if search is None or not search.start_from(plan):
            continue
        for _ in filter(None, search.improving(False)):
            steps, annealed = search.annealing.best_steps, annealed + 1
            assert task.validate(list(map(context.task.action_name, steps))).status == "valid"
            assert search.annealing.best_value == context.cost_of(steps), texts
    assert annealed >= len(solvable(kind)) // 5 > 0


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_a_schedule_to_start_from_is_never_made_worse(fragment):
    for sample in (each for each in temporal_samples(fragment) if each.solutions):
        given = max(sample.solutions, key=sample.reference.cost)
        result = solve_with(BRIEF, sample.loaded._problem, start_from=plan_lines(given))
        cost = sample.reference.cost(as_triples(result))
        assert result.cost == exact_cost(cost) and cost <= sample.reference.cost(given)


@pytest.mark.parametrize("lock", LOCKS)
def test_a_shop_is_improved_with_brief_work(lock):
    task = planner.load(*shop(1, 4, 3, lock))
    first = task.solve(first=True)
    serial = [
        f"{30 * n}: {step} [{length}]"
        for n, (step, length) in enumerate(zip(first.plan, first.durations, strict=True))
    ]
    result = solve_with(BRIEF, task._problem, start_from=serial)
    assert result.makespan < sum(first.durations)
    assert task.validate(result.text).status == "valid"
