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
WISHING = TIMED.changed(least_timed_work=3 * 10**6)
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


def wishing(preferences, weight):
    return planner.load(
        LAMPS,
        f"""(define (problem p) (:domain lamps) (:goal (done)) (:constraints {preferences})
          (:metric minimize (+ (total-time) (* {weight} (is-violated wish)))))""",
    )


@pytest.mark.parametrize("operator", ARITIES)
def test_a_dear_timed_preference_is_kept_if_the_constraint_can_be(operator):
    for seed in range(5):
        rng = random.Random(f"{operator} {seed}")
        rule = random_constraint(rng, lambda rng=rng: lamp_condition(rng), [operator])
        hard = lamps(rule)._problem
        result = solve_with(WISHING, wishing(f"(preference wish {rule})", 100)._problem)
        is_kept = keeps(
            hard.constraints[0], zip(map(Fraction, result.times), result.plan, strict=True)
        )
        assert result.cost == result.makespan + 100 * (not is_kept), rule
        if not is_kept:  # a message means that there is no plan, or only one within the tolerance
            assert solve_with(TIMED, hard).message, rule


@pytest.mark.parametrize(("weight", "is_kept"), [(0.1, False), (5, True)])
def test_a_timed_preference_is_kept_only_if_it_is_worth_its_time(weight, is_kept):
    result = wishing("(preference wish (hold-during 0 3 (not (a))))", weight).solve()
    assert (not result.violated) == is_kept


@pytest.mark.parametrize(
    "wish",
    [
        "(at start (calm))",
        "(at end (calm))",
        "(over all (calm))",
        "(and (at start (calm)) (at end (calm)))",
    ],
)
@pytest.mark.parametrize(("weight", "most"), [(0.5, 2.5), (9, 5.01)])
def test_a_preference_of_a_durative_action_is_weighed(wish, weight, most):
    domain = f"""(define (domain d) (:requirements :durative-actions :preferences)
      (:predicates (calm) (done))
      (:durative-action go :parameters () :duration (= ?duration 2)
        :condition (preference wish {wish}) :effect (at end (done)))
      (:durative-action soothe :parameters () :duration (= ?duration 3) :effect (at end (calm))))"""
    problem = f"""(define (problem p) (:domain d) (:goal (done))
      (:metric minimize (+ (total-time) (* {weight} (is-violated wish)))))"""
    assert planner.solve(domain, problem).cost <= most


def test_a_preference_of_an_action_does_not_make_events_interfere():
    domain = """(define (domain d) (:requirements :durative-actions :preferences)
      (:predicates (calm) (done) (heard))
      (:durative-action go :parameters () :duration (= ?duration 2)
        :condition (preference wish (at start (calm))) :effect (at end (done)))
      (:durative-action talk :parameters () :duration (= ?duration 2)
        :effect (and (at start (calm)) (at end (heard)))))"""
    problem = """(define (problem p) (:domain d) (:goal (and (done) (heard)))
      (:metric minimize (+ (total-time) (* 0.0001 (is-violated wish)))))"""
    assert planner.solve(domain, problem).times == [0, 0]


def test_preferences_do_not_hide_that_a_temporal_goal_is_out_of_reach():
    problem = """(define (problem p) (:domain lamps) (:goal (and (b) (preference wish (done))))
      (:metric minimize (is-violated wish)))"""
    result = planner.solve(LAMPS.replace("(at start (b))", ""), problem)
    assert result.status == "unsolvable" and "(b)" in result.message
