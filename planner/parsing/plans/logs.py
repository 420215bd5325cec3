"""Finds the plan in all that a temporal planner prints."""

import re
from collections.abc import Container

from planner.parsing.plans.lines import mentions_step

# The lines that POPF, OPTIC, TFD and LPG print before a plan.
_HEADING = re.compile(
    r"^[ \t]*+(?:;;;; Solution Found|; Plan found with metric"
    r"|Found new plan:|Rescheduled Plan:|Plan computed:).*+$",
    re.MULTILINE,
)
_PLAN = re.compile(
    r"(?:\s++|;.*+|Time: \(ACTION\).*+)*+(?P<steps>(?:[0-9.]++\s*+:.*+(?:\s++|;.*+)*+)*+)"
)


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
