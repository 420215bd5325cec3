"""The parts of the default search for dead ends, symmetries and continuous states."""

import math

import pytest

import planner
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.search.context import SearchContext
from planner.search.engines.squeaky_wheel import SqueakyWheel
from planner.support.budget import Budget
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.lifted.test_large_tasks import each
from tests.support.ground_tasks import samples, solve_with

pytestmark = pytest.mark.kernels

ORBITS_AT_ONCE = Tuning(work_before_orbits=0)


def context_of(domain, problem):
    meter = Meter(Budget())
    loaded = planner.load(domain, problem)
    return SearchContext(ground(PropositionalTask(loaded._problem, meter)), meter), loaded


def test_the_goals_that_a_dead_end_has_lost_go_first():
    """Each room can be reached only through the one before, and painting it shuts the way."""
    domain = """(define (domain d) (:predicates (at ?r) (door ?r ?s) (dry ?r) (painted ?r))
      (:action go :parameters (?r ?s) :precondition (and (at ?r) (door ?r ?s) (dry ?s))
        :effect (and (at ?s) (not (at ?r))))
      (:action paint :parameters (?r ?s) :precondition (and (at ?r) (door ?r ?s))
        :effect (and (painted ?s) (not (dry ?s)))))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each("r{}", 13)})
      (:init (at r0) {each("(dry r{0}) (door r{0} r{1}) (door r{1} r{0})", 12)} (dry r12))
      (:goal (and {each("(painted r{1})", 12)})))"""
    context, loaded = context_of(domain, problem)
    search = SqueakyWheel(context, 1)
    assert search.advance(10**8)
    assert loaded.validate(list(map(context.task.action_name, search.plan))).status == "valid"


@pytest.mark.parametrize("fragment", ["strips", "costs", "symmetric"])
def test_lazy_search_is_right_with_one_state_for_each_orbit(fragment):
    for sample in samples(fragment):
        result = solve_with(ORBITS_AT_ONCE, sample.problem, search="lazy")
        assert result.status == ("unsolvable" if sample.optimum == math.inf else "solved")
        assert result.plan is None or sample.reference.verdict(result.plan)[0]


def test_interchangeable_objects_shorten_a_proof():
    domain = """(define (domain d) (:predicates (out ?p) (free ?h) (in ?p))
      (:action put :parameters (?p ?h) :precondition (and (out ?p) (free ?h))
        :effect (and (in ?p) (not (out ?p)) (not (free ?h)))))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each("p{}", 7)} {each("h{}", 6)})
      (:init {each("(out p{})", 7)} {each("(free h{})", 6)}) (:goal (and {each("(in p{})", 7)})))"""
    problem = planner.load(domain, problem)._problem
    merged, plain = (solve_with(t, problem, search="lazy") for t in (ORBITS_AT_ONCE, Tuning()))
    assert merged.status == plain.status == "unsolvable"
    assert 20 * merged.stats.expanded < plain.stats.expanded


def test_a_cart_with_inertia_is_brought_to_rest_far_away():
    domain = """(define (domain d) (:predicates (parked)) (:functions (x) (v))
      (:action push :effect (and (increase (x) (v)) (assign (v) (+ 0.1 (* 0.9 (v))))))
      (:action coast :effect (and (increase (x) (v)) (assign (v) (* 0.9 (v)))))
      (:action park :precondition (and (>= (x) 80) (<= (x) 84) (<= (v) 0.05)) :effect (parked)))"""
    problem = "(define (problem p) (:domain d) (:init (= (x) 0) (= (v) 0)) (:goal (parked)))"
    result = planner.solve(domain, problem, search="bfws")
    assert result.status == "solved" and result.stats.expanded < 3000


def test_a_jump_ends_where_a_goal_holds():
    domain = """(define (domain d) (:functions (x ?r) (load ?r))
      (:action out :parameters (?r) :precondition (< (x ?r) 900) :effect (increase (x ?r) 1))
      (:action back :parameters (?r) :precondition (> (x ?r) 0) :effect (decrease (x ?r) 1))
      (:action take :parameters (?r) :precondition (>= (x ?r) 900)
        :effect (assign (load ?r) 1)))"""
    problem = f"""(define (problem p) (:domain d) (:objects {each("r{}", 3)})
      (:init {each("(= (x r{0}) 400) (= (load r{0}) 0)", 3)})
      (:goal (and {each("(= (x r{0}) 400) (= (load r{0}) 1)", 3)})))"""
    result = planner.solve(domain, problem, search="bfws")
    assert result.status == "solved" and result.stats.expanded < 500


def test_a_join_goes_by_the_real_fan_out_of_large_relations():
    domain = """(define (domain d) (:predicates (at ?p) (road ?p ?q) (has ?k) (lock ?q ?k))
      (:action go :parameters (?p ?q ?k)
        :precondition (and (at ?p) (road ?p ?q) (has ?k) (lock ?q ?k))
        :effect (and (at ?q) (not (at ?p)))))"""

    def work(count):
        roads = each("(road p{0} p{1}) (road p{1} p{0}) (road p{0} p{0}) (lock p{1} key)", count)
        problem = f"""(define (problem p) (:domain d) (:objects key {each("p{}", count + 1)})
          (:init (at p0) (has key) {roads}) (:goal (at p{count})))"""
        return context_of(domain, problem)[0].meter.work

    assert work(4000) < 4.5 * work(1000)
