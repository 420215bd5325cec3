"""A new solver or transform takes one line of the table, and the run does the rest."""

from dataclasses import replace

import pytest

import planner
from planner.model.solutions import GaveUp, Sequential, Unsolvable
from planner.solvers.job import Found
from planner.solving import table
from planner.solving.table import SolverLine, TransformLine
from planner.transforms.transformed import Transformed
from tests.support.commands import BLOCKS, SUSSMAN

SHORTEST = ["(unstack c a)", "(put-down c)", "(pick-up b)", "(stack b c)", "(pick-up a)"]
SHORTEST += ["(stack a b)"]
DETOUR = ["(pick-up b)", "(put-down b)"]


def with_solver(monkeypatch, solve, **how):
    monkeypatch.setattr(table, "SOLVERS", [SolverLine(bool, solve, **how), *table.SOLVERS])


def with_transform(monkeypatch, applies, make):
    monkeypatch.setattr(table, "TRANSFORMS", [TransformLine(applies, make), *table.TRANSFORMS])


def by_heart(job):
    yield Found(lambda: Sequential(DETOUR + SHORTEST))


def test_a_toy_solver_wins_and_an_anytime_run_goes_on_from_it(monkeypatch):
    with_solver(monkeypatch, by_heart)
    assert planner.solve(BLOCKS, SUSSMAN, first=True).plan == DETOUR + SHORTEST
    results = list(planner.load(BLOCKS, SUSSMAN).plans())
    assert (results[0].cost, results[-1].cost, results[-1].optimal) == (8, 6, True)


def test_its_plan_must_pass_the_checker(monkeypatch):
    with_solver(monkeypatch, lambda job: iter([Found(lambda: Sequential(DETOUR))]))
    with pytest.raises(RuntimeError, match="the checker refused"):
        planner.solve(BLOCKS, SUSSMAN)


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_solver_that_finds_nothing_only_takes_its_turns(monkeypatch, gives_up):
    def idle(job):
        while not gives_up:
            job.meter.spend(1000)
            yield None
        raise GaveUp("No idea.")

    with_solver(monkeypatch, idle)
    assert planner.solve(BLOCKS, SUSSMAN).cost == 6


def test_a_toy_transform_gives_its_plans_back_and_claims_only_what_carries_over(monkeypatch):
    def upper_goal_last(job):
        """Plans for b on c and a in the hand. The way back adds the last step."""
        goal = planner.load(BLOCKS, SUSSMAN).with_changes(goal="(and (on b c) (holding a))")
        easier = replace(job.problem, goal=goal._problem.goal)
        yield Transformed(
            easier, lambda plan: Sequential([*plan.steps, "(stack a b)"]), keeps_values=False
        )

    with_transform(monkeypatch, lambda job: "(on a b)" in str(job.problem.goal), upper_goal_last)
    result = planner.solve(BLOCKS, SUSSMAN, optimal=True)
    assert (result.plan, result.optimal) == (SHORTEST, False)


@pytest.mark.parametrize(("keeps_no_plan", "status"), [(True, "unsolvable"), (False, "gave-up")])
def test_no_plan_is_a_proof_only_if_the_transform_keeps_it(monkeypatch, keeps_no_plan, status):
    def without_a_start(job):
        easier = replace(job.problem, init=())
        yield Transformed(easier, reason="Toy: {}".format, keeps_no_plan=keeps_no_plan)

    with_transform(monkeypatch, lambda job: job.problem.init, without_a_start)
    monkeypatch.setattr("planner.solving.no_plan.with_cause", lambda result, *_: result)
    result = planner.solve(BLOCKS, SUSSMAN)
    assert (result.status, result.message[:13]) == (status, "Toy: The goal")


def test_a_late_solver_may_end_the_run_with_a_proof(monkeypatch):
    def refuting(job):
        yield None
        raise Unsolvable("Toy proof.")

    monkeypatch.setattr("planner.solving.no_plan.with_cause", lambda result, *_: result)
    with_solver(monkeypatch, refuting, delay=lambda _: -100)
    assert planner.solve(BLOCKS, SUSSMAN).message == "Toy proof."
