"""Finds in which direction effects move predicates and functions, and which helps a condition."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from planner.model.definitions import Axiom
from planner.model.formulas import (
    Add,
    Arithmetic,
    Atom,
    Delete,
    Effect,
    Expression,
    ForEach,
    Formula,
    FunctionTerm,
    Update,
    When,
)
from planner.model.traversal import ADDITIVE, function_terms, signed_leaves
from planner.support.containers.graphs import reachable

Change = Add | Delete | Update


class Way(NamedTuple):
    """A predicate that becomes true or false, or a function that rises or falls."""

    name: str
    is_function: bool
    up: bool

    def opposite(self) -> "Way":
        return self._replace(up=not self.up)


def both(ways: Iterable[Way]) -> set[Way]:
    return {each for way in ways for each in (way, way.opposite())}


def simple_effects(effects: Iterable[Effect]) -> Iterator[Change]:
    """Yields the adds, deletes and updates, wherever they stand."""
    for effect in effects:
        if isinstance(effect, When | ForEach):
            yield from simple_effects(effect.effects)
        else:
            yield effect


def moves(effects: Iterable[Effect]) -> set[Way]:
    """Returns the directions of the effects. A variable amount is taken to be positive."""
    ways = set()
    for effect in simple_effects(effects):
        if not isinstance(effect, Update):
            ways.add(Way(effect.atom.predicate, False, isinstance(effect, Add)))
        elif effect.operation in ADDITIVE:
            is_negative = isinstance(effect.value, Fraction) and effect.value < 0
            rises = (effect.operation == "increase") != is_negative
            ways.add(Way(effect.target.function, True, rises))
        else:
            ways |= both([Way(effect.target.function, True, True)])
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
        for effect in effects:
            if isinstance(effect, When | ForEach):
                ways |= self.of_effects(effect.effects)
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
                yield from _raising(leaf.left, up)
                yield from _raising(leaf.right, not up)


def _raising(expression: Expression, up: bool) -> Iterator[Way]:
    if isinstance(expression, FunctionTerm):
        yield Way(expression.function, True, up)
    elif isinstance(expression, Arithmetic):
        *others, last = expression.operands
        for operand, sign in [
            *((each, True) for each in others),
            (last, expression.operator != "-"),
        ]:
            ways = _raising(operand, up == sign)
            yield from both(ways) if expression.operator in "*/" else ways
