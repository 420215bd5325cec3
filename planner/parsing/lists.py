"""Reads a file as nested lists of words and comments, for tools that must keep all of its text.

It reads any text, so an editor can use it on a file that is half written.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from planner.parsing.syntax.cleaning import COMMENT, MAX_NESTING

_TOKEN = re.compile(rf"(?P<comment>(?i:{COMMENT.pattern}))|[()]|[^\s();]++")


@dataclass(eq=False)
class Node:
    """A word, a comment, or a list, whose `text` is "(". `end` is where it ends in the file.

    `lines_before` counts the line ends between it and the token before. A list that is never closed
    runs to the end of the file.
    """

    text: str
    start: int
    end: int
    lines_before: int
    is_comment: bool = False
    is_closed: bool = True
    children: "list[Node]" = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.text == "("

    @property
    def code(self) -> "list[Node]":
        return [child for child in self.children if not child.is_comment]

    @property
    def head(self) -> str:
        """The first word of a list, in lower case."""
        return next((child.text.lower() for child in self.children if not child.is_comment), "")

    def walk(self) -> "Iterator[Node]":
        yield self
        for child in self.children:
            yield from child.walk()


def read_lists(text: str, poll: Callable[[], None] = lambda: None) -> Node:
    """Returns a list with all that is in the text.

    A `)` that closes nothing is a word, and so is a `(` that lies too deep, which is not closed.
    """
    stack, position = [Node("(", 0, len(text), 0)], 0
    for token in _TOKEN.finditer(text):
        node = Node(
            token[0],
            *token.span(),
            text.count("\n", position, token.start()),
            bool(token["comment"]),
        )
        position = token.end()
        if node.text == ")" and len(stack) > 1:
            closed = stack.pop()
            closed.end, closed.is_closed = node.end, True
            continue
        stack[-1].children.append(node)
        if node.is_list:
            poll()
            node.end, node.is_closed = len(text), False
            if len(stack) <= MAX_NESTING:
                stack.append(node)
    return stack[0]
