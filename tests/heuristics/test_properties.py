"""Every registered heuristic, in every reachable state of random tasks."""

import math
from fractions import Fraction
from itertools import islice

import pytest

from planner.grounding.task.constants import DEAD_END
from planner.heuristics.registry import HEURISTICS
from planner.support.budget import Budget
from planner.support.meter import Meter
from tests.support.ground_tasks import grounded, supported

pytestmark = pytest.mark.kernels


def evaluator(name, task):
    heuristic = HEURISTICS[name].create(task, Meter(Budget()))

    def evaluate(state):
        value = heuristic.evaluate(state)
        return math.inf if value == DEAD_END else Fraction(value, task.cost_scale)

    return evaluate


@pytest.mark.parametrize("name", HEURISTICS)
def test_goals_dead_ends_and_admissibility(name):
    for sample, task in supported(HEURISTICS[name].supports):
        evaluate = evaluator(name, task)
        for lifted, _, state, _ in sample.walk(task):
            value, distance = evaluate(state), sample.distances[lifted]
            assert value == 0 or not task.is_goal(state)
            assert value < math.inf or distance == math.inf
            assert value <= distance or not HEURISTICS[name].admissible


@pytest.mark.parametrize("fragment", ["strips", "costs"])
@pytest.mark.parametrize("scale", [1, 997])
def test_relaxation_heuristics_have_their_textbook_values(fragment, scale):
    """Costs in smaller units outgrow the buckets of the queue, and go into its heap."""
    for sample, task in grounded(fragment):
        task.cost_scale *= scale
        for action in range(task.actions):
            task.cost.items[action] *= scale
        h_max, h_add, h_ff = (evaluator(name, task) for name in ("hmax", "hadd", "hff"))
        for lifted, _, state, _ in islice(sample.walk(task), 12):
            assert h_max(state) == sample.reference.h_max(lifted)
            assert h_add(state) == sample.reference.h_add(lifted)
            assert h_max(state) <= h_ff(state) <= h_add(state)
