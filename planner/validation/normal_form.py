"""Conditions in the shape that joins need. The translation is linear in the size of a formula.

There is no `imply` and no `forall`: "for all x, p" becomes "there is no x with not p", so that a
join can look for the counterexample. Every other negation is pushed down to the atoms. Quantified
variables are renamed, so none hides another. Each node knows its `free` variables.
"""

from collections.abc import Iterable
from typing import NamedTuple

from planner.model.formulas import (
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    TypedName,
    is_variable,
)
from planner.validation.facts import Pattern, ground, pattern_of
from planner.validation.objects import Objects, Range

Scope = dict[str, str]  # a variable as written -> its new name


class Literal(NamedTuple):
    """`table` names the facts to look in: those of the predicate, as a rule."""

    free: frozenset[str]
    pattern: Pattern
    positive: bool
    table: str


class AllOf(NamedTuple):
    free: frozenset[str]
    parts: "tuple[Node, ...]"


class AnyOf(NamedTuple):
    free: frozenset[str]
    parts: "tuple[Node, ...]"


class Some(NamedTuple):
    """The body holds for some values of its variables that are not `free`."""

    free: frozenset[str]
    body: "Node"


class Never(NamedTuple):
    """The body does not hold."""

    free: frozenset[str]
    body: "Node"


Node = Literal | AllOf | AnyOf | Some | Never


def literal(pattern: Pattern, positive: bool = True) -> Literal:
    return Literal(frozenset(filter(is_variable, pattern)), pattern, positive, pattern[0])


def all_of(nodes: Iterable[Node]) -> Node:
    return _connect(AllOf, nodes)


def any_of(nodes: Iterable[Node]) -> Node:
    return _connect(AnyOf, nodes)


def _connect(kind: type[AllOf | AnyOf], nodes: Iterable[Node]) -> Node:
    parts: list[Node] = []
    for node in nodes:
        parts += node.parts if isinstance(node, AllOf | AnyOf) and type(node) is kind else [node]
    if len(parts) == 1:
        return parts[0]
    return kind(frozenset[str]().union(*(part.free for part in parts)), tuple(parts))


def _independent(parts: Iterable[Node], hidden: frozenset[str]) -> list[list[Node]]:
    """Groups that share no hidden variable, so that a search need not try their product."""
    groups: dict[frozenset[str], list[Node]] = {}
    for part in parts:
        own = part.free & hidden
        tied = [variables for variables in groups if variables & own or variables == own]
        members = [member for variables in tied for member in groups.pop(variables)]
        groups[own.union(*tied)] = [*members, part]
    return list(groups.values())


def literals_in(node: Node) -> Iterable[Literal]:
    match node:
        case Literal():
            return [node]
        case AllOf() | AnyOf():
            return [found for part in node.parts for found in literals_in(part)]
    return literals_in(node.body)


class Normaliser:
    """Translates the formulas of one action, rule or goal. `ranges` has each variable's objects."""

    def __init__(self, objects: Objects, parameters: Iterable[TypedName] = ()) -> None:
        self._objects = objects
        self.ranges: dict[str, Range] = {p.name: objects.of_type(p.types) for p in parameters}

    def declare(self, variables: Iterable[TypedName]) -> Scope:
        """New names for the variables of a quantifier."""
        scope = {}
        for variable in variables:
            name = scope[variable.name] = f"{variable.name} {len(self.ranges)}"
            self.ranges[name] = self._objects.of_type(variable.types)
        return scope

    def some(self, variables: Iterable[str], body: Node) -> Node:
        """There are values of the variables for which the body holds."""
        hidden = frozenset(variables)
        if not all(self.ranges[variable] for variable in hidden):
            return any_of([])
        if isinstance(body, AnyOf):
            return any_of(self.some(hidden, part) for part in body.parts)
        if hidden.isdisjoint(body.free):
            return body
        if isinstance(body, AllOf) and len(groups := _independent(body.parts, hidden)) > 1:
            return all_of(self.some(hidden, all_of(group)) for group in groups)
        return Some(body.free - hidden, body.body if isinstance(body, Some) else body)

    def node(self, formula: Formula, scope: Scope, positive: bool = True) -> Node:
        """The formula, or its negation."""
        match formula:
            case Atom():
                return literal(ground(pattern_of(formula), scope), positive)
            case Not():
                return self.node(formula.body, scope, not positive)
            case And() | Or():
                connect = all_of if isinstance(formula, And) == positive else any_of
                return connect(self.node(part, scope, positive) for part in formula.parts)
            case Imply():
                premise = self.node(formula.premise, scope, not positive)
                conclusion = self.node(formula.conclusion, scope, positive)
                return (any_of if positive else all_of)([premise, conclusion])
            case Exists() | Forall():
                existential = isinstance(formula, Exists)
                inner = self.declare(formula.variables)
                body = self.node(formula.body, scope | inner, existential)
                witness = self.some(inner.values(), body)
                return witness if existential == positive else Never(witness.free, witness)
