"""Limits on the library's calls that do not search."""

from threading import Event

import pytest

import planner
from planner.support.budget import Budget, LimitReached
from tests.support.commands import BLOCKS, SUSSMAN

PLAN = "(unstack c a) (put-down c) (pick-up b) (stack b c) (pick-up a) (stack a b)"
CANCELLED = Event()
CANCELLED.set()
LIMITS = [
    ({"time_limit": 1e-9}, "timeout"),
    ({"memory_limit": 1}, "out-of-memory"),
    ({"cancel": CANCELLED}, "interrupted"),
]


@pytest.mark.parametrize(("limit", "status"), LIMITS)
def test_a_limit_stops_the_check(limit, status):
    task = planner.load(BLOCKS, SUSSMAN)
    for result in (task.validate(PLAN, **limit), planner.validate(BLOCKS, SUSSMAN, PLAN, **limit)):
        assert (result.status, result.cost, bool(result.message)) == (status, None, True)
    assert task.validate(PLAN, time_limit=60, cancel=Event()).cost == 6


@pytest.mark.parametrize(("limit", "status"), LIMITS)
def test_tight_limits_under_optimal_stop_only_a_long_check(limit, status, monkeypatch):
    task = planner.load(BLOCKS, SUSSMAN)
    monkeypatch.setattr(Budget, "elapsed", lambda _: 0.1)
    result = task.validate(PLAN, optimal=True, **limit)
    assert (result.status, result.optimal_status) == ("valid", status)
    monkeypatch.setattr(Budget, "elapsed", lambda _: 1.0)
    assert task.validate(PLAN, optimal=True, **limit).status == status


def test_the_default_memory_limit_is_a_status_or_a_memory_error(monkeypatch):
    task = planner.load(BLOCKS, SUSSMAN)
    state = planner.load(BLOCKS, SUSSMAN).initial_state

    def full(_):
        raise LimitReached("out-of-memory", "The default memory limit was reached.")

    monkeypatch.setattr(Budget, "poll", full)
    assert task.validate(PLAN).status == "out-of-memory"
    for call in (
        lambda: planner.load(BLOCKS, SUSSMAN),
        lambda: planner.build(BLOCKS, goal=[]),
        lambda: task.applicable(state),
    ):
        with pytest.raises(MemoryError, match="default memory limit"):
            call()
