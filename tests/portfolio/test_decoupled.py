"""Decoupled search, against exhaustive search."""

import math
import random

import pytest

from planner.model.features import STRIPS
from planner.search.context import SearchContext
from planner.search.decoupled.factoring import Factoring, leaves_of
from planner.search.decoupled.search import DecoupledSearch
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.support.ground_tasks import Sample, grounded
from tests.support.paths import seeds

pytestmark = pytest.mark.kernels

DELIVERY = """(define (domain d) (:requirements :typing :action-costs) (:types place van box)
  (:predicates (at ?x - object ?p - place) (in ?b - box ?v - van) (road ?p ?q - place))
  (:functions (total-cost) (toll ?p ?q - place) (fee ?p - place))
  (:action drive :parameters (?v - van ?p ?q - place) :precondition (and (at ?v ?p) (road ?p ?q))
    :effect (and (at ?v ?q) (not (at ?v ?p)) (increase (total-cost) (toll ?p ?q))))
  (:action load :parameters (?b - box ?v - van ?p - place) :precondition (and (at ?v ?p) (at ?b ?p))
    :effect (and (in ?b ?v) (not (at ?b ?p)) (increase (total-cost) (fee ?p))))
  (:action drop :parameters (?b - box ?v - van ?p - place) :precondition (and (at ?v ?p) (in ?b ?v))
    :effect (and (at ?b ?p) (not (in ?b ?v)))))"""


def delivery(seed):
    chance = random.Random(seed)
    pairs = [(p, q) for p in "xyz" for q in "xyz" if p != q and chance.random() < 0.7]
    init = [f"(road {p} {q}) (= (toll {p} {q}) {chance.randrange(5)})" for p, q in pairs]
    init += [f"(= (fee {p}) {chance.randrange(3)})" for p in "xyz"]
    init += [f"(at {each} {chance.choice('xyz')})" for each in "uvab"]
    goal = [f"(at {each} {chance.choice('xyz')})" for each in "abu"]
    problem = f"""(define (problem p) (:domain d) (:objects x y z - place u v - van a b - box)
      (:init {" ".join(init)}) (:goal (and {" ".join(goal)})) (:metric minimize (total-cost)))"""
    return Sample((DELIVERY, problem))


def check(sample, task, leaves):
    context = SearchContext(task, Meter(Budget()))
    search = DecoupledSearch(context, Factoring(task, leaves, context.meter))
    assert search.advance(10**11)
    if sample.optimum == math.inf:
        assert search.plan is None
    else:
        assert sample.reference.verdict(list(map(task.action_name, search.plan)))[0]
        assert context.cost_of(search.plan) == search.bound == sample.optimum * task.cost_scale


@pytest.mark.parametrize("fragment", ["strips", "costs", "symmetric"])
def test_any_leaves_give_a_cheapest_plan(fragment):
    for number, (sample, task) in enumerate(grounded(fragment)):
        if task.features <= STRIPS and task.actions:
            some = random.Random(number).sample(range(task.variables), min(4, task.variables))
            check(sample, task, leaves_of(task, Meter(Budget())))
            check(
                sample, task, [frozenset(each) for each in (some[:2], some[2:3], some[3:]) if each]
            )


def test_deliveries_are_decoupled():
    decoupled = 0
    for sample in map(delivery, seeds(15)):
        if (task := sample.ground()) is not None:
            check(sample, task, leaves := leaves_of(task, Meter(Budget())))
            decoupled += len(leaves) > 1
    assert decoupled > 5
