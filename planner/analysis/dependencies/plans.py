"""Gives the dependencies of a valid plan, and the slack of the steps of a schedule."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, product
from typing import Any

from planner.analysis.dependencies.deordering import Deordering, Link
from planner.model.definitions import Problem
from planner.model.features import features_of
from planner.model.formulas import Update
from planner.model.plan import Step
from planner.model.time import SEPARATION
from planner.model.traversal import flattened
from planner.model.validation_results import CausalLink, Dependency, End, Window
from planner.solvers.ground.registry import MODES
from planner.support.diagnostics import InputError
from planner.support.numbers import Rational, exact_cost
from planner.validation.semantics.arithmetic import as_change, term_tuple
from planner.validation.semantics.facts import as_tuple, ground
from planner.validation.time.events import Event, TimedProblem
from planner.validation.time.happenings import Effects, Happenings

MOST_STEPS = 10_000


def dependencies_of(
    problem: Problem, steps: Sequence[Step], poll: Callable[[], None]
) -> dict[str, Any]:
    """Returns the fields that a result gets for its dependencies."""
    MODES["dependencies"].require(features_of(problem).values())
    if len(steps) > MOST_STEPS:
        message = f"dependencies are found for plans of up to {MOST_STEPS:,} steps"
        raise InputError([problem.span.error(message)], "unsupported")
    graph = deordered(problem, steps, poll)
    events, fields = graph.events, dict[str, Any](dependencies=list(dependencies_in(graph)))
    if not problem.is_temporal:
        links = [
            CausalLink(
                supplier if supplier is None else supplier + 1,
                reader if reader is None else reader + 1,
                fact,
            )
            for supplier, reader, fact in graph.causal_links()
        ]
        return fields | {"causal_links": links}
    latest = latest_times(graph)
    slack = {e.number: exact_cost(time - e.time) for e, time in zip(events, latest, strict=True)}
    return fields | {
        "slack": [slack[n + 1] for n in range(len(steps))],
        "windows": [*_windows(graph)],
    }


def deordered(problem: Problem, steps: Sequence[Step], poll: Callable[[], None]) -> Deordering:
    timed = TimedProblem(problem, None)
    run, effects = Happenings(timed, (), poll), list[Effects]()
    start = run.state.copy()
    if not problem.is_temporal:  # step k is at time k
        steps = [step._replace(time=Fraction(number)) for number, step in enumerate(steps, 1)]
    events = (event for each in enumerate(steps, 1) for event in timed.events_of(*each))
    for event in events_in_order(timed, timed.in_order(events), poll):
        poll()
        effects.append(run.occur(event))
    return Deordering(problem, timed, start, effects, poll)


def events_in_order(
    timed: TimedProblem, events: list[Event], poll: Callable[[], None]
) -> Iterator[Event]:
    """Yields events by time, and those of one time in an order in which they work one by one."""
    for _, group in groupby(sorted(events, key=lambda each: each.time), key=lambda each: each.time):
        happening = list(group)
        yield from happening if len(happening) == 1 else _untied(timed, happening, poll)


def _untied(timed: TimedProblem, happening: list[Event], poll: Callable[[], None]) -> list[Event]:
    """Orders the events of one time: what changes an invariant comes outside of its step."""
    happening.sort(key=lambda each: each.kind != "end" or not each.duration)
    sorter, writers = TopologicalSorter[int](), dict[object, list[int]]()
    for position, event in enumerate(happening):
        sorter.add(position)
        for fact in _may_change(timed, event, poll):
            writers.setdefault(fact, []).append(position)
    for position, event in enumerate(happening):
        if event.kind == "end" and not event.duration:
            sorter.add(position, position - 1)
        elif event.kind in ("start", "end") and event.duration:
            for fact in timed.mentioned_in(timed.part(event.step, "all"), poll):
                for other in (each for each in writers.get(fact, ()) if each != position):
                    sorter.add(*((position, other) if event.kind == "start" else (other, position)))
    try:
        return [happening[position] for position in sorter.static_order()]
    except CycleError:
        return happening


def _may_change(timed: TimedProblem, event: Event, poll: Callable[[], None]) -> Iterator[object]:
    objects, binding = timed.prepared.objects, event.action.precondition.binding
    for effect, variables, _ in flattened(event.action.operator.action.effects):
        lifted = (
            as_change(term_tuple(effect.target))
            if isinstance(effect, Update)
            else as_tuple(effect.atom)
        )
        for values in product(*(objects.of_type(each.types) for each in variables)):
            poll()
            yield ground(
                lifted, binding | {v.name: o for v, o in zip(variables, values, strict=True)}
            )


def _end_of(event: Event, usual: End) -> End:
    return (
        usual if event.kind in ("instant", "timed") else "start" if event.kind == "start" else "end"
    )


def dependencies_in(graph: Deordering) -> Iterator[Dependency]:
    for link in graph.links:
        one, other = graph.events[link.before], graph.events[link.after]
        if one.number > 0 and other.number > 0:
            ends = _end_of(one, "end"), _end_of(other, "start")
            yield Dependency(
                one.number, other.number, *ends, link.fact, link.purpose, link.is_strict
            )


def _windows(graph: Deordering) -> Iterator[Window]:
    """Yields the links of steps with timed literals and running steps, and their other limits."""
    for link in graph.links:
        one, other = graph.events[link.before], graph.events[link.after]
        if one.number > 0 >= other.number:
            yield Window(one.number, _end_of(one, "end"), None, exact_cost(other.time), link.fact)
        elif other.number > 0 >= one.number:
            yield Window(
                other.number, _end_of(other, "start"), exact_cost(one.time), None, link.fact
            )
    for position, time, fact in graph.limits:
        if (event := graph.events[position]).number > 0:
            yield Window(event.number, _end_of(event, "end"), None, exact_cost(time), fact)


def lag_of(link: Link, events: Sequence[Event]) -> Rational:
    """Returns the least time between linked events: the usual gap, unless the plan has less."""
    distance = events[link.after].time - events[link.before].time
    return (distance if 0 < distance < SEPARATION else SEPARATION) if link.is_strict else 0


def latest_times(graph: Deordering) -> list[Rational]:
    """Returns how late each event may be, if those after it move too, within the same makespan."""
    events = graph.events
    makespan = max((each.time for each in events if each.number), default=0)
    latest = [makespan if each.number > 0 else each.time for each in events]
    for position, time, _ in graph.limits:
        latest[position] = min(latest[position], time)
    edges = [(link.before, link.after, lag_of(link, events)) for link in graph.links]
    for end, event in enumerate(events):
        if event.kind == "end" and event.number > 0:
            start = graph.start_of[event.number]
            edges += [(start, end, event.duration), (end, start, -event.duration)]
    edges.sort(
        key=lambda edge: (-max(edge[:2]) if edge[0] > edge[1] else -edge[0], edge[0] > edge[1])
    )
    has_moved = True
    while has_moved:
        has_moved = False
        for earlier, later, lag in edges:
            if latest[earlier] > latest[later] - lag:
                latest[earlier], has_moved = latest[later] - lag, True
    return latest
