"""Competition tasks and language models' problems, against Fast Downward's recorded results."""

import pytest

import planner
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.heuristics.registry import HEURISTICS
from planner.parsing.reader import read_problem
from planner.search.context import SearchContext
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.support.paths import DATA, needs_data, table

pytestmark = needs_data


def rows(name):
    return pytest.mark.parametrize("row", table(name), ids=lambda row: row["problem"])


@rows("suites/small.tsv")
def test_first_task_of_each_domain(row):
    problem, _ = read_problem(DATA / row["domain"], DATA / row["problem"], Budget())
    meter = Meter(Budget())
    task = ground(PropositionalTask(problem, meter))
    start = SearchContext(task, meter).initial_state()
    assert task.actions > 0
    for name, column in (("hmax", "h_max"), ("hadd", "h_add")):
        if row[column]:
            assert HEURISTICS[name].create(task, meter).evaluate(start) == int(row[column])


@rows("suites/blocks-2000.tsv")
def test_blocks(row):
    task = planner.load(DATA / row["domain"], DATA / row["problem"])
    assert task.validate("\n".join(task.solve().plan)).status == "valid"


@pytest.mark.parametrize(
    "row",
    [row for row in table("llm-problems/index.tsv") if row["fast_downward"] != "error"],
    ids=lambda row: row["file"],
)
def test_problems_by_a_language_model_get_the_same_verdict(row):
    folder = DATA / "llm-problems"
    result = planner.solve(folder / row["domain_file"], folder / row["file"])
    assert result.status == row["fast_downward"]
    assert result.status == "solved" or "The goal `(" in result.message


@pytest.mark.parametrize(
    "row",
    [row for row in table("suites/small.tsv") if row["optimal_cost"]]
    + [row for row in table("suites/optimal.tsv") if float(row["lmcut_seconds"] or 99) < 2],
    ids=lambda row: row["problem"],
)
def test_optimal_costs(row):
    result = planner.solve(DATA / row["domain"], DATA / row["problem"], optimal=True)
    assert (result.cost, result.optimal) == (int(row["optimal_cost"]), True)
