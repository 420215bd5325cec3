"""Seeded random temporal tasks, small enough to search by brute force."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

import planner
from tests.support.paths import seeds
from tests.support.random_tasks import form
from tests.support.temporal_reference import TemporalReference

FRAGMENTS = ("overlap", "windows", "numbers", "rich")
DURATIONS = [1, 2, 3, 4]
ATOMS = ["(p)", "(q)", "(r)"]
GOALS = ["(g0)", "(g1)", "(g2)"]


class Writer:
    def __init__(self, rng, fragment):
        self.rng = rng
        self.has_windows = fragment in ("windows", "rich")
        self.has_numbers = fragment in ("numbers", "rich")
        self.is_rich = fragment == "rich"

    def chance(self, probability):
        return self.rng.random() < probability

    def atom(self, scope):
        if self.is_rich and self.chance(0.4):
            return form("t", self.rng.choice([*scope, "a", "b"]))
        return self.rng.choice(ATOMS)

    def literal(self, scope, positive=0.75):
        return self.atom(scope) if self.chance(positive) else form("not", self.atom(scope))

    def condition(self, scope):
        if self.has_numbers and self.chance(0.3):
            return form(self.rng.choice(["<=", ">=", ">=", "="]), "(x)", str(self.rng.randrange(3)))
        if self.is_rich and self.chance(0.3):
            either = form("or", self.literal(scope), self.literal(scope))
            return self.rng.choice([either, "(d)", "(not (d))", "(exists (?z) (t ?z))"])
        return self.literal(scope)

    def effect(self, scope):
        if self.has_numbers and self.chance(0.3):
            amount = self.rng.choice(["1", "1", "2", "?duration"])
            return form(self.rng.choice(["increase", "decrease", "assign"]), "(x)", amount)
        if self.is_rich and self.chance(0.2):
            conditional = form("when", self.condition(scope), self.literal(scope, 0.5))
            return self.rng.choice([conditional, "(forall (?z) (not (t ?z)))"])
        return self.literal(scope, 0.55)

    def duration(self):
        low, high = sorted(self.rng.choices(DURATIONS, k=2))
        if self.has_numbers and self.chance(0.2):
            return self.rng.choice(["(= ?duration (+ (x) 1))", "(at end (= ?duration (+ (x) 1)))"])
        if self.chance(0.25):
            return f"(and (>= ?duration {low}) (<= ?duration {high}))"
        return f"(= ?duration {self.rng.choice([low, high])})"

    def action(self, number):
        scope = ["?o"] * (self.is_rich and self.chance(0.3))
        times = ["at start", "over all", "over all", "at end"]
        conditions = [
            form(self.rng.choice(times), self.condition(scope))
            for _ in range(self.rng.randrange(3))
        ]
        instants = ["at start", "at end"]
        effects = [
            form(self.rng.choice(instants), self.effect(scope))
            for _ in range(self.rng.randrange(3))
        ]
        effects.append(form(self.rng.choice(["at end", *instants]), GOALS[number]))
        if self.chance(0.5):  # an envelope
            atom = self.atom(scope)
            effects += [f"(at start {atom})", f"(at end (not {atom}))"]
        if self.chance(0.7) or self.has_numbers:  # it can be done only once
            conditions.append(f"(at start (not (used{number})))")
            effects.append(f"(at start (used{number}))")
        if self.is_rich and self.chance(0.3):
            when = [form(self.rng.choice(times), self.condition(scope)) for _ in range(2)]
            effects.append(form("when", form("and", *when), form("at end", self.effect(scope))))
        return f"""(:durative-action act{number} :parameters {form(*scope)}
          :duration {self.duration()}
          :condition {form("and", *conditions)} :effect {form("and", *effects)})"""

    def domain(self):
        actions = [self.action(number) for number in range(3)]
        if self.chance(0.25):
            condition, effect = self.condition([]), self.literal([], 0.5)
            actions.append(f"(:action tap :precondition {condition} :effect {effect})")
        rule = "(:derived (d) (or (p) (and (q) (t a))))" * self.is_rich
        return f"""(define (domain d) (:constants a b)
          (:predicates {" ".join(ATOMS + GOALS)} (used0) (used1) (used2) (d) (t ?o))
          (:functions (x)) {rule} {" ".join(actions)})"""

    def problem(self):
        init = [atom for atom in [*ATOMS, "(t a)"] if self.chance(0.3)]
        for time in (
            self.rng.sample(range(1, 8), self.rng.randint(1, 3)) if self.has_windows else ()
        ):
            is_numeric = self.has_numbers and self.chance(0.2)
            init.append(form("at", str(time), "(= (x) 1)" if is_numeric else self.literal([], 0.5)))
        goals = self.rng.sample(GOALS, self.rng.randint(2, 3)) + [self.condition([])] * self.chance(
            0.3
        )
        metric = "(:metric minimize (+ (total-time) (* 2 (x))))" * (
            self.has_numbers and self.chance(0.4)
        )
        return f"""(define (problem p) (:domain d) (:init (= (x) 1) {" ".join(init)})
          (:goal {form("and", *goals)}) {metric})"""


class Sample(NamedTuple):
    """A task, some executable plans for it, and those of them that are valid."""

    texts: tuple[str, str]
    loaded: planner.LoadedTask
    reference: TemporalReference
    executable: list
    solutions: list


def has_overlap(plan):
    return any(a < b + e and b < a + d for (a, _, d), (b, _, e) in combinations(plan, 2))


def temporal_task(seed, fragment):
    """Two in three have a plan on the grid, and in the fragment "overlap" they need overlap."""
    writer = Writer(random.Random(f"{fragment} {seed}"), fragment)
    while True:
        texts = writer.domain(), writer.problem()
        loaded = planner.load(*texts)
        reference = TemporalReference(loaded._problem)
        if not any(reference.choices(reference.initial, DURATIONS)):
            continue
        plans = list({tuple(plan): plan for plan in reference.plans(8, DURATIONS, 25)}.values())
        solutions = [plan for plan in plans if reference.cost(plan) is not None]
        is_wanted = solutions and (fragment != "overlap" or all(map(has_overlap, solutions)))
        if is_wanted or (seed % 3 == 0 and len(plans) > 1):
            return Sample(texts, loaded, reference, plans, solutions)


@cache
def temporal_samples(fragment):
    return [temporal_task(seed, fragment) for seed in seeds(20)]


def plan_lines(plan):
    return [f"{float(time)}: {name} [{float(duration)}]" for time, name, duration in plan]


def as_triples(result):
    timed = zip(result.times, result.plan, result.durations, strict=True)
    return [(Fraction(time), name, Fraction(duration)) for time, name, duration in timed]
