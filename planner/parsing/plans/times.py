"""Removes the words that people and models write round the times of a temporal plan."""

import re

from planner.model.source import Source, Span
from planner.support.diagnostics import InputError

_NEGATIVE_TIME = re.compile(r"(?<![\w-])-[0-9.]++(?=\s*+:\s*+\()")
# A list number before a time stamp, `t=` before it, and `s` after it or after a duration.
_ROUND_TIMES = re.compile(
    r"^[ \t*#]*+(?:step\s*+[0-9]++\s*+[:.)]|[0-9]++[.)](?=\s))"
    r"(?=[ \t*`]*+(?:t\s*+=\s*+)?[0-9.]++s?\s*+:)"
    r"|\bt\s*+=(?=\s*+[0-9.]++s?\s*+:)"
    r"|(?<=[0-9])s(?=\s*+(?::\s*+\(|\]))",
    re.MULTILINE | re.IGNORECASE,
)


def with_plain_times(source: Source) -> Source:
    """Returns the source with the words round its times blanked, or raises InputError."""
    for found in _NEGATIVE_TIME.finditer(source.text):
        if ";" not in source.text[source.text.rfind("\n", 0, found.start()) + 1 : found.start()]:
            raise InputError([Span(source, *found.span()).error("a time cannot be negative")])
    return Source(source.name, _ROUND_TIMES.sub(lambda found: " " * len(found[0]), source.text))
