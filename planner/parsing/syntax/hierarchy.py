"""What the rules of `hddl.lark` add to the syntax tree."""

from typing import Any, NamedTuple

from planner.model.formulas import EQUALS, Atom, TypedName
from planner.model.hierarchy import SortOf
from planner.parsing.syntax.tree import Builder, Token, whole_span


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
        _, _, term, _, (types, type_spans), _ = children
        name = f"?same-as-{term.text.lstrip('?')}"
        witness = TypedName(term.span, name, types, type_spans=type_spans)
        equality = Atom(term.span, EQUALS, (witness.name, term.text))
        return SortOf(whole_span(children), (witness,), equality)
