"""Durations that are tiny, huge, a little off, or for the planner to choose."""

from decimal import Decimal

import pytest

import planner
from tests.support.paths import CASES, FAULTS
from tests.temporal.test_planner import durative, solve

ONCE = "(at start (not (h)))", "(at start (h))"


def fault(name):
    return planner.load(FAULTS / name / "d.pddl", FAULTS / name / "p.pddl")


def chain(duration):
    duration = f"(= ?duration {duration})"
    first = durative("a", duration, "", "(at end (q))")
    return first + durative("b", duration, "(at start (q)) (over all (p))", "(at end (g))")


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("tiny-durations", ["(x)", "(y)"]),
        ("grown-duration", ["(a)"]),
        ("big-unused-duration", ["(go a b)", "(go b c)"]),
        ("self-overlap-endless", ["(a2)", "(a2)"]),
    ],
)
def test_tasks_at_the_edges_are_solved_with_little_search(name, steps):
    result = fault(name).solve(time_limit=60)
    assert (result.plan, result.message) == (steps, "") and result.stats.expanded < 20_000


@pytest.mark.parametrize(
    ("duration", "deadline", "start"),
    [("5", "10.0005", "5.0001"), ("5", "10.00002", "5.00001"), ("1e-8", "1e-7", "1.1e-8")],
)
def test_gaps_are_as_small_as_they_must_be(duration, deadline, start):
    result = solve(chain(duration), f"(p) (at {deadline} (not (p)))", "(g)")
    assert result.times == [0, Decimal(start)] and result.durations == [Decimal(duration)] * 2


def test_the_tolerance_is_a_last_resort_and_is_named():
    result = solve(chain(5), "(p) (at 10 (not (p)))", "(g)")
    assert sorted(result.durations) == [Decimal("4.999"), 5] and "off by" in result.message
    assert solve(chain(5), "(p) (at 9.997 (not (p)))", "(g)").status == "unsolvable"


def test_a_tolerance_erases_no_invariant():
    task = fault("duration-rounded-to-nothing")
    assert task.solve().status == "unsolvable"
    assert task.validate("0: (y) [0]").message.endswith("Make it 0.001 longer.")
    assert task.validate("0: (y) [0.0001]").reason == "invariant"


def test_a_tolerance_erases_no_condition_of_an_effect():
    action = durative("a", "(>= ?duration 0.0005)", "", "(when (over all (p)) (at end (g)))")
    domain = f"(define (domain d) (:predicates (p) (g)) {action})"
    problem = "(define (problem p) (:domain d) (:goal (g)))"
    assert planner.validate(domain, problem, "0: (a) [0]").status == "invalid"


@pytest.mark.parametrize("duration", [0, "(= ?duration (- (x) 1))", "(<= ?duration 3)"])
def test_an_action_that_may_last_0_needs_no_invariant(duration):
    result = solve(durative("a", duration, "(over all (p))", "(at end (g))"), "(= (x) 1)", "(g)")
    assert (result.durations, result.message) == ([0], "")


@pytest.mark.parametrize(
    ("duration", "init", "makespan"),
    [
        ("1e30", "(p)", "2" + "0" * 30 + ".001"),
        ("5", "(at 4e12 (p)) (at 4000000000006 (not (p)))", "4000000000005"),
        ("5", "(p) (at 1e40 (not (p)))", "10.001"),
        ("3e9", "(at 1 (p)) (at 2e9 (not (p))) (at 5e9 (p))", "8000000000"),
    ],
)
def test_times_have_no_limit(duration, init, makespan):
    assert solve(chain(duration), init, "(g)").makespan == Decimal(makespan)


def test_the_shorter_of_two_huge_durations_is_taken():
    actions = durative("a", 10**20, "", "(at end (g))") + durative("b", 10**10, "", "(at end (g))")
    assert solve(actions, "", "(g)").plan == ["(b)"]


def test_a_huge_duration_misses_a_deadline():
    action = durative("a", 10**20, "(over all (p))", "(at end (g))")
    assert solve(action, "(p) (at 5 (not (p)))", "(g)").status == "unsolvable"


def test_a_plan_that_is_too_long_for_the_search_is_not_denied():
    effect = f"{ONCE[1]} (at end (not (h))) (at end (increase (x) 1))"
    action = durative("a", 9 * 10**8, ONCE[0], effect)
    assert solve(action, "(= (x) 0)", "(>= (x) 700)").status != "unsolvable"


