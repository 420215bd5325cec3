"""The engines, on unified-planning's own examples and against its own validator."""

from fractions import Fraction
from itertools import pairwise

import pytest
import unified_planning.shortcuts as up
from unified_planning.engines import FailedValidationReason, SequentialPlanValidator
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.plans import ActionInstance, SequentialPlan
from unified_planning.shortcuts import (
    AnytimePlanner,
    MinimizeSequentialPlanLength,
    Not,
    OneshotPlanner,
    PlanValidator,
)
from unified_planning.test.examples import get_example_problems

from planner.integrations.unified_planning import Oneshot, Optimal, register

register()
EXAMPLES = {n: e for n, e in get_example_problems().items() if Optimal.supports(e.problem.kind)}


def theirs(problem, plan):
    validator = SequentialPlanValidator()
    validator.skip_checks = True  # it does not declare undefined values, though it handles them
    return validator.validate(problem, plan)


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
    assert used >= {"INT_FLUENTS", "REAL_FLUENTS", "BOUNDED_TYPES", "GENERAL_NUMERIC_PLANNING"}


@pytest.mark.filterwarnings("ignore:.*(sequential_simulator|UPSequentialSimulator)")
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
    sign = -1 if problem.quality_metrics[0].is_oversubscription() else 1
    costs = [sign * cost(problem, each.plan) for each in early]
    assert all(one > other for one, other in pairwise(costs))
    assert cost(problem, best.plan) == cost(problem, last.plan)
    assert sign * cost(problem, best.plan) <= min(costs, default=1e9)
    assert example.optimum in (None, cost(problem, best.plan))


def test_failures_and_ignored_arguments():
    problem = EXAMPLES["basic"].problem.clone()
    with OneshotPlanner(name="planner", params={"search": "bfs"}) as engine:
        assert engine.solve(problem, timeout=1e-9).status == Status.TIMEOUT
        with pytest.warns(UserWarning, match="ignores the argument `heuristic`"):
            engine.solve(problem, heuristic=lambda state: 0)
        problem.add_goal(Not(problem.goals[0]))
        assert engine.solve(problem).status == Status.UNSOLVABLE_PROVEN


def solved(problem, name="planner", **arguments):
    with OneshotPlanner(name=name) as engine:
        return engine.solve(problem, **arguments)


def switches(*costs):
    """A problem with an action for each cost, each of which makes one goal true."""
    problem, table = up.Problem("switches"), {}
    for number, amount in enumerate(costs):
        goal, action = up.Fluent(f"on{number}"), up.InstantaneousAction(f"flip{number}")
        action.add_effect(goal, True)
        problem.add_fluent(goal, default_initial_value=False)
        problem.add_action(action)
        problem.add_goal(goal)
        table |= {} if amount is None else {action: amount}
    problem.add_quality_metric(up.MinimizeActionCosts(table))
    return problem


def test_a_type_named_object_is_not_the_root():
    thing, other = up.UserType("object"), up.UserType("other")
    problem, done = up.Problem("p"), up.Fluent("done")
    only, anything = up.Object("only", thing), up.Variable("x", thing)
    problem.add_objects([only, up.Object("stranger", other)])
    problem.add_fluent(done, default_initial_value=False)
    marked = problem.add_fluent("marked", x=thing, default_initial_value=False)
    mark = up.InstantaneousAction("mark")
    mark.add_effect(marked(only), True)
    problem.add_action(mark)
    problem.add_goal(up.Forall(marked(anything), anything))
    assert theirs(problem, solved(problem).plan)


def test_names_that_pddl_could_not_tell_apart():
    place = up.UserType("A place")
    problem = up.Problem("p")
    problem.add_objects(up.Object(name, place) for name in ["a", "A", "a b", "a_b", "?é", "1", ")"])
    dirty = problem.add_fluent("and", x=place, default_initial_value=True)
    problem.set_initial_value(dirty(problem.object("A")), False)
    clean, same_name = up.InstantaneousAction("Clean (it)", x=place), up.Variable("x", place)
    clean.add_precondition(up.Exists(up.Not(up.Equals(same_name, clean.x)), same_name))
    clean.add_effect(dirty(clean.x), Not(dirty(clean.x)))
    problem.add_action(clean)
    problem.add_goal(up.Forall(up.Iff(dirty(same_name), False), same_name))
    plan = solved(problem).plan
    assert len(plan.actions) == 6
    assert theirs(problem, plan)


def test_goals_that_are_constant():
    problem = switches(1)
    problem.clear_goals()
    problem.add_goal(up.Or(problem.fluent("on0"), True))
    assert solved(problem).plan.actions == []
    problem.add_goal(False)
    assert solved(problem).status == Status.UNSOLVABLE_PROVEN


