"""Looking forward: the actions that apply, those that do not, and the state after some."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from planner.analysis.inspection.simulation import Simulation
from planner.model.definitions import Problem
from planner.model.source import Source
from planner.parsing.plans.reader import read_plan
from planner.support.budget import Budget
from planner.validation.checker import Checker
from planner.validation.restart import starting_in
from planner.validation.semantics.arithmetic import value_entry
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.state import CheckerState


class Inapplicable(Exception):
    """An action that was asked for cannot be applied. The message is the checker's."""


def after(problem: Problem, actions: Sequence[str], budget: Budget) -> Problem:
    """Returns the same problem, from the state that these actions lead to.

    Parentheses are optional.
    """
    lines = [text if "(" in text else f"({text})" for text in actions]
    plan = read_plan(Source("<--apply>", "\n".join(lines)), problem.domain.actions)
    verdict = Checker(problem).examine(plan, budget)
    if verdict.fault is not None and verdict.fault.number is not None:
        raise Inapplicable(verdict.fault.message)
    return starting_in(problem, verdict.state)


def true_atoms(simulation: Simulation) -> list[str]:
    """Returns the atoms that are true at the start, static and derived ones too, and any values."""
    return entries_of(simulation.start())


def entries_of(state: CheckerState) -> list[str]:
    """Returns all the atoms that are true in a state, and then its values."""
    atoms = map(as_pddl, sorted([*state.basic_facts(), *state.derived_facts()]))
    return [*atoms, *starmap(value_entry, sorted(state.values.items()))]


def inapplicable(simulation: Simulation) -> Iterator[tuple[str, list[str]]]:
    """Yields each well-typed action that does not apply, with what it lacks."""
    state = simulation.start()
    for action in simulation.problem.domain.actions.values():
        for instance in simulation.instances(action, {}):
            if obstacles := simulation.obstacles(state, instance):
                yield as_pddl(instance), obstacles
