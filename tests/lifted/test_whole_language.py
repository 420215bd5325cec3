"""Lifted search and partial grounding on tasks beyond STRIPS."""

import random
import re
from itertools import product
from pathlib import Path

import pytest

import planner
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.task import LiftedTask
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from planner.transforms.fewer_objects import with_fewer_objects
from tests.lifted.test_large_tasks import LIFTED_FIRST, each
from tests.lifted.test_properties import applicable
from tests.support.ground_tasks import FRAGMENTS, samples, solve_with
from tests.support.paths import seeds
from tests.support.reference import Reference

WIDE = Path(__file__).parent / "numeric-wide-action"

# A mason walks along a row of stones, and can lay a spare one in a gap.
MASON = """(define (domain mason) (:requirements :adl :fluents) (:types stone)
  (:predicates (laid ?s - stone) (done)) (:functions (here) (x ?s - stone))
  (:action walk :precondition (exists (?s - stone) (and (laid ?s) (= (x ?s) (+ (here) 1))))
    :effect (increase (here) 1))
  (:action lay :parameters (?s - stone)
    :precondition (and (not (laid ?s))
      (not (exists (?t - stone) (and (laid ?t) (= (x ?t) (+ (here) 1))))))
    :effect (and (laid ?s) (assign (x ?s) (+ (here) 1))))
  (:action finish :precondition (and (>= (here) 12) MORE) :effect (done)))"""


def mason(spares, more=""):
    stones = each("(laid s{0}) (= (x s{0}) {0})", 6)
    problem = f"""(define (problem p) (:domain mason) (:objects {each("s{}", 6 + spares)} - stone)
      (:init (= (here) 0) {stones}) (:goal (done)))"""
    return MASON.replace("MORE", more), problem


def test_spare_objects_are_tried_once():
    few, many = (planner.solve(*mason(spares), search="lifted") for spares in (8, 200))
    assert few.cost == many.cost == 12 + 7 + 1
    assert many.stats.generated == few.stats.generated


def test_too_few_spare_objects_leave_no_plan():
    assert planner.solve(*mason(3), search="lifted").status == "unsolvable"


def test_a_goal_whose_action_needs_an_object_of_an_empty_type_is_out_of_reach():
    domain, problem = mason(500, "(exists (?b - brick) (= ?b ?b))")
    result = planner.solve(domain.replace("(:types", "(:types brick"), problem, search="lifted")
    assert result.status == "unsolvable" and "(done)" in result.message


@pytest.mark.parametrize("relation", ["=", "<"])
@pytest.mark.parametrize(
    "form", ["(not (exists (?s) (and (p ?s) C)))", "(forall (?s) (imply (p ?s) C))", "(not C2)"]
)
def test_a_missing_value_under_a_quantifier_counts_as_for_the_checker(relation, form):
    condition = form.replace("C2", "(forall (?s) C)").replace("C", f"({relation} (x ?s) 1)")
    domain = f"""(define (domain d) (:requirements :adl :fluents) (:predicates (p ?s) (done))
      (:functions (x ?s)) (:action mark :parameters (?s) :effect EFFECT)
      (:action go :precondition {condition} :effect (done)))"""
    starts = ["", "(p {0})", "(= (x {0}) 1)", "(p {0}) (= (x {0}) 1)", "(p {0}) (= (x {0}) 0)"]
    for a, b, effect in product(starts, starts, ["(p ?s)", "(and (p ?s) (assign (x ?s) 0))"]):
        problem = f"""(define (problem p) (:domain d) (:objects a b)
          (:init {a.format("a")} {b.format("b")}) (:goal (done)))"""
        loaded = planner.load(domain.replace("EFFECT", effect), problem)
        meter = Meter(Budget(), None, Tuning(most_spelt_out=(0, 0)))
        task = LiftedTask(LiftedProblem(loaded._problem, meter), meter)
        assert ("(go)" in applicable(task)) == (loaded.validate("(go)").status == "valid")
        for atom in applicable(task)["(mark a)"]:
            task.state.toggle(atom)
        is_valid = loaded.validate("(mark a)\n(go)").status == "valid"
        assert ("(go)" in applicable(task)) == is_valid