@pytest.mark.parametrize(
    ("costs", "shown"),
    [
        ((2, None), "2"),
        ((0.1, 100.2), "100.3"),
        ((Fraction(1, 3), Fraction(2, 3)), "1"),
        ((Fraction(1, 3), 1), "1.333333333333333333333333333"),
    ],
)
def test_costs_that_are_missing_or_real(costs, shown):
    problem = switches(*costs)
    result = solved(problem, "planner-opt")
    assert (result.status, result.metrics["cost"]) == (Status.SOLVED_OPTIMALLY, shown)
    with PlanValidator(name="planner-validator") as validator:
        (value,) = validator.validate(problem, result.plan).metric_evaluations.values()
    assert value == (2 if None in costs else cost(problem, result.plan))


def test_a_cost_may_be_any_expression_of_static_fluents():
    town = up.UserType("town")
    problem, towns = up.Problem("p"), [up.Object(name, town) for name in ("near", "far", "lost")]
    problem.add_objects(towns)
    toll = problem.add_fluent("toll", up.IntType(), x=town)
    away = problem.add_fluent("away", default_initial_value=False)
    problem.set_initial_value(toll(towns[0]), 3)
    problem.set_initial_value(toll(towns[1]), 5)
    go = up.InstantaneousAction("go", to=town)
    go.add_effect(away, True)
    problem.add_action(go)
    problem.add_goal(away)
    problem.add_quality_metric(up.MinimizeActionCosts({go: 20 - 2 * toll(go.to)}))
    result = solved(problem, "planner-opt")
    assert (str(result.plan.actions[0]), result.metrics["cost"]) == ("go(far)", "10")


def test_the_timeout_covers_the_conversion():
    """Its 64 million initial atoms could not be listed in any time that a test would wait."""
    problem, thing = switches(1), up.UserType("thing")
    problem.add_objects(up.Object(f"o{number}", thing) for number in range(400))
    problem.add_fluent("idle", a=thing, b=thing, c=thing, default_initial_value=False)
    assert solved(problem, timeout=60).plan is not None
    problem.add_fluent("busy", a=thing, b=thing, c=thing, default_initial_value=True)
    assert solved(problem, timeout=0.1).status == Status.TIMEOUT


def test_what_is_beyond_the_declared_kind_is_refused_even_unchecked():
    examples = get_example_problems().values()
    others = [each for each in examples if not Oneshot.supports(each.problem.kind)]
    with OneshotPlanner(name="planner") as engine:
        engine.skip_checks = True
        for example in others:
            assert engine.solve(example.problem).status == Status.UNSUPPORTED_PROBLEM


def test_a_bounded_counter_and_its_final_value():
    problem, step = up.Problem("counter"), up.InstantaneousAction("step")
    level = problem.add_fluent("level", up.RealType(0, 1), default_initial_value=0)
    step.add_increase_effect(level, Fraction(1, 3))
    problem.add_action(step)
    problem.add_goal(up.GT(level, 0))
    problem.add_quality_metric(up.MaximizeExpressionOnFinalState(level))
    with AnytimePlanner(name="planner-anytime") as engine:
        *_, last = engine.get_solutions(problem)
    assert (last.status, cost(problem, last.plan)) == (Status.SOLVED_OPTIMALLY, 1)
    with PlanValidator(name="planner-validator") as validator:
        assert not validator.validate(problem, SequentialPlan([step()] * 4))


def test_trajectory_constraints_and_soft_goals():
    problem = up.Problem()
    lit, done, spare = (problem.add_fluent(n, default_initial_value=False) for n in "abc")
    for fluent in (lit, done, spare):
        (action := up.InstantaneousAction(f"set_{fluent.name}")).add_effect(fluent, True)
        problem.add_action(action)
    problem.add_goal(done)
    problem.add_trajectory_constraint(up.SometimeBefore(done, lit))
    with OneshotPlanner(name="planner") as engine:
        assert [step.action.name for step in engine.solve(problem).plan.actions] == [
            "set_a",
            "set_b",
        ]
        problem.add_quality_metric(up.Oversubscription({spare: 3, lit: -2}))
        assert "set_c" in [step.action.name for step in engine.solve(problem).plan.actions]


def test_a_warm_start_is_the_first_plan_and_a_wrong_one_is_ignored():
    problem = EXAMPLES["robot_loader"].problem
    with OneshotPlanner(name="planner") as engine:
        plan = engine.solve(problem).plan
        there, _, back, _ = plan.actions
        detour = [ActionInstance(each.action, each.actual_parameters) for each in (there, back)]
        given = SequentialPlan([*detour, *plan.actions])
        with pytest.warns(UserWarning, match="ignores the invalid `warm_start_plan`"):
            result = engine.solve(problem, warm_start_plan=SequentialPlan(detour))
        assert len(result.plan.actions) == 4
    with AnytimePlanner(name="planner-anytime") as engine:
        lengths = [
            len(r.plan.actions) for r in engine.get_solutions(problem, warm_start_plan=given)
        ]
    assert (lengths[0], lengths[-1]) == (6, 4)
