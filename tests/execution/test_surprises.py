"""Executions in which the world leaves the plan's course in an unusual way."""

import copy
import pickle

import pytest

import planner
from tests.execution.test_execution import finish, verdict_on
from tests.support.commands import BLOCKS, SUSSMAN

DOMAIN = """(define (domain crew) (:requirements :adl :durative-actions :fluents)
 (:types job) (:predicates (done ?j - job) (open) (idle)) (:functions (spare) (fee ?j - job))
 (:durative-action work :parameters (?j - job) :duration (= ?duration 5)
  :condition (and (at start (>= (spare) 1)) (at end (open)))
  :effect (and (at start (decrease (spare) 1)) (at end (increase (spare) 1))
   (at end (done ?j)))))"""
BOTH = "0: (work a) [5]\n5.01: (work b) [5]"


def crew(init="(open)", goal="(and (done a) (done b))", more=""):
    return planner.load(
        DOMAIN,
        f"""(define (problem p) (:domain crew) (:objects a b - job)
        (:init (= (spare) 1) (= (fee b) 2) {init}) (:goal {goal}) {more})""",
    )


@pytest.mark.parametrize("now", [1 / 7, 2 / 7, 3 / 7, 1 / 3, 2 / 3])
def test_a_new_step_waits_for_a_running_one_whatever_the_time(now):
    execution = crew().execute("0: (work a) [5]")
    execution.started(1)
    execution.advance(now)
    assert execution.replan().status == "solved"
    assert finish(execution) and verdict_on(execution).status == "valid"


def test_a_step_that_is_to_end_before_its_window_opens_breaks_the_plan():
    execution = crew("(at 10 (open))", "(done a)").execute("5.01: (work a) [5]")
    execution.started(1, execution.next_start)
    execution.delayed(1, 9)
    assert execution.outlook().unmet == ("(open)",)
    assert not execution.ended(1, 9)


@pytest.mark.parametrize(
    "parts",
    [
        {"goal": "(forall (?j - job) (done ?j))"},
        {"more": "(:constraints (within 20 (done b)))"},
        {"more": "(:constraints (forall (?j - job) (sometime (done ?j))))"},
        {
            "goal": "(and (done a) (preference p (done b)))",
            "more": "(:metric minimize (* (fee b) (is-violated p)))",
        },
    ],
)
def test_a_withdrawn_object_leaves_a_valid_task_and_history(parts):
    execution = crew(**parts).execute(BOTH)
    execution.withdraw(objects=["b"])
    assert execution.task.validate(execution.text).status == "valid"
    assert finish(execution) and verdict_on(execution).status == "valid"


def test_a_step_that_was_running_from_the_start_gives_its_crew_back_if_it_fails():
    state = ["(open)", "(= (spare) 0)"]
    task = crew().with_changes(now=2, state=state, running={"(work a)": (0, 5)})
    execution = task.execute(task.solve())
    execution.failed(execution.running[0], 3)
    assert "(= (spare) 1)" in execution.state
    assert finish(execution) and verdict_on(execution).status == "valid"


@pytest.mark.parametrize("now", [0, 13])
@pytest.mark.parametrize(
    "text", ["(within 12 (done b))", "(forall (?j - job) (within 12 (done ?j)))"]
)
def test_a_constraint_that_cannot_be_kept_is_named_and_can_be_withdrawn(now, text):
    execution = crew(more=f"(:constraints {text})").execute(BOTH)
    execution.started(1)
    execution.ended(1, 9)
    execution.advance(max(9, now))
    lost = execution.replan().lost
    assert lost == ["(within 12 (done b))"]
    execution.withdraw(goals=lost)
    assert finish(execution) and verdict_on(execution).status == "valid"


def test_a_step_that_starts_out_of_turn_breaks_the_plan():
    task = planner.load(BLOCKS, SUSSMAN)
    execution = task.execute(
        "(unstack c a) (put-down c) (pick-up b) (stack b c)".replace(") ", ")\n")
    )
    execution.withdraw(goals=["(on a b)"])
    execution.started(1)
    assert execution.outlook().works
    execution.started(3)
    assert not execution.outlook().works


def test_a_goal_that_a_timed_literal_brings_is_waited_for():
    execution = crew("(open) (at 12 (idle))", "(and (done a) (idle))").execute("0: (work a) [5]")
    assert finish(execution) and execution.now == 12 and "(idle)" in execution.state


def test_a_copy_goes_its_own_way():
    execution = crew().execute(BOTH)
    copy.copy(execution).started(1)
    assert pickle.loads(pickle.dumps(execution)).running == []
