"""The engines, on unified-planning's own examples and against its own validator."""

from itertools import pairwise

import pytest
from unified_planning.engines import FailedValidationReason, SequentialPlanValidator
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.plans import SequentialPlan
from unified_planning.shortcuts import (
    AnytimePlanner,
    MinimizeSequentialPlanLength,
    Not,
    OneshotPlanner,
    PlanValidator,
)
from unified_planning.test.examples import get_example_problems

from planner.integrations.unified_planning import Oneshot, register

register()
EXAMPLES = {n: e for n, e in get_example_problems().items() if Oneshot.supports(e.problem.kind)}


def theirs(problem, plan):
    return SequentialPlanValidator().validate(problem, plan)


def measured(problem):
    problem = problem.clone()
    if not problem.quality_metrics:
        problem.add_quality_metric(MinimizeSequentialPlanLength())
    return problem


def cost(problem, plan):
    (value,) = theirs(problem, plan).metric_evaluations.values()
    return value


def test_the_examples_cover_what_is_declared():
    used = set().union(*(example.problem.kind.features for example in EXAMPLES.values()))
    assert len(EXAMPLES) > 15
    assert used >= {"CONDITIONAL_EFFECTS", "ACTIONS_COST", "HIERARCHICAL_TYPING", "EQUALITIES"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    example = EXAMPLES[name]
    problem = example.problem
    with OneshotPlanner(name="planner") as engine:
        result = engine.solve(problem, timeout=60)
    if not example.solvable:
        assert result.status == Status.UNSOLVABLE_PROVEN
        return
    assert theirs(problem, result.plan)

    plans = [*example.valid_plans, *example.invalid_plans, result.plan]
    plans += [
        SequentialPlan(each.actions[cut]) for each in plans for cut in (slice(1, None), slice(-1))
    ]
    with PlanValidator(name="planner-validator") as validator:
        for plan in plans:
            verdict, expected = validator.validate(problem, plan), theirs(problem, plan)
            assert (verdict.status, verdict.reason) == (expected.status, expected.reason)
            assert verdict.metric_evaluations == expected.metric_evaluations
            if verdict.reason == FailedValidationReason.INAPPLICABLE_ACTION:
                assert verdict.inapplicable_action is expected.inapplicable_action

    problem = measured(problem)
    with OneshotPlanner(name="planner-opt") as engine:
        best = engine.solve(problem)
    with AnytimePlanner(name="planner-anytime") as engine:
        *early, last = engine.get_solutions(problem)
    assert best.status == last.status == Status.SOLVED_OPTIMALLY
    costs = [cost(problem, each.plan) for each in early]
    assert all(one > other for one, other in pairwise(costs))
    assert cost(problem, best.plan) == cost(problem, last.plan) <= min(costs, default=1e9)
    assert example.optimum in (None, cost(problem, best.plan))


def test_failures_and_ignored_arguments():
    problem = EXAMPLES["basic"].problem.clone()
    with OneshotPlanner(name="planner", params={"search": "bfs"}) as engine:
        assert engine.solve(problem, timeout=1e-9).status == Status.TIMEOUT
        with pytest.warns(UserWarning, match="ignores the argument `heuristic`"):
            engine.solve(problem, heuristic=lambda state: 0)
        never = problem.clone()
        never.add_goal(False)
        assert engine.solve(never).status == Status.UNSUPPORTED_PROBLEM
        problem.add_goal(Not(problem.goals[0]))
        assert engine.solve(problem).status == Status.UNSOLVABLE_PROVEN
