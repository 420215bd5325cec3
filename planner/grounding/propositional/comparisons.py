"""Turns ground comparisons into atoms.

Each becomes one or two inequalities, and each distinct inequality is a derived helper atom. Its
axiom has an empty body, so whatever knows nothing of numbers takes it to be free. That is a
relaxation, which keeps the classical prunings and heuristics sound.
"""

from collections.abc import Iterable
from typing import NamedTuple

from planner.grounding.datalog.conditions import DEFINED, Compared
from planner.grounding.datalog.database import Binding
from planner.grounding.expressions.fluents import FluentUpdate, NumericFluents
from planner.grounding.expressions.forms import (
    NO_VALUE,
    ZERO,
    Form,
    Linear,
    combined,
    negative,
    value_of,
)
from planner.grounding.propositional.operators import Atoms, Operators


class Inequality(NamedTuple):
    """Says that a form is at least 0, or if `is_strict`, above 0."""

    form: Form
    is_strict: bool


class Comparisons:
    """Gives the literals of comparisons. `inequality_of` has the inequality of each such atom."""

    def __init__(self, fluents: NumericFluents, atoms: Atoms) -> None:
        self.fluents = fluents
        self.inequality_of: dict[int, Inequality] = {}
        self._atoms = atoms
        self._literals: dict[Inequality, tuple[int, ...] | None] = {}

    def alternatives(self, compared: Compared, binding: Binding) -> list[tuple[int, ...] | None]:
        """Returns conjunctions of literals, one of which holds just if the comparison does.

        None is a conjunction that never holds.
        """
        conjunctions = [list(map(self.literals, each)) for each in self._split(compared, binding)]
        return [
            None if None in parts else tuple({each: None for part in parts for each in part or ()})
            for parts in conjunctions
        ]

    def may_hold(self, compared: Compared, binding: Binding) -> bool:
        return any(
            all(self._fixed_truth(inequality) is not False for inequality in conjunction)
            for conjunction in self._split(compared, binding)
        )

    def literals(self, inequality: Inequality) -> tuple[int, ...] | None:
        """Returns the literal of an inequality, or () if it always holds, or None if never."""
        if inequality not in self._literals:
            form, is_strict = inequality
            reduced = (
                Inequality(form.reduced(), is_strict) if isinstance(form, Linear) else inequality
            )
            if reduced not in self._literals:
                self._literals[reduced] = self._new_literals(reduced)
            self._literals[inequality] = self._literals[reduced]
        return self._literals[inequality]

    def rate_literals(self, update: FluentUpdate, rises: bool) -> tuple[int, ...] | None:
        """Returns what must hold for an additive update to raise its fluent, or to lower it."""
        return self.literals(Inequality(update.amount if rises else negative(update.amount), True))

    def add_axioms(self, operators: Operators, updates: Iterable[FluentUpdate]) -> None:
        """Defines the atoms made so far, and those for the rates of these updates."""
        for update in updates:
            if update.is_additive:
                self.rate_literals(update, True)
                self.rate_literals(update, False)
        for atom in self.inequality_of:
            operators.add_axiom((), atom)

    def _new_literals(self, inequality: Inequality) -> tuple[int, ...] | None:
        if (truth := self._fixed_truth(inequality)) is not None:
            return () if truth else None
        atom = self._atoms.add_helper()
        self.inequality_of[atom] = inequality
        return (2 * atom,)

    def _split(self, compared: Compared, binding: Binding) -> list[list[Inequality]]:
        """Returns the comparison as a disjunction of conjunctions."""
        fluents, relation = self.fluents, compared.relation
        left = fluents.form(compared.left, binding)
        if relation == DEFINED:
            return [
                [] if fluents.is_total(left) else [Inequality(combined("*", [ZERO, left]), False)]
            ]
        excess = fluents.tidied(combined("-", [left, fluents.form(compared.right, binding)]))
        is_strict = relation in ("<", ">", "!=")
        above, below = Inequality(excess, is_strict), Inequality(negative(excess), is_strict)
        if relation in ("=", "!="):
            return [[above], [below]] if is_strict else [[above, below]]
        return [[above if relation[0] == ">" else below]]

    def _fixed_truth(self, inequality: Inequality) -> bool | None:
        """Returns the truth of an inequality if no update can change it, and otherwise None."""
        form, fluents = inequality.form, self.fluents
        if form == NO_VALUE:
            return False
        start = value_of(form, fluents.initial.__getitem__)
        if start is None or not isinstance(form, Linear):
            return None
        holds = start > 0 if inequality.is_strict else start >= 0
        for fluent, weight in form.terms:
            if weight and fluent in (
                fluents.can_rise if (weight > 0) != holds else fluents.can_fall
            ):
                return None
        return holds
