"""The checker and the planner, against a reference that reads whole trajectories."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import planner
from planner.model.writing import domain_text, problem_text
from planner.support.tuning import Tuning
from tests.support.ground_tasks import solve_with
from tests.support.paths import seeds
from tests.support.random_constraints import (
    ARITIES,
    TrajectoryReference,
    constrained_task,
    random_constraint,
    satisfied,
)

BRIEF = Tuning(preference_work=(2_000_000, 1_000_000))
TIMED = Tuning(
    least_timed_work=10**5, lateness_work=10**5, last_resort_work=10**5, slice_work=10**5
)
LAMPS = """(define (domain lamps) (:requirements :adl :durative-actions)
  (:predicates (a) (b) (done))
  (:durative-action light-a :parameters () :duration (= ?duration 1)
    :condition (at start (not (a))) :effect (at end (a)))
  (:durative-action dim-a :parameters () :duration (= ?duration 0.5) :effect (at end (not (a))))
  (:durative-action work :parameters () :duration (= ?duration 2) :condition (at start (a))
    :effect (and (at start (b)) (at end (not (b))) (at end (done)))))"""


def test_the_checker_and_the_planner_on_sequential_tasks():
    seen = Counter()
    for seed in seeds(36):
        reference, task = TrajectoryReference(seed), planner.load(*constrained_task(seed))
        runs, whole = reference.runs(250)
        values = {steps: reference.value(steps, *rest) for steps, *rest in runs}
        copy = planner.load(domain_text(task._problem), problem_text(task._problem))
        reaching = [steps for steps, states, _ in runs if reference.plain.is_goal(states[-1])]
        for steps in random.Random(seed).sample(reaching, min(15, len(reaching))):
            verdict = task.validate(steps)
            assert verdict.cost == values[steps] == copy.validate(steps).cost, (seed, steps)
            seen[verdict.reason] += 1
        valid = [value for value in values.values() if value is not None]
        best = solve_with(BRIEF, task._problem, optimal=True)
        first = solve_with(BRIEF, task._problem)
        assert first.status == best.status
        if best.plan is None:
            assert best.status == "unsolvable" and not valid, seed
        else:
            assert all(best.cost <= value for value in [*valid, first.cost]), seed
            assert len(best.plan) > whole or best.cost == values[tuple(best.plan)], seed
            assert not first.optimal or first.cost == best.cost, seed
        seen[best.status] += 1
    assert all(seen[each] > 2 for each in ("constraint", None, "solved", "unsolvable"))


def lamps(constraint):
    problem = f"(define (problem p) (:domain lamps) (:goal (done)) (:constraints {constraint}))"
    return planner.load(LAMPS, problem)


def lamp_condition(rng):
    return rng.choice(["(a)", "(b)", "(done)", "(not (a))", "(not (b))", "(not (done))"])


def keeps(constraint, timed_steps):
    changes = {}
    for time, step in timed_steps:
        events = {
            "(light-a)": [(1, "a", True)],
            "(dim-a)": [(Fraction(1, 2), "a", False)],
            "(work)": [(0, "b", True), (2, "b", False), (2, "done", True)],
        }[step]
        changes.setdefault(time, {})
        for delay, atom, truth in events:
            changes.setdefault(time + delay, {})[atom] = truth
    states = [dict.fromkeys(("a", "b", "done"), False)]
    states += (states[-1] | changes[time] for time in sorted(changes))
    truths = [
        [s[f.body.predicate] is False if hasattr(f, "body") else s[f.predicate] for s in states]
        for f in constraint.formulas
    ]
    return satisfied(constraint.operator, constraint.times, truths, [0, *sorted(changes)])


def test_the_checker_on_timed_plans():
    verdicts = Counter()
    for seed in seeds(150):
        rng = random.Random(seed)
        task = lamps(random_constraint(rng, lambda rng=rng: lamp_condition(rng)))
        light = Fraction(rng.randrange(3), 2)
        work = light + rng.choice([Fraction(3, 2), 2])
        steps = [
            (light, "(light-a)", 1),
            (work, "(work)", 2),
            (work + rng.randrange(3), "(dim-a)", 0.5),
        ]
        steps = steps[: rng.choice([2, 3])]
        verdict = task.validate([f"{float(t)}: {step} [{length}]" for t, step, length in steps])
        is_kept = keeps(task._problem.constraints[0], [step[:2] for step in steps])
        assert verdict.reason == (None if is_kept else "constraint"), seed
        verdicts[is_kept] += 1
    assert verdicts[True] and verdicts[False]


@pytest.mark.parametrize("operator", ARITIES)
def test_timed_plans_keep_their_constraints(operator):
    solved = 0
    for seed in range(8):
        rng = random.Random(f"{operator} {seed}")
        task = lamps(random_constraint(rng, lambda rng=rng: lamp_condition(rng), [operator]))
        result = solve_with(TIMED, task._problem)
        if result.plan is not None:
            steps = zip(map(Fraction, result.times), result.plan, strict=True)
            assert keeps(task._problem.constraints[0], steps)
            solved += 1
    assert solved or operator == "always"


@pytest.mark.parametrize(
    ("rule", "is_possible"),
    [
        ("2 (b) (done)", True),
        ("1.99 (b) (done)", False),
        ("2.5 (a) (done)", True),
        ("1 (not (a)) (a)", True),
        ("0.99 (not (a)) (a)", False),
        ("0.6 (a) (not (a))", True),
    ],
)
def test_an_answer_may_take_just_the_allowed_delay(rule, is_possible):
    problem = lamps(f"(always-within {rule})")._problem
    result = solve_with(TIMED, problem)
    assert result.status == ("solved" if is_possible else "gave-up")
    if is_possible:
        steps = zip(map(Fraction, result.times), result.plan, strict=True)
        assert keeps(problem.constraints[0], steps)
