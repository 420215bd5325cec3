"""A conditional update takes place once, in however many ways its condition holds."""

import pytest

import planner


@pytest.mark.parametrize(
    "condition",
    [
        "(or (p a) (p b))",
        "(exists (?x) (p ?x))",
        "(not (and (not (p a)) (< (n) 0)))",
        "(and (imply (p a) (p b)) (or (p a) (>= (n) 0)))",
    ],
)
@pytest.mark.parametrize("optimal", [False, True])
def test_it_happens_once(condition, optimal):
    domain = f"""(define (domain d) (:requirements :adl :fluents) (:constants a b)
      (:predicates (p ?x)) (:functions (n) (spent))
      (:action drop :parameters (?x) :precondition (> (n) 9) :effect (not (p ?x)))
      (:action count :parameters () :precondition (< (n) 12)
        :effect (when {condition} (and (increase (n) 1) (increase (spent) 2)))))"""
    problem = """(define (problem p) (:domain d) (:init (p a) (p b) (= (n) 0) (= (spent) 0))
      (:goal (= (n) 3)) (:metric minimize (spent)))"""
    result = planner.solve(domain, problem, optimal=optimal)
    assert (result.plan, result.cost) == (["(count)"] * 3, 6)
