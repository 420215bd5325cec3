"""The solvers that do not ground start again only if grounding has used up the memory."""

import pytest

import planner
from planner.model.solutions import GaveUp
from planner.solving import table
from planner.solving.table import SolverLine
from planner.support.budget import LimitReached
from tests.support.commands import BLOCKS, SUSSMAN

FULL = "The memory is full."


def run_out(job):
    yield None
    raise LimitReached("out-of-memory", FULL)


def run_out_in_the_search(job):
    job.collector.has_task = True
    yield from run_out(job)


def give_up(job):
    yield from ()
    raise GaveUp("No idea.")


@pytest.mark.parametrize(
    ("grounder", "delay", "starts"),
    [(run_out, 0, 2), (run_out_in_the_search, 0, 1), (run_out, 1000, 1), (give_up, 0, 1)],
    ids=["in grounding", "after grounding", "before grounding", "after the grounder gave up"],
)
def test_when_a_lifted_solver_starts_again(monkeypatch, grounder, delay, starts):
    jobs = []

    def lifted(job):
        jobs.append(job)
        yield from [None] * 5
        yield from run_out(job)

    lines = [SolverLine(bool, grounder, lambda _: delay, grounds=True), SolverLine(bool, lifted)]
    monkeypatch.setattr(table, "SOLVERS", lines)
    result = planner.solve(BLOCKS, SUSSMAN)
    assert (result.status, result.message, len(jobs)) == ("out-of-memory", FULL, starts)
    assert (result.stats.search_seconds > 0) == (starts == 2)
