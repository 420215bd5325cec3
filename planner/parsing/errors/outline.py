"""The words and parentheses of a section that the grammar refused, nested as they stand."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from planner.model.source import Span
from planner.parsing.syntax.cleaning import Code
from planner.parsing.syntax.tree import SectionText
from planner.support.budget import Budget

_WORD = re.compile(r"\n|[?:]?\w[\w.-]*|[<>!=]=|\S")
_WIDEST_LINE = 1000


@dataclass(eq=False, repr=False)
class OutlineNode:
    """A word or a parenthesis. The `parent` of a `)` is the `(` that it closes."""

    code: Code
    word: str
    offset: int
    line_start: int
    starts_line: bool
    parent: "OutlineNode | None"
    previous: "OutlineNode | None"
    children: "list[OutlineNode]" = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.offset + len(self.word)

    @property
    def span(self) -> Span:
        return self.code.at(self.offset, len(self.word))

    @property
    def head(self) -> str:
        """The first word of the list that this node opens."""
        return self.children[0].word if self.children else ""

    @property
    def is_name(self) -> bool:
        return self.word[:1].isalnum() or self.word.startswith("_")

    @property
    def is_variable(self) -> bool:
        return self.word.startswith("?") and len(self.word) > 1

    @property
    def is_keyword(self) -> bool:
        return self.word.startswith(":") and len(self.word) > 1

    @cached_property
    def has_sublists(self) -> bool:
        return any(child.word == "(" for child in self.children)

    @cached_property
    def column(self) -> int:
        return len(self._before)

    @cached_property
    def indent(self) -> int:
        """The column at which the node's line starts."""
        return len(self._before) - len(self._before.lstrip())

    @property
    def _before(self) -> str:
        end = min(self.offset, self.line_start + _WIDEST_LINE)
        return self.code.text[self.line_start : end].expandtabs()


def outline(code: Code, section: SectionText, budget: Budget) -> list[OutlineNode]:
    """Returns the nodes in the order of the text, and last an empty word for the end."""
    nodes: list[OutlineNode] = []
    parent: OutlineNode | None = None
    line_start = code.text.rfind("\n", 0, section.start) + 1
    starts_line = True
    for match in _WORD.finditer(code.text, section.start, section.end):
        budget.poll()
        word = match[0]
        if word == "\n":
            line_start, starts_line = match.end(), True
            continue
        previous = nodes[-1] if nodes else None
        node = OutlineNode(code, word, match.start(), line_start, starts_line, parent, previous)
        nodes.append(node)
        starts_line = False
        if parent and word != ")":
            parent.children.append(node)
        if word == "(":
            parent = node
        elif word == ")" and parent:
            parent = parent.parent
    return [*nodes, OutlineNode(code, "", section.end, line_start, False, parent, nodes[-1])]
