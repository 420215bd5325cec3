"""Quantified and derived conditions on long plans, against their truth in every state."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import planner
from planner.grounding.propositional import residuals
from planner.support.tuning import Tuning
from planner.transforms.constraints import monitors
from planner.validation.constraints import conditions
from tests.support.ground_tasks import solve_with
from tests.support.paths import seeds
from tests.support.random_constraints import ARITIES, satisfied

DOMAIN = """(define (domain lamps) (:requirements :adl :derived-predicates :fluents :constraints)
  (:types lamp) (:predicates (on ?x - lamp) (wire ?x - lamp ?y) (fed ?x - lamp))
  (:functions (watts ?x - lamp))
  (:derived (fed ?x - lamp) (or (on ?x) (exists (?y - lamp) (and (wire ?y ?x) (fed ?y)))))
  (:action up :parameters (?x - lamp) :precondition (not (on ?x))
    :effect (and (on ?x) (assign (watts ?x) 5)))
  (:action down :parameters (?x - lamp) :precondition (on ?x)
    :effect (and (not (on ?x)) (assign (watts ?x) 0))))"""
LAMPS = "abcd"
WIRES = [("a", "b"), ("a", "c"), ("c", "d")]
FORMULAS = {
    "(on b)": lambda on: "b" in on,
    "(not (fed d))": lambda on: not on & set("acd"),
    "(> (watts c) 1)": lambda on: "c" in on,
    "(exists (?x - lamp) (on ?x))": bool,
    "(forall (?x - lamp) (fed ?x))": lambda on: "a" in on,
    "(not (forall (?x - lamp) (< (watts ?x) 1)))": bool,
    "(forall (?x - lamp) (imply (wire a ?x) (on ?x)))": lambda on: on >= set("bc"),
    "(exists (?x - lamp) (and (wire a ?x) (not (on ?x))))": lambda on: not on >= set("bc"),
    "(or (on a) (and (on b) (not (on c))))": lambda on: "a" in on or on & set("bc") == {"b"},
    "(forall (?x ?y - lamp) (imply (and (wire ?x ?y) (on ?y)) (on ?x)))": lambda on: all(
        x in on for x, y in WIRES if y in on
    ),
}


def lamps(goal, rules, rest=""):
    wires = " ".join(f"(wire {x} {y})" for x, y in [*WIRES, ("a", "wall")])
    watts = " ".join(f"(= (watts {x}) 0)" for x in LAMPS)
    problem = f"""(define (problem p) (:domain lamps) (:objects a b c d - lamp wall)
      (:init {wires} {watts}) (:goal (and {goal})) (:constraints (and {rules})) {rest})"""
    return planner.load(DOMAIN, problem)


def random_rule(rng, horizon):
    """The text of a constraint, and a function that judges a list of states."""
    numbers, count = ARITIES[operator := rng.choice(list(ARITIES))]
    times = sorted(Fraction(rng.randrange(2 * horizon), 2) for _ in range(numbers))
    formulas = rng.sample(list(FORMULAS), count)

    def is_kept(states):
        truths = [list(map(FORMULAS[each], states)) for each in formulas]
        return satisfied(operator, times, truths, range(len(states)))

    return f"({' '.join([operator, *(str(float(t)) for t in times), *formulas])})", is_kept


def states_of(switched):
    states = [frozenset()]
    for lamp in switched:
        states.append(states[-1] ^ {lamp})
    return states


def test_the_checker_misses_no_change(monkeypatch):
    monkeypatch.setattr(conditions, "_FEW_READS", 0)
    seen = Counter()
    for seed in seeds(6):
        rng = random.Random(seed)
        rules = {f"p{n}": random_rule(rng, 25) for n in range(60)}
        task = lamps("", " ".join(f"(preference {n} {text})" for n, (text, _) in rules.items()))
        for _ in range(4):
            switched = rng.choices(LAMPS, [rng.random() ** 2 for _ in LAMPS], k=rng.randrange(40))
            states = states_of(switched)
            steps = [
                f"({'down' if x in s else 'up'} {x})"
                for x, s in zip(switched, states, strict=False)
            ]
            broken = {name for name, (_, is_kept) in rules.items() if not is_kept(states)}
            assert {each.name for each in task.validate(steps).violated} == broken, seed
            seen.update(name in broken for name in rules)
    assert min(seen[True], seen[False]) > 300


@pytest.mark.parametrize("most", [0, 1])
def test_the_planner_takes_every_condition_for_a_long_one(monkeypatch, most):
    monkeypatch.setattr(monitors, "_MOST_COPIED", most)
    monkeypatch.setattr(residuals, "_FEW_PARTS", 0)
    tuning = Tuning(few_views=0, few_derived_variables=0, diagnosis_work=(0, 0))
    runs = [""]
    runs += (run + lamp for run in runs if len(run) < 4 for lamp in LAMPS)
    reaching = [states for states in map(states_of, runs) if "d" in states[-1]]
    lengths = set()
    for seed in seeds(40):
        rng = random.Random(seed)
        rules = [random_rule(rng, 4) for _ in range(2)]
        task = lamps("(on d)", " ".join(text for text, _ in rules))
        result = solve_with(tuning, task._problem, optimal=True)
        least = next((len(s) - 1 for s in reaching if all(keeps(s) for _, keeps in rules)), None)
        assert result.status in ("solved", "unsolvable")
        assert least == (len(result.plan) if result.plan and len(result.plan) <= 4 else None), seed
        lengths.add(least)
    assert lengths >= {None, 1, 2, 3}


@pytest.mark.parametrize(
    ("metric", "weights"),
    [
        ("minimize (+ (is-violated p) (* 3 (is-violated q)) (* 4 (is-violated p)))", [5, 3]),
        ("maximize (- 9 (* (is-violated p) (+ 1 (is-violated q))))", [5, 1]),
        ("minimize (+ 1 (/ 8 (is-violated p)) (is-violated q))", [None, 1]),
        ("minimize (is-violated q)", [0, 1]),
    ],
)
def test_a_weight_is_what_keeping_the_preference_would_gain(metric, weights):
    wishes = "(preference p (on a)) (forall (?x - lamp) (preference q (on ?x)))"
    violated = lamps(wishes, "", f"(:metric {metric})").validate([]).violated
    assert [each.weight for each in violated] == weights
