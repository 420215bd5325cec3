"""Seeded tasks in which vans, often alike, compete for customers. Some roads are free."""

import random
from functools import cache

from tests.support.paths import seeds
from tests.support.random_numbers import NumericSample

DOMAIN = """(define (domain d) (:requirements :typing :fluents :negative-preconditions)
  (:types van place) (:constants home - place)
  (:predicates (at ?v - van ?p - place) (served ?p - place) (billed ?p - place))
  (:functions (toll ?p ?q - place) (size ?p - place) (room ?v - van) (most ?v - van) (total-cost))
  (:action visit :parameters (?v - van ?p ?q - place)
    :precondition (and (at ?v ?p) (not (served ?q)) (>= (room ?v) (size ?q)))
    :effect (and (not (at ?v ?p)) (at ?v ?q) (served ?q) (decrease (room ?v) (size ?q))
      (increase (total-cost) (toll ?p ?q))))
  (:action return :parameters (?v - van ?p - place) :precondition (at ?v ?p)
    :effect (and (not (at ?v ?p)) (at ?v home) {refill} (increase (total-cost) (toll ?p home))))
  (:action bill :parameters (?v - van ?p - place) :precondition (and (at ?v ?p) {rule})
    :effect (and (billed ?p) {waste} (increase (total-cost) {fee}))))"""


def errand(seed):
    chance = random.Random(seed)
    domain = DOMAIN.format(
        refill=chance.choice(["", "(assign (room ?v) (most ?v))"]),
        rule=chance.choice(["", "(>= (room ?v) 1)", "(<= (room ?v) 1)"]),
        waste=chance.choice(["", "", "(assign (room ?v) 0)"]),
        fee=chance.randrange(3),
    )
    places, toll = ["home", "a", "b", "c"], chance.choice([None, None, 1])
    pairs = [(p, q) for p in places for q in places if p != q]
    init = [f"(= (toll {p} {q}) {toll or chance.randrange(4)})" for p, q in pairs]
    init += [f"(= (size {p}) {chance.choice([1, 1, 2])})" for p in "abc"]
    for van in "uv":
        most = chance.choice([2, 2, 2, 3])
        init.append(f"(at {van} home) (= (room {van}) {most}) (= (most {van}) {most})")
    goal = chance.choice(["", "(at u home) (at v home)"]) + " (served a) (served b) (served c)"
    problem = f"""(define (problem p) (:domain d) (:objects a b c - place u v - van)
      (:init (= (total-cost) 0) {" ".join(init)}) (:goal (and {goal} (billed a)))
      (:metric minimize (total-cost)))"""
    sample = NumericSample((domain, problem))
    sample.optimum = sample.distances[sample.reference.initial]
    return sample


@cache
def errands():
    """Each sample that survives grounding, with its task."""
    pairs = [(sample, sample.ground()) for sample in map(errand, seeds(8))]
    return [(sample, task) for sample, task in pairs if task is not None]
