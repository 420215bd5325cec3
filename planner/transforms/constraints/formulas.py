"""Instantiates the formulas of constraints, and regresses them through an action's effects."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from math import prod
from typing import assert_never

from planner.model.definitions import Problem
from planner.model.formulas import (
    EQUALS,
    Add,
    And,
    Atom,
    Comparison,
    Delete,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    TypedName,
    Update,
    When,
    conjuncts,
    is_variable,
)
from planner.model.source import Source, Span
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import (
    all_effects,
    flattened,
    signed_leaves,
    substitute,
    target_of,
    terms_read,
)

Binding = Mapping[str, str]
_Objects = tuple[str, ...]

NOWHERE = Span(Source("<constraints>", ""), 0, 0)
TRUE, FALSE = And(NOWHERE, ()), Or(NOWHERE, ())


def _junction(kind: type[And | Or], parts: Iterable[Formula]) -> Formula:
    kept: dict[Formula, None] = {}
    for part in parts:
        if part == (FALSE if kind is And else TRUE):
            return part
        kept.update(dict.fromkeys(part.parts if isinstance(part, kind) else [part]))
    return next(iter(kept)) if len(kept) == 1 else kind(NOWHERE, tuple(kept))


def all_of(*parts: Formula) -> Formula:
    return _junction(And, parts)


def any_of(*parts: Formula) -> Formula:
    return _junction(Or, parts)


def negated(formula: Formula) -> Formula:
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return formula.body if isinstance(formula, Not) else Not(formula.span, formula)


def _equal(one: str, other: str) -> Formula:
    if one == other or not (is_variable(one) or is_variable(other)):
        return TRUE if one == other else FALSE
    return Atom(NOWHERE, EQUALS, (one, other))


def simplified(
    formula: Formula,
    leaf: Callable[[Atom | Comparison], Formula],
    quantifier: Callable[[Exists | Forall], Formula] = lambda kept: kept,
) -> Formula:
    """Replaces each leaf and quantifier, and takes out the parts that have become true or false."""
    inner = partial(simplified, leaf=leaf, quantifier=quantifier)
    match formula:
        case Atom() | Comparison():
            return leaf(formula)
        case Not():
            return negated(inner(formula.body))
        case And() | Or():
            return _junction(type(formula), map(inner, formula.parts))
        case Imply():
            return any_of(negated(inner(formula.premise)), inner(formula.conclusion))
        case Exists() | Forall():
            body = inner(formula.body)
            is_settled = body == (FALSE if isinstance(formula, Exists) else TRUE)
            return body if is_settled else quantifier(replace(formula, body=body))
        case _:
            assert_never(formula)


def subject(leaf: Atom | FunctionTerm) -> tuple[bool, str]:
    return (True, leaf.predicate) if isinstance(leaf, Atom) else (False, leaf.function)


def changes(effects: Iterable[Effect]) -> Iterator[tuple[Atom | FunctionTerm, frozenset[str]]]:
    """Yields what the effects may change, with the variables of the `forall`s round each."""
    for effect, variables, _ in flattened(effects):
        yield target_of(effect), frozenset(each.name for each in variables)


def reads(formulas: Iterable[Formula]) -> Iterator[Atom | FunctionTerm]:
    for leaf, _ in (each for formula in formulas for each in signed_leaves(formula)):
        yield from [leaf] if isinstance(leaf, Atom) else terms_read(leaf)


def _needed(formula: Formula, truth: bool) -> Iterator[Atom]:
    """Yields atoms that hold wherever a simplified formula has this truth."""
    match formula:
        case Atom() if truth:
            yield formula
        case Not():
            yield from _needed(formula.body, not truth)
        case And() | Or() if isinstance(formula, And) == truth:
            yield from (atom for part in formula.parts for atom in _needed(part, truth))
        case Atom() | Comparison() | And() | Or() | Imply() | Exists() | Forall():
            pass
        case _:
            assert_never(formula)


class Instances:
    """Makes the ground formulas of one problem, without the atoms that never change."""

    def __init__(self, problem: Problem, poll: Callable[[], None]) -> None:
        self.derived = {subject(Atom(a.span, a.predicate, ())) for a in problem.domain.axioms}
        self._changing = {subject(what) for what, _ in changes(all_effects(problem))} | self.derived
        self.poll, self._init = poll, dict.fromkeys(problem.init)
        self._objects, self._index = ObjectsByType(problem).of_type, cache(self._index_of)

    def _index_of(self, predicate: str, columns: tuple[int, ...]) -> dict[_Objects, list[Atom]]:
        index: dict[_Objects, list[Atom]] = {}
        for atom in (each for each in self._init if each.predicate == predicate):
            index.setdefault(tuple(atom.terms[column] for column in columns), []).append(atom)
        return index

    def bindings(self, variables: Sequence[TypedName], outer: Binding) -> Iterator[Binding]:
        names = [each.name for each in variables]
        for values in product(*(self._objects(each.types) for each in variables)):
            self.poll()
            yield {**outer, **dict(zip(names, values, strict=True))}

    def of(self, formula: Formula, binding: Binding) -> Formula:
        """Substitutes the objects, and renames quantified variables apart from parameters."""
        return simplified(
            substitute(formula, binding, "/inner"), self._unless_static, self._if_guarded
        )

    def conjuncts(self, formula: Formula) -> Iterator[Formula]:
        """Splits an instance at each outer `and`, and over the first variable of a `forall`."""
        for part in conjuncts(formula):
            if not isinstance(part, Forall) or not part.variables:
                yield part
                continue
            first, *rest = part.variables
            body = replace(part, variables=tuple(rest)) if rest else part.body
            yield from (self.of(body, binding) for binding in self.bindings([first], {}))

    def size(self, formula: Formula) -> int:
        """Returns how many leaves the formula has, once its quantifiers are written out."""
        match formula:
            case And() | Or():
                return sum(map(self.size, formula.parts))
            case Not():
                return self.size(formula.body)
            case Exists() | Forall():
                ranges = (len(self._objects(each.types)) for each in formula.variables)
                return prod(ranges) * self.size(formula.body)
            case Imply():
                return self.size(formula.premise) + self.size(formula.conclusion)
            case Atom() | Comparison():
                return 1
            case _:
                assert_never(formula)

    def _if_guarded(self, formula: Exists | Forall) -> Formula:
        """Expands a quantifier if a static atom with a constant limits the instances that matter.

        The atoms then have objects for arguments, so fewer actions can affect the formula.
        """
        types = {each.name: each.types for each in formula.variables}
        kind = Or if isinstance(formula, Exists) else And
        for atom in _needed(formula.body, kind is Or):
            if subject(atom) in self._changing:
                continue
            known = {i: term for i, term in enumerate(atom.terms) if not is_variable(term)}
            names = set(filter(is_variable, atom.terms))
            if atom.predicate == EQUALS or not known or not names <= types.keys():
                continue
            rest = tuple(each for each in formula.variables if each.name not in names)
            body = replace(formula, variables=rest) if rest else formula.body
            instances = []
            for row in self._index(atom.predicate, tuple(known)).get(tuple(known.values()), ()):
                self.poll()
                binding = {t: o for t, o in zip(atom.terms, row.terms, strict=True) if t in names}
                if all(value in self._objects(types[name]) for name, value in binding.items()):
                    instances.append(self.of(body, binding))
            return _junction(kind, instances)
        return formula

    def _unless_static(self, leaf: Atom | Comparison) -> Formula:
        if isinstance(leaf, Comparison) or subject(leaf) in self._changing:
            return leaf
        if leaf.predicate == EQUALS:
            return _equal(*leaf.terms)
        return leaf if any(map(is_variable, leaf.terms)) else TRUE if leaf in self._init else FALSE


def touches(effects: Iterable[Effect], read: Iterable[Atom | FunctionTerm]) -> Formula:
    """Returns a condition on an action's parameters that holds if it may change what is read."""
    ways = []
    for (what, quantified), leaf in product(changes(effects), read):
        if subject(what) == subject(leaf):
            pairs = zip(what.terms, leaf.terms, strict=True)
            known = (
                pair for pair in pairs if pair[0] not in quantified and not is_variable(pair[1])
            )
            ways.append(all_of(*(_equal(*pair) for pair in known)))
    return any_of(*ways)


def regressed(formula: Formula, effects: Sequence[Effect]) -> Formula:
    """Returns what must hold before the effects, for a formula of basic atoms to hold after."""

    def before(leaf: Atom | Comparison) -> Formula:
        assert isinstance(leaf, Atom)
        stays = all_of(leaf, negated(_causes(effects, Delete, leaf)))
        return any_of(_causes(effects, Add, leaf), stays)

    return simplified(formula, before)


def _causes(effects: Iterable[Effect], kind: type[Add | Delete], atom: Atom) -> Formula:
    """Returns the condition under which the effects add the atom, or delete it."""
    ways = []
    for effect in effects:
        match effect:
            case Add() | Delete() | Update():
                if isinstance(effect, kind) and effect.atom.predicate == atom.predicate:
                    ways.append(all_of(*map(_equal, effect.atom.terms, atom.terms)))
            case When():
                if (inner := _causes(effect.effects, kind, atom)) != FALSE:
                    ways.append(all_of(effect.condition, inner))
            case ForEach():
                if (inner := _causes(effect.effects, kind, atom)) != FALSE:
                    ways.append(Exists(effect.span, effect.variables, inner))
            case _:
                assert_never(effect)
    return any_of(*ways)
