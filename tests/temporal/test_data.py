"""Competition tasks: VAL's verdicts on plans for them, and our own plans."""

from fractions import Fraction

import pytest

import planner
from planner.model.source import Source
from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from planner.validation.checker import Checker
from tests.support.paths import DATA, needs_data, table
from tests.validation.test_data import FURTHER

pytestmark = needs_data

SUITE = table("suites/temporal.tsv")

# Here VAL gives `total-time` the number of steps and timed literals, and not the makespan.
VAL_COUNTS_STEPS = (
    "temporal/2004-umts-temporal-time-windows/instance-6.pddl",
    "temporal/2004-umts-temporal-time-windows/instance-23.pddl",
)


@pytest.mark.parametrize("name", [name for name in FURTHER if name.startswith("temporal/")])
def test_verdicts_and_values(name):
    problem, _ = read_problem(DATA / FURTHER[name][0]["domain"], DATA / name, Budget())
    for checker in (Checker(problem), Checker(problem, Fraction(1, 1000))):
        for row in FURTHER[name]:
            plan = checker.read(Source("plan", row["plan"]))
            result = checker.check(plan, Budget())
            assert (result.status == "valid") == row["valid"], row["change"]
            if row["valid"] and name in VAL_COUNTS_STEPS:
                assert row["value"] == len(plan.steps) + len(problem.timed_effects)
                assert result.cost == max(step.time + step.duration for step in plan.steps)
            elif row["valid"]:
                assert float(result.cost) == pytest.approx(row["value"], rel=1e-5)


@pytest.mark.parametrize("row", SUITE[::2], ids=lambda row: row["problem"])
def test_a_first_plan_for_each_domain(row):
    task = planner.load(DATA / row["domain"], DATA / row["problem"])
    first, checker = next(task.plans(time_limit=60)), Checker(task._problem, Fraction(1, 1000))
    assert checker.check(checker.read(Source("plan", first.text)), Budget()).cost == first.cost > 0
