"""Rewords the grounder's reason for "no plan" in the terms of the temporal problem."""

from planner.model.formulas import Add, Delete, Formula, Not, conjuncts
from planner.model.solutions import FALSE, Link, NoPlan, Unreachable
from planner.model.time import DurativeAction
from planner.transforms.time.sequential import SequentialProblem


def in_temporal_terms(reason: NoPlan, sequential: SequentialProblem) -> NoPlan:
    """Shortens a chain of reasons, by merging an action's end and start into the action."""
    if not isinstance(reason, Unreachable):
        return reason
    links, ending = list(reason.links), reason.ending
    for position, link in enumerate(links[1:]):
        if link.names == {FALSE} and (clause := self_defeat(links[position].text, sequential)):
            links, ending = links[: position + 1], f", but {clause}"
            break
    kept: list[Link] = []
    for before, link in zip([None, *links], links, strict=False):
        if link.names & sequential.running and kept and kept[-1].text in sequential.schemas:
            kept[-1] = kept[-1]._replace(text=sequential.schemas[kept[-1].text].variant)
            ending = ": it cannot start without one of those" if link is links[-1] else ending
        elif not (before and before.names & sequential.running and link.text in sequential.schemas):
            kept.append(link)
    return Unreachable(kept, ending)


def self_defeat(step: str, sequential: SequentialProblem) -> str:
    """Returns a clause on how this step, if it is a start, breaks its own invariant, or else ""."""
    schema = sequential.schemas.get(step)
    if schema is None or schema.kind != "start" or not isinstance(schema.origin, DurativeAction):
        return ""
    lost = _broken_at_start(schema.origin)
    return f"its start makes its own `over all` condition `{lost}` false" if lost else ""


def _broken_at_start(action: DurativeAction) -> Formula | None:
    added = [each.atom for each in action.start.effects if isinstance(each, Add)]
    deleted = [
        e.atom for e in action.start.effects if isinstance(e, Delete) and e.atom not in added
    ]
    parts = conjuncts(action.invariant)
    return next(
        (p for p in parts if (p.body in added if isinstance(p, Not) else p in deleted)), None
    )
