"""What only temporal plans have round their steps: a planner's log, and words about the times."""

import re
from collections.abc import Container

from planner.model.source import Source, Span
from planner.parsing.plans.lines import mentions_step
from planner.run.diagnostics import InputError

# The lines that POPF, OPTIC, TFD and LPG print before a plan.
_HEADING = re.compile(
    r"^[ \t]*+(?:;;;; Solution Found|; Plan found with metric"
    r"|Found new plan:|Rescheduled Plan:|Plan computed:).*+$",
    re.MULTILINE,
)
_PLAN = re.compile(
    r"(?:\s++|;.*+|Time: \(ACTION\).*+)*+(?P<steps>(?:[0-9.]++\s*+:.*+(?:\s++|;.*+)*+)*+)"
)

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


def plan_in_log(text: str, actions: Container[str]) -> str | None:
    """Returns the text with all but its last plan blanked, or None if it is no such log.

    Nor is it one if a step comes later, since no step may be dropped in silence.
    """
    headings = list(_HEADING.finditer(text))
    if not headings:
        return None
    plan = _PLAN.match(text, headings[-1].end())
    assert plan is not None
    start, end = plan.span("steps")
    if mentions_step(text[end:] if start < end else text, actions):
        return None
    before, after = (re.sub(r"[^\n]", " ", part) for part in (text[:start], text[end:]))
    return before + text[start:end] + after
