"""Collects what is wrong with the input, and keeps a flood of it readable."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from planner.model.source import Place, Source
from planner.parsing.spelling import did_you_mean
from planner.run.diagnostics import Diagnostic, InputError, Severity

MOST_OF_A_KIND = 3
MOST_SHOWN = 100

Related = tuple[Place, str] | None


class _Entry(NamedTuple):
    severity: Severity
    place: Place
    message: str
    related: Related
    kind: Hashable


class Report:
    """Messages of one `kind`, by default those with the same words, are shown only a few times."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = list(sources)
        self._entries: list[_Entry] = []
        self._kinds: Counter[Hashable] = Counter()
        self._severities: Counter[Severity] = Counter()
        self._left_out: dict[Severity, tuple[Place, int]] = {}
        self.has_unsupported = False

    @property
    def has_errors(self) -> bool:
        return self._severities["error"] > 0

    def error(
        self, place: Place, message: str, related: Related = None, kind: Hashable = None
    ) -> None:
        self._add(_Entry("error", place, message, related, kind or message))

    def warning(
        self, place: Place, message: str, related: Related = None, kind: Hashable = None
    ) -> None:
        self._add(_Entry("warning", place, message, related, kind or message))

    def unsupported(self, place: Place, keyword: str, feature: str) -> None:
        """`keyword` stands at or after `place`, and `feature` is a plural."""
        self.has_unsupported = True
        kind = (keyword, feature)
        if self._has_room("error", kind):
            place = locate(place, keyword)
            written = place.source.text[place.offset : place.offset + len(keyword)]
            keyword = written if written.lower() == keyword else keyword
        self.error(place, f"`{keyword}`: {feature} are not supported", kind=kind)

    def undeclared(self, place: Place, what: str, name: str, known: Iterable[str]) -> None:
        """`name` stands at or after `place`, and is none of `known`."""
        kind = message = f"undeclared {what} `{name}`"
        if self._has_room("error", kind):
            place = locate(place, name)
            message += did_you_mean(name, known)
        self.error(place, message, kind=kind)

    def conclude(self) -> tuple[Diagnostic, ...]:
        """The warnings, in the order of the files. Raises InputError if there is any error."""
        self._entries.sort(key=lambda e: (self._sources.index(e.place.source), e.place.offset))
        shown = Counter(entry.kind for entry in self._entries)
        last = {entry.kind: entry for entry in self._entries}
        diagnostics = []
        for entry in self._entries:
            more = self._kinds[entry.kind] - shown[entry.kind] if entry is last[entry.kind] else 0
            message = f"{entry.message} ({more} more like this)" if more else entry.message
            diagnostics.append(entry.place.diagnostic(entry.severity, message, entry.related))
        for severity, (place, count) in self._left_out.items():
            message = f"{count} more {severity}s are not shown; the first is here"
            diagnostics.append(place.diagnostic(severity, message))
        if self.has_errors:
            raise InputError(diagnostics, "unsupported" if self.has_unsupported else "input-error")
        return tuple(diagnostics)

    def _has_room(self, severity: Severity, kind: Hashable) -> bool:
        return self._kinds[kind] < MOST_OF_A_KIND and self._severities[severity] < MOST_SHOWN

    def _add(self, entry: _Entry) -> None:
        if self._has_room(entry.severity, entry.kind):
            self._entries.append(entry)
            self._severities[entry.severity] += 1
        elif entry.kind not in self._kinds:
            place, count = self._left_out.get(entry.severity, (entry.place, 0))
            self._left_out[entry.severity] = (place, count + 1)
            return
        self._kinds[entry.kind] += 1


def locate(place: Place, word: str, skip: int = 0) -> Place:
    """The first `word` from `place` on, after `skip` words. Atoms and types keep no finer place."""
    words = re.compile(r";[^\n]*|([?:]?\w[\w.-]*|[<>=]+|[-+*/])")
    for match in words.finditer(place.source.text, place.offset, place.offset + 10_000):
        if match[1]:
            if skip <= 0 and match[1].lower() == word:
                return Place(place.source, match.start())
            skip -= 1
    return place
