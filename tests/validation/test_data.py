"""The checker agrees with VAL on plans for competition tasks, and on plans by language models."""

import json
from collections import defaultdict

import pytest

from planner.parsing.plans.reader import read_plan
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget
from planner.validation.checker import Checker
from planner.validation.verdict import Cause
from tests.support.paths import DATA, needs_data

pytestmark = needs_data


def rows_by(key, name):
    groups = defaultdict(list)
    if (DATA / name).exists():
        for line in (DATA / name).read_text().splitlines():
            row = json.loads(line)
            groups[row[key]].append(row)
    return groups


IPC = rows_by("problem", "plans/ipc.jsonl")
FURTHER = rows_by("problem", "plans/further.jsonl")
PLANBENCH = rows_by("domain", "plans/planbench/plans.jsonl")


@pytest.mark.parametrize("name", IPC)
def test_competition_plans(name):
    problem, _ = read_problem(DATA / IPC[name][0]["domain"], DATA / name, Budget())
    checker = Checker(problem)
    for row in IPC[name]:
        result = checker.check(read_plan(read_source(row["plan"], "plan")), Budget())
        found = (result.status == "valid", result.failed_step, result.cost)
        assert found == (row["valid"], row["failed_step"], row["cost"]), row["change"]
        assert bool(result.unsatisfied) != row["valid"]


# The rows that VAL gets wrong, with the start of the line that shows it.
VAL_IS_WRONG = {
    # It gives strict comparisons a slack too, so it lets `(> x 0)` pass at 0.
    ("numeric/sugar/pfile10.pddl", "moved"): "(> (in-truck-sugar brand4 truck2) 0) is false",
}


@pytest.mark.parametrize("name", [name for name in FURTHER if name.startswith("numeric/")])
def test_numeric_plans(name):
    problem, _ = read_problem(DATA / FURTHER[name][0]["domain"], DATA / name, Budget())
    for row in FURTHER[name]:
        result = Checker(problem).check(read_plan(read_source(row["plan"], "plan")), Budget())
        if reason := VAL_IS_WRONG.get((name, row["change"])):
            assert row["valid"] and reason in result.message
            continue
        assert (result.status == "valid") == row["valid"], row["change"]
        assert row.get("value") is None or result.cost == row["value"]


@pytest.mark.parametrize("name", PLANBENCH)
def test_plans_by_language_models(name):
    causes = {
        "valid": None,
        "precondition": Cause.PRECONDITION,
        "goal": Cause.GOAL,
        "malformed-step": Cause.MALFORMED_STEP,
    }
    for row in PLANBENCH[name]:
        problem, _ = read_problem(DATA / "plans/planbench" / name, row["problem"], Budget())
        plan = read_plan(read_source(row["plan"], "plan"), problem.domain.actions)
        result, fault, *_ = Checker(problem).examine(plan, Budget())
        found = (result.status == "valid", result.failed_step, fault and fault.cause)
        assert found == (row["valid"], row["failed_step"], causes[row["reason"]]), row["id"]
