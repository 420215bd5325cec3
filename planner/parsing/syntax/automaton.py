"""The shift-reduce loop that runs a grammar's LALR table."""

from typing import Any

from planner.parsing.syntax.grammar import Grammar
from planner.parsing.syntax.tree import Token


class Automaton:
    """Builds values as it goes, by the methods of `builder` that are named after rules and
    terminals. A repetition, whose rule Lark names with an underscore, gives a list."""

    def __init__(self, grammar: Grammar, builder: object) -> None:
        self.states = [grammar.start]
        self.values: list[Any] = []
        self._grammar = grammar
        self._builder = builder

    def feed(self, token: Token) -> bool:
        """Takes one token, and returns False if the grammar refuses it.

        After the token `$END`, the result is the only value left.
        """
        table, states = self._grammar.states, self.states
        while (action := table[states[-1]].get(token.type)) is not None:
            if action >= 0:
                build = getattr(self._builder, token.type, None)
                states.append(action)
                self.values.append(build(token) if build else token)
                return True
            self._reduce(*self._grammar.rules[~action])
        return token.type == "$END" and states[-1] == self._grammar.end

    def expected(self) -> list[str]:
        """Returns the terminals that the current state accepts."""
        return [symbol for symbol in self._grammar.states[self.states[-1]] if symbol.isupper()]

    def _reduce(self, symbol: str, length: int, builder: str, lists: list[int]) -> None:
        first = len(self.values) - length
        children = self.values[first:]
        del self.values[first:], self.states[first + 1 :]
        for position in reversed(lists):
            if position:
                children[position : position + 1] = children[position]
            else:  # grown in place, or a long repetition would take quadratic time
                children[0] += children[1:]
                children = children[0]
        if builder.startswith("_"):
            self.values.append(children)
        else:
            self.values.append(
                getattr(self._builder, builder)(children) if builder else children[0]
            )
        self.states.append(self._grammar.states[self.states[-1]][symbol])
