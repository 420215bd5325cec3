"""What the rules of `uncertainty.lark` add to the syntax tree."""

from typing import Any

from planner.model.uncertainty import Doubt
from planner.parsing.syntax.tree import Builder, OneOfSyntax, Token, whole_span


class UncertaintyBuilder(Builder):
    def one_of(self, children: list[Any]) -> OneOfSyntax:
        return OneOfSyntax(whole_span(children), children[2:-1], None)

    def probabilistic(self, children: list[Any]) -> OneOfSyntax:
        return OneOfSyntax(whole_span(children), children[3:-1:2], children[2:-1:2])

    def chance(self, children: list[Any]) -> tuple[Token, ...]:
        return tuple(children[::2])

    def doubt(self, children: list[Any]) -> Doubt:
        return Doubt(whole_span(children), children[1].text, tuple(children[2:-1]))
