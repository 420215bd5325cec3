"""The steps of a policy as ground conditions and effects, over numbered atoms.

A *state* is an integer, with a bit for each atom that is true.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import assert_never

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
    Imply,
    Not,
    Or,
    TypedName,
    Update,
    When,
)
from planner.model.traversal import open_atoms
from planner.model.uncertainty import OneOf
from planner.support.budget import Budget
from planner.support.records import NamedTuple
from planner.validation.semantics.facts import Fact, Substitution, as_tuple, ground
from planner.validation.semantics.prepared import PreparedProblem


class Test(NamedTuple):
    """A conjunction: the atoms that must be true, those that must be false, and disjunctions."""

    true: int = 0
    false: int = 0
    disjunctions: "tuple[tuple[Test, ...], ...]" = ()

    def holds(self, state: int) -> bool:
        if state & self.true != self.true or state & self.false:
            return False
        return all(any(each.holds(state) for each in some) for some in self.disjunctions)

    @property
    def reads(self) -> int:
        return self.true | self.false | union(t.reads for some in self.disjunctions for t in some)


ALWAYS, NEVER = Test(), Test(disjunctions=((),))

# The chance of each pair of atoms deleted and atoms added. It is None where none is given.
Outcomes = dict[tuple[int, int], Fraction | None]


class Change(NamedTuple):
    """Effects: sure ones, those under a condition, and the branches of each `oneof`."""

    deletes: int
    adds: int
    conditional: "list[tuple[Test, Change]]"
    choices: "list[list[tuple[Fraction | None, Change]]]"

    def outcomes(self, state: int, budget: Budget) -> Outcomes:
        found: Outcomes = {(self.deletes, self.adds): Fraction(1)}
        for test, change in self.conditional:
            if test.holds(state):
                found = _together(found, change.outcomes(state, budget).items(), budget)
        for branches in self.choices:
            possible = [
                (pair, _times(chance, inner))
                for chance, change in branches
                for pair, inner in change.outcomes(state, budget).items()
            ]
            found = _together(found, possible, budget)
        return found

    @property
    def reads(self) -> int:
        inner = [change.reads for branches in self.choices for _, change in branches]
        return union([*inner, *(test.reads | change.reads for test, change in self.conditional)])

    @property
    def overwrites(self) -> int:
        """The atoms whose new value never depends on their old one, unless they are read."""
        atoms = self.deletes | self.adds
        for branches in self.choices:
            atoms |= ~union(~change.overwrites for _, change in branches)
        return atoms


def union(masks: Iterable[int]) -> int:
    total = 0
    for mask in masks:
        total |= mask
    return total


def bits_of(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


def _times(one: Fraction | None, other: Fraction | None) -> Fraction | None:
    return None if one is None or other is None else one * other


def _together(
    found: Outcomes, more: Iterable[tuple[tuple[int, int], Fraction | None]], budget: Budget
) -> Outcomes:
    both: Outcomes = {}
    for (deletes, adds), chance in more:
        budget.poll()
        for (other_deletes, other_adds), other in found.items():
            pair, joint = (deletes | other_deletes, adds | other_adds), _times(chance, other)
            before = both.get(pair, Fraction(0))
            both[pair] = None if before is None or joint is None else before + joint
    return both


class Grounder:
    """Gives a bit to each atom that may vary, when it is first named."""

    def __init__(self, prepared: PreparedProblem, budget: Budget) -> None:
        self._prepared, self._budget, problem = prepared, budget, prepared.problem
        self.bit: dict[Fact, int] = {}
        self._facts: list[Fact] = []
        for atom in open_atoms(problem.doubts):
            self.bit[as_tuple(atom)] = 1 << len(self.bit)
        self.open = (1 << len(self.bit)) - 1
        self.listed = {as_tuple(atom) for atom in problem.init} - self.bit.keys()

    def known_start(self) -> int:
        """Returns the start without its open atoms. Call it when all has been grounded."""
        return union(bit for fact, bit in self.bit.items() if fact in self.listed)

    def facts(self, state: int) -> list[Fact]:
        if len(self._facts) < len(self.bit):
            self._facts = list(self.bit)
        return [self._facts[bit.bit_length() - 1] for bit in bits_of(state)]

    def test(self, formula: Formula, binding: Substitution, truth: bool = True) -> Test:
        match formula:
            case Atom():
                return self._literal(ground(as_tuple(formula), binding), truth)
            case Not():
                return self.test(formula.body, binding, not truth)
            case And() | Or():
                parts = [self.test(part, binding, truth) for part in formula.parts]
                return joined(parts, isinstance(formula, And) == truth)
            case Imply():
                premise = self.test(formula.premise, binding, not truth)
                return joined([premise, self.test(formula.conclusion, binding, truth)], not truth)
            case Exists() | Forall():
                bindings = self._extended(binding, formula.variables)
                parts = [self.test(formula.body, each, truth) for each in bindings]
                return joined(parts, isinstance(formula, Forall) == truth)
            case Comparison():
                raise AssertionError("an uncertain task has no numbers")
            case _:
                assert_never(formula)

    def _literal(self, fact: Fact, truth: bool) -> Test:
        if fact[0] == EQUALS:
            return ALWAYS if (fact[1] == fact[2]) == truth else NEVER
        if fact not in self.bit and fact[0] not in self._prepared.writers:
            return ALWAYS if (fact in self.listed) == truth else NEVER
        bit = self.bit.setdefault(fact, 1 << len(self.bit))
        return Test(true=bit) if truth else Test(false=bit)

    def _extended(
        self, binding: Substitution, variables: Sequence[TypedName]
    ) -> Iterator[Substitution]:
        for values in product(*(self._prepared.objects.of_type(each.types) for each in variables)):
            self._budget.poll()
            yield {**binding, **{v.name: value for v, value in zip(variables, values, strict=True)}}

    def change(self, effects: Iterable[Effect], binding: Substitution) -> Change:
        deletes = adds = 0
        whole, waiting = Change(0, 0, [], []), [(effect, binding) for effect in effects]
        for effect, scope in waiting:
            match effect:
                case Add():
                    adds |= self.test(effect.atom, scope).true
                case Delete():
                    deletes |= self.test(effect.atom, scope).true
                case OneOf():
                    branches = [(b.chance, self.change(b.effects, scope)) for b in effect.branches]
                    whole.choices.append(branches)
                case When():
                    if (test := self.test(effect.condition, scope)) != NEVER:
                        whole.conditional.append((test, self.change(effect.effects, scope)))
                case ForEach():
                    scopes = self._extended(scope, effect.variables)
                    waiting += [(inner, each) for each in scopes for inner in effect.effects]
                case Update():
                    raise AssertionError("an uncertain task has no numbers")
                case _:
                    assert_never(effect)
        return whole._replace(deletes=deletes, adds=adds)


def joined(parts: list[Test], is_conjunction: bool) -> Test:
    if not is_conjunction:
        some = tuple(part for part in parts if part != NEVER)
        return ALWAYS if ALWAYS in some else some[0] if len(some) == 1 else Test(0, 0, (some,))
    if NEVER in parts:
        return NEVER
    disjunctions = tuple(each for part in parts for each in part.disjunctions)
    return Test(union(p.true for p in parts), union(p.false for p in parts), disjunctions)
