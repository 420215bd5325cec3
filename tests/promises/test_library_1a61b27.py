"""The library of release 1a61b27: its names, arguments and attributes."""

import threading
from decimal import Decimal
from pathlib import Path

import pytest
from unified_planning import shortcuts
from unified_planning.environment import Environment

import planner
from planner.integrations.unified_planning import register

ROOT = Path(__file__).parents[2]
SUSSMAN = ROOT / "domains/blocks.pddl", ROOT / "problems/blocks-sussman.pddl"
ARMS = ROOT / "domains/blocks-arms.pddl", ROOT / "problems/blocks-two-arms.pddl"
TOWERS = ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-sussman.hddl"

NAMES = (
    "DecomposedTask Decomposition Diagnostic InputError LoadedTask PlanResult Progress Repair "
    "Statistics ValidationResult load solve validate"
)
PRICED = (
    """(define (domain d) (:requirements :action-costs) (:predicates (p)) (:functions (total-cost))
      (:action a :parameters () :effect (and (p) (increase (total-cost) 0.1))))""",
    "(define (problem p) (:domain d) (:init) (:goal (p)) (:metric minimize (total-cost)))",
)


def has(value, attributes):
    return all(hasattr(value, name) for name in attributes.split())


def test_the_names():
    assert set(NAMES.split()) <= set(planner.__all__)
    assert has(planner, NAMES)


def test_the_functions_take_their_arguments_by_name():
    domain, problem = SUSSMAN
    assert isinstance(planner.load(domain=domain, problem=problem), planner.LoadedTask)
    result = planner.solve(domain=domain.read_text(), problem=problem, optimal=True)
    assert planner.validate(domain=domain, problem=problem, plan=result.text).status == "valid"


def test_a_plan_result_and_each_option():
    reports = []
    result = planner.load(*SUSSMAN).solve(
        search="astar",
        heuristic="lmcut",
        optimal=True,
        anytime=False,
        parallel=False,
        jobs=1,
        seed=1,
        time_limit="5m",
        memory_limit=2**36,
        cancel=threading.Event(),
        on_progress=reports.append,
    )
    assert isinstance(result, planner.PlanResult) and isinstance(result.stats, planner.Statistics)
    assert (result.status, result.optimal) == ("solved", True)
    assert result.cost == result.lower_bound == result.makespan == len(result.plan) == 6
    assert has(result, "message times decomposition diagnostics")
    assert planner.validate(*SUSSMAN, result.text).cost == 6
    stats = result.stats
    assert min(stats.atoms, stats.actions, stats.initial_h) > 0
    assert min(stats.expanded, stats.evaluated, stats.generated) > 0
    assert min(stats.parse_seconds, stats.ground_seconds, stats.search_seconds) > 0
    assert isinstance(reports[0], planner.Progress)
    assert has(reports[0], "phase seconds stats lower_bound best_cost")


def test_the_other_kinds_of_plan():
    assert planner.solve(*PRICED).cost == Decimal("0.1")
    assert planner.solve(*ARMS, parallel=True).times[-1] == 2
    tree = planner.solve(*TOWERS).decomposition
    (first,) = [each for each in tree.tasks if each.id == tree.root[0]]
    assert (first.task, first.method) == ("(move-to-table c)", "clear-and-put-down")
    assert len(first.subtasks) == 3


def test_a_stream_of_plans_a_function_as_heuristic_and_cancelling():
    task, cancel = planner.load(*SUSSMAN), threading.Event()
    *_, last = task.plans(time_limit=60)
    assert (last.cost, last.optimal) == (6, True)
    assert task.solve(heuristic=lambda state: len({"(on a b)"} - state)).status == "solved"
    cancel.set()
    assert task.solve(cancel=cancel).status == "interrupted"


def test_a_verdict_and_a_repair():
    task = planner.load(*SUSSMAN)
    verdict = task.validate(plan="(pick-up a)")
    assert isinstance(verdict, planner.ValidationResult) and "(clear a)" in verdict.message
    assert (verdict.status, verdict.cost, verdict.makespan) == ("invalid", None, None)
    assert (verdict.failed_step, verdict.unsatisfied) == (1, ["(clear a)"])
    assert len(verdict.diagnostics) == len(task.diagnostics) == 0
    limits = {"time_limit": 60, "memory_limit": "64G", "cancel": threading.Event()}
    repair = task.repair(plan="(unstack c a)", **limits)
    assert isinstance(repair, planner.Repair)
    assert has(repair, "plan message")
    assert (repair.status, repair.cost, repair.origins[:2]) == ("solved", 6, [1, None])


def test_the_simulator():
    task = planner.load(*SUSSMAN)
    assert isinstance(task.initial_state, frozenset)
    assert task.applicable(task.initial_state) == ["(pick-up b)", "(unstack c a)"]
    state = task.apply(task.initial_state, "(unstack c a)")
    assert "(holding c)" in state and not task.is_goal(state)
    with pytest.raises(ValueError, match="handempty"):
        task.apply(state, "(pick-up b)")


def test_errors():
    with pytest.raises(planner.InputError) as raised:
        planner.load(PRICED[0], PRICED[1].replace("(p))", "(q))"))
    (found,) = raised.value.diagnostics
    assert raised.value.status == "input-error" and found.message in str(raised.value)
    assert (found.severity, found.line, found.column) == ("error", 1, 49) and has(found, "file")
    with pytest.raises(ValueError, match="search"):
        planner.solve(*SUSSMAN, search="none")


def test_the_engines_for_unified_planning():
    names = ["planner", "planner-opt", "planner-anytime", "planner-validator"]
    register(environment=(environment := Environment()))
    assert set(names) <= set(environment.factory.engines)
    register()
    problem, done = shortcuts.Problem("one"), shortcuts.Fluent("done")
    action = shortcuts.InstantaneousAction("finish")
    action.add_effect(done, True)
    problem.add_fluent(done, default_initial_value=False)
    problem.add_action(action)
    problem.add_goal(done)
    for name in names[:2]:
        plan = shortcuts.OneshotPlanner(name=name, params={"seed": 1}).solve(problem).plan
        assert [step.action for step in plan.actions] == [action]
    assert list(shortcuts.AnytimePlanner(name=names[2]).get_solutions(problem))[-1].plan == plan
    assert shortcuts.PlanValidator(name=names[3]).validate(problem, plan).status.name == "VALID"
