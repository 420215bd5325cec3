"""Finds a cheapest plan for `--optimal`, by racing A* with several heuristics."""

import math
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from planner.grounding.task.constants import CostOverflow
from planner.grounding.task.task import Task
from planner.heuristics.registry import HEURISTICS
from planner.model.features import STRIPS
from planner.search.base import Pruning
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.portfolio.pruning import PRUNINGS, is_sound, searching
from planner.search.pruning.automorphisms import Permutation, generators
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.pruned_task import h2_cells, pruned_by_h2
from planner.search.pruning.stubborn import StubbornSets
from planner.search.streams import SearchResult, Stream, stream_of
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns

if TYPE_CHECKING:
    from planner.search.decoupled.search import DecoupledSearch

HEURISTICS_RACED = ("lmcut", "scp")
TECHNIQUES = (*HEURISTICS_RACED, "cycles", "counting", "decoupled", *PRUNINGS)

Runner = Callable[[AStar, str], Stream]


def proving(search: "AStar | DecoupledSearch", title: str = "") -> Stream:
    """Runs an A* that has an admissible heuristic, and keeps the run's lower bound up to date."""
    for result in stream_of(search, optimal=True, title=title):
        search.meter.lower_bound = max(search.meter.lower_bound, search.bound)
        yield result


class Contestant(Participant[SearchResult | None]):
    """A stream in the race, and the `bound` that it has proved on the cost of any plan.

    It records the work that it had done each time that its bound rose.
    """

    def __init__(self, stream: Stream, bound: Callable[[], int]) -> None:
        super().__init__(stream)
        self._bound, self.has_left = bound, False
        self._works, self._bounds = [0], [0]

    def note_bound(self) -> None:
        if (bound := self._bound()) > self._bounds[-1]:
            self._works.append(self.work)
            self._bounds.append(bound)

    def standing_at(self, work: int) -> tuple[int, int]:
        """Ranks it by its bound after this much work, and then by how early it got there."""
        rise = bisect_right(self._works, work) - 1
        return self._bounds[rise], -self._works[rise]


def heuristics_for(task: Task, techniques: Collection[str] = TECHNIQUES) -> list[str]:
    heuristics = [
        name
        for name in HEURISTICS_RACED
        if name in techniques and task.features <= HEURISTICS[name].supports
    ]
    if task.numbers is not None:  # the others take every comparison to be free
        heuristics = ["hmax", *heuristics[:1]] if task.basic_variables else ["hmax"]
    if not (heuristics and task.features <= STRIPS):
        heuristics.append("blind")  # the others may see little of conditional effects and axioms
    return heuristics


def optimal(
    context: SearchContext,
    techniques: Collection[str] = TECHNIQUES,
    run: Runner = proving,
    job: tuple[int, int] = (0, 1),
) -> Stream:
    """Finds a cheapest plan with those of the `techniques` that are sound for the task.

    The race starts on the task as it is, so an easy task does not pay for h2 and the symmetries.
    After a head start they are computed, and the race starts again with them. `job` is (i, n) for
    process i of n, which races only every nth heuristic.
    """
    task, meter, tuning = context.task, context.meter, context.meter.tuning
    prunings = [name for name in PRUNINGS if name in techniques and is_sound(name, task)]
    heuristics = heuristics_for(task, techniques)[job[0] :: job[1]]
    use_h2 = "h2" in prunings and h2_cells(task) <= tuning.optimal_h2_cells
    per_size = tuning.head_start_per_h2_cell * h2_cells(task)
    if not use_h2:
        per_size = tuning.head_start_per_action * task.actions
    head_start = max(tuning.optimal_head_start, per_size)

    stream = _race(context, heuristics, [], "stubborn" in prunings, run)
    yield from for_work(stream, head_start, meter)
    pruned = pruned_by_h2(task, meter, math.inf) if use_h2 else None
    symmetries: list[Permutation] = []
    if "symmetry" in prunings:
        work = max(tuning.least_symmetry_work, head_start)
        symmetries = generators(pruned.task if pruned else task, meter, work)

    def simplified_race(simplified: SearchContext) -> Stream:
        has_cycles = "cycles" in techniques and job[0] == 0 and _cycles_lead(simplified)
        raced = ["cycles"] * has_cycles + heuristics
        others = [_decoupled(simplified)] if "decoupled" in techniques and job[0] == 0 else []
        return _race(simplified, raced, symmetries, "stubborn" in prunings, run, others)

    if pruned:
        stream = searching(pruned, context, simplified_race)
    elif symmetries:
        stream = simplified_race(context)
    if "counting" in techniques and job[0] == 0 and _can_count(context):
        counting = Participant(_counting(context), 1, tuning.work_before_counting)
        stream = in_turns([Participant(stream), counting], meter)
    for result in stream:
        yield result
        if result is not None and (result.optimal or result.plan is None):
            return


