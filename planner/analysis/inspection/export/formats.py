"""A problem's ground task as text, with what a reader of that text should know."""

from typing import NamedTuple

from planner.analysis.inspection.export.ground_pddl import pddl_texts, unsolvable_pddl
from planner.analysis.inspection.export.ground_task import exported_task
from planner.analysis.inspection.export.sas import MOST_COST, sas_text, trivial_sas
from planner.model.definitions import Problem
from planner.model.solutions import Unsolvable
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.support.numbers import number_text


class Export(NamedTuple):
    """The one text of a SAS file, or those of a domain and a problem."""

    texts: tuple[str, ...]
    notes: list[str]


def exported(problem: Problem, as_sas: bool, meter: Meter) -> Export:
    name = f"{problem.name}-ground"
    try:
        task = exported_task(problem, meter)
    except Unsolvable as reason:
        note = f"There is no plan, so the exported task has no actions. {reason}"
        return Export((trivial_sas(False),) if as_sas else unsolvable_pddl(name), [note])
    if not as_sas:
        return Export(pddl_texts(task, name, meter), [])
    if max(task.cost.tolist(), default=0) > MOST_COST:
        message = "a cost is too large for a SAS file, which has whole numbers below 2^31"
        raise InputError([problem.span.error(message)], "unsupported")
    notes = []
    if task.axiom_head.size and not problem.domain.axioms:
        notes.append("A condition with very many alternatives has become an axiom.")
    if task.cost_scale != 1:
        notes.append(
            f"SAS costs are whole numbers, so each is {task.cost_scale} times the real one."
        )
    if start := task.objective.start:
        notes.append(f"A SAS task has no initial cost, so {number_text(start)} is left out.")
    return Export((sas_text(task, meter),), notes)
