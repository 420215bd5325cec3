"""Builds a Problem from its syntax: the initial state, the goal and the metric."""

from collections.abc import Iterable
from fractions import Fraction
from typing import assert_never

from planner.model.definitions import Domain, FunctionTerm, Problem
from planner.model.formulas import EQUALS, And, Atom, Formula, Not
from planner.model.source import Span
from planner.parsing.semantics.conditions import ConditionChecker
from planner.parsing.semantics.vocabulary import TOTAL_COST, Vocabulary
from planner.parsing.syntax.tree import (
    AndGroup,
    Definition,
    FunctionValue,
    InitEntry,
    Token,
    unparenthesised,
)

_AtomsByKey = dict[tuple[str, tuple[str, ...]], Atom]


class ProblemBuilder:
    def __init__(self, vocabulary: Vocabulary, domain: Domain) -> None:
        self._vocabulary = vocabulary
        self._domain = domain
        self._report = vocabulary.report
        self._checker = ConditionChecker(vocabulary, in_domain=False)
        self._true: _AtomsByKey = {}
        self._false: _AtomsByKey = {}
        self._values: dict[tuple[str, ...], Fraction] = {}
        self._value_spans: dict[tuple[str, ...], Span] = {}
        costs = [cost for action in domain.actions.values() for cost in action.costs]
        self._cost_functions = {c.function for c in costs if isinstance(c, FunctionTerm)}
        self._has_costs = bool(costs)

    def build(self, definition: Definition, broken: frozenset[str]) -> Problem:
        """Builds the problem. `broken` are the sections that were lost to a syntax error."""
        present = broken | {section.keyword for section in definition.sections}
        for keyword in (":domain", ":init", ":goal"):
            if keyword not in present and not (keyword == ":goal" and ":htn" in present):
                complain = self._report.error if keyword == ":goal" else self._report.warning
                complain(definition.span, f"the problem has no `{keyword}`")
        for name in definition.items(":domain"):
            self._check_domain_name(name)

        self._facts(definition.items(":init"))
        self._check_consistency()
        goals: list[Formula] = definition.items(":goal")
        for goal in goals:
            self._checker.condition(goal, {})
        minimises_cost = self._metric(definition)
        initial_cost = self._values.pop((TOTAL_COST,), Fraction(0))
        return Problem(
            definition.span,
            definition.name,
            self._domain,
            self._vocabulary.objects,
            tuple(self._true.values()),
            self._values,
            goals[0] if goals else And(definition.span, ()),
            minimises_cost,
            initial_cost if minimises_cost else Fraction(0),
        )

    def _check_domain_name(self, name: Token) -> None:
        domain = self._domain
        if name.text != domain.name:
            message = f"the problem names the domain `{name.text}`, not `{domain.name}`"
            self._report.warning(name.span, message, (domain.span, "the domain that was given"))

    def _facts(self, facts: Iterable[InitEntry]) -> None:
        for fact in facts:
            match fact:
                case Atom() if fact.predicate != EQUALS:
                    self._atom(fact, self._true)
                case Not(body=Atom() as atom) if atom.predicate != EQUALS:
                    self._atom(atom, self._false)
                case FunctionValue():
                    self._value(*fact)
                case AndGroup():
                    message = "`:init` should list its atoms with no `and` or `()` round them"
                    self._report.warning(fact.span, message)
                    self._facts(fact.parts)
                case Atom() | Not():
                    self._equation(fact)
                case _:
                    assert_never(fact)

    def _atom(self, atom: Atom, atoms: _AtomsByKey) -> None:
        self._checker.atom(atom, {})
        atoms.setdefault((atom.predicate, atom.terms), atom)
        if rule := self._vocabulary.derived.get(atom.predicate):
            message = f"`{atom.predicate}` is a derived predicate, so `:init` cannot set it"
            self._report.error(atom.span, message, (rule, "derived here"))

    def _check_consistency(self) -> None:
        for key, atom in self._false.items():
            if key in self._true:
                message = f"`{atom}` is both true and false in `:init`"
                self._report.error(atom.span, message, (self._true[key].span, "true here"))

    def _equation(self, fact: Atom | Not) -> None:
        if isinstance(fact, Atom) and len(fact.terms) == 2:
            term, number = unparenthesised(fact)
            if isinstance(number, Token):
                self._value(term, number)
                return
        message = "in `:init`, `=` gives a function a number, as in `(= (total-cost) 0)`"
        self._report.error(fact.span, message)

    def _value(self, term: FunctionTerm, number: Token) -> None:
        self._vocabulary.budget.poll()
        self._checker.function_term(term, {})
        value = self._checker.number(number)
        is_cost = term.function in self._cost_functions or term.function == TOTAL_COST
        if is_cost and value.numerator < 0:
            message = f"a cost cannot be negative, but `{term}` is {number.text}"
            self._report.error(number.span, message, kind=("negative", term.function))
        key = (term.function, *term.terms)
        if key not in self._values:
            self._values[key], self._value_spans[key] = value, term.span
        elif self._values[key] != value:
            related = (self._value_spans[key], "the first is here")
            self._report.error(term.span, f"`{term}` is given two different values", related)

    def _metric(self, definition: Definition) -> bool:
        """Checks the metric, and returns whether the problem minimises total-cost."""
        report, metrics = self._report, definition.all(":metric")
        for metric in metrics:
            _, term = metric.items
            if term.function == TOTAL_COST:
                self._checker.function_term(term, {})
            elif term.function in ("total-time", *self._vocabulary.functions):
                report.unsupported(term.word_spans()[0], "metrics other than total-cost")
            else:
                report.undeclared(term.word_spans()[0], "function", term.function, [TOTAL_COST])
        if report.has_errors:
            return False
        if metrics and not self._has_costs:
            message = "no action increases total-cost, so every action is free"
            report.warning(metrics[0].span, message)
        if self._has_costs and not metrics:
            message = (
                "the actions have costs but the problem has no `(:metric minimize (total-cost))`, "
                "so each action costs 1"
            )
            report.warning(definition.span, message)
        return bool(metrics)
