"""Finds a cheapest plan for `--optimal`: it chooses the searches and the prunings for the race."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from importlib.util import find_spec

from planner.grounding.task.task import Task
from planner.heuristics.base import Heuristic
from planner.heuristics.registry import HEURISTICS
from planner.model.features import STRIPS
from planner.search.base import Pruning
from planner.search.context import SearchContext
from planner.search.engines.astar import AStar
from planner.search.portfolio.pruning import PRUNINGS, is_sound, searching
from planner.search.portfolio.race import Contestant, latecomer, proving, race
from planner.search.pruning.automorphisms import generators
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.pruned_task import h2_cells, pruned_by_h2
from planner.search.pruning.stubborn import StubbornSets
from planner.search.streams import Stream
from planner.support.scheduler import Participant, for_work, in_turns, within

HEURISTICS_RACED = ("lmcut", "scp")
TECHNIQUES = (*HEURISTICS_RACED, "cycles", "counting", "lp", *PRUNINGS)

Runner = Callable[[AStar, str], Stream]


def heuristics_for(task: Task, techniques: Collection[str] = TECHNIQUES) -> list[str]:
    heuristics = [
        name
        for name in HEURISTICS_RACED
        if name in techniques and task.features <= HEURISTICS[name].supports
    ]
    if task.numbers is not None:  # abstractions take every comparison to be free
        heuristics = heuristics[:1]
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

    The race starts on the task as it is, so an easy task pays for no analysis. After a head start,
    it starts again with h2, the symmetries, dominance and the latecomers. `job` is (i, n) for
    process i of n, which races only every nth heuristic.
    """
    task, meter, tuning = context.task, context.meter, context.meter.tuning
    heuristics = heuristics_for(task, techniques)[job[0] :: job[1]]
    used = {name for name in techniques if name not in PRUNINGS or is_sound(name, task)}
    used -= {"cycles", "counting"} if job[0] > 0 else set()
    used -= {"lp"} if job[0] < job[1] - 1 else set()
    use_h2 = "h2" in used and h2_cells(task) <= tuning.optimal_h2_cells
    per_size = tuning.head_start_per_h2_cell * h2_cells(task)
    if not use_h2:
        per_size = tuning.head_start_per_action * task.actions
    head_start = max(tuning.optimal_head_start, per_size)

    first = _Entrants(context, used, run).on_time(heuristics)
    yield from for_work(race(first, meter), head_start, meter)
    pruned = pruned_by_h2(task, meter, math.inf) if use_h2 else None

    def second_race(simplified: SearchContext) -> Stream:
        entrants = _Entrants(simplified, used, run)
        entrants.analyse(max(tuning.least_symmetry_work, head_start))
        if not (pruned or entrants.shared):  # the first race goes on
            return race([*entrants.late(), *first], meter)
        return race([*entrants.late(), *entrants.on_time(heuristics)], meter)

    results = searching(pruned, context, second_race) if pruned else second_race(context)
    if "counting" in used and _can_count(context):
        counting = Participant(_counting(context), 1, tuning.work_before_counting)
        results = in_turns([Participant(results), counting], meter)
    for result in results:
        yield result
        if result is not None and (result.optimal or result.plan is None):
            return


class _Entrants:
    """Makes the contestants of one race, from the techniques that are `used`."""

    def __init__(self, context: SearchContext, used: Collection[str], run: Runner) -> None:
        self._context, self._used, self._run = context, used, run
        self._task, self._meter, self._tuning = context.task, context.meter, context.meter.tuning
        self.shared: list[Pruning] = []  # by every A*

    def analyse(self, work: int) -> None:
        task, meter = self._task, self._meter
        if "symmetry" in self._used and (symmetries := generators(task, meter, work)):
            self.shared.append(Orbits(self._context, symmetries))
        if "dominance" in self._used and 0 < task.actions <= self._tuning.dominance_actions:
            from planner.search.pruning.dominance import dominance_of

            self.shared += filter(None, [within(work, partial(dominance_of, task, meter), meter)])

    def on_time(self, heuristics: list[str]) -> list[Contestant]:
        def contestant(name: str) -> Contestant:
            search = self._astar(HEURISTICS[name].create(self._task, self._meter))
            return Contestant(self._run(search, f"astar with {name}"), lambda: search.bound)

        return list(map(contestant, heuristics))

    def late(self) -> Iterator[Contestant]:
        """Each waits for so long that the work of making it is a small part of the run."""
        makers = {"cycles": self._with_cycles, "lp": self._with_lp}
        for name, least, per_action in self._tuning.latecomers:
            if name in self._used:
                delay = max(least, per_action * self._task.actions)
                yield latecomer(makers[name], f"astar with {name}", delay)

    def _astar(self, heuristic: Heuristic) -> AStar:
        own = [StubbornSets(self._task, self._meter)] if "stubborn" in self._used else []
        return AStar(self._context, heuristic, [*own, *self.shared])

    def _with_cycles(self) -> AStar | None:
        task = self._task
        is_fit = task.features <= STRIPS and task.actions <= self._tuning.cycle_actions
        if task.compatible is None:  # it needs the mutexes, which only h2 makes a symmetry keep
            is_fit &= not any(each.merges_states for each in self.shared)
        return self._astar(HEURISTICS["cycles"].create(task, self._meter)) if is_fit else None

    def _with_lp(self) -> AStar | None:
        task = self._task
        is_fit = 0 < task.actions <= self._tuning.lp_actions and task.has_fixed_costs
        if not is_fit or find_spec("highspy") is None:  # the extra `lp`
            return None
        from planner.heuristics.counting.duals import OperatorCounting

        return self._astar(OperatorCounting(task, self._meter))


def _can_count(context: SearchContext) -> bool:
    task = context.task
    if task.numbers is None or not task.has_fixed_costs:
        return False
    return 0 < task.actions <= context.meter.tuning.counting_actions and min(task.cost.tolist()) > 0


def _counting(context: SearchContext) -> Stream:
    """Runs operator counting, if the extra `cp` is installed."""
    if find_spec("ortools") is not None:
        from planner.search.counting.sequencing import by_counting

        yield from by_counting(context)
