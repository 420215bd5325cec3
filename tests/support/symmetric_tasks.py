"""Small seeded STRIPS tasks with look-alike objects that move and work mostly on their own.

They have symmetries, and near misses: one object may differ in its goal, its costs or its links.
"""

import random

FLAGS = ["(p ?x)", "(q ?x)", "(alarm)"]


def symmetric_task(seed):
    rng = random.Random(seed)
    things, places = ["x", "y", "z"][: rng.choice([2, 2, 3])], ["a", "b", "c"][: rng.choice([2, 3])]
    if len(things) == 3:
        places = places[:2]

    def literals(counts):
        chosen = rng.sample(FLAGS, rng.choice(counts))
        return " ".join(flag if rng.random() < 0.6 else f"(not {flag})" for flag in chosen)

    def work(name, flag):
        cost = rng.choice(["0", "1", "3", "(price ?x)"])
        undone = rng.choice(["", "", "(alarm)", "(not (alarm))", "(not (at ?x ?l))"])
        return f"""(:action {name} :parameters (?x - thing ?l - place)
          :precondition (and (at ?x ?l) ({name}-site ?l) {literals([0, 0, 0, 1])})
          :effect (and {flag} {undone} (increase (total-cost) {cost})))"""

    domain = f"""(define (domain alike)
      (:requirements :typing :negative-preconditions :action-costs)
      (:types thing place)
      (:predicates (at ?x - thing ?l - place) (link ?a ?b - place) (p ?x - thing) (q ?x - thing)
        (alarm) (one-site ?l - place) (two-site ?l - place))
      (:functions (total-cost) (price ?x - thing))
      (:action move :parameters (?x - thing ?a ?b - place)
        :precondition (and (at ?x ?a) (link ?a ?b) {literals([0, 0, 0, 1])})
        :effect (and (not (at ?x ?a)) (at ?x ?b) {literals([0, 0, 0, 1])}
          (increase (total-cost) {rng.choice(["0", "1", "2", "(price ?x)"])})))
      {work("one", "(p ?x)")} {work("two", "(q ?x)")})"""

    facts = [f"(at {thing} {rng.choice(places)})" for thing in things]
    facts += [f"(= (price {thing}) {rng.choice([2, 2, 2, 2, 5])})" for thing in things]
    facts += [f"(link {a} {b})" for a in places for b in places if a != b and rng.random() < 0.9]
    for site in ("one-site", "two-site"):
        facts += [f"({site} {place})" for place in rng.sample(places, rng.choice([1, 2]))]
    wishes = rng.sample(["(p ?x)", "(q ?x)", "(at ?x a)"], rng.choice([1, 2, 2, 3]))
    goal = [wish.replace("?x", thing) for wish in wishes for thing in things if rng.random() < 0.93]
    problem = f"""(define (problem alike) (:domain alike)
      (:objects {" ".join(things)} - thing {" ".join(places)} - place)
      (:init (= (total-cost) 0) {" ".join(facts)}) (:goal (and {" ".join(goal)}))
      (:metric minimize (total-cost)))"""
    return domain, problem
