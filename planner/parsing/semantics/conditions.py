"""Checks the names, arities and types in atoms, function terms and conditions."""

from collections.abc import Mapping
from fractions import Fraction

from planner.model.definitions import FunctionTerm, Signature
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
)
from planner.model.source import Place
from planner.parsing.report import locate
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
        """The scope inside a list of parameters or quantified variables."""
        self._vocabulary.check_types(variables)
        inner: dict[str, TypedName] = {}
        for variable in variables:
            first = inner.setdefault(variable.name, variable)
            if first is not variable:
                message = f"variable `{variable.name}` is declared twice"
                self._report.error(variable.place, message, (first.place, "first declared here"))
        return {**outer, **inner}

    def condition(self, formula: Formula, scope: VisibleVariables) -> None:
        need = self._vocabulary.need
        match formula:
            case Atom():
                self.atom(formula, scope)
            case And(parts=parts) | Or(parts=parts):
                if isinstance(formula, Or):
                    need(":disjunctive-preconditions", formula.place, "`or`")
                for part in parts:
                    self.condition(part, scope)
            case Not(body=body):
                if not (isinstance(body, Atom) and body.predicate == EQUALS):
                    need(":negative-preconditions", formula.place, "`not` in a condition")
                self.condition(body, scope)
            case Imply():
                need(":disjunctive-preconditions", formula.place, "`imply`")
                self.condition(formula.premise, scope)
                self.condition(formula.conclusion, scope)
            case Exists():
                need(":existential-preconditions", formula.place, "`exists`")
                self.condition(formula.body, self.bind(formula.variables, scope))
            case Forall():
                need(":universal-preconditions", formula.place, "`forall` in a condition")
                self.condition(formula.body, self.bind(formula.variables, scope))

    def atom(self, atom: Atom, scope: VisibleVariables) -> None:
        self._vocabulary.budget.poll()
        signature = self._vocabulary.predicates.get(atom.predicate)
        if signature is not None:
            self.arguments(atom.place, signature, atom.terms, scope)
        elif atom.predicate == EQUALS:
            self._vocabulary.need(":equality", atom.place, "`=`")
            self.equality(atom, scope)
        else:
            self._unknown_predicate(atom, scope)

    def function_term(self, term: FunctionTerm, scope: VisibleVariables) -> None:
        functions = self._vocabulary.functions
        if term.function in functions:
            self.arguments(term.place, functions[term.function], term.terms, scope)
        elif term.function != TOTAL_COST:
            self._report.undeclared(term.place, "function", term.function, functions)
        elif term.terms:
            self._report.error(term.place, "`total-cost` takes no arguments")

    def number(self, token: Token) -> Fraction:
        if len(token.text) > MAX_DIGITS:
            self._report.error(token.place, f"a number may have at most {MAX_DIGITS} digits")
            return Fraction(0)
        return Fraction(int(token.text) if token.text.isdecimal() else token.text)

    def arguments(
        self, place: Place, signature: Signature, terms: tuple[str, ...], scope: VisibleVariables
    ) -> None:
        """An object must have the declared type. A variable's type need only overlap it."""
        if len(terms) != len(signature.parameters):
            count = len(signature.parameters)
            plural = "" if count == 1 else "s"
            message = f"`{signature.name}` takes {count} argument{plural}, not {len(terms)}"
            self._report.error(place, message, _declaration(signature))
            self._terms(place, terms, scope)
            return
        for index, parameter in enumerate(signature.parameters):
            term = terms[index]
            given = self._objects.get(term) or scope.get(term) or self._unknown(place, term, scope)
            if given is None or given.types == parameter.types:
                continue
            if not self._fit(given, parameter.types):
                message = (
                    f"argument {index + 1} of `{signature.name}` must be of type "
                    f"`{parameter.type_name}`, but `{term}` is of type `{given.type_name}`"
                )
                kind = (signature.name, index, given.types)
                at = locate(place, term, skip=index + 1)
                self._report.error(at, message, _declaration(signature), kind)

    def _fit(self, given: TypedName, wanted: tuple[str, ...]) -> bool:
        key = (is_variable(given.name), given.types, wanted)
        if key not in self._fits:
            vocabulary = self._vocabulary
            self._fits[key] = vocabulary.is_within(given.types, wanted) or (
                is_variable(given.name) and vocabulary.overlaps(given.types, wanted)
            )
        return self._fits[key]

    def _terms(self, place: Place, terms: tuple[str, ...], scope: VisibleVariables) -> None:
        for term in terms:
            self._vocabulary.budget.poll()
            if term not in self._objects and term not in scope:
                self._unknown(place, term, scope)

    def _is_function(self, term: str) -> bool:
        is_declared = term in self._vocabulary.functions or term == TOTAL_COST
        return is_declared and term not in self._vocabulary.objects

    def equality(self, atom: Atom, scope: VisibleVariables) -> None:
        if any(map(self._is_function, atom.terms)):
            self._report.unsupported(atom.place, EQUALS, "numeric conditions")
            return
        if len(atom.terms) != 2:
            self._report.error(atom.place, f"`=` takes 2 arguments, not {len(atom.terms)}")
        self._terms(atom.place, atom.terms, scope)

    def _unknown_predicate(self, atom: Atom, scope: VisibleVariables) -> None:
        name, place, vocabulary = atom.predicate, atom.place, self._vocabulary
        if name in _ASSIGNMENTS and any(map(self._is_function, atom.terms)):
            self._report.unsupported(place, name, "numeric effects")
        elif name in _CONNECTIVES:
            self._report.error(place, f"`{name}` needs formulas, each in its own parentheses")
        elif name in vocabulary.functions:
            related = _declaration(vocabulary.functions[name])
            self._report.error(place, f"`{name}` is a function, not a predicate", related)
        elif name in vocabulary.types and name != ROOT_TYPE and len(atom.terms) == 1:
            message = f"undeclared predicate `{name}`; it is a type, which is given as `x - {name}`"
            self._report.error(locate(place, name), message)
        else:
            self._report.undeclared(place, "predicate", name, vocabulary.predicates)
            self._terms(place, atom.terms, scope)

    def _unknown(self, place: Place, term: str, scope: VisibleVariables) -> TypedName | None:
        """Reports a term that its file does not declare. Gives the problem's object, if any."""
        report, vocabulary = self._report, self._vocabulary
        if is_variable(term):
            self._unknown_variable(place, term, scope)
        elif term in vocabulary.objects:
            self._objects[term] = declared = vocabulary.objects[term]
            message = f"`{term}` is an object of the problem; declare it in `:constants`"
            if f"?{term}" in scope:
                message += f", or did you mean `?{term}`?"
            report.warning(locate(place, term, 1), message, (declared.place, "declared here"))
            return declared
        elif f"?{term}" in scope:
            message = f"undeclared object `{term}`; did you mean `?{term}`?"
            report.error(locate(place, term, 1), message)
        elif vocabulary.has_problem:
            report.undeclared(place, "object", term, vocabulary.objects)
        elif term not in self._left_to_problem:
            self._left_to_problem.add(term)
            message = f"`{term}` is not in `:constants`, so each problem must declare it"
            report.warning(locate(place, term, 1), message)
        return None

    def _unknown_variable(self, place: Place, term: str, scope: VisibleVariables) -> None:
        message = f"undeclared variable `{term}`"
        for variable in scope.values():
            type_name = variable.name.removeprefix(f"{term}-")
            if type_name in self._vocabulary.types:
                message += f"; `{variable.name}` is one name, so write `{term} - {type_name}`"
                self._report.error(locate(place, term), message, (variable.place, "declared here"))
                return
        if self._in_domain or scope:
            self._report.undeclared(place, "variable", term, scope)
        else:
            hint = f"; did you mean `{term[1:]}`?" if term[1:] in self._objects else ""
            self._report.error(locate(place, term), f"{message} where an object belongs{hint}")


def _declaration(signature: Signature) -> tuple[Place, str]:
    return signature.place, f"declared as `{parenthesised(signature.name, *signature.parameters)}`"
