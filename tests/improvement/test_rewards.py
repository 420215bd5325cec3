"""Rewards, against the best choice among all the sets of jobs."""

import random
from itertools import combinations

import pytest

import planner
from tests.support.paths import seeds

HEAD = """(define (domain jobs) (:requirements :adl :fluents :durative-actions)
 (:predicates (done ?j) (free)) (:functions (profit) (pay ?j) (size ?j) (room))"""
INSTANT = """(:action do :parameters (?j)
 :precondition (and (not (done ?j)) (>= (room) (size ?j)))
 :effect (and (done ?j) (decrease (room) (size ?j)) (increase (profit) (pay ?j)))))"""
DURATIVE = """(:durative-action do :parameters (?j) :duration (= ?duration 2)
 :condition (and (at start (not (done ?j))) (at start (free)) (at start (>= (room) (size ?j))))
 :effect (and (at start (not (free))) (at start (decrease (room) (size ?j))) (at end (free))
   (at end (done ?j)) (at end (increase (profit) (pay ?j))))))"""


def knapsack(seed, metric):
    chance = random.Random(seed)
    jobs = [(chance.randint(-3, 20), chance.randint(1, 9)) for _ in range(6)]
    values = " ".join(f"(= (pay j{n}) {p}) (= (size j{n}) {s})" for n, (p, s) in enumerate(jobs))
    problem = f"""(define (problem p) (:domain jobs) (:objects j0 j1 j2 j3 j4 j5)
      (:init (free) (= (profit) 0) (= (room) 15) {values}) (:goal (and)) (:metric {metric}))"""
    choices = (each for count in range(7) for each in combinations(jobs, count))
    return problem, max(sum(p for p, _ in c) for c in choices if sum(s for _, s in c) <= 15)


@pytest.mark.parametrize("action", [INSTANT, DURATIVE], ids=["instant", "durative"])
@pytest.mark.parametrize("metric", ["maximize (profit)", "minimize (* -1 (profit))"])
@pytest.mark.parametrize("seed", seeds(3))
def test_the_default_leaves_no_job_that_pays_and_anytime_finds_the_best(action, metric, seed):
    problem, best = knapsack(seed, metric)
    task = planner.load(HEAD + action, problem)
    result = task.solve()
    for job in range(6):
        more = f"(do j{job})" if action is INSTANT else f"99: (do j{job}) [2]"
        verdict = task.validate(f"{result.text}\n{more}")
        assert verdict.status == "invalid" or abs(verdict.cost) <= abs(result.cost)
    assert abs(task.solve(anytime=True).cost) == best


@pytest.mark.parametrize("seed", seeds(2))
def test_a_job_that_holds_a_lock_until_it_is_done_occurs_once(seed):
    pytest.importorskip("ortools")
    problem, best = knapsack(seed, "maximize (profit)")
    result = planner.solve(HEAD + DURATIVE, problem, optimal=True)
    assert (result.cost, result.optimal) == (best, True)


def test_an_anytime_run_earns_a_reward_again_and_again():
    problem, _ = knapsack(0, "maximize (profit)")
    domain = HEAD + INSTANT.replace("(not (done ?j))", "")
    once, often = (
        planner.solve(HEAD + INSTANT, problem),
        planner.solve(domain, problem, anytime=True),
    )
    assert often.cost > once.cost
