"""The syntax tree, and the builder that makes it as the parser reduces each rule.

Conditions are built as the model has them. Everything else waits for its names to be checked.
"""

from sys import intern
from typing import Any, NamedTuple

from planner.model.definitions import FunctionTerm, Signature
from planner.model.formulas import (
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
)
from planner.model.source import Place


class Token(NamedTuple):
    """`type` is the name of a terminal of the grammar."""

    type: str
    text: str
    place: Place


class Section(NamedTuple):
    """A keyword and what follows it, as the grammar lists it. The parts of an action are too."""

    place: Place
    keyword: str
    items: list[Any]


class Definition(NamedTuple):
    """`kind` is "domain" or "problem"."""

    place: Place
    kind: str
    name: str
    sections: list[Section]

    def all(self, keyword: str) -> list[Section]:
        return [section for section in self.sections if section.keyword == keyword]

    def items(self, keyword: str) -> list[Any]:
        return [item for section in self.all(keyword) for item in section.items]


class FunctionGroup(NamedTuple):
    signatures: list[Signature]
    types: tuple[str, ...]


class FunctionValue(NamedTuple):
    term: FunctionTerm
    number: Token


class Group(NamedTuple):
    """`and` round effects or initial facts."""

    place: Place
    parts: list[Any]


class ConditionalEffect(NamedTuple):
    place: Place
    condition: Formula
    effect: "EffectSyntax"


class UniversalEffect(NamedTuple):
    place: Place
    variables: tuple[TypedName, ...]
    effect: "EffectSyntax"


class Increase(NamedTuple):
    place: Place
    target: FunctionTerm
    amount: Token | FunctionTerm


EffectSyntax = Atom | Not | Group | ConditionalEffect | UniversalEffect | Increase
Fact = Atom | Not | Group | FunctionValue


def unparenthesised(atom: Atom) -> tuple[FunctionTerm, Token | FunctionTerm]:
    """The operands of `(= f 1)` or `(increase f 1)`, which the grammar takes for atoms."""
    function, amount = atom.terms
    target = FunctionTerm(atom.place, function, ())
    if amount.replace(".", "", 1).isdecimal():
        return target, Token("NUMBER", amount, atom.place)
    return target, FunctionTerm(atom.place, amount, ())


class Builder:
    """One method a rule, which gets all the rule's children, parentheses too. It has no state."""

    def ATOM(self, token: Token) -> Atom:
        predicate, *terms = map(intern, token.text[1:-1].replace("?", " ?").split())
        if predicate[0] == "=" and predicate != "=":
            predicate, terms = "=", [predicate[1:], *terms]
        return Atom(token.place, predicate, tuple(terms))

    def definition(self, children: list[Any]) -> Definition:
        opening, _, _, kind, name, _, *sections, _ = children
        return Definition(opening.place, kind.text, name.text, sections)

    def section(self, children: list[Any]) -> Section:
        _, keyword, *items, _ = children
        return Section(keyword.place, keyword.text, items)

    def action_part(self, children: list[Any]) -> Section:
        keyword, formula = children
        return Section(keyword.place, keyword.text, [formula])

    def parameters(self, children: list[Any]) -> Section:
        keyword, _, variables, _ = children
        return Section(keyword.place, keyword.text, [variables])

    def signature(self, children: list[Any]) -> Signature:
        _, name, variables, _ = children
        return Signature(name.place, name.text, variables)

    def function_group(self, children: list[Any]) -> FunctionGroup:
        *signatures, _, types = children
        return FunctionGroup(signatures, types)

    def function_value(self, children: list[Any]) -> FunctionValue:
        _, _, term, number, _ = children
        return FunctionValue(term, number)

    def function_term(self, children: list[Any]) -> FunctionTerm:
        (term,) = children
        if isinstance(term, Atom):
            return FunctionTerm(term.place, term.predicate, term.terms)
        return FunctionTerm(term.place, term.text, ())

    def typed_list(self, children: list[Any]) -> tuple[TypedName, ...]:
        """A type with no name before it gives an entry whose name is empty."""
        typed: list[TypedName] = []
        waiting: list[Token] = []
        rest = iter(children)
        for token in rest:
            if token.text == "-":
                types = next(rest)
                names = waiting or [token._replace(text="")]
                typed += (TypedName(name.place, intern(name.text), types) for name in names)
                waiting = []
            else:
                waiting.append(token)
        typed += (TypedName(name.place, intern(name.text), (ROOT_TYPE,)) for name in waiting)
        return tuple(typed)

    def type(self, children: list[Any]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.text for name in children[2:-1] or children))

    def conjunction(self, children: list[Any]) -> And:
        return And(children[0].place, tuple(children[2:-1]))

    def disjunction(self, children: list[Any]) -> Or:
        return Or(children[0].place, tuple(children[2:-1]))

    def negation(self, children: list[Any]) -> Not:
        opening, _, body, _ = children
        return Not(opening.place, body)

    def implication(self, children: list[Any]) -> Imply:
        opening, _, premise, conclusion, _ = children
        return Imply(opening.place, premise, conclusion)

    def existential(self, children: list[Any]) -> Exists:
        opening, _, _, variables, _, body, _ = children
        return Exists(opening.place, variables, body)

    def universal(self, children: list[Any]) -> Forall:
        opening, _, _, variables, _, body, _ = children
        return Forall(opening.place, variables, body)

    def group(self, children: list[Any]) -> Group:
        return Group(children[0].place, children[2:-1])

    def conditional_effect(self, children: list[Any]) -> ConditionalEffect:
        opening, _, condition, effect, _ = children
        return ConditionalEffect(opening.place, condition, effect)

    def universal_effect(self, children: list[Any]) -> UniversalEffect:
        opening, _, _, variables, _, effect, _ = children
        return UniversalEffect(opening.place, variables, effect)

    def increase(self, children: list[Any]) -> Increase:
        opening, _, target, amount, _ = children
        return Increase(opening.place, target, amount)
