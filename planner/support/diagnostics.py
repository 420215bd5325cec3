"""Errors and warnings as data, and the exceptions that bad input and bad options raise."""

from collections.abc import Iterable
from dataclasses import field
from typing import Literal

from planner.support.records import Frozen

Severity = Literal["error", "warning"]
Status = Literal["input-error", "unsupported"]

_WIDEST_LINE = 120
_LONGEST_MESSAGE = 1000


def printable(text: str) -> str:
    """Returns the text with control characters, invisible ones and lone surrogates made visible."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def clipped(line: str) -> str:
    """Returns the line without its middle, if it is too long to read."""
    half = _LONGEST_MESSAGE // 2
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:half]}...{line[-half:]}"


class Diagnostic(Frozen):
    """A message about a span of a file, which starts at `line` and `column`. Both count from 1.

    `_end` is the line and the column just after the span. A warning of `planner check` has a
    `name`, by which it can be switched off.
    """

    severity: Severity
    file: str
    line: int
    column: int
    message: str
    _source_line: str = field(default="", repr=False, compare=False)
    _related: "Diagnostic | None" = field(default=None, repr=False, compare=False)
    _end: tuple[int, int] | None = field(default=None, repr=False, compare=False)
    name: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", printable(clipped(self.message)))
        object.__setattr__(self, "file", printable(self.file))

    def __str__(self) -> str:
        """Returns the message as a compiler prints it, with the source line and a marker."""
        text = self._render(self.severity)
        return f"{text}\n{self._related._render('note')}" if self._related else text

    def _render(self, label: str) -> str:
        heading = f"{self.file}:{self.line}:{self.column}: {label}: {self.message}"
        heading += f" [{self.name}]" if self.name else ""
        line, marker = self._source_line, self.column - 1
        if not line:
            return heading
        start = max(0, min(marker - _WIDEST_LINE // 2, len(line) - _WIDEST_LINE))
        end = start + _WIDEST_LINE
        before = ("..." if start else "") + line[start:marker]
        shown = before + line[marker:end] + ("..." if end < len(line) else "")
        indent = " " * len(before.expandtabs(4))
        return f"{heading}\n    {printable(shown.expandtabs(4))}\n    {indent}^"


class OptionError(ValueError):
    """The options are unknown, do not go together, or do not apply to the problem."""


class InputError(Exception):
    """The input is wrong (`status` is "input-error") or is beyond what is supported
    (`status` is "unsupported"). `diagnostics` holds every error and warning found."""

    def __init__(
        self,
        diagnostics: Iterable[Diagnostic],
        status: Status = "input-error",
    ) -> None:
        self.diagnostics = tuple(diagnostics)
        self.status = status
        super().__init__(self.diagnostics, status)

    def __str__(self) -> str:
        return "\n".join(str(d) for d in self.diagnostics if d.severity == "error")
