"""Strongly connected components, against their definition."""

import random

import pytest

from planner.support.containers.graphs import reachable, strong_components
from tests.support.paths import seeds


@pytest.mark.parametrize("seed", seeds(50))
def test_components_are_the_classes_of_mutual_reach_from_the_bottom_up(seed):
    rng = random.Random(seed)
    graph = {node: rng.sample(range(13), rng.randint(0, 2)) for node in range(12)}
    reach = {node: reachable([node], graph) & graph.keys() for node in graph}
    seen = set()
    for component in strong_components(graph):
        first = component[0]
        assert sorted(component) == [n for n in graph if n in reach[first] and first in reach[n]]
        seen.update(component)
        assert reach[first] <= seen
    assert seen == graph.keys()
