"""The checker, the grounder, the heuristics and the searches, against the naive reference."""

import math
import random
from fractions import Fraction
from itertools import combinations, permutations

import pytest

import planner
from planner.grounding.task.constants import DEAD_END
from planner.heuristics.registry import HEURISTICS
from planner.model.features import Feature
from planner.solvers.ground.registry import SEARCHES
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.numbers import exact_cost, number_text
from tests.support.numeric_reference import METERS, values_in
from tests.support.random_numbers import FRAGMENTS, numeric_samples
from tests.support.random_tasks import form

pytestmark = [pytest.mark.kernels, pytest.mark.parametrize("fragment", FRAGMENTS)]

LIMIT = 60
NUMERIC_SEARCHES = [name for name, entry in SEARCHES.items() if Feature.NUMBERS in entry.supports]
NUMERIC_HEURISTICS = [n for n, entry in HEURISTICS.items() if Feature.NUMBERS in entry.supports]
CONFIGURATIONS = [(search, None) for search in NUMERIC_SEARCHES]
CONFIGURATIONS += [(search, name) for search in ("gbfs", "astar") for name in NUMERIC_HEURISTICS]


def paths(sample):
    found = {sample.reference.initial: []}
    for state, edges in sample.graph.items():
        for name, _, after in edges:
            found.setdefault(after, [*found[state], name])
    return found


def check(sample, result):
    """Asserts that the outcome is right, and that any claim is true."""
    assert result.status == ("solved" if sample.is_solvable else "unsolvable"), sample.texts
    if result.plan is not None:
        is_valid, _, value = sample.reference.verdict(result.plan)
        assert (is_valid, exact_cost(value)) == (True, result.cost)
        assert not result.optimal or sample.best_value in (value, None), sample.texts
        assert result.lower_bound is None or result.lower_bound <= result.cost


def test_the_samples_are_varied(fragment):
    samples = numeric_samples(fragment)
    assert len(samples) / 2 < sum(sample.is_solvable for sample in samples)
    assert len({frozenset(sample.problem.values) for sample in samples}) > 1  # some lack a value


def test_verdicts(fragment):
    for number, sample in enumerate(numeric_samples(fragment)):
        ways = list(paths(sample).values())
        for path in [ways[-1], *random.Random(number).sample(ways, 4)]:
            for steps in [path, *([*path, name] for name in sample.reference.instances)]:
                result = sample.loaded.validate(steps)
                is_valid, step, value = sample.reference.verdict(steps)
                expected = is_valid, step, None if value is None else exact_cost(value)
                assert (result.status == "valid", result.failed_step, result.cost) == expected
                assert is_valid or result.message.rstrip()[-1] == "."


def test_a_valid_parallel_step_gives_one_state_in_every_order(fragment):
    for sample in numeric_samples(fragment):
        reference = sample.reference
        for state, path in list(paths(sample).items())[:4]:
            for pair in combinations([name for name, _, _ in sample.graph[state]], 2):
                lines = [
                    *(f"{time}: {name}" for time, name in enumerate(path)),
                    *(f"99: {n}" for n in pair),
                ]
                if sample.loaded.validate(lines).failed_step is None:
                    one, other = (
                        reference.after(reference.after(state, a), b) for a, b in permutations(pair)
                    )
                    assert one == other is not None, (sample.texts, lines)


def test_the_simulator(fragment):
    for sample in numeric_samples(fragment):
        task, (state, path) = sample.loaded, list(paths(sample).items())[-1]
        atoms = task.initial_state
        for name in path:
            atoms = task.apply(atoms, name)
        assert task.applicable(atoms) == sorted(name for name, _, _ in sample.graph[state])
        values = {term: v for term, v in values_in(state).items() if term not in METERS}
        assert {form("=", form(*term), number_text(v)) for term, v in values.items()} <= atoms


@pytest.mark.parametrize("options", [{"prune": False}, {"prune": False, "boxed": True}, {}])
def test_the_ground_task_has_the_same_transitions_and_costs(fragment, options):
    for sample in numeric_samples(fragment):
        if (task := sample.ground(**options)) is None:
            assert not sample.is_solvable
            continue
        for count, (lifted, _, state, moves) in enumerate(sample.walk(task)):
            costs = {name: cost for name, cost, _ in sample.graph[lifted]}
            assert moves.keys() <= costs.keys(), sample.texts
            assert task.is_goal(state) == sample.reference.is_goal(lifted), sample.texts
            if options:
                changing = {name for name, _, after in sample.graph[lifted] if after != lifted}
                assert changing <= moves.keys(), sample.texts
            for name, (action, _) in moves.items() if not task.objective.why_no_costs else ():
                cost = (
                    task.numbers.cost_in(state, action) if task.numbers else task.cost.items[action]
                )
                assert Fraction(cost, task.cost_scale) == costs[name] >= 0, sample.texts
            if count == 150:  # with the meters in its states, the task may have no end
                break


@pytest.mark.parametrize("name", HEURISTICS)
def test_dead_ends_and_admissibility(fragment, name):
    for sample in numeric_samples(fragment):
        if sample.has_negative_cost or (task := sample.ground()) is None:
            continue
        heuristic = HEURISTICS[name].create(task, Meter(Budget()))
        is_bound = HEURISTICS[name].admissible and not task.objective.why_no_costs
        for count, (lifted, _, state, _) in enumerate(sample.walk(task)):
            h, distance = heuristic.evaluate(state), sample.distances[lifted]
            assert h != DEAD_END or distance == math.inf, sample.texts
            assert h == DEAD_END or not is_bound or Fraction(h, task.cost_scale) <= distance
            if count == 150:
                break


@pytest.mark.parametrize(("search", "heuristic"), CONFIGURATIONS)
def test_plans_are_valid_and_claims_are_true(fragment, search, heuristic):
    for sample in numeric_samples(fragment):
        result = sample.loaded.solve(search=search, heuristic=heuristic, time_limit=LIMIT)
        if result.status != "gave-up" or SEARCHES[search].complete:
            check(sample, result)


def test_optimal_is_refused_only_if_a_cost_can_be_negative(fragment):
    proved = 0
    for sample in numeric_samples(fragment):
        try:
            result = sample.loaded.solve(optimal=True, time_limit=LIMIT)
        except planner.InputError as refusal:
            assert refusal.status == "unsupported"
            assert sample.has_negative_cost or fragment == "maximised", sample.texts
            continue
        check(sample, result)
        assert result.optimal == sample.is_solvable
        proved += result.optimal
    assert proved


def test_anytime_reaches_the_best_metric(fragment):
    for sample in numeric_samples(fragment):
        if not sample.is_solvable or sample.best_value is None:
            continue
        values = []
        for result in sample.loaded.plans(time_limit=LIMIT):
            check(sample, result)
            values.append(sample.reference.sign * result.cost)
            if result.cost == exact_cost(sample.best_value):
                break
        assert values == sorted(values, reverse=True)
        assert result.cost == exact_cost(sample.best_value), sample.texts


def test_repair(fragment):
    for sample in numeric_samples(fragment):
        mended = sample.loaded.repair(list(sample.reference.instances)[:4], time_limit=LIMIT)
        assert mended.status == ("solved" if sample.is_solvable else "unsolvable")
        assert mended.plan is None or sample.reference.verdict(mended.plan)[0]
