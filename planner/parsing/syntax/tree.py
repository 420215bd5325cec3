"""The syntax tree, and the builder that makes it as the parser reduces each rule.

Conditions are built as the model has them. Everything else waits for its names to be checked.
"""

import re
from collections.abc import Iterator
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

_LITERAL = re.compile(r"(\(\s*+not\s*+)?\(([^()]*+)\)")


class Token(NamedTuple):
    """`type` is the name of a terminal of the grammar."""

    type: str
    text: str
    place: Place


class SectionText(NamedTuple):
    """The text of a section, or of the header if `keyword` is empty. The last has the final `)`.

    `surplus` is how many `(` it has too many, or if negative how many `)`.
    """

    keyword: str
    start: int
    end: int
    surplus: int


class Mismatch(NamedTuple):
    """Where the grammar refused a token, and the keywords and terminals it would have taken."""

    offset: int
    expected: frozenset[str]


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


class NameGroup(NamedTuple):
    """The part of a typed list that shares a type."""

    place: Place
    names: list[Token]
    types: tuple[str, ...]

    def typed(self) -> Iterator[TypedName]:
        return (TypedName(name.place, intern(name.text), self.types) for name in self.names)


class FunctionGroup(NamedTuple):
    signatures: list[Signature]
    types: tuple[str, ...]


class FunctionValue(NamedTuple):
    term: FunctionTerm
    number: Token


class AndGroup(NamedTuple):
    """`and` round effects or initial facts."""

    place: Place
    parts: list[Any]


class WhenSyntax(NamedTuple):
    place: Place
    condition: Formula
    effect: "EffectSyntax"


class ForallSyntax(NamedTuple):
    place: Place
    variables: tuple[TypedName, ...]
    effect: "EffectSyntax"


class Increase(NamedTuple):
    place: Place
    target: FunctionTerm
    amount: Token | FunctionTerm


EffectSyntax = Atom | Not | AndGroup | WhenSyntax | ForallSyntax | Increase
InitEntry = Atom | Not | AndGroup | FunctionValue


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
        return _atom(token.place, token.text[1:-1])

    def LITERALS(self, token: Token) -> list[Atom | Not]:
        source, offset = token.place
        literals: list[Atom | Not] = []
        for match in _LITERAL.finditer(token.text):
            atom = _atom(Place(source, offset + match.start(2) - 1), match[2])
            literals.append(Not(Place(source, offset + match.start()), atom) if match[1] else atom)
        return literals

    def facts(self, children: list[Any]) -> list[InitEntry]:
        return _spliced(children)

    def definition(self, children: list[Any]) -> Definition:
        opening, _, _, kind, name, _, *sections, _ = children
        return Definition(opening.place, kind.text, name.text, sections)

    def section(self, children: list[Any]) -> Section:
        _, keyword, *items, _ = children
        return Section(keyword.place, keyword.text, _spliced(items))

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

    def names(self, children: list[Any]) -> list[NameGroup]:
        groups, start = [], 0
        for end in [n for n, child in enumerate(children) if _is_dash(child)]:
            groups.append(NameGroup(children[end].place, children[start:end], children[end + 1]))
            start = end + 2
        if untyped := children[start:]:
            groups.append(NameGroup(untyped[0].place, untyped, (ROOT_TYPE,)))
        return groups

    def variables(self, children: list[Any]) -> tuple[TypedName, ...]:
        return tuple(variable for group in self.names(children) for variable in group.typed())

    def type(self, children: list[Any]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.text for name in children[2:-1] or children))

    def conjunction(self, children: list[Any]) -> And:
        return And(children[0].place, tuple(_spliced(children[2:-1])))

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

    def group(self, children: list[Any]) -> AndGroup:
        return AndGroup(children[0].place, _spliced(children[2:-1]))

    def conditional_effect(self, children: list[Any]) -> WhenSyntax:
        opening, _, condition, effect, _ = children
        return WhenSyntax(opening.place, condition, effect)

    def universal_effect(self, children: list[Any]) -> ForallSyntax:
        opening, _, _, variables, _, effect, _ = children
        return ForallSyntax(opening.place, variables, effect)

    def increase(self, children: list[Any]) -> Increase:
        opening, _, target, amount, _ = children
        return Increase(opening.place, target, amount)


def _atom(place: Place, text: str) -> Atom:
    words = tuple(map(intern, text.replace("?", " ?").replace("=", "= ").split()))
    return Atom(place, words[0], words[1:])


def _is_dash(child: object) -> bool:
    return isinstance(child, Token) and child.text == "-"


def _spliced(children: list[Any]) -> list[Any]:
    """The children, with each list among them replaced by its items."""
    items: list[Any] = []
    for child in children:
        items += child if isinstance(child, list) else (child,)
    return items