def _can_count(context: SearchContext) -> bool:
    task = context.task
    if task.numbers is None or not task.has_fixed_costs:
        return False
    return 0 < task.actions <= context.meter.tuning.counting_actions and min(task.cost.tolist()) > 0


def _counting(context: SearchContext) -> Stream:
    """Runs operator counting, if the extra `cp` is installed."""
    from importlib.util import find_spec

    if find_spec("ortools") is not None:
        from planner.search.counting.sequencing import by_counting

        yield from by_counting(context)


def _cycles_lead(context: SearchContext) -> bool:
    """Returns whether landmarks with cycles give the initial state a higher bound than LM-cut."""
    task, meter, start = context.task, context.meter, context.initial_state()
    if task.actions > meter.tuning.cycle_actions or not task.features <= STRIPS:
        return False
    cycles, cut = (HEURISTICS[n].create(task, meter).evaluate(start) for n in ("cycles", "lmcut"))
    return cycles > cut


def _decoupled(context: SearchContext) -> Contestant:
    """Returns decoupled search, which joins in late, and ends at once without enough leaves."""
    task, meter, searches = context.task, context.meter, list["DecoupledSearch"]()

    def stream() -> Stream:
        from planner.search.decoupled.factoring import Factoring, leaves_of
        from planner.search.decoupled.search import DecoupledSearch

        is_fit = task.features <= STRIPS and task.actions <= meter.tuning.decoupled_actions
        leaves = leaves_of(task, meter) if is_fit else []
        if len(leaves) > 1 and max(task.cost.tolist()) <= meter.tuning.decoupled_cost:
            with suppress(CostOverflow):
                searches.append(DecoupledSearch(context, Factoring(task, leaves, meter)))
                yield from proving(searches[0], "decoupled astar")
        contestant.has_left = True

    contestant = Contestant(stream(), lambda: max((each.bound for each in searches), default=0))
    contestant.delay = meter.tuning.work_before_decoupled
    return contestant


def _race(
    context: SearchContext,
    heuristics: list[str],
    symmetries: list[Permutation],
    stubborn: bool,
    run: Runner,
    others: Sequence[Contestant] = (),
) -> Stream:
    """Races one A* for each heuristic, and the `others`."""
    task, meter = context.task, context.meter
    orbits: list[Pruning] = [Orbits(context, symmetries)] if symmetries else []

    def contestant(name: str) -> Contestant:
        prunings = [*orbits, StubbornSets(task, meter)] if stubborn else orbits
        search = AStar(context, HEURISTICS[name].create(task, meter), prunings)
        return Contestant(run(search, f"astar with {name}"), lambda: search.bound)

    yield from race([*others, *map(contestant, heuristics)], meter)


def race(contestants: list[Contestant], meter: Meter) -> Stream:
    """Runs streams up to the first proof. The best bound for equal work gets the most turns."""
    for result in in_turns(contestants, meter):
        yield result
        if result is not None and (result.optimal or result.plan is None):
            return
        for each in contestants:
            each.note_bound()
        present = [
            each for each in contestants if not each.has_left and (each.work or not each.delay)
        ]
        least = min(each.work for each in present)
        leader = max(present, key=lambda each: each.standing_at(least))
        for each in contestants:
            each.share = meter.tuning.leader_share if each is leader else 1
