"""Each part of the lifted search, against exhaustive search on random tasks."""

import pytest

from planner.solvers.lifted.agenda import LiftedAgenda
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.task import LiftedTask
from planner.solvers.lifted.width import LiftedWidth
from planner.support.budget import Budget
from planner.support.containers.arrays import Rows
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.ground_tasks import FRAGMENTS, samples, solve_with
from tests.support.random_numbers import FRAGMENTS as NUMERIC_FRAGMENTS
from tests.support.random_numbers import numeric_samples

pytestmark = pytest.mark.kernels


def tasks(tuning=None):
    every = [sample for fragment in (*FRAGMENTS, "symmetric") for sample in samples(fragment)]
    every += [sample for fragment in NUMERIC_FRAGMENTS for sample in numeric_samples(fragment)]
    for sample in every:
        meter = Meter(Budget(), None, tuning or Tuning())
        yield sample, LiftedTask(LiftedProblem(sample.problem, meter), meter)


def is_solvable(sample):
    return any(map(sample.reference.is_goal, sample.graph))


def applicable(task):
    """The name of each action that applies, with the atoms that it changes."""
    matcher, found = task.matcher, {}
    for schema in range(matcher.schemas.actions):
        matcher.reset(schema)
        matcher.begin()
        while matcher.next():
            saved = Rows()
            [name] = task.names([saved.row(matcher.save(saved))])
            assert name not in found
            if task.effects.find():
                found[name] = task.effects.changed.tolist()
    return found


@pytest.mark.parametrize("most", [0, 50], ids=["quantifiers are tested", "they are spelt out"])
def test_the_joins_find_each_action_that_applies_once(most):
    for sample, task in tasks(Tuning(most_spelt_out=(most, most))):
        state = sample.reference.initial
        for step in range(12):
            found, moves = applicable(task), sample.graph[state]
            assert found.keys() == {name for name, _, _ in moves}
            is_goal = all(map(task.state.holds, task.goal)) and not task.effects.unmet_tests()
            assert is_goal == sample.reference.is_goal(state)
            if moves:
                name, _, state = moves[7 * step % len(moves)]
                for atom in found[name]:
                    task.state.toggle(atom)
                task.effects.derive()


@pytest.mark.parametrize("skips_twins", [False, True])
def test_width_search_is_complete(skips_twins):
    skips = 0
    for sample, task in tasks():
        search = LiftedWidth(task, skips_twins)
        assert search.advance(10**12)
        if not is_solvable(sample):
            assert search.plan is None and search.differences.count <= len(sample.graph)
        else:
            assert sample.reference.verdict(task.names(search.plan))[0]
        skips += task.matcher.has_skipped
    assert (skips > 10) == skips_twins


def test_the_agenda_ends_and_mostly_with_a_valid_plan():
    outcomes = []
    for sample, task in tasks():
        plans = [plan for plan in LiftedAgenda(task).plans() if plan is not None]
        assert all(sample.reference.verdict(task.names(plan))[0] for plan in plans)
        outcomes += [bool(plans)] * (is_solvable(sample) and task.lifted.is_strips)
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
        assert result.status == ("solved" if is_solvable(sample) else "unsolvable")
        assert result.plan is None or sample.reference.verdict(result.plan)[0]
