"""Proves that a numeric task has no plan, where a search might go on for ever."""

from collections.abc import Iterator
from itertools import islice

from planner.model.definitions import Problem
from planner.search.streams import SearchResult
from planner.solvers.probe import Probe
from planner.support.meter import Meter
from planner.transforms.fluent_projection import projections


def refutations(problem: Problem, meter: Meter) -> Iterator[SearchResult | None]:
    """Searches one projection in each slice. One that has no plan gives the proof."""
    probe = Probe(meter, *meter.tuning.projection_work)
    for projection in islice(projections(problem), meter.tuning.most_projections):
        if probe.solve(projection).is_unsolvable:
            yield SearchResult(None, reason="There is no plan, even if some numbers are ignored.")
        yield None
