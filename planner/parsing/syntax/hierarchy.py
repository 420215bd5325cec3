"""What the rules of `hddl.lark` add to the syntax tree."""

from typing import Any, NamedTuple

from planner.model.formulas import EQUALS, Atom, TypedName
from planner.model.hierarchy import SortOf
from planner.parsing.syntax.tree import Builder, Token


class Labelled(NamedTuple):
    label: Token
    subtask: Atom


class Precedence(NamedTuple):
    """The labels of two subtasks."""

    before: Token
    after: Token


class HierarchyBuilder(Builder):
    def labelled(self, children: list[Any]) -> Labelled:
        _, label, subtask, _ = children
        return Labelled(label, subtask)

    def precedence(self, children: list[Any]) -> Precedence:
        return Precedence(*(token for token in children if token.type == "NAME"))

    def sort_of(self, children: list[Any]) -> SortOf:
        opening, _, term, _, types, _ = children
        witness = TypedName(opening.place, f"?same-as-{term.text.lstrip('?')}", types)
        equality = Atom(opening.place, EQUALS, (witness.name, term.text))
        return SortOf(opening.place, (witness,), equality)
