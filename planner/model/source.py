"""Input text, and places in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from planner.run.diagnostics import Diagnostic, Severity


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one input, with "\\n" for every line end, and the name that messages give it."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Place(NamedTuple):
    """A character of a source. Its line and column are worked out only when asked for."""

    source: Source
    offset: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    def error(self, message: str, related: "tuple[Place, str] | None" = None) -> Diagnostic:
        """An error here. `related` is a second place to show, with a note on why."""
        return self.diagnostic("error", message, related)

    def warning(self, message: str, related: "tuple[Place, str] | None" = None) -> Diagnostic:
        return self.diagnostic("warning", message, related)

    def diagnostic(
        self, severity: Severity, message: str, related: "tuple[Place, str] | None" = None
    ) -> Diagnostic:
        text = self.source.text
        end = text.find("\n", self.offset)
        source_line = text[self.offset - self.column + 1 : end if end >= 0 else None]
        note = related[0].diagnostic(severity, related[1], None) if related else None
        return Diagnostic(severity, self.file, self.line, self.column, message, source_line, note)
