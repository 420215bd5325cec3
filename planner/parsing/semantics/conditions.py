"""Checks the names, arities and types in atoms, function terms and conditions."""

from collections.abc import Mapping
from fractions import Fraction
from typing import assert_never

from planner.model.declarations import Signature
from planner.model.definitions import FunctionTerm
from planner.model.formulas import (
    EQUALS,
    ROOT_TYPE,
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
    parenthesised,
    typed_list,
)
from planner.model.source import Span
from planner.parsing.semantics.vocabulary import TOTAL_COST, Vocabulary
from planner.parsing.syntax.tree import Token

MAX_DIGITS = 100

VisibleVariables = Mapping[str, TypedName]

_CONNECTIVES = ("and", "or", "not", "imply", "when", "forall", "exists")
_ASSIGNMENTS = ("assign", "increase", "decrease", "scale-up", "scale-down")


class ConditionChecker:
    """Checks the formulas of one file: a domain if `in_domain`, and otherwise a problem."""

    def __init__(self, vocabulary: Vocabulary, in_domain: bool) -> None:
        self._vocabulary = vocabulary
        self._report = vocabulary.report
        self._in_domain = in_domain
        self._objects = dict(vocabulary.constants) if in_domain else vocabulary.objects
        self._fits: dict[tuple[bool, tuple[str, ...], tuple[str, ...]], bool] = {}
        self._left_to_problem: set[str] = set()

    def bind(self, variables: tuple[TypedName, ...], outer: VisibleVariables) -> VisibleVariables:
        """Returns the scope inside a list of parameters or quantified variables."""
        self._vocabulary.check_types(variables)
        inner: dict[str, TypedName] = {}
        for variable in variables:
            first = inner.setdefault(variable.name, variable)
            if first is not variable:
                message = f"variable `{variable.name}` is declared twice"
                self._report.error(variable.span, message, (first.span, "first declared here"))
        return {**outer, **inner}

    def condition(self, formula: Formula, scope: VisibleVariables) -> None:
        need = self._vocabulary.need
        match formula:
            case Atom():
                self.atom(formula, scope)
            case And(parts=parts) | Or(parts=parts):
                if isinstance(formula, Or):
                    need(":disjunctive-preconditions", formula.span, "`or`")
                for part in parts:
                    self.condition(part, scope)
            case Not(body=body):
                if not (isinstance(body, Atom) and body.predicate == EQUALS):
                    need(":negative-preconditions", formula.span, "`not` in a condition")
                self.condition(body, scope)
            case Imply():
                need(":disjunctive-preconditions", formula.span, "`imply`")
                self.condition(formula.premise, scope)
                self.condition(formula.conclusion, scope)
            case Exists():
                need(":existential-preconditions", formula.span, "`exists`")
                self.condition(formula.body, self.bind(formula.variables, scope))
            case Forall():
                need(":universal-preconditions", formula.span, "`forall` in a condition")
                self.condition(formula.body, self.bind(formula.variables, scope))
            case _:
                assert_never(formula)

    def atom(self, atom: Atom, scope: VisibleVariables) -> None:
        self._vocabulary.budget.poll()
        signature = self._vocabulary.predicates.get(atom.predicate)
        if signature is not None:
            self.arguments(atom, signature, scope)
        elif atom.predicate == EQUALS:
            self._vocabulary.need(":equality", atom.span, "`=`")
            self.equality(atom, scope)
        else:
            self._unknown_predicate(atom, scope)

    def function_term(self, term: FunctionTerm, scope: VisibleVariables) -> None:
        functions = self._vocabulary.functions
        if term.function in functions:
            self.arguments(term, functions[term.function], scope)
        elif term.function != TOTAL_COST:
            self._report.undeclared(term.word_spans()[0], "function", term.function, functions)
        elif term.terms:
            self._report.error(term.span, "`total-cost` takes no arguments")

    def number(self, token: Token) -> Fraction:
        if len(token.text) > MAX_DIGITS:
            self._report.error(token.span, f"a number may have at most {MAX_DIGITS} digits")
            return Fraction(0)
        return Fraction(int(token.text) if token.text.isdecimal() else token.text)

    def arguments(
        self, use: Atom | FunctionTerm, signature: Signature, scope: VisibleVariables
    ) -> None:
        """Checks the number of arguments, and their types.

        An object must have the declared type. A variable's type need only overlap it.
        """
        terms, count = use.terms, len(signature.parameters)
        if len(terms) != count:
            plural = "" if count == 1 else "s"
            message = f"`{signature.name}` takes {count} argument{plural}, not {len(terms)}"
            self._report.error(use.span, message, _declaration(signature))
            self._terms(use, scope)
            return
        spans: list[Span] | None = None  # worked out only if something is wrong
        for index, parameter in enumerate(signature.parameters):
            term, wanted = terms[index], parameter.types
            given = self._objects.get(term) or scope.get(term)
            if given is not None and (given.types == wanted or self._fit(given, wanted)):
                continue
            spans = spans or use.word_spans()[1:]
            given = given or self._unknown(spans[index], term, scope)
            if given is not None and not self._fit(given, wanted):
                message = (
                    f"argument {index + 1} of `{signature.name}` must be of type "
                    f"`{parameter.type_name}`, but `{term}` is of type `{given.type_name}`"
                )
                kind = (signature.name, index, given.types)
                self._report.error(spans[index], message, _declaration(signature), kind)

    def _fit(self, given: TypedName, wanted: tuple[str, ...]) -> bool:
        key = (is_variable(given.name), given.types, wanted)
        if key not in self._fits:
            vocabulary = self._vocabulary
            self._fits[key] = vocabulary.is_within(given.types, wanted) or (
                is_variable(given.name) and vocabulary.overlaps(given.types, wanted)
            )
        return self._fits[key]

    def _terms(self, use: Atom | FunctionTerm, scope: VisibleVariables) -> None:
        for term, span in zip(use.terms, use.word_spans()[1:], strict=True):
            self._vocabulary.budget.poll()
            if term not in self._objects and term not in scope:
                self._unknown(span, term, scope)

    def _is_function(self, term: str) -> bool:
        is_declared = term in self._vocabulary.functions or term == TOTAL_COST
        return is_declared and term not in self._vocabulary.objects

    def equality(self, atom: Atom, scope: VisibleVariables) -> None:
        if any(map(self._is_function, atom.terms)):
            self._report.unsupported(atom.word_spans()[0], "numeric conditions")
            return
        if len(atom.terms) != 2:
            self._report.error(atom.span, f"`=` takes 2 arguments, not {len(atom.terms)}")
        self._terms(atom, scope)

    def _unknown_predicate(self, atom: Atom, scope: VisibleVariables) -> None:
        name, span, vocabulary = atom.predicate, atom.span, self._vocabulary
        name_span = atom.word_spans()[0]
        if name in _ASSIGNMENTS and any(map(self._is_function, atom.terms)):
            self._report.unsupported(name_span, "numeric effects")
        elif name in _CONNECTIVES:
            self._report.error(span, f"`{name}` needs formulas, each in its own parentheses")
        elif name in vocabulary.functions:
            related = _declaration(vocabulary.functions[name])
            self._report.error(span, f"`{name}` is a function, not a predicate", related)
        elif name in vocabulary.types and name != ROOT_TYPE and len(atom.terms) == 1:
            message = f"undeclared predicate `{name}`; it is a type, which is given as `x - {name}`"
            self._report.error(name_span, message)
        else:
            self._report.undeclared(name_span, "predicate", name, vocabulary.predicates)
            self._terms(atom, scope)

    def _unknown(self, span: Span, term: str, scope: VisibleVariables) -> TypedName | None:
        """Reports a term that its file does not declare. Gives the problem's object, if any."""
        report, vocabulary = self._report, self._vocabulary
        if is_variable(term):
            self._unknown_variable(span, term, scope)
        elif term in vocabulary.objects:
            self._objects[term] = declared = vocabulary.objects[term]
            message = f"`{term}` is an object of the problem; declare it in `:constants`"
            if f"?{term}" in scope:
                message += f", or did you mean `?{term}`?"
            report.warning(span, message, (declared.span, "declared here"))
            return declared
        elif f"?{term}" in scope:
            message = f"undeclared object `{term}`; did you mean `?{term}`?"
            report.error(span, message)
        elif vocabulary.has_problem:
            report.undeclared(span, "object", term, vocabulary.objects)
        elif term not in self._left_to_problem:
            self._left_to_problem.add(term)
            message = f"`{term}` is not in `:constants`, so each problem must declare it"
            report.warning(span, message)
        return None

    def _unknown_variable(self, span: Span, term: str, scope: VisibleVariables) -> None:
        message = f"undeclared variable `{term}`"
        for variable in scope.values():
            type_name = variable.name.removeprefix(f"{term}-")
            if type_name in self._vocabulary.types:
                message += f"; `{variable.name}` is one name, so write `{term} - {type_name}`"
                self._report.error(span, message, (variable.span, "declared here"))
                return
        if self._in_domain or scope:
            self._report.undeclared(span, "variable", term, scope)
        else:
            hint = f"; did you mean `{term[1:]}`?" if term[1:] in self._objects else ""
            self._report.error(span, f"{message} where an object belongs{hint}")


def _declaration(signature: Signature) -> tuple[Span, str]:
    declared = parenthesised(signature.name, *typed_list(signature.parameters))
    return signature.span, f"declared as `{declared}`"
