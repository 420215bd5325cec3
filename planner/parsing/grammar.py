"""A Lark grammar made ready for use: its LALR table, and a lexer for its terminals."""

import pkgutil
import re
import sys
import zlib
from functools import cache

import lark
import platformdirs

from planner.parsing.syntax import Builder


class Grammar:
    """It never changes once built, so threads may share it.

    Lark's own contextual lexer compiles a regular expression for each parser state and counts
    lines for each token. The two patterns here do its job with less start-up and less work:
    `longest` is tried first, and `plain` if that finds an atom or a number where none may stand.
    """

    def __init__(self, text: str) -> None:
        self.parser = lark.Lark(
            text,
            parser="lalr",
            lexer="basic",
            start="definition",
            keep_all_tokens=True,
            maybe_placeholders=False,
            transformer=Builder(),
            cache=_cache_file(text),
        )
        terminals = self.parser.terminals
        self.literals = {t.pattern.value: t.name for t in terminals if t.pattern.type == "str"}
        self.plain = self._any_of("NAME", "VARIABLE", "KEYWORD")
        self.longest = self._any_of("ATOM", "NUMBER", "NAME", "VARIABLE", "KEYWORD")

    def _any_of(self, *names: str) -> re.Pattern[str]:
        groups = (f"(?P<{n}>{self.parser.get_terminal(n).pattern.to_regexp()})" for n in names)
        return re.compile(rf"\s*+(?:{'|'.join(groups)}|(?P<OTHER>.))")


@cache
def pddl_grammar() -> Grammar:
    data = pkgutil.get_data("planner.grammars", "pddl.lark")
    assert data is not None
    return Grammar(data.decode())


def _cache_file(grammar: str) -> str | bool:
    """Where Lark keeps the table, or False. Lark builds it anew if the file is stale or damaged."""
    try:
        folder = platformdirs.user_cache_path("planner", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    if not folder.is_absolute():
        return False
    key = zlib.crc32(f"{grammar}{lark.__version__}{sys.version_info[:2]}".encode())
    return str(folder / f"grammar-{key:08x}.lalr")
