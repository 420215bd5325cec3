"""What only a large task uses is right on small random ones too."""

import random

import pytest

from planner.search.context import SearchContext
from planner.support.budget import Budget
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.ground_tasks import grounded, solve_with
from tests.support.random_numbers import numeric_samples

pytestmark = pytest.mark.kernels


def tasks_with_axioms():
    yield from (task for fragment in ("adl", "derived") for _, task in grounded(fragment))
    yield from filter(None, (sample.ground() for sample in numeric_samples("general")))


def test_updating_the_derived_variables_gives_what_deriving_them_does():
    rng, applicable, differ = random.Random(0), IntList(), 0
    for task in tasks_with_axioms():
        tunings = Tuning(few_derived_variables=0), Tuning()
        contexts = [SearchContext(task, Meter(Budget(), tuning=each)) for each in tunings]
        states = [each.initial_state() for each in contexts]
        before = [each.meter.work for each in contexts]
        for _ in range(12):
            contexts[0].successors.collect(states[0], applicable)
            contexts[1].successors.collect(states[1], applicable)
            if not applicable.tolist():
                break
            action, outcomes = rng.choice(applicable.tolist()), []
            for context, state in zip(contexts, states, strict=True):
                context.simulator.apply(state, action)
                gained, lost = context.simulator.gained.tolist(), context.simulator.lost.tolist()
                outcomes.append((list(state.facts), sorted(zip(gained, lost, strict=True))))
            assert outcomes[0] == outcomes[1]
        differ += contexts[0].meter.work - before[0] != contexts[1].meter.work - before[1]
    assert differ > 10


def test_a_descent_in_sweeps_finds_valid_plans():
    tuning = Tuning(
        few_descent_targets=0,
        few_derived_variables=0,
        most_cheaper_plan_work=0,
        most_shortening_work=0,
    )
    solvable = [each for each in numeric_samples("general") if each.is_solvable]
    assert {solve_with(tuning, each.problem).status for each in solvable} == {"solved"}