def test_a_duration_is_chosen_to_meet_a_deadline():
    folder = CASES / "duration-chosen-for-deadline"
    result = planner.solve(folder / "domain.pddl", folder / "problem.pddl")
    assert result.durations == [23, 10] and result.stats.expanded < 20_000


@pytest.mark.parametrize(
    ("bounds", "effect", "goal", "duration"),
    [
        ("(<= ?duration 100)", "(increase (x) ?duration)", "(>= (x) 13) (<= (x) 17)", "12"),
        ("(>= ?duration 1)", "(increase (x) ?duration)", "(> (x) 13) (< (x) 17)", "12.001"),
        ("(<= ?duration 100)", "(decrease (x) (* 4 ?duration))", "(= (x) -50)", "12.75"),
        ("(<= ?duration 100)", "(assign (x) (* 3 ?duration))", "(>= (x) 40) (< (x) 41)", "13.334"),
        ("(<= ?duration 100)", "(scale-up (x) (/ ?duration -2))", "(= (x) -7)", "14"),
        ("(<= ?duration (* 99 (x)))", "(increase (x) ?duration)", "(or (p) (= (x) 8))", "7"),
        ("(<= ?duration 99)", "(assign (x) (* ?duration ?duration))", "(= (x) 169)", "13"),
        ("(<= ?duration 99)", "(assign (x) (/ 100 ?duration))", "(> (x) 7) (<= (x) 8)", "12.5"),
        ("(>= ?duration 1)", "(assign (x) ?duration)", "(= (x) 5e7)", "5e7"),
        ("(<= ?duration 100)", "(when (= (* 2 ?duration) 74) (g))", "(g)", "37"),
    ],
)
def test_a_duration_is_solved_for(bounds, effect, goal, duration):
    action = durative("a", bounds, ONCE[0], f"{ONCE[1]} (at end {effect})")
    assert solve(action, "(= (x) 1)", f"(and {goal})").durations == [Decimal(duration)]


def test_one_duration_serves_several_later_steps():
    domain = """(define (domain d) (:types van town)
      (:predicates (at ?v - van ?t - town) (road ?a ?b - town) (plug ?t - town)
        (idle ?v - van) (day))
      (:functions (charge ?v - van) (rate ?v - van) (far ?a ?b - town))
      (:durative-action top-up :parameters (?v - van ?t - town)
        :duration (and (>= ?duration 1) (<= ?duration 90))
        :condition (and (at start (idle ?v)) (over all (at ?v ?t)) (at start (plug ?t)))
        :effect (and (at start (not (idle ?v))) (at end (idle ?v))
          (at end (increase (charge ?v) (* ?duration (rate ?v))))))
      (:durative-action drive :parameters (?v - van ?a ?b - town) :duration (= ?duration 10)
        :condition (and (at start (at ?v ?a)) (at start (road ?a ?b)) (over all (day))
          (at start (>= (charge ?v) (far ?a ?b))))
        :effect (and (at start (not (at ?v ?a))) (at end (at ?v ?b))
          (at start (decrease (charge ?v) (far ?a ?b))))))"""
    problem = """(define (problem p) (:domain d) (:objects u v - van a b c - town)
      (:init (at u a) (at v a) (idle u) (idle v) (plug a) (road a b) (road b c) (day)
        (= (far a b) 46) (= (far b c) 30) (= (charge u) 0) (= (charge v) 2) (= (rate u) 2)
        (= (rate v) 4) (at 58.1 (not (day))))
      (:goal (and (at u c) (at v c))))"""
    result = planner.solve(domain, problem, time_limit=60)
    assert sorted(result.durations) == [10, 10, 10, 10, Decimal("18.5"), 38]


def test_work_is_shared_between_windows():
    effect = f"{ONCE[1]} (at end (not (h))) (at end (increase (x) ?duration))"
    action = durative("a", "(<= ?duration 100)", f"{ONCE[0]} (over all (p))", effect)
    windows = "(p) (at 7 (not (p))) (at 20 (p)) (at 27 (not (p)))"
    assert solve(action, f"(= (x) 0) {windows}", "(>= (x) 13)").durations == [7, 6]


def test_no_duration_within_the_bounds_is_a_proof():
    effect = f"{ONCE[1]} (at end (increase (x) ?duration))"
    action = durative("a", "(<= ?duration 10)", ONCE[0], effect)
    assert solve(action, "(= (x) 0)", "(>= (x) 12)").status == "unsolvable"
