"""Collects errors and warnings about the input, and limits how many are shown."""

from collections import Counter
from collections.abc import Hashable, Iterable

from planner.model.formulas import Element
from planner.model.source import Source, Span
from planner.parsing.spelling import did_you_mean
from planner.support.diagnostics import Diagnostic, InputError, Severity, Status
from planner.support.records import NamedTuple

MOST_OF_A_KIND = 3
MOST_SHOWN = 100

Related = tuple[Span, str] | None


class _Entry(NamedTuple):
    severity: Severity
    span: Span
    message: str
    related: Related
    kind: Hashable


class Report:
    """Collects diagnostics. It shows only a few of each `kind`, which defaults to the message."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = list(sources)
        self._entries: list[_Entry] = []
        self._kinds: Counter[Hashable] = Counter()
        self._severities: Counter[Severity] = Counter()
        self._left_out: dict[Severity, tuple[Span, int]] = {}
        self._has_unsupported = False

    @property
    def has_errors(self) -> bool:
        return self._severities["error"] > 0

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def error(
        self, span: Span, message: str, related: Related = None, kind: Hashable = None
    ) -> None:
        self._add(_Entry("error", span, message, related, kind or message))

    def warning(
        self, span: Span, message: str, related: Related = None, kind: Hashable = None
    ) -> None:
        self._add(_Entry("warning", span, message, related, kind or message))

    def unsupported(self, keyword: Span, feature: str) -> None:
        """Reports a keyword of a feature that is not supported. `feature` is a plural."""
        self._has_unsupported = True
        message = f"`{keyword.text}`: {feature} are not supported"
        self.error(keyword, message, kind=(keyword.text.lower(), feature))

    def defined_twice(self, what: str, again: Element, first: Element) -> None:
        """Reports a second definition. It is an error only if the two differ."""
        message, related = f"{what} is defined twice", (first.span, "first defined here")
        if first == again:
            self.warning(again.span, message, related)
        else:
            self.error(again.span, f"{message}, in different ways", related)

    def undeclared(self, span: Span, what: str, name: str, known: Iterable[str]) -> None:
        """Reports a name that is not declared, and suggests one of those that are `known`."""
        kind = message = f"undeclared {what} `{name}`"
        if self._has_room("error", kind):
            message += did_you_mean(name, known)
        self.error(span, message, kind=kind)

    def failure(self) -> InputError | None:
        """Returns the exception for a caller that cannot go on, or None if there is no error."""
        if not self.has_errors:
            return None
        status: Status = "unsupported" if self._has_unsupported else "input-error"
        return InputError(self.diagnostics(), status)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Returns the errors and the warnings, in the order of the files."""
        self._entries.sort(key=lambda e: (self._sources.index(e.span.source), e.span.start))
        shown = Counter(entry.kind for entry in self._entries)
        last = {entry.kind: entry for entry in self._entries}
        diagnostics = []
        for entry in self._entries:
            more = self._kinds[entry.kind] - shown[entry.kind] if entry is last[entry.kind] else 0
            message = f"{entry.message} ({more} more like this)" if more else entry.message
            diagnostics.append(entry.span.diagnostic(entry.severity, message, entry.related))
        for severity, (span, count) in self._left_out.items():
            message = f"{count} more {severity}s are not shown; the first is here"
            diagnostics.append(span.diagnostic(severity, message))
        return tuple(diagnostics)

    def _has_room(self, severity: Severity, kind: Hashable) -> bool:
        return self._kinds[kind] < MOST_OF_A_KIND and self._severities[severity] < MOST_SHOWN

    def _add(self, entry: _Entry) -> None:
        if self._has_room(entry.severity, entry.kind):
            self._entries.append(entry)
            self._severities[entry.severity] += 1
        elif entry.kind not in self._kinds:
            span, count = self._left_out.get(entry.severity, (entry.span, 0))
            self._left_out[entry.severity] = (span, count + 1)
            return
        self._kinds[entry.kind] += 1
