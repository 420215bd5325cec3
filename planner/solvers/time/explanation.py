"""Explains why a temporal problem has no plan."""

from fractions import Fraction

from planner.model.definitions import Problem
from planner.model.formulas import Add, Atom, Delete, Update, conjuncts
from planner.model.solutions import NoPlan, Unsolvable, action_of
from planner.solvers.time.constants import TICKS_PER_UNIT
from planner.solvers.time.deadlines import last_deletes
from planner.solvers.time.search import TimedSearch
from planner.solvers.time.stage import Stage
from planner.solvers.time.timetable import Miss
from planner.support.numbers import time_text


def check_goal_outlasts(problem: Problem) -> None:
    """Raises Unsolvable if a timed literal undoes a goal for good."""
    ends = last_deletes(problem)
    for goal in conjuncts(problem.goal):
        if isinstance(goal, Atom) and goal in ends:
            raise Unsolvable(
                f"The goal `{goal}` must hold after the last timed literal, but it becomes false at"
                f" {time_text(ends[goal].time)}, and no action adds it."
            )


def why_no_plan(stage: Stage, search: TimedSearch, miss: Miss | None) -> NoPlan:
    return missed_deadline(miss) if miss else _exhaustion(stage, search)


def missed_deadline(miss: Miss) -> NoPlan:
    effect = miss.deadline.effect
    assert isinstance(effect, Add | Delete | Update)
    if isinstance(effect, Update):
        name, change = effect.target.function, f"`{effect.target}` changes"
    else:
        name = effect.atom.predicate
        change = f"`{effect.atom}` becomes {'true' if isinstance(effect, Add) else 'false'}"
    return NoPlan(
        f"The deadline at {time_text(miss.deadline.time)}, when {change}, is missed by"
        f" {time_text(miss.amount)}: `{miss.action}` is that late in the best schedule found.",
        [name, action_of(miss.action)],
    )


def _exhaustion(stage: Stage, search: TimedSearch) -> NoPlan:
    states = search.states.count()
    counted = f"{states:,} state{'' if states == 1 else 's'}"
    sentence = f"No order of starts and ends works, in any of {counted}."
    if (misfit := search.nearest_misfit()) is None:
        return NoPlan(sentence)
    overrun, block, step = misfit
    outer, inner = map(stage.timing.name_of, (list(stage.timing.table.block).index(block), step))
    amount = time_text(Fraction(overrun, TICKS_PER_UNIT))
    return NoPlan(
        f"{sentence} In the nearest try, `{outer}` is {amount}"
        f" too short for what must happen while it runs, up to `{inner}`.",
        map(action_of, (outer, inner)),
    )
