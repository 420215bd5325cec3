"""The checker and the planner against the naive semantics of time, on seeded random tasks."""

import random
import re
from fractions import Fraction
from functools import partial

import pytest

from planner.interfaces.pages.plan_page import plan_html
from planner.model.source import Source
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget, LimitReached
from planner.support.meter import Meter
from planner.support.numbers import exact_cost
from planner.support.tuning import Tuning
from planner.validation.checker import Checker
from tests.support.random_time import FRAGMENTS, as_triples, plan_lines, temporal_samples

pytestmark = [pytest.mark.kernels, pytest.mark.parametrize("fragment", FRAGMENTS)]

GAP = Fraction(1, 1000)
QUICK = Tuning(
    least_timed_work=300_000,
    timed_work_per_size=0,
    lateness_work=300_000,
    slice_work=50_000,
    last_resort_work=3_000_000,
)
NUDGES = [Fraction(n, 10_000) for n in (5, 10, 20, 5_000, 10_000, 20_000)]


def solve(sample, tuning=QUICK, **options):
    run = Run(choose(**options), Meter(Budget(60), tuning=tuning))
    return run.solve(partial(read, sample))


def read(sample, _budget):
    return sample.loaded._problem, ()


def stopping_run():
    meter, request = Meter(Budget(60), tuning=QUICK), choose(anytime=True)
    run = Run(request, meter, on_progress=lambda progress: stop_after_some_work(run, progress))
    return run


def stop_after_some_work(run, progress):
    if progress.stats.evaluated > 2000:
        run.wind_up(LimitReached("interrupted", "Enough."))


def changed(plan, names, rng):
    """The plan with one step moved, stretched, dropped or added."""
    plan, nudge = list(plan), rng.choice(NUDGES) * rng.choice([1, -1])
    time, name, duration = plan.pop(rng.randrange(len(plan))) if plan else (0, names[0], 1)
    return plan + rng.choice(
        [
            [(abs(time + nudge), name, duration)],
            [(abs(time + nudge), name, duration)],
            [(time, name, abs(duration + nudge))],
            [],
            [(time, name, duration), (rng.randrange(6), rng.choice(names), rng.randrange(5))],
        ]
    )


def plans_of(sample, rng):
    known = rng.sample(sample.executable, min(3, len(sample.executable))) + sample.solutions[:2] * 4
    return known + [changed(plan, list(sample.reference.actions), rng) for plan in known * 3]


def test_the_samples_are_varied(fragment):
    samples = temporal_samples(fragment)
    assert 0.6 < sum(bool(each.solutions) for each in samples) / len(samples) < 1


@pytest.mark.parametrize("tolerance", [None, GAP, Fraction(3, 2)])
def test_verdicts(fragment, tolerance):
    for number, sample in enumerate(temporal_samples(fragment)):
        checker = Checker(sample.loaded._problem, tolerance)
        for count, plan in enumerate(plans_of(sample, random.Random(number))):
            steps = checker.read(Source("plan", "\n".join(plan_lines(plan))))
            verdict, cost = checker.examine(steps, Budget()), sample.reference.cost(plan, tolerance)
            assert verdict.result.cost == (None if cost is None else exact_cost(cost)), plan
            assert verdict.result.message.endswith(".")
            if count % 4 == 0:
                assert '"gantt":{' in plan_html(checker.problem, steps, verdict, "plan")


def test_a_shift_mends_its_fault(fragment):
    """After the shift, the step that failed does not fail on the same atoms."""
    shifts = 0
    for number, sample in enumerate(temporal_samples(fragment)):
        for plan in plans_of(sample, random.Random(number)):
            plan = sorted(plan, key=lambda step: step[0])
            before = sample.loaded.validate(plan_lines(plan))
            advice = re.search(r"Start step (\d) at least ([\d.]+) (\w+)", before.message)
            if advice and len(plan) <= 2:
                (time, *rest), shifts = plan[int(advice[1]) - 1], shifts + 1
                time += Fraction(advice[2]) * (1 if advice[3] == "later" else -1)
                plan[int(advice[1]) - 1] = (time, *rest)
                after = sample.loaded.validate(plan_lines(plan))
                assert time >= 0 and after.message != before.message
                failing = sorted(plan, key=lambda step: step[0])[(after.failed_step or 1) - 1]
                if after.failed_step and failing is plan[before.failed_step - 1]:
                    assert {*after.unsatisfied}.isdisjoint(before.unsatisfied), after.message
    assert shifts


@pytest.mark.parametrize(
    "tuning",
    [QUICK, QUICK.changed(split_head_start=0, envelope_head_start=0)],
    ids=["usual", "split"],
)
def test_plans_are_valid_and_claims_are_true(fragment, tuning):
    for sample in temporal_samples(fragment):
        result, context = solve(sample, tuning), "\n".join(sample.texts)
        if result.plan is not None:
            cost = sample.reference.cost(as_triples(result), GAP)
            assert cost is not None and result.cost == exact_cost(cost), context
        elif sample.solutions:
            # An `over all` condition of an effect may be kept only by events at one time.
            assert result.status == "gave-up" and fragment == "rich", context
            assert re.search(r"when \(and [^\n]*over all", context), context
        else:
            assert result.status in ("unsolvable", "gave-up"), context


def test_anytime_ends_with_a_plan_as_good_as_any_on_the_grid(fragment):
    for sample in temporal_samples(fragment):
        if sample.solutions and fragment in ("overlap", "windows"):
            best = min(map(sample.reference.cost, sample.solutions))
            result = solve(sample, anytime=True)
            gaps = 2 * GAP * len(result.plan) * result.optimal  # it ends at the bound
            assert result.message == "" and result.cost <= best + gaps, "\n".join(sample.texts)
        elif sample.solutions:  # its states may be endless
            run = stopping_run()
            result = run.solve(partial(read, sample))
            cost = result.plan is not None and sample.reference.cost(as_triples(result), GAP)
            assert result.plan is None or result.cost == exact_cost(cost)
