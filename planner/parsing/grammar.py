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
    lines for each token. The patterns here do its job with less start-up and less work.
    `phrases` are the terminals to try first, where the parser accepts them. `word` always matches.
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
        self.keywords = {t.pattern.value: t.name for t in terminals if t.pattern.type == "str"}
        groups = {t.name: f"(?P<{t.name}>{t.pattern.to_regexp()})" for t in terminals}
        self.phrases = {n: re.compile(rf"\s*+{groups[n]}") for n in ("LITERALS", "ATOM", "NUMBER")}
        words = "|".join(groups[name] for name in ("NAME", "VARIABLE", "KEYWORD"))
        self.word = re.compile(rf"\s*+(?:{words}|(?P<OTHER>.))")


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
