"""From the durative actions and timed effects of unified-planning to those of our model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from planner.grounding.propositional.task import PropositionalTask
from planner.integrations.effects import Effects, is_bounded
from planner.integrations.terms import NOWHERE, Terms, unsupported
from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Problem
from planner.model.formulas import Add, And, Atom, Delete, Formula, Not
from planner.model.time import SEPARATION, DurationBound, DurativeAction, TimedEffect
from planner.model.traversal import unconstrained
from planner.support.meter import Meter


def durative_action(name: str, action: Any, terms: Terms, effects: Effects) -> DurativeAction:
    if action.simulated_effects or action.continuous_effects:
        raise unsupported(f"the simulated or continuous effect of `{action.name}`")
    conditions: dict[str, list[Formula]] = {"start": [], "all": [], "end": []}
    for interval, nodes in action.conditions.items():
        for time in _times_in(interval, action.name):
            conditions[time] += map(terms.formula, nodes)
    parameters = terms.typed(action.parameters)

    def instant(time: str) -> Action:
        own = [
            e
            for at, each in action.effects.items()
            if _instant(at, action.name) == time
            for e in each
        ]
        condition = And(NOWHERE, (*conditions[time], *effects.within_bounds(own)))
        return Action(NOWHERE, name, parameters, condition, effects.of(own), ())

    bounds, invariant = (
        tuple(_bounds(action.duration, terms)),
        And(NOWHERE, tuple(conditions["all"])),
    )
    return DurativeAction(
        NOWHERE, name, parameters, bounds, instant("start"), invariant, instant("end"), ()
    )


def _instant(timing: Any, owner: str) -> str:
    if timing.delay or timing.is_global():
        raise unsupported(f"the time `{timing}`, which is no start or end, in `{owner}`")
    return "start" if timing.is_from_start() else "end"


def _times_in(interval: Any, owner: str) -> Iterator[str]:
    first, last = _instant(interval.lower, owner), _instant(interval.upper, owner)
    yield from () if interval.is_left_open() else (first,)
    if first != last:
        yield "all"
        yield from () if interval.is_right_open() else (last,)


def _bounds(duration: Any, terms: Terms) -> Iterator[DurationBound]:
    lower, upper = terms.expression(duration.lower), terms.expression(duration.upper)
    above, below = (
        ">" if duration.is_left_open() else ">=",
        "<" if duration.is_right_open() else "<=",
    )
    is_fixed = lower == upper and (above, below) == (">=", "<=")
    for relation, value in [("=", lower)] if is_fixed else [(above, lower), (below, upper)]:
        yield DurationBound(NOWHERE, relation, value, False)


def effects_by_time(source: Any) -> dict[Fraction, list[Any]]:
    found: dict[Fraction, list[Any]] = {}
    for timing, effects in source.timed_effects.items():
        if timing.delay < 0 or not timing.is_from_start():
            raise unsupported(f"a timed effect at `{timing}`")
        found.setdefault(Fraction(timing.delay), []).extend(effects)
    return found


def gap_of(source: Any) -> Fraction:
    """Returns the problem's epsilon, or else a gap that fits between any two timed effects."""
    if epsilon := getattr(source, "epsilon", None):
        return Fraction(epsilon)
    times = sorted({0, *(timing.delay for timing in getattr(source, "timed_effects", ()))})
    gap, closest = SEPARATION, min((b - a for a, b in pairwise(times)), default=1)
    while 4 * gap > closest:
        gap /= 10
    return gap


def are_literals(effects: Sequence[Any]) -> bool:
    """Returns whether ground effects of one time can be timed literals of PDDL."""
    return len({each.fluent for each in effects}) == len(effects) and all(
        not each.is_conditional()
        and each.value.is_constant()
        and (each.is_assignment() or not is_bounded(each.fluent.type))
        for each in effects
    )


def with_fixed_step(problem: Problem, step: Action, time: Fraction, gap: Fraction) -> Problem:
    """Adds an action that each plan must take once, in a window that leaves it only this time."""
    due, done = (Atom(NOWHERE, f"{step.name} {word}", ()) for word in ("is due", "is done"))
    step = replace(
        step,
        precondition=And(NOWHERE, (due, Not(NOWHERE, done), step.precondition)),
        effects=(*step.effects, Add(NOWHERE, done)),
    )
    window = [TimedEffect(NOWHERE, time + gap, Delete(NOWHERE, due))]
    if time >= gap:
        window.append(TimedEffect(NOWHERE, time - gap, Add(NOWHERE, due)))
    problem = _with_timed(_declaring(problem, due, done), window)
    return replace(
        problem,
        domain=replace(problem.domain, actions={**problem.domain.actions, step.name: step}),
        init=problem.init + (due,) * (time < gap),
        goal=And(NOWHERE, (problem.goal, done)),
    )


def with_events_apart(problem: Problem) -> Problem:
    """Makes all events add one atom, so that the planner leaves a gap between any two."""
    mark = Add(NOWHERE, Atom(NOWHERE, "an event", ()))

    def marked(action: Action) -> Action:
        return replace(action, effects=(*action.effects, mark))

    domain = replace(
        problem.domain,
        actions={name: marked(action) for name, action in problem.domain.actions.items()},
        durative_actions={
            name: replace(action, start=marked(action.start), end=marked(action.end))
            for name, action in problem.domain.durative_actions.items()
        },
    )
    times = {each.time for each in problem.timed_effects}
    problem = _declaring(replace(problem, domain=domain), mark.atom)
    return _with_timed(problem, [TimedEffect(NOWHERE, time, mark) for time in times])


def is_out_of_reach(problem: Problem, meter: Meter) -> bool:
    """Returns whether the goal cannot be reached even with no regard to time and to deletes.

    This proof holds however close events may be. In unified-planning, unlike PDDL, one event may
    even change what another reads at the same time.
    """
    problem, actions, begun = unconstrained(problem), dict(problem.domain.actions), {}
    for name, each in problem.domain.durative_actions.items():
        atom = Atom(NOWHERE, f"{name} has begun", tuple(p.name for p in each.parameters))
        begun[atom.predicate] = Signature(NOWHERE, atom.predicate, each.parameters)
        needs = And(NOWHERE, (atom, each.end.precondition))
        actions[name] = replace(each.start, effects=(*each.start.effects, Add(NOWHERE, atom)))
        actions[f"{name} end"] = replace(each.end, name=f"{name} end", precondition=needs)
    for number, timed in enumerate(problem.timed_effects):
        name = f"timed {number}"
        actions[name] = Action(NOWHERE, name, (), And(NOWHERE, ()), (timed.effect,), ())
    predicates = {**problem.domain.predicates, **begun}
    domain = replace(problem.domain, predicates=predicates, actions=actions, durative_actions={})
    task = PropositionalTask(replace(problem, domain=domain, timed_effects=(), metric=None), meter)
    return task.goal is None or not all(task.pruning.reached[literal] for literal in task.goal)


def _declaring(problem: Problem, *atoms: Atom) -> Problem:
    more = {atom.predicate: Signature(NOWHERE, atom.predicate, ()) for atom in atoms}
    domain = replace(problem.domain, predicates={**problem.domain.predicates, **more})
    return replace(problem, domain=domain)


def _with_timed(problem: Problem, more: list[TimedEffect]) -> Problem:
    timed = sorted([*problem.timed_effects, *more], key=lambda each: each.time)
    return replace(problem, timed_effects=tuple(timed))
