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
