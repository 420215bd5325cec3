"""Finds the durative actions that may have to overlap, from predicate and function names alone."""

from collections import Counter
from collections.abc import Callable, Iterator

from planner.model.definitions import Domain, Problem
from planner.model.formulas import Add, Delete
from planner.model.time import DurativeAction
from planner.support.containers.graphs import strong_components
from planner.transforms.time.polarity import Needs, Way, both, moves


def envelopes(domain: Domain, needs: Needs) -> set[str]:
    """Returns the actions that supply, only while they run, something that an action needs.

    A burning match is one: it gives light from its start to its end.
    """
    wanted = {
        action.name: needs.of(action.precondition) | needs.of_effects(action.effects)
        for action in domain.timeless_actions()
    }
    readers = Counter(way for ways in wanted.values() for way in ways)
    return {
        name
        for name, action in domain.durative_actions.items()
        for way in _temporary(action)
        if readers[way] > (way in wanted[name]) or way in needs.of(action.start.precondition)
    }


def outlasting_timed_fluents(problem: Problem, needs: Needs) -> set[str]:
    """Returns the actions whose invariant may stay true while a timed fluent changes under it."""
    timed = {way for way in both(moves(e.effect for e in problem.timed_effects)) if way.is_function}
    actions = problem.domain.durative_actions
    return {name for name, action in actions.items() if needs.of(action.invariant) & timed}


def _temporary(action: DurativeAction) -> Iterator[Way]:
    """Yields what the start does and the end undoes."""
    last = [*action.end.effects, *(each.timeless() for each in action.spanning)]
    rich = moves(each for each in last if not isinstance(each, Add | Delete))
    for effect in action.start.effects:
        undone = moves(last)
        if isinstance(effect, Add | Delete):
            same = (e for e in last if isinstance(e, Add | Delete) and e.atom == effect.atom)
            undone = rich | moves(same)
        yield from (way for way in moves([effect]) if way.opposite() in undone)


def starting_together(domain: Domain, needs: Needs) -> set[str]:
    """Returns the actions that may have to start together, to achieve each other's invariants."""
    return _on_cycles(domain, needs, lambda action: _changes(moves(action.start.effects)))


def ending_together(domain: Domain, needs: Needs) -> set[str]:
    """Returns the actions that may have to end together, as each breaks another's invariant."""

    def harms(action: DurativeAction) -> set[Way]:
        last = [*action.end.effects, *(each.timeless() for each in action.spanning)]
        return {way.opposite() for way in _changes(moves(last))}

    return _on_cycles(domain, needs, harms)


def _changes(ways: set[Way]) -> set[Way]:
    """Adds the other way for each function, since an amount may be negative."""
    return ways | both(way for way in ways if way.is_function)


def _on_cycles(
    domain: Domain, needs: Needs, bears_on: Callable[[DurativeAction], set[Way]]
) -> set[str]:
    actions = domain.durative_actions
    holders: dict[Way, list[str]] = {}
    for name, action in actions.items():
        for way in needs.of(action.invariant):
            holders.setdefault(way, []).append(name)
    graph = {
        name: [other for way in bears_on(action) for other in holders.get(way, ())]
        for name, action in actions.items()
    }
    return {
        name
        for component in strong_components(graph)
        for name in component
        if len(component) > 1 or name in graph[name]
    }
