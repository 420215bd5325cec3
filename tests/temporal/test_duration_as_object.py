"""`?duration` is a number, so it cannot be an argument."""

import pytest

import planner

PROBLEM = "(define (problem p) (:domain d) (:objects a) (:init (p a)) (:goal (q)))"


def domain(action):
    return f"(define (domain d) (:predicates (p ?x) (q)) (:functions (f ?x)) {action})"


@pytest.mark.parametrize("condition", ["(p ?duration)", "(= ?x ?duration)", "(> (f ?duration) 0)"])
def test_it_is_an_error_in_a_durative_action(condition):
    action = f"""(:durative-action go :parameters (?x) :duration (= ?duration 1)
      :condition (at start {condition}) :effect (at end (q)))"""
    with pytest.raises(planner.InputError, match="is the duration, and no object"):
        planner.load(domain(action), PROBLEM)


def test_a_plain_action_may_have_a_parameter_of_that_name():
    action = "(:action go :parameters (?duration) :precondition (p ?duration) :effect (q))"
    assert planner.solve(domain(action), PROBLEM).plan == ["(go a)"]


@pytest.mark.parametrize(
    "effect",
    [
        "(when (at end (= ?duration 37)) (at end (q)))",
        "(at end (when (= 37 ?duration) (q)))",
        "(at end (when (= ?duration wanted) (q)))",
        "(and (at start (increase spent ?duration)) (at end (when (= spent 37) (q))))",
    ],
)
def test_it_is_a_number_beside_a_word_without_parentheses(effect):
    task = planner.load(
        f"""(define (domain d) (:predicates (p) (q)) (:functions (wanted) (spent))
          (:durative-action go :parameters () :duration (<= ?duration 100)
            :condition (at start (p)) :effect (and (at start (not (p))) {effect})))""",
        "(define (problem p) (:domain d) (:init (p) (= (wanted) 37) (= (spent) 0)) (:goal (q)))",
    )
    assert task.solve().durations == [37]
    assert task.validate("0: (go) [36]").status == "invalid"
