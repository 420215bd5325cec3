"""Sees a schedule as a shop, so that tabu search can reorder the steps on its machines."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from planner.solvers.time.tabu import DisjunctiveGraph, TabuSearch
from planner.support.containers.arrays import Rows
from planner.support.meter import Meter


class ShopStep(NamedTuple):
    """A step that waits for some slots, marks others, and holds each of its `machines` alone."""

    step: int
    duration: int
    waits: frozenset[int]
    marks: frozenset[int]
    machines: tuple[int, ...]

    def is_twin_of(self, other: "ShopStep") -> bool:
        return (self.waits, self.marks, len(self.machines)) == (other.waits, other.marks, 1)


def resequenced(
    plan: list[ShopStep],
    twins: Callable[[ShopStep], list[ShopStep]],
    work: int,
    meter: Meter,
) -> Generator[None, None, list[int]]:
    """Returns the steps of the shortest schedule that it finds, in the order of their starts.

    The plan must be in that order too. `twins` gives the steps that do the same on other machines.
    """
    machines = [list(each.machines) for each in plan]
    before, durations = Rows(_predecessors(plan)), [each.duration for each in plan]
    graph = DisjunctiveGraph(before, durations, machines)
    steps = [{(t.machines[0], t.duration): t.step for t in twins(each)} for each in plan]
    search = TabuSearch(graph, [list(each) for each in steps], meter.work, meter)
    meter.spend(5000 * len(plan))
    for _ in range(0, work, meter.tuning.slice_work):
        search.advance(min(work, meter.tuning.slice_work))
        yield None
    return [
        steps[k].get((machine, duration), plan[k].step) for k, machine, duration in search.best()
    ]


def _predecessors(plan: list[ShopStep]) -> Iterator[list[int]]:
    """Yields the earlier steps that each step waits for, but for those that follow from others."""
    markers, ancestors = defaultdict[int, int](int), list[int]()  # as sets of bits
    for position, each in enumerate(plan):
        waiting, covered, direct = 0, 1 << position, []
        for slot in each.waits:
            waiting |= markers[slot]
        while waiting := waiting & ~covered:
            direct.append(waiting.bit_length() - 1)
            covered |= ancestors[direct[-1]]
        ancestors.append(covered)
        for slot in each.marks:
            markers[slot] |= 1 << position
        yield direct
