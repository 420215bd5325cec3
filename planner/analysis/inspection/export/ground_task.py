"""The task that `planner export` writes."""

from collections.abc import Iterator
from typing import NamedTuple

from planner.grounding.grounder import MAY_BE_COMPILED_AWAY, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.task import Task
from planner.model.definitions import Problem
from planner.model.features import CLASSICAL, features_of
from planner.support.diagnostics import InputError
from planner.support.meter import Meter

EXPORTED = CLASSICAL


class Effect(NamedTuple):
    condition: list[int]
    facts: list[int]


def exported_task(problem: Problem, meter: Meter) -> Task:
    """Grounds a problem. Raises Unsolvable if a goal is out of reach even without deletes."""
    uses = features_of(problem)
    refused = [use for use in uses.values() if use.feature not in MAY_BE_COMPILED_AWAY | EXPORTED]
    if not refused:
        tuning = meter.tuning.changed(most_operator_copies=meter.tuning.most_exported_copies)
        task = ground(PropositionalTask(problem, Meter(meter.budget, None, tuning)), refute=False)
        refused = [use for use in uses.values() if use.feature in task.features - EXPORTED]
    for use in refused:
        message = f"an exported task cannot have {use.feature.value}, as in {use.where}"
        raise InputError([use.span.error(message)], "unsupported")
    if task.objective.maximises or task.objective.why_no_costs:
        message = "an exported task can have only a metric that is a sum of action costs"
        raise InputError([(problem.metric or problem).span.error(message)], "unsupported")
    return task


def possible_actions(task: Task, meter: Meter) -> Iterator[tuple[int, list[Effect]]]:
    """Yields each action that can apply and has an effect, with its effects in order."""
    first, conditions = task.first_conditional.tolist(), task.conditional_condition
    for action in range(task.actions):
        meter.spend(1000)
        effects = [Effect([], facts)] if (facts := task.effect.row(action)) else []
        for number in range(first[action], first[action + 1]):
            if task.is_consistent(conditions, number):
                effects.append(Effect(conditions.row(number), task.conditional_effect.row(number)))
        if effects and task.is_consistent(task.precondition, action):
            yield action, effects


def possible_axioms(task: Task, meter: Meter) -> Iterator[tuple[int, list[int]]]:
    """Yields the head and the body of each axiom that can fire."""
    for number, head in enumerate(task.axiom_head.tolist()):
        meter.spend(1000)
        if task.is_consistent(task.axiom_body, number):
            yield head, task.axiom_body.row(number)
