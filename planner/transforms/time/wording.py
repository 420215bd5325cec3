"""Turns what grounding says of the sequential problem into the terms of the temporal one."""

import re

from planner.model.definitions import Domain
from planner.model.formulas import Add, Delete, Formula, Not, conjuncts
from planner.model.time import DurativeAction

_THROUGH_END = re.compile(
    r"`end of ([^`]+)`, which needs `\(running [^`]+`(?:, which needs `start of \1`)?"
)
_NEVER_STARTS = re.compile(r"(`end of [^`]+`, which needs `\(running [^`]+`): false at the start.*")
_NO_CONDITION = re.compile(
    r"`start of ([^` ]+)[^`]*`(, which needs| can never apply: its precondition) `\(or\)`.*"
)


def in_temporal_terms(message: str, domain: Domain) -> str:
    """Leaves the predicates that say that an action runs out of a chain of reasons."""
    if (found := _NO_CONDITION.search(message)) and (
        lost := _broken_at_start(domain.durative_actions[found[1]])
    ):
        reason = f"its start makes its own `over all` condition `{lost}` false"
        verb = ", but" if found[2].startswith(",") else " can never apply:"
        message = f"{message[: found.start()]}`start of {found[1]}`{verb} {reason}."
    message = _NEVER_STARTS.sub(r"\1: it cannot start without one of those.", message)
    return _THROUGH_END.sub(r"`\1`", message)


def _broken_at_start(action: DurativeAction) -> Formula | None:
    added = [each.atom for each in action.start.effects if isinstance(each, Add)]
    deleted = [
        e.atom for e in action.start.effects if isinstance(e, Delete) and e.atom not in added
    ]
    parts = conjuncts(action.invariant)
    return next(
        (p for p in parts if (p.body in added if isinstance(p, Not) else p in deleted)), None
    )