def test_the_agenda_takes_conditional_effects_and_counts():
    domain = """(define (domain post) (:requirements :adl :fluents)
      (:predicates (at ?p) (for ?l ?p) (posted ?l)) (:functions (trips))
      (:action go :parameters (?p ?q) :precondition (and (at ?p) (< (trips) 1000))
        :effect (and (not (at ?p)) (at ?q) (increase (trips) 1)))
      (:action post :parameters (?p) :precondition (at ?p)
        :effect (forall (?l) (when (for ?l ?p) (posted ?l)))))"""
    problem = f"""(define (problem p) (:domain post) (:objects home {each("l{0} p{0}", 100)})
      (:init (at home) (= (trips) 0) {each("(for l{0} p{0})", 100)})
      (:goal (and {each("(posted l{0})", 100)})))"""
    result = planner.solve(domain, problem, search="lifted")
    assert result.cost == 200 and result.stats.evaluated == 0


def test_a_counter_does_not_force_a_wide_action_to_be_ground():
    result = planner.solve(WIDE / "domain.pddl", WIDE / "problem.pddl")
    assert len(result.plan) == 2 and result.stats.actions <= 2


def test_a_temporal_task_with_a_wide_action_is_scheduled_without_grounding_it():
    head, *actions = (WIDE / "domain.pddl").read_text().rstrip()[:-1].split("(:action")
    timed = r":duration (= ?duration 2) :condition (at start \1) :effect (at end \2))"
    pattern = re.compile(r":precondition (.*):effect (.*)\)\s*$", re.DOTALL)
    domain = head + "".join(f"(:durative-action {pattern.sub(timed, a)}" for a in actions) + ")"
    problem = planner.load(
        domain.replace(":fluents", ":fluents :durative-actions"), WIDE / "problem.pddl"
    )
    result = solve_with(Tuning(work_before_timed_lifted=0), problem._problem, first=True)
    assert len(result.plan) == 2 and 4 < result.makespan < 4.01 and result.stats.actions == 0


@pytest.mark.parametrize("seed", seeds(3))
def test_a_lifted_plan_is_shortened_even_if_the_task_cannot_be_ground(seed):
    problem = (
        planner.load(WIDE / "domain.pddl", WIDE / "problem.pddl")
        .with_changes(
            goal=[f"(dish-at {dish} attic)" for dish in random.Random(seed).sample(DISHES, 2)]
        )
        ._problem
    )
    first, default = (solve_with(LIFTED_FIRST, problem, first=flag) for flag in (True, False))
    assert default.cost <= first.cost and 0 < default.stats.actions <= len(first.plan)


DISHES = ["soup", "stew", "pie", "tart", "salad"]
PARTIAL_FIRST = Tuning(work_before_partial=-(10**12), least_shrinking=1)


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_partial_grounding_is_right_when_it_goes_first(fragment):
    shrunk = 0
    for domain, problem in (sample.texts for sample in samples(fragment)):
        task = planner.load(domain, problem.replace("(:objects", "(:objects spare1 spare2"))
        meter = Meter(Budget(), None, PARTIAL_FIRST)
        shrunk += any(with_fewer_objects(task._problem, meter))
        result = solve_with(PARTIAL_FIRST, task._problem, first=True)
        assert result.status == task.solve(search="lazy").status
        assert result.plan is None or Reference(task._problem).verdict(result.plan)[0]
    assert shrunk > 5


def test_partial_grounding_widens_until_it_has_enough_objects():
    domain = """(define (domain d) (:predicates (fresh ?m) (lamp ?l) (lit ?l))
      (:action light :parameters (?m ?l) :precondition (and (fresh ?m) (lamp ?l))
        :effect (and (lit ?l) (not (fresh ?m)))))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each("m{}", 500)} {each("l{}", 3)})
      (:init {each("(fresh m{})", 500)} {each("(lamp l{})", 3)})
      (:goal (and {each("(lit l{})", 3)})))"""
    result = solve_with(PARTIAL_FIRST, planner.load(domain, problem)._problem, first=True)
    assert len(result.plan) == 3 and result.stats.actions == 0
