"""Grounding of the conditions that are more than conjunctions of literals.

Static and unreachable atoms are evaluated away. Each disjunction that survives is named by a
derived helper atom, so the result is a conjunction of literals, and its size stays linear.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod
from typing import TYPE_CHECKING

from planner.grounding.datalog.conditions import Compared, Condition, Junction, Literal, Quantified
from planner.grounding.datalog.database import Binding, Database, Objects, bind
from planner.grounding.datalog.schemas import Program
from planner.grounding.propositional.operators import Atoms, Operators

if TYPE_CHECKING:
    from planner.grounding.propositional.cases import PartsByCase
    from planner.grounding.propositional.comparisons import Comparisons

_FEW_PARTS = 8  # of a junction, which are not worth an index

Conjunction = tuple[int, ...]  # of literals; where it may be None, that means false


class Residuals:
    def __init__(
        self, program: Program, database: Database, atoms: Atoms, comparisons: "Comparisons | None"
    ) -> None:
        self._comparisons = comparisons
        self._guards = program.guards
        self._database = database
        self._atoms = atoms
        self._known: dict[tuple[Condition, Objects], Conjunction | None] = {}
        self._by_case: dict[Junction, PartsByCase] = {}
        self._helpers: dict[tuple[Conjunction, ...], int] = {}
        self._alternatives: dict[int, tuple[Conjunction, ...]] = {}

    def ground(self, condition: Condition, binding: Binding) -> Conjunction | None:
        self._database.meter.spend(100)
        if isinstance(condition, Literal):
            return self._literal(condition, binding)
        key = (condition, bind(condition.free, binding))
        if key in self._known:
            return self._known[key]
        if isinstance(condition, Compared):
            assert self._comparisons is not None
            self._known[key] = self._any_of(self._comparisons.alternatives(condition, binding))
        else:
            parts = (self.ground(*instance) for instance in self.instances(condition, binding))
            self._known[key] = _all_of(parts) if condition.conjunctive else self._any_of(parts)
        return self._known[key]

    def instances(
        self, condition: Junction | Quantified, binding: Binding
    ) -> Iterator[tuple[Condition, Binding]]:
        """Returns the parts, or the instances, that can affect the value of the condition."""
        if isinstance(condition, Junction):
            return ((part, binding) for part in self._parts(condition, binding))
        inner = self._database.instances(condition.variables, self._guards[condition], binding)
        return ((condition.body, extended) for extended in inner)

    def _parts(self, junction: Junction, binding: Binding) -> Iterable[Condition]:
        if len(junction.parts) <= _FEW_PARTS or not junction.free:
            return junction.parts
        if junction not in self._by_case:
            from planner.grounding.propositional.cases import PartsByCase

            self._by_case[junction] = PartsByCase(junction)
        return self._by_case[junction].under(binding)

    def split(self, conjunction: Conjunction) -> list[Conjunction]:
        """Returns the conjunction with its disjunctions multiplied out, if copies are few."""
        choices = [self._alternatives.get(literal, ((literal,),)) for literal in conjunction]
        if prod(map(len, choices)) > self._database.meter.tuning.most_operator_copies:
            return [conjunction]
        return [tuple(chain(*choice)) for choice in product(*choices)]

    def add_axioms(self, operators: Operators) -> None:
        """Defines the helper atoms made so far."""
        for literal, alternatives in self._alternatives.items():
            self._database.meter.spend(50 * len(alternatives))
            for body in alternatives:
                operators.add_axiom(body, literal >> 1)

    def _literal(self, literal: Literal, binding: Binding) -> Conjunction | None:
        row = self._database.row_of(literal.predicate, bind(literal.terms, binding))
        if row is None or literal.predicate not in self._atoms.first:
            return () if (row is not None) == literal.positive else None
        return (2 * (self._atoms.first[literal.predicate] + row) + (not literal.positive),)

    def _any_of(self, parts: Iterable[Conjunction | None]) -> Conjunction | None:
        found = set()
        for part in parts:
            if part == ():
                return ()
            if part is not None:
                found.add(part)
        if len(found) <= 1:
            return found.pop() if found else None
        alternatives = tuple(sorted(found))
        if alternatives not in self._helpers:
            self._helpers[alternatives] = 2 * self._atoms.add_helper()
            self._alternatives[self._helpers[alternatives]] = alternatives
        return (self._helpers[alternatives],)


def _all_of(parts: Iterable[Conjunction | None]) -> Conjunction | None:
    literals: set[int] = set()
    for part in parts:
        if part is None:
            return None
        literals.update(part)
    return tuple(sorted(literals))
