"""Each part of the lifted search, against exhaustive search on random tasks."""

import math

import pytest

from planner.model.features import STRIPS, features_of
from planner.solvers.lifted.agenda import LiftedAgenda
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.task import LiftedTask
from planner.solvers.lifted.width import LiftedWidth
from planner.support.budget import Budget
from planner.support.containers.arrays import Rows
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.ground_tasks import samples, solve_with

pytestmark = pytest.mark.kernels


def tasks():
    every = [
        sample for fragment in ("strips", "costs", "symmetric") for sample in samples(fragment)
    ]
    chosen = [sample for sample in every if features_of(sample.problem).keys() <= STRIPS]
    assert len(chosen) > len(every) / 3
    for sample in chosen:
        meter = Meter(Budget())
        yield sample, LiftedTask(LiftedProblem(sample.problem, meter), meter)


def applicable(task):
    """The name of each action that applies, with the atoms that it changes."""
    matcher, found = task.matcher, {}
    for schema in range(matcher.schemas.count):
        matcher.reset(schema)
        matcher.begin()
        while matcher.next():
            saved = Rows()
            [name] = task.names([saved.row(matcher.save(saved))])
            assert name not in found
            matcher.find_changes()
            found[name] = matcher.changed.tolist()
    return found


def test_the_joins_find_each_action_that_applies_once():
    for sample, task in tasks():
        state = sample.reference.initial
        for step in range(12):
            found, moves = applicable(task), sample.graph[state]
            assert found.keys() == {name for name, _, _ in moves}
            assert all(map(task.state.holds, task.goal)) == sample.reference.is_goal(state)
            if moves:
                name, _, state = moves[7 * step % len(moves)]
                for atom in found[name]:
                    task.state.toggle(atom)


def test_width_search_is_complete():
    for sample, task in tasks():
        search = LiftedWidth(task.matcher, task.goal, task.meter)
        assert search.advance(10**12)
        if sample.optimum == math.inf:
            assert search.plan is None and search.differences.count == len(sample.graph)
        else:
            assert sample.reference.verdict(task.names(search.plan))[0]


def test_the_agenda_ends_and_mostly_with_a_valid_plan():
    outcomes = []
    for sample, task in tasks():
        plans = [plan for plan in LiftedAgenda(task).plans() if plan is not None]
        assert all(sample.reference.verdict(task.names(plan))[0] for plan in plans)
        outcomes += [bool(plans)] * (sample.optimum < math.inf)
    assert sum(outcomes) > 0.7 * len(outcomes)


@pytest.mark.parametrize(
    "tuning",
    [
        Tuning(work_before_lifted=-1),
        Tuning(work_before_lifted=-1, lifted_head_start=0, lifted_work_per_goal=0, slice_work=1),
        Tuning(most_instances=1),
    ],
    ids=["lifted first", "short turns", "grounding fails"],
)
def test_auto_is_right_whoever_wins(tuning):
    stride = 9 if tuning.most_instances == 1 else 1  # freeing memory takes a while
    for sample, _ in list(tasks())[::stride]:
        result = solve_with(tuning, sample.problem)
        assert result.status == ("unsolvable" if sample.optimum == math.inf else "solved")
        assert result.plan is None or sample.reference.verdict(result.plan)[0]
