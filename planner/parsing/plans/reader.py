"""Reads a plan: one in the usual notation here, and any other through `notations`."""

import re
from collections.abc import Container, Iterator

from planner.model.plan import Plan, Step
from planner.model.source import Source, Span
from planner.run.diagnostics import InputError

# Most plans have one step in parentheses a line, and need no closer look at each line.
_REGULAR = re.compile(
    r"""(?: [ \t]*+
            (?: (?:[0-9]++\.[ ]++|-[ ])? \( [A-Za-z] [A-Za-z0-9_ -]*+ \) [ \t]*+
              | ; .*+
              | ``` [a-z]*+
            )?
            (?: \n | \Z )
        )*+""",
    re.VERBOSE,
)


def read_plan(source: Source, actions: Container[str] = ()) -> Plan:
    """Returns the plan in the source, or raises InputError.

    `actions` are the names of the domain's actions. They tell a step that has neither parentheses
    nor a number from prose, and play no part in what the steps are taken to mean.
    """
    if _REGULAR.fullmatch(source.text):
        return Plan(tuple(_regular_steps(source)))
    from planner.parsing.plans.markers import marked_plan, unwrapped  # these are slow to import
    from planner.parsing.plans.notations import read_notations

    text, warnings = marked_plan(source, actions)
    if "root" in text and (mark := re.search(r"(?m)^==>\s*\n(?:\d.*\n)*+root\b", text)):
        message = "this plan has a decomposition, but the problem has no `:htn`"
        raise InputError([Span(source, *mark.span()).error(message)])
    return read_notations(source, unwrapped(text), actions, warnings)


def read_temporal_plan(source: Source, actions: Container[str]) -> Plan:
    """Reads a plan as `read_plan` does, or else the last one in a temporal planner's output."""
    from planner.parsing.plans.logs import plan_in_log, with_plain_times
    from planner.parsing.plans.notations import read_notations

    source = with_plain_times(source)
    if (logged := plan_in_log(source.text, actions)) is None:
        return read_plan(source, actions)
    return read_notations(source, logged, actions, [])


def _regular_steps(source: Source) -> Iterator[Step]:
    offset = 0
    for text in source.text.split("\n"):
        before, _, rest = text.partition("(")
        if rest and ";" not in before:
            words = rest.rstrip(") \t").lower().split()
            span = Span(source, offset + len(before), offset + len(text.rstrip()))
            yield Step(words[0], tuple(words[1:]), span)
        offset += len(text) + 1
