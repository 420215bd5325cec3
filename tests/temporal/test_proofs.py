"""No plan that the checker accepts belongs to an "unsolvable" task.

Each random task is built round a plan that uses the checker's slack: tiny gaps, events at one time,
durations that are off or 0, and actions that overlap themselves. Its goal is the whole state that
the plan reaches, and its deadline comes just after the plan's end.
"""

import random
from collections import Counter
from fractions import Fraction

import pytest

import planner
from planner.support.numbers import time_text
from planner.support.tuning import Tuning
from tests.support.ground_tasks import solve_with
from tests.support.numeric_reference import values_in
from tests.support.paths import seeds
from tests.support.random_time import ATOMS, FRAGMENTS, GOALS, Writer, as_triples
from tests.support.temporal_reference import TemporalReference

QUICK = Tuning(
    least_timed_work=0,
    timed_work_per_size=0,
    lateness_work=0,
    slice_work=50_000,
    timed_restart_work=1_000_000,
    timed_head_start_per_action=50_000,
    last_resort_work=2_000_000,
)
LENGTHS = [Fraction(each) for each in ("0", "0.0001", "0.001", "1", "1", "2")]
SHIFTS = [Fraction(each) for each in ("0", "0", "1e-8", "1e-4", "1e-4", "-1e-4", "0.5")]
ERRORS = [Fraction(each) for each in ("0", "0", "0", "-0.001", "-0.0004", "0.001")]


class TightWriter(Writer):
    def duration(self):
        low, high = map(time_text, sorted(self.rng.choices(LENGTHS, k=2)))
        forms = [f"(= ?duration {high})"] * 3 + [f"(<= ?duration {high})", f"(> ?duration {low})"]
        forms += ["(= ?duration (x))", "(at end (>= ?duration (x)))"] * self.has_numbers
        return self.rng.choice([*forms, f"(and (>= ?duration {low}) (<= ?duration {high}))"])

    def domain(self):
        text = super().domain().replace("(:predicates", "(:predicates (open)")
        if self.chance(0.3):  # two uses of the first action are told from one
            text = text.replace("(at start (not (used0)))", "")
            text = text.replace(":effect (and", ":effect (and (at end (increase (y) 1))", 1)
        text = text.replace("(:functions (x)", "(:functions (x) (y)")
        return text.replace(":condition (and", ":condition (and (at end (open))")


def with_goal(problem, init, goal):
    start = problem[: problem.index("(:goal")].replace("(:init", f"(:init (= (y) 0) (open) {init}")
    return f"{start} (:goal (and {goal})))"


def grown_plan(reference, rng):
    """Adds steps at or next to the events so far, as long as the plan stays valid."""
    plan = []
    for _ in range(60):
        times = [0, *(each.time for each in reference.problem.timed_effects)]
        times += [time + part for time, _, duration in plan for part in (0, duration)]
        name = rng.choice(list(reference.actions))
        duration = max(0, rng.choice(LENGTHS) + rng.choice(ERRORS)) * reference.is_durative(name)
        time = rng.choice(times) + rng.choice(SHIFTS) - duration * (rng.random() < 0.3)
        longer = [*plan, (time, name, duration)]
        if time >= 0 and len(plan) < 4 and reference.cost(longer) is not None:
            plan = longer
    return plan


def final_state(reference, plan):
    times = {time + part for time, _, duration in plan for part in (0, duration)}
    state, running = reference.initial, []
    for time in sorted(times | {each.time for each in reference.problem.timed_effects}):
        steps = [(name, duration) for start, name, duration in plan if start == time]
        _, state, running = reference.happening(time, steps, state, running)
    return state


def planted(seed, fragment):
    """Returns the texts of a task, and a plan for it."""
    rng = random.Random(f"{fragment} {seed}")
    writer, plan = TightWriter(rng, fragment), []
    while len(plan) < 2:
        domain, problem = writer.domain(), writer.problem()
        reference = TemporalReference(planner.load(domain, with_goal(problem, "", ""))._problem)
        plan = grown_plan(reference, rng)
    state, end = final_state(reference, plan), max(time + duration for time, _, duration in plan)
    goals = [a if (a[1:-1],) in state else f"(not {a})" for a in (*ATOMS, *GOALS)]
    goals += [f"(= ({name}) {time_text(value)})" for (name,), value in values_in(state).items()]
    deadline = f"(at {time_text(end + Fraction(1, 10**8))} (not (open)))"
    lines = [
        f"{time_text(time)}: {name} [{time_text(length)}]" for time, name, length in sorted(plan)
    ]
    return domain, with_goal(problem, deadline, " ".join(goals)), lines


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_no_valid_plan_belongs_to_an_unsolvable_task(fragment):
    statuses = Counter()
    for seed in seeds(20):
        domain, problem, lines = planted(seed, fragment)
        task, context = planner.load(domain, problem), f"{seed}\n{domain}\n{problem}\n{lines}"
        assert task.validate(lines).status == "valid", context
        result = solve_with(QUICK, task._problem)
        assert result.status in ("solved", "gave-up"), context
        if result.plan is not None:
            assert TemporalReference(task._problem).cost(as_triples(result)) is not None, context
        statuses[result.status] += 1
    assert statuses["solved"] > 3 * statuses["gave-up"]
