"""Without durative actions, `plan` and `validate` both take step k to be at time k."""

import pytest

import planner
from tests.support.paths import FAULTS

PAIR = """(define (domain pair) (:predicates (a) (b))
  (:action x :effect (a)) (:action y :effect (b)))"""


def pair(rule, metric=""):
    problem = f"(define (problem p) (:domain pair) (:goal (and (a) (b))) (:constraints {rule})"
    return planner.load(PAIR, f"{problem} {metric})")


def test_small_time_stamps_do_not_meet_a_deadline():
    folder = FAULTS / "within-time-stamps"
    task = planner.load(folder / "d.pddl", folder / "p.pddl")
    assert task.solve().status == "unsolvable"
    assert task.validate((folder / "plan.txt").read_text()).reason == "constraint"


@pytest.mark.parametrize(
    ("rule", "plan"),
    [
        ("(within 1 (and (a) (b)))", "1: (x) 1: (y)"),
        ("(always (and (imply (a) (b)) (imply (b) (a))))", "0: (x) 0: (y)"),
        ("(hold-after 0.5 (a))", "0.1: (x) 0.2: (y)"),
        ("(and (always-within 0.5 (a) (b)) (sometime-before (b) (a)))", "1: (x) 1.1: (y)"),
    ],
)
def test_no_time_stamps_make_a_plan_for_an_unsolvable_task(rule, plan):
    task = pair(rule)
    assert task.solve().status == "unsolvable"
    assert task.validate(plan.replace(") ", ")\n")).reason == "constraint"


def test_no_time_stamps_beat_the_optimal_plan():
    task = pair(
        "(preference soon (within 1 (and (a) (b))))", "(:metric minimize (is-violated soon))"
    )
    assert task.solve(optimal=True).cost == task.validate("0.1: (x)\n0.2: (y)").cost == 1


def test_large_time_stamps_miss_no_deadline():
    assert pair("(within 2 (b))").validate("10: (x)\n20: (y)").status == "valid"
