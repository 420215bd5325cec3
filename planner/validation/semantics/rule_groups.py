"""The rules of predicates that depend on one another, compiled into joins."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import assert_never

from planner.model.subtypes import TypeMembers
from planner.support.records import NamedTuple
from planner.validation.semantics.facts import Fact, LiftedFact, Substitution, ground
from planner.validation.semantics.joins import NEWEST, BindingSearch, Joins
from planner.validation.semantics.normal_form import (
    AllOf,
    AnyOf,
    ComparisonNode,
    LiteralNode,
    Never,
    NormalForm,
    Some,
    all_of,
    literals_in,
)
from planner.validation.semantics.state import CheckerState

HeadSearch = tuple[LiftedFact, BindingSearch]

# What a proof rests on: the truth of single facts, and whole predicates and functions.
Support = list[Fact | str]
Prover = Callable[[CheckerState, Substitution, Callable[[Fact], bool]], Support | None]


class PreparedAxiom(NamedTuple):
    head: LiftedFact
    body: NormalForm
    ranges: Mapping[str, TypeMembers]

    def search(self, body: NormalForm) -> HeadSearch:
        return self.head, Joins(self.ranges).search(body, frozenset(), self.head[1:])


class RuleGroup:
    """A strongly connected component of the rules. It comes after the groups of a lower `level`.

    `inputs` are the other predicates that its rules use.
    """

    def __init__(self, level: int, rules: list[PreparedAxiom]) -> None:
        self.level = level
        self.predicates = dict.fromkeys(rule.head[0] for rule in rules)
        literals = [found for rule in rules for found in literals_in(rule.body)]
        self.inputs = {
            found.table: None for found in literals if found.table not in self.predicates
        }
        self.recurses_through_forall = any(
            found.table in self.predicates for rule in rules for found in _under_forall(rule.body)
        )
        self._rules = rules
        self._after_change: dict[str, list[HeadSearch]] = {}

    @cached_property
    def first_round(self) -> list[HeadSearch]:
        return [rule.search(rule.body) for rule in self._rules]

    @cached_property
    def later_rounds(self) -> list[HeadSearch]:
        return self._from_newest(self.predicates)

    def after_change(self, predicate: str) -> list[HeadSearch]:
        """Returns searches for the heads that may follow once the NEWEST facts have changed."""
        if predicate not in self._after_change:
            self._after_change[predicate] = self._from_newest([predicate])
        return self._after_change[predicate]

    def support_of(
        self, fact: Fact, state: CheckerState, is_usable: Callable[[Fact], bool]
    ) -> Support | None:
        """Returns the support of one rule that gives the fact from usable facts, if any does."""
        for rule, prover in self._provers[fact[0]]:
            binding = dict(zip(rule.head[1:], fact[1:], strict=True))
            fits = all(value in rule.ranges[variable] for variable, value in binding.items())
            if fits and (support := prover(state, binding, is_usable)) is not None:
                return support
        return None

    @cached_property
    def _provers(self) -> dict[str, list[tuple[PreparedAxiom, Prover]]]:
        provers: dict[str, list[tuple[PreparedAxiom, Prover]]] = {}
        for rule in self._rules:
            prover = _prover(rule.body, Joins(rule.ranges))
            provers.setdefault(rule.head[0], []).append((rule, prover))
        return provers

    def _from_newest(self, predicates: Container[str]) -> list[HeadSearch]:
        return [
            rule.search(all_of(parts))
            for rule in self._rules
            for parts in _using_newest(rule.body, predicates)
        ]


def _under_forall(node: NormalForm) -> Iterable[LiteralNode]:
    match node:
        case LiteralNode() | ComparisonNode():
            return []
        case AllOf() | AnyOf():
            return [found for part in node.parts for found in _under_forall(part)]
        case Some():
            return _under_forall(node.body)
        case Never():
            return literals_in(node)
        case _:
            assert_never(node)


def _using_newest(node: NormalForm, predicates: Container[str]) -> Iterator[list[NormalForm]]:
    """Yields conjunctions that cover every way in which the newest facts can make the node true."""
    match node:
        case LiteralNode():
            if node.table in predicates:
                yield [node._replace(table=NEWEST, positive=True)]
        case AllOf():
            for position, part in enumerate(node.parts):
                for parts in _using_newest(part, predicates):
                    yield [*parts, *node.parts[:position], *node.parts[position + 1 :]]
        case AnyOf():
            for part in node.parts:
                yield from _using_newest(part, predicates)
        case Some():
            yield from _using_newest(node.body, predicates)
        case Never() | ComparisonNode():
            if any(found.table in predicates for found in literals_in(node)):
                yield [node]  # under a `forall`, any new fact may be the last one needed
        case _:
            assert_never(node)


def _prover(node: NormalForm, joins: Joins) -> Prover:
    """Returns a function that gives the support of the node under a binding, or else None."""
    match node:
        case LiteralNode():
            test, lifted = joins.test(node), node.lifted
            return lambda state, binding, is_usable: (
                [fact]
                if test(state, binding) and is_usable(fact := ground(lifted, binding))
                else None
            )
        case Never() | ComparisonNode():
            test = joins.test(node)
            predicates: Support = [found.table for found in literals_in(node)]
            return lambda state, binding, _: predicates if test(state, binding) else None
        case AllOf():
            return _prover_of_all([_prover(part, joins) for part in node.parts])
        case AnyOf():
            provers = [_prover(part, joins) for part in node.parts]
            return lambda state, binding, is_usable: _first(
                prover(state, binding, is_usable) for prover in provers
            )
        case Some():
            search, prover = joins.search(node.body, node.free), _prover(node.body, joins)
            return lambda state, binding, is_usable: _first(
                prover(state, witness, is_usable) for witness in search(state, binding)
            )
        case _:
            assert_never(node)


def _prover_of_all(provers: list[Prover]) -> Prover:
    def prove(
        state: CheckerState, binding: Substitution, is_usable: Callable[[Fact], bool]
    ) -> Support | None:
        whole: Support = []
        for prover in provers:
            if (support := prover(state, binding, is_usable)) is None:
                return None
            whole += support
        return whole

    return prove


def _first(supports: Iterator[Support | None]) -> Support | None:
    return next((support for support in supports if support is not None), None)
