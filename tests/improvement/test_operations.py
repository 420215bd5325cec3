"""The default's plans for tours, rounds and shops, against optima found by brute force."""

import re

import pytest

import planner
from tests.support.operations import (
    LOCKS,
    ROOM,
    ROUNDS,
    TOURS,
    least_makespan,
    shop,
    shortest_trip,
    trip,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", TOURS + ROUNDS)
def test_a_trip_is_near_the_shortest_however_it_is_modelled(model, seed):
    best = shortest_trip(seed, 12, ROOM * (model in ROUNDS))
    assert best <= planner.solve(*trip(seed, 12, model)).cost <= 1.1 * best


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("lock", LOCKS)
def test_a_shop_has_its_least_makespan_however_a_machine_is_held(lock, seed):
    best = least_makespan(seed, 4, 3)
    assert best <= planner.solve(*shop(seed, 4, 3, lock)).makespan < best + 0.02


def test_the_default_repeats_and_beats_its_first_plan():
    task = planner.load(*trip(0, 20, "rising load"))
    result = task.solve()
    assert result.plan == task.solve().plan
    assert result.cost < 0.8 * task.solve(first=True).cost


@pytest.mark.parametrize("model", ["two steps", "rising load"])
def test_optional_goals_are_taken_if_they_are_worth_the_way(model):
    domain, problem = trip(0, 12, model)
    problem = re.sub(r"\(done p\d+\)", r"(preference wish \g<0>)", problem)
    dear, cheap = (
        problem.replace(
            "minimize (total-cost)", f"minimize (+ (total-cost) (* {weight} (is-violated wish)))"
        )
        for weight in (1000, 0.1)
    )
    assert planner.solve(domain, dear).cost <= 1.1 * shortest_trip(0, 12, ROOM * (model in ROUNDS))
    assert planner.solve(domain, cheap).plan == []


@pytest.mark.parametrize(("need", "crew"), [("0.3333334", "1"), ("0.000000001", "0.000000002")])
def test_two_steps_share_a_crew_however_fine_its_numbers(need, crew):
    domain = f"""(define (domain d) (:requirements :fluents :durative-actions)
      (:predicates (done ?x)) (:functions (crew))
      (:durative-action work :parameters (?x) :duration (= ?duration 1)
        :condition (at start (>= (crew) {need}))
        :effect (and (at start (decrease (crew) {need})) (at end (increase (crew) {need}))
          (at end (done ?x)))))"""
    problem = f"""(define (problem p) (:domain d) (:objects a b c d e f) (:init (= (crew) {crew}))
      (:goal (forall (?x) (done ?x))))"""
    assert 3 <= planner.solve(domain, problem).makespan < 3.01
