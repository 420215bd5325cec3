"""Grounds a problem and searches it. Every search of a ground task starts here."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TypeVar

from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import NumberOverflow
from planner.grounding.task.task import Task
from planner.model.definitions import Problem
from planner.model.features import STRIPS, features_of
from planner.model.solutions import GaveUp, Unsolvable
from planner.search.context import SearchContext
from planner.search.statistics import StatisticsCollector
from planner.search.streams import Stream
from planner.support.meter import Meter
from planner.support.scheduler import in_slices

Item = TypeVar("Item")

_TINY_TASK_ACTIONS = 200


class Exhausted(Unsolvable):
    """A search has seen every state that a plan could go through."""


def retrying_exactly(attempt: Callable[[bool], Iterator[Item]]) -> Generator[Item, None, None]:
    """Makes an attempt with integers, and if one overflows, another with exact fractions."""
    try:
        yield from attempt(False)
    except NumberOverflow:
        yield from attempt(True)


def ground_and_search(
    problem: Problem,
    meter: Meter,
    search: Callable[[SearchContext], Iterator[Item | None]],
    grounder: Callable[..., Task] = ground,
    collector: StatisticsCollector | None = None,
) -> Generator[Item | None, None, None]:
    """Yields None between the slices of grounding, and then whatever the search yields.

    `grounder` is `ground`, perhaps with options. The grounder may raise Unsolvable.
    """
    figures = collector or StatisticsCollector(meter)

    def grounded(boxed: bool) -> SearchContext:
        propositional = PropositionalTask(problem, meter)
        figures.warn(propositional.undefined_costs())
        return SearchContext(grounder(propositional, boxed=boxed), meter)

    def attempt(boxed: bool) -> Iterator[Item | None]:
        with figures.timed("ground"):
            job = partial(grounded, boxed)
            context = job() if _is_tiny(problem) else (yield from in_slices(job, meter))
        figures.follow(context)
        with figures.timed("search"):
            yield from search(context)

    return retrying_exactly(attempt)


def _is_tiny(problem: Problem) -> bool:
    """Returns whether grounding needs no pause, and so no coroutine, which is slow to import."""
    instances = (len(problem.objects) ** len(a.parameters) for a in problem.domain.actions.values())
    return sum(instances) <= _TINY_TASK_ACTIONS and features_of(problem).keys() <= STRIPS


def with_sound_claims(stream: Stream, context: SearchContext) -> Stream:
    """Withdraws a search's proofs if a part of the state space was dropped.

    A number that grows too long drops an action, and the user's heuristic may drop a state.
    """
    for result in stream:
        is_proof = result is not None and result.plan is None
        if is_proof and context.has_dropped_actions:
            raise GaveUp("No plan is left that keeps every number within 3,000 digits.")
        if is_proof and context.own_heuristic and context.own_heuristic.has_pruned:
            raise GaveUp(
                "No plan is left once the states that the heuristic rules out are dropped."
            )
        yield result._replace(optimal=False) if result and context.has_dropped_actions else result


def first_plan(stream: Stream, context: SearchContext) -> Generator[None, None, list[int]]:
    """Runs a complete search up to its first plan, or raises Unsolvable or GaveUp."""
    results = with_sound_claims(stream, context)
    while (result := next(results)) is None:
        yield None
    if result.plan is None:
        raise Exhausted(result.reason)
    return result.plan
