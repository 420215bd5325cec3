"""Operator counting, against exhaustive search."""

from fractions import Fraction

import pytest

import planner
from planner.search.context import SearchContext
from planner.search.portfolio import optimal
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.lifted.test_large_tasks import each
from tests.support.random_numbers import numeric_samples

pytest.importorskip("ortools")


def test_no_bound_is_too_high_and_each_plan_is_optimal():
    proofs = 0
    for sample in (s for name in ("simple", "costs", "general") for s in numeric_samples(name)):
        task = sample.ground()
        if task is None or not optimal._can_count(context := SearchContext(task, Meter(Budget()))):
            continue
        results = list(filter(None, optimal._counting(context)))
        assert sample.is_solvable or not results
        if sample.is_solvable:
            bound = Fraction(context.meter.lower_bound, task.cost_scale)
            assert task.objective.metric(bound) <= sample.best_value, sample.texts
        for result in results:
            is_valid, _, value = sample.reference.verdict(list(map(task.action_name, result.plan)))
            assert is_valid and value == sample.best_value, sample.texts
            proofs += 1
    assert proofs > 10


def test_many_counters_are_put_in_order_at_the_least_cost():
    domain = """(define (domain d) (:functions (n ?c))
      (:action up :parameters (?c) :precondition (< (n ?c) 50) :effect (increase (n ?c) 1))
      (:action down :parameters (?c) :precondition (> (n ?c) 0) :effect (decrease (n ?c) 1)))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each("c{}", 21)})
      (:init {each("(= (n c{}) 25)", 21)}) (:goal (and {each("(< (n c{}) (n c{}))", 20)})))"""
    result = planner.solve(domain, problem, optimal=True)
    assert (result.cost, result.optimal) == (2 * sum(range(11)), True)
