"""Lower bounds and optimal schedules, against searches by brute force."""

import random
from fractions import Fraction
from functools import partial
from itertools import permutations

import pytest

import planner
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from tests.support.operations import LOCKS, least_makespan, shop
from tests.support.paths import seeds
from tests.support.random_time import FRAGMENTS, as_triples, temporal_samples
from tests.temporal.test_properties import QUICK, solve

GAPS = Fraction(1, 20)
HASTY = QUICK.changed(work_before_cp_sat=-1)  # it leaves all the work to CP-SAT


def by_cp_sat(task):
    run = Run(choose(optimal=True), Meter(Budget(60), tuning=HASTY))
    return run.solve(partial(lambda problem, _: (problem, ()), task._problem))


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_no_plan_on_the_grid_is_below_a_bound_or_an_optimum(fragment):
    bounds = proofs = 0
    for sample in temporal_samples(fragment):
        context, results = "\n".join(sample.texts), [solve(sample)]
        best = min(map(sample.reference.cost, sample.solutions), default=None)
        try:
            results.append(optimum := by_cp_sat(sample.loaded))
            assert optimum.optimal or optimum.status == "unsolvable" or not best, context
            assert optimum.plan is not None or results[0].plan is None, context
            proofs += optimum.optimal
        except InputError as error:
            assert error.status == "unsupported"
        values = [best, *(each.cost for each in results)]
        least = min((Fraction(each) for each in values if each is not None), default=None)
        for result in results if least is not None else ():
            assert result.status != "unsolvable", context
            assert (result.lower_bound or -100) <= least + GAPS / 10, context
            if result.optimal:
                assert sample.reference.cost(as_triples(result)) <= least + GAPS, context
            bounds += result.lower_bound is not None
    assert bounds >= 5 and (proofs >= 3 or fragment == "rich")


@pytest.mark.parametrize("lock", LOCKS)
def test_a_shop_is_proved_however_a_machine_is_held(lock):
    task, best = planner.load(*shop(3, 4, 3, lock)), least_makespan(3, 4, 3)
    result = by_cp_sat(task)
    assert result.optimal and result.lower_bound == best <= result.cost < best + GAPS
    assert 0.7 * best < task.solve().lower_bound <= best


GUARDS = {  # a condition and an effect, neither of which need keep a job from running twice
    "token": ("(at start (todo ?j))", "(at start (not (todo ?j)))"),
    "not done": ("(at start (not (done ?j)))", ""),
    "none": ("", ""),
}


def one_machine(jobs, guard="token", more=""):
    """Jobs with a length, a release time and a deadline."""
    domain = """(define (domain d) (:requirements :adl :fluents :durative-actions
        :timed-initial-literals :preferences)
      (:predicates (todo ?j) (done ?j) (open ?j) (idle)) (:functions (length ?j))
      (:durative-action run :parameters (?j) :duration (= ?duration (length ?j))
        :condition (and (at start (idle)) (over all (open ?j)) {})
        :effect (and (at start (not (idle))) (at end (idle)) (at end (done ?j)) {})))"""
    facts = [
        f"(todo j{n}) (= (length j{n}) {length})"
        f" (at {release} (open j{n})) (at {due} (not (open j{n})))"
        for n, (length, release, due) in enumerate(jobs)
    ]
    problem = f"""(define (problem p) (:domain d)
      (:objects {" ".join(f"j{n}" for n in range(len(jobs)))}) (:init (idle) {" ".join(facts)})
      {more or "(:goal (forall (?j) (done ?j)))"})"""
    return planner.load(domain.format(*GUARDS[guard]), problem)


def end_of(order):
    time = 0
    for length, release, due in order:
        if (time := max(time, release) + length) > due:
            return None
    return time


def random_jobs(seed):
    rng = random.Random(seed)
    drawn = [(rng.randint(1, 5), rng.randint(1, 10), rng.randint(1, 8)) for _ in range(5)]
    return [(length, release, release + length + slack) for length, release, slack in drawn]


@pytest.mark.parametrize("guard", GUARDS)
def test_windows_on_one_machine(guard):
    outcomes = set()
    for seed in seeds(8):
        jobs = random_jobs(seed)
        best = min(filter(None, map(end_of, permutations(jobs))), default=None)
        result = by_cp_sat(one_machine(jobs, guard))
        outcomes.add(result.status)
        if best is None:
            assert result.status == "unsolvable", jobs
        else:
            assert result.optimal and abs(Fraction(result.cost) - best) < GAPS, jobs
    assert outcomes == {"solved", "unsolvable"}


def test_optional_goals_are_weighed():
    more = """(:goal (forall (?j) (preference wish (done ?j))))
      (:metric minimize (+ (total-time) (* 4 (is-violated wish))))"""
    for seed in seeds(4):
        jobs = random_jobs(seed)
        ends = ((end_of(order), n) for n in range(6) for order in permutations(jobs, n))
        best = min(end + 4 * (5 - n) for end, n in ends if end is not None)
        result = by_cp_sat(one_machine(jobs, more=more))
        assert result.optimal and abs(Fraction(result.cost) - best) < GAPS, jobs


def test_an_optimum_that_needs_the_tolerance_says_so():
    result = one_machine([(2, 1, 5), (2, 1, 5)]).solve(optimal=True)
    assert result.optimal and result.cost <= 5 and "off by up to 0.001" in result.message


def test_the_default_ends_at_its_bound():
    result = one_machine([(2, 1, 50), (3, 1, 50), (4, 2, 50)]).solve(anytime=True)
    assert result.optimal and result.lower_bound == 10 < result.cost < 10 + GAPS


def test_an_action_that_can_occur_again_is_refused_by_name():
    domain = """(define (domain d) (:requirements :durative-actions) (:predicates (at ?p))
      (:durative-action go :parameters (?a ?b) :duration (= ?duration 1)
        :condition (at start (at ?a)) :effect (and (at start (not (at ?a))) (at end (at ?b)))))"""
    problem = "(define (problem p) (:domain d) (:objects a b) (:init (at a)) (:goal (at b)))"
    with pytest.raises(InputError, match=r"more than once, as in `\(go a \w\)`") as refusal:
        planner.solve(domain, problem, optimal=True)
    assert refusal.value.status == "unsupported"
