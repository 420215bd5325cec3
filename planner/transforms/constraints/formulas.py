"""The formulas of constraints: their instances, and what an action does to them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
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
    is_variable,
)
from planner.model.source import Source, Span
from planner.model.subtypes import TypeHierarchy
from planner.model.traversal import signed_leaves, terms_read, with_terms

Binding = Mapping[str, str]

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


def simplified(formula: Formula, leaf: Callable[[Atom | Comparison], Formula]) -> Formula:
    """Replaces each leaf, and takes out the parts that have become true or false."""
    match formula:
        case Atom() | Comparison():
            return leaf(formula)
        case Not():
            return negated(simplified(formula.body, leaf))
        case And() | Or():
            return _junction(type(formula), (simplified(part, leaf) for part in formula.parts))
        case Imply():
            premise = simplified(formula.premise, leaf)
            return any_of(negated(premise), simplified(formula.conclusion, leaf))
        case Exists() | Forall():
            body = simplified(formula.body, leaf)
            is_settled = body == (FALSE if isinstance(formula, Exists) else TRUE)
            return body if is_settled else replace(formula, body=body)
        case _:
            assert_never(formula)


def bound(formula: Formula, binding: Binding) -> Formula:
    """Puts in the objects, and renames each quantified variable so that no action has its name."""
    match formula:
        case Atom():
            return replace(formula, terms=tuple(binding.get(t, t) for t in formula.terms))
        case Comparison():

            def term(old: FunctionTerm) -> FunctionTerm:
                return replace(old, terms=tuple(binding.get(t, t) for t in old.terms))

            left, right = with_terms(formula.left, term), with_terms(formula.right, term)
            return replace(formula, left=left, right=right)
        case Not():
            return replace(formula, body=bound(formula.body, binding))
        case And() | Or():
            return replace(formula, parts=tuple(bound(part, binding) for part in formula.parts))
        case Imply():
            premise, conclusion = formula.premise, formula.conclusion
            return Imply(formula.span, bound(premise, binding), bound(conclusion, binding))
        case Exists() | Forall():
            names = {each.name: f"{each.name}/inner" for each in formula.variables}
            variables = tuple(replace(each, name=names[each.name]) for each in formula.variables)
            return type(formula)(formula.span, variables, bound(formula.body, {**binding, **names}))
        case _:
            assert_never(formula)


def subject(leaf: Atom | FunctionTerm) -> tuple[bool, str]:
    return (True, leaf.predicate) if isinstance(leaf, Atom) else (False, leaf.function)


def changes(effects: Iterable[Effect]) -> Iterator[tuple[Atom | FunctionTerm, frozenset[str]]]:
    """Yields what the effects may change, with the variables of the `forall`s round each."""
    for effect in effects:
        match effect:
            case Add() | Delete():
                yield effect.atom, frozenset()
            case Update():
                yield effect.target, frozenset()
            case When():
                yield from changes(effect.effects)
            case ForEach():
                names = {each.name for each in effect.variables}
                yield from ((what, inner | names) for what, inner in changes(effect.effects))
            case _:
                assert_never(effect)


def reads(formulas: Iterable[Formula]) -> Iterator[Atom | FunctionTerm]:
    for leaf, _ in (each for formula in formulas for each in signed_leaves(formula)):
        yield from [leaf] if isinstance(leaf, Atom) else terms_read(leaf)


class Instances:
    """Makes the ground formulas of one problem, without the atoms that never change."""

    def __init__(self, problem: Problem, poll: Callable[[], None]) -> None:
        effects = [each for action in problem.domain.timeless_actions() for each in action.effects]
        effects += [each.effect for each in problem.timed_effects]
        self.derived = {subject(Atom(a.span, a.predicate, ())) for a in problem.domain.axioms}
        self._changing = {subject(what) for what, _ in changes(effects)} | self.derived
        self._problem, self._poll, self._init = problem, poll, set(problem.init)
        self._types = TypeHierarchy(problem.domain.types)

    def bindings(self, variables: Sequence[TypedName], outer: Binding) -> Iterator[Binding]:
        objects, names = self._problem.objects.values(), [each.name for each in variables]
        kinds = [self._types.descendants(each.types) for each in variables]
        ranges = [[o.name for o in objects if not below.isdisjoint(o.types)] for below in kinds]
        for values in product(*ranges):
            self._poll()
            yield {**outer, **dict(zip(names, values, strict=True))}

    def of(self, formula: Formula, binding: Binding) -> Formula:
        return simplified(bound(formula, binding), self._unless_static)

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
        if isinstance(effect, kind) and effect.atom.predicate == atom.predicate:
            ways.append(all_of(*map(_equal, effect.atom.terms, atom.terms)))
        elif isinstance(effect, When | ForEach):
            if (inner := _causes(effect.effects, kind, atom)) == FALSE:
                continue
            if isinstance(effect, When):
                ways.append(all_of(effect.condition, inner))
            else:
                ways.append(Exists(effect.span, effect.variables, inner))
    return any_of(*ways)
