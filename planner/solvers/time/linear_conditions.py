"""Runs a plan whose durations are unknown, and collects what its conditions ask of them."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import islice, product
from typing import assert_never

from planner.grounding.expressions.forms import (
    NO_VALUE,
    Form,
    Linear,
    combined,
    linear_sum,
    value_of,
)
from planner.model.definitions import Problem
from planner.model.formulas import (
    DURATION,
    EQUALS,
    Add,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Effect,
    Exists,
    Expression,
    Forall,
    ForEach,
    Formula,
    Imply,
    Not,
    Or,
    SimpleEffect,
    Update,
    When,
)
from planner.model.traversal import result_of
from planner.support.meter import Meter
from planner.support.numbers import Rational
from planner.transforms.constraints.formulas import Binding, Instances
from planner.transforms.time.ranges import OPPOSITES

Inequality = tuple[Linear, bool]  # a form that must be at least 0, and whether more than 0
Ways = list[list[Inequality]]  # a disjunction of conjunctions

_MOST_WAYS = 8
_ALWAYS: Ways = [[]]

_Key = tuple[str, ...]


def all_of(parts: Iterable[Ways]) -> Ways:
    """Returns the first few ways to meet all the parts."""
    choices = islice(product(*parts), _MOST_WAYS)
    return [[each for way in choice for each in way] for choice in choices]


def _any_of(parts: Iterable[Ways]) -> Ways:
    ways = [way for part in parts for way in part]
    return _ALWAYS if [] in ways else ways[:_MOST_WAYS]


def _key(name: str, terms: Iterable[str], binding: Binding) -> _Key:
    return name, *(binding.get(term, term) for term in terms)


class SymbolicState:
    """Holds a state whose values are linear forms over unknowns, as `duration` is for `?duration`.

    `needs` collects the conditions so far. If the condition of a conditional effect can hold, it is
    required to hold. A product or a quotient of unknowns is replaced by its tangent at `point`,
    which has a value for each unknown. That sets `is_approximate`.
    """

    def __init__(
        self, problem: Problem, instances: Instances, point: Sequence[Rational], meter: Meter
    ) -> None:
        self.is_approximate, self._point = False, point
        self.needs: list[Ways] = []
        self.duration: Form = NO_VALUE
        self._problem, self._instances, self._meter = problem, instances, meter
        self._atoms = {(atom.predicate, *atom.terms) for atom in problem.init}
        self._values: dict[_Key, Form] = {}
        self._derived = {axiom.predicate for axiom in problem.domain.axioms}
        self._deriving: set[_Key] = set()
        meter.spend(100 * len(self._atoms))

    def value(self, expression: Expression, binding: Binding) -> Form:
        if isinstance(expression, Fraction):
            return Linear((), expression)
        if isinstance(expression, Arithmetic):
            operands = [self.value(each, binding) for each in expression.operands]
            return (
                reduce(partial(self._combined, expression.operator), operands)
                if expression.operator in "*/"
                else combined(expression.operator, operands)
            )
        if expression.function == DURATION:
            return self.duration
        key = _key(expression.function, expression.terms, binding)
        initial = self._problem.values.get(key)
        return self._values.get(key, NO_VALUE if initial is None else Linear((), initial))

    def _combined(self, operator: str, left: Form, right: Form) -> Form:
        """Returns a product or a quotient, which is linear or has no value."""
        exact = combined(operator, [left, right])
        if isinstance(exact, Linear) or not (
            isinstance(left, Linear) and isinstance(right, Linear)
        ):
            return exact
        a, b = (Fraction(value_of(each, self._point.__getitem__) or 0) for each in (left, right))
        self.is_approximate = True
        if operator == "*":
            return linear_sum([left.times(b), right.times(a), Linear((), -a * b)])
        if b == 0:
            return NO_VALUE
        return linear_sum([left.times(1 / b), right.times(-a / b**2), Linear((), a / b)])

    def ways(self, formula: Formula, binding: Binding, truth: bool = True) -> Ways:
        """Returns the inequalities under which a formula has this truth value."""
        self._meter.spend(3000)
        match formula:
            case Atom():
                return self._of_atom(_key(formula.predicate, formula.terms, binding), truth)
            case Comparison():
                sides = [self.value(each, binding) for each in (formula.left, formula.right)]
                relations = (formula.relation,) if truth else OPPOSITES[formula.relation]
                return _any_of(_compared(combined("-", sides), each) for each in relations)
            case Not():
                return self.ways(formula.body, binding, not truth)
            case Imply():
                premise = Not(formula.span, formula.premise)
                return self.ways(Or(formula.span, (premise, formula.conclusion)), binding, truth)
            case And() | Or():
                parts = [self.ways(each, binding, truth) for each in formula.parts]
            case Exists() | Forall():
                bindings = self._instances.bindings(formula.variables, binding)
                parts = [self.ways(formula.body, each, truth) for each in bindings]
            case _:
                assert_never(formula)
        return (all_of if isinstance(formula, And | Forall) == truth else _any_of)(parts)

    def _of_atom(self, key: _Key, truth: bool) -> Ways:
        if key[0] not in self._derived or key in self._deriving:
            holds = key[1] == key[2] if key[0] == EQUALS else key in self._atoms
            return _ALWAYS if holds == truth else []
        self._deriving.add(key)
        parts = []
        for rule in (each for each in self._problem.domain.axioms if each.predicate == key[0]):
            names = (each.name for each in rule.parameters)
            parts.append(self.ways(rule.body, dict(zip(names, key[1:], strict=True)), truth))
        self._deriving.remove(key)
        return (_any_of if truth else all_of)(parts)

    def apply(self, effects: Iterable[tuple[Effect, Binding]]) -> None:
        """Makes the changes of one event."""
        adds, deletes, values = set[_Key](), set[_Key](), dict[_Key, Form]()
        for change, binding in (each for pair in effects for each in self._active(*pair)):
            if isinstance(change, Update):
                key = _key(change.target.function, change.target.terms, binding)
                value = self.value(result_of(change, change.target), binding)
                if key in values:  # increases and decreases add up
                    gain = combined("-", [value, self.value(change.target, binding)])
                    value = combined("+", [values[key], gain])
                values[key] = value
            else:
                key = _key(change.atom.predicate, change.atom.terms, binding)
                (adds if isinstance(change, Add) else deletes).add(key)
        self._atoms -= deletes
        self._atoms |= adds
        self._values |= values

    def _active(self, effect: Effect, binding: Binding) -> Iterator[tuple[SimpleEffect, Binding]]:
        if isinstance(effect, ForEach):
            bindings = list(self._instances.bindings(effect.variables, binding))
        elif isinstance(effect, When):
            bindings = [binding] if self.assume(effect.condition, binding) else []
        else:
            yield effect, binding
            return
        for inner, each in product(bindings, effect.effects):
            yield from self._active(each, inner)

    def assume(self, condition: Formula, binding: Binding) -> bool:
        """Returns whether a condition can hold, and if so, demands that it does."""
        ways = self.ways(condition, binding)
        self.needs += [ways] if ways else []
        return bool(ways)


def _compared(difference: Form, relation: str) -> Ways:
    """Returns the ways for a form to stand in this relation to 0."""
    if not isinstance(difference, Linear):
        return []
    forms = [
        difference.times(sign) for sign, other in ((1, "<"), (-1, ">")) if other not in relation
    ]
    is_strict = "=" not in relation
    if any(weight for _, weight in difference.terms):
        return [[(form, is_strict) for form in forms]]
    holds = all(form.constant > 0 if is_strict else form.constant >= 0 for form in forms)
    return _ALWAYS if holds else []
