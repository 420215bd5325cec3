"""Writes the trace of a search, for a reader who wants to follow its steps."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

MOST_LINES = 1000
_WIDEST_LINE = 1000


class Trace:
    """Writes a capped number of lines. Test `is_on` before making a line that takes any work."""

    def __init__(self, write: Callable[[str], None] | None = None) -> None:
        self.is_on = write is not None
        self._write = write
        self._lines = 0
        self._section = ""

    def line(self, text: str) -> None:
        if not self.is_on or self._write is None:
            return
        if self._lines == MOST_LINES:
            self.is_on = False
            text = f"The trace stops after {MOST_LINES:,} lines."
        self._lines += 1
        self._write(text if len(text) <= _WIDEST_LINE else f"{text[:_WIDEST_LINE]}...")

    def lines(self, texts: Iterable[str]) -> None:
        for text in takewhile(lambda _: self.is_on, texts):
            self.line(text)

    def section(self, title: str) -> None:
        """Says which search the next lines come from, where several take turns."""
        if title and title != self._section:
            self._section = title
            self.line(f"[{title}]")


def listed(items: Sequence[str], separator: str = " ") -> str:
    return separator.join(items) or "(none)"
