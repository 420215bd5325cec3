"""Finds in which direction effects move predicates and functions, and which helps a condition."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planner.model.definitions import Axiom
from planner.model.formulas import Add, Atom, Effect, Formula, Update, When
from planner.model.traversal import (
    directions,
    function_terms,
    nested,
    signed_leaves,
    signed_terms,
    simple_effects,
)
from planner.support.containers.graphs import reachable


class Way(NamedTuple):
    """A predicate that becomes true or false, or a function that rises or falls."""

    name: str
    is_function: bool
    up: bool

    def opposite(self) -> "Way":
        return self._replace(up=not self.up)


def both(ways: Iterable[Way]) -> set[Way]:
    return {each for way in ways for each in (way, way.opposite())}


def moves(effects: Iterable[Effect]) -> set[Way]:
    """Returns the directions of the effects. A variable amount is taken to be positive."""
    ways = set[Way]()
    for effect in simple_effects(effects):
        if isinstance(effect, Update):
            ways.update(Way(effect.target.function, True, up) for up in directions(effect))
        else:
            ways.add(Way(effect.atom.predicate, False, isinstance(effect, Add)))
    return ways


class Needs:
    """Finds the ways that can help a condition to hold, through derived predicates too."""

    def __init__(self, axioms: Iterable[Axiom]) -> None:
        self._behind: dict[Way, list[Way]] = {}
        for axiom in axioms:
            for truth in (True, False):
                way = Way(axiom.predicate, False, truth)
                self._behind.setdefault(way, []).extend(_helpful(axiom.body, truth))

    def of(self, *formulas: Formula) -> set[Way]:
        return reachable((way for each in formulas for way in _helpful(each, True)), self._behind)

    def of_effects(self, effects: Iterable[Effect]) -> set[Way]:
        """Returns both ways of all that the conditions and amounts of effects read."""
        ways: set[Way] = set()
        for effect in nested(effects):
            if isinstance(effect, When):
                ways |= self.of(effect.condition)
            elif isinstance(effect, Update):
                ways.update(Way(t.function, True, True) for t in function_terms(effect.value))
        return both(ways)


def _helpful(formula: Formula, truth: bool) -> Iterator[Way]:
    for leaf, wanted in signed_leaves(formula, truth):
        if isinstance(leaf, Atom):
            yield Way(leaf.predicate, False, wanted)
            continue
        for relations, up in (((">", ">=", "="), wanted), (("<", "<=", "="), not wanted)):
            if leaf.relation in relations:
                terms = *signed_terms(leaf.left, up), *signed_terms(leaf.right, not up)
                yield from (Way(term.function, True, rises) for term, rises in terms)
