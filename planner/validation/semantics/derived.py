"""Derived predicates: the least set of facts that the rules give, by semi-naive evaluation.

Only what a condition asks for is derived. Predicates that depend on one another form a group, which
is derived in rounds, after the groups below it. A new fact needs a fact of the round before, so
each later round starts its joins from those.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, assert_never

from planner.model.definitions import Axiom
from planner.validation.semantics.facts import FactSet, LiftedFact, ground
from planner.validation.semantics.joins import NEWEST, BindingSearch, Joins
from planner.validation.semantics.normal_form import (
    AllOf,
    AnyOf,
    LiteralNode,
    Never,
    NormalForm,
    Normaliser,
    Some,
    all_of,
    literals_in,
)
from planner.validation.semantics.objects import ObjectsByType
from planner.validation.semantics.state import CheckerState


class PreparedAxiom(NamedTuple):
    head: LiftedFact
    body: NormalForm
    joins: Joins

    def search(self, body: NormalForm) -> tuple[LiftedFact, BindingSearch]:
        return self.head, self.joins.search(body, frozenset(), self.head[1:])


class RecursiveGroup:
    def __init__(self, rules: list[PreparedAxiom]) -> None:
        self._predicates = {rule.head[0] for rule in rules}
        self._first_round = [rule.search(rule.body) for rule in rules]
        self._later_rounds = [
            rule.search(all_of(parts))
            for rule in rules
            for parts in _using_newest(rule.body, self._predicates)
        ]

    def derive(self, state: CheckerState) -> None:
        known = FactSet()
        state.derived.update(dict.fromkeys(self._predicates, known))
        searches = self._first_round
        while newest := {
            fact: None
            for head, search in searches
            for binding in search(state, {})
            if (fact := ground(head, binding)) not in known.facts
        }:
            state.poll()
            known.change((), newest)
            state.derived[NEWEST] = FactSet(newest)
            searches = self._later_rounds
        state.derived.pop(NEWEST, None)


def _using_newest(node: NormalForm, group: Container[str]) -> Iterator[list[NormalForm]]:
    """Yields conjunctions that cover every way in which the newest facts can make the node true."""
    match node:
        case LiteralNode():
            if node.table in group:
                yield [node._replace(table=NEWEST)]
        case AllOf():
            for position, part in enumerate(node.parts):
                for parts in _using_newest(part, group):
                    yield [*parts, *node.parts[:position], *node.parts[position + 1 :]]
        case AnyOf():
            for part in node.parts:
                yield from _using_newest(part, group)
        case Some():
            yield from _using_newest(node.body, group)
        case Never():
            if any(found.table in group for found in literals_in(node)):
                yield [node]  # recursion through `forall`: any new fact may be the last one needed
        case _:
            assert_never(node)


class DerivedPredicates:
    def __init__(self, axioms: Iterable[Axiom], objects: ObjectsByType) -> None:
        self._rules: dict[str, list[PreparedAxiom]] = {}
        for axiom in axioms:
            normaliser = Normaliser(objects, axiom.parameters)
            head = (axiom.predicate, *(parameter.name for parameter in axiom.parameters))
            rule = PreparedAxiom(head, normaliser.node(axiom.body, {}), Joins(normaliser.ranges))
            self._rules.setdefault(axiom.predicate, []).append(rule)
        uses = {
            predicate: {found.table for rule in rules for found in literals_in(rule.body)}
            for predicate, rules in self._rules.items()
        }
        self.depends_on = {predicate: _reachable(predicate, uses) for predicate in uses}
        self._groups: dict[frozenset[str], RecursiveGroup] = {}

    def of(self, predicate: str) -> Iterable[PreparedAxiom]:
        return self._rules.get(predicate, ())

    def derive(self, predicate: str, state: CheckerState) -> None:
        # Two predicates are in one group if they depend on the same ones, themselves included.
        # A lower group depends on fewer.
        needed = [name for name in self.depends_on[predicate] if name in self._rules]
        for name in sorted(needed, key=lambda name: len(self.depends_on[name])):
            if name not in state.derived:
                self._group(self.depends_on[name]).derive(state)

    def _group(self, key: frozenset[str]) -> RecursiveGroup:
        if key not in self._groups:
            members = [name for name, below in self.depends_on.items() if below == key]
            self._groups[key] = RecursiveGroup(
                [rule for name in members for rule in self._rules[name]]
            )
        return self._groups[key]


def _reachable(start: str, uses: dict[str, set[str]]) -> frozenset[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = uses.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return frozenset(found)
