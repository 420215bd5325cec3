"""The default's plans for tours, rounds and shops, against optima found by brute force."""

import pytest

import planner
from tests.support.operations import (
    LOCKS,
    ROOM,
    ROUNDS,
    TOURS,
    least_makespan,
    shop,
    shortest_trip,
    trip,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", TOURS + ROUNDS)
def test_a_trip_is_near_the_shortest_however_it_is_modelled(model, seed):
    best = shortest_trip(seed, 12, ROOM * (model in ROUNDS))
    assert best <= planner.solve(*trip(seed, 12, model)).cost <= 1.1 * best


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("lock", LOCKS)
def test_a_shop_has_its_least_makespan_however_a_machine_is_held(lock, seed):
    best = least_makespan(seed, 4, 3)
    assert best <= planner.solve(*shop(seed, 4, 3, lock)).makespan < best + 0.02


def test_the_default_repeats_and_beats_its_first_plan():
    task = planner.load(*trip(0, 20, "rising load"))
    result = task.solve()
    assert result.plan == task.solve().plan
    assert result.cost < 0.8 * task.solve(first=True).cost
