"""The lines of Fast Downward's log that Downward Lab and unified-planning read."""

import time
from argparse import Namespace
from collections.abc import Iterator

from planner.interfaces.cli.downward.arguments import limit_of
from planner.model.definitions import Problem
from planner.model.results import PlanResult, total_seconds
from planner.solvers.request import Request
from planner.support.meter import Meter
from planner.support.numbers import digits, number_text
from planner.validation.semantics.prepared import PreparedProblem

_VERDICTS = {
    "solved": "Solution found.",
    "unsolvable": "Completely explored state space -- no solution!",
    "timeout": "Time limit has been reached.",
    "out-of-memory": "Memory limit has been reached.",
}


def _peak_kilobytes() -> int:
    import resource
    import sys

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10 * (sys.platform == "darwin")


def _stamped(meter: Meter, *lines: str) -> list[str]:
    return [f"[t={meter.budget.elapsed():.6f}s, {_peak_kilobytes()} KB] {line}" for line in lines]


def limit_lines(given: Namespace) -> Iterator[str]:
    for name, part in (("planner", "overall"), ("translator", "translate"), ("search", "search")):
        seconds, size = (limit_of(given, part, kind) for kind in ("time", "memory"))
        yield f"INFO     {name} time limit: {seconds and f'{seconds:g}s'}"
        yield f"INFO     {name} memory limit: {size and f'{int(size) >> 20} MB'}"


def translator_lines(seconds: float) -> Iterator[str]:
    yield f"Translator peak memory: {_peak_kilobytes()} KB"
    yield f"Done! [{time.process_time():.3f}s CPU, {seconds:.3f}s wall-clock]"
    yield "translate exit code: 0"


def plan_lines(result: PlanResult, problem: Problem, meter: Meter) -> Iterator[str]:
    plan, prepared = result.plan or [], PreparedProblem(problem)
    yield from _stamped(meter, "Solution found!")
    for step in plan:
        name, *arguments = step[1:-1].split()
        action = prepared.ground_action(name, tuple(arguments))
        assert action is not None and not isinstance(action.cost, tuple)
        yield f"{step[1:-1]} ({number_text(action.cost)})"
    yield from _stamped(
        meter, f"Plan length: {len(plan)} step(s).", f"Plan cost: {digits(result.cost or 0)}"
    )


def statistics_lines(result: PlanResult, options: Request, meter: Meter) -> list[str]:
    """Returns the statistics. Only the searches that count reopenings and dead ends print those."""
    stats, lines = result.stats, []
    if stats.initial_h is not None:
        name = {"hff": "ff", "hadd": "add"}.get(options.heuristic or "", options.heuristic)
        name = name or ("lmcut" if options.optimal else "ff")
        lines.append(f"Initial heuristic value for {name}: {digits(stats.initial_h)}")
    lines += [
        f"Expanded {stats.expanded} state(s).",
        f"Evaluated {stats.evaluated} state(s).",
        f"Evaluations: {stats.evaluated}",
        f"Generated {stats.generated} state(s).",
    ]
    if options.optimal or options.search in ("astar", "wastar", "gbfs"):
        lines += [f"Reopened {meter.reopened} state(s).", f"Dead ends: {meter.dead_ends} state(s)."]
    lines += [
        f"Search time: {stats.search_seconds:.6f}s",
        f"Total time: {total_seconds(stats):.6f}s",
    ]
    return _stamped(meter, *lines)


def verdict_lines(status: str) -> Iterator[str]:
    if status != "solved":
        yield "Search stopped without finding a solution."
    if status in _VERDICTS:
        yield _VERDICTS[status]
    yield f"Peak memory: {_peak_kilobytes()} KB"
