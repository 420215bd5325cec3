"""Moves the start of a problem to a later time, so that planning can go on from a new state."""

from collections.abc import Container, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Domain, Problem
from planner.model.formulas import Add, Atom, Delete, Formula, Update, conjuncts
from planner.model.source import Source
from planner.model.time import TimedEffect
from planner.model.traversal import all_effects, signed_leaves
from planner.model.writing import domain_text, effect_text, problem_text
from planner.parsing.reader import read_problem
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from planner.support.numbers import time_text
from planner.transforms.time.polarity import Way, moves

_Owner = TypeVar("_Owner", Domain, Problem)

_WITH_DEADLINE = ("within", "hold-during", "hold-after")


def require_no_clock(problem: Problem) -> None:
    """Raises InputError if a state of this problem means nothing without its time."""
    timed = [
        (each.span, f"(at {time_text(each.time)} {effect_text(each.effect)})")
        for each in problem.timed_effects
    ]
    timed += [(each.span, str(each)) for each in problem.all_constraints if each.times]
    timed += [(each.span, str(each)) for each in _about_the_past(problem)]
    for span, text in timed:
        message = (
            f"a new state needs its `time`, since the task has `{text}`; "
            "with `time=0` the task starts afresh"
        )
        raise InputError([span.error(message)])


def started_at(
    problem: Problem, time: Fraction, known: Container[tuple[str, ...]], restarts: bool
) -> Problem:
    """Returns the problem from this time on. If it `restarts`, its clock then shows 0.

    The initial atoms, and the values of the `known` terms, must already be those of that time.
    """
    for each in _about_the_past(problem):
        if not (each.operator in ("sometime", "within") and _is_shown(each.formulas[0], problem)):
            message = (
                f"the task cannot go on from a later time: `{each}` depends on earlier states, "
                "which the new one does not show"
            )
            raise InputError([each.span.error(message)], "unsupported")
    later = replace(_with_later_literals(problem, time, known), now=time)
    later = with_clock_at_zero(later) if restarts else later
    return later if later.domain == problem.domain else with_own_texts(later)


def with_own_texts(problem: Problem) -> Problem:
    """Writes a changed domain and reads it again, so that its text says what it now holds."""
    texts = Source("<domain>", domain_text(problem)), Source("<problem>", problem_text(problem))
    return replace(problem, domain=read_problem(*texts, Budget())[0].domain)


def with_clock_at_zero(problem: Problem) -> Problem:
    """Makes all the times of a problem earlier by its `now`."""
    now = problem.now
    return replace(
        _shifted(problem, now),
        domain=_shifted(problem.domain, now),
        now=Fraction(0),
        running=tuple(r._replace(start=r.start - now, end=r.end - now) for r in problem.running),
        timed_effects=tuple(replace(each, time=each.time - now) for each in problem.timed_effects),
    )


def _with_later_literals(
    problem: Problem, time: Fraction, known: Container[tuple[str, ...]]
) -> Problem:
    """Drops the timed literals that have passed by this time.

    A literal at exactly that time stays, since a step at that time may interfere with it. The last
    one also stays if nothing else makes the problem temporal. Both are rewritten to change nothing.
    """
    values, passed = dict(problem.values), [e for e in problem.timed_effects if e.time <= time]
    for effect in (each.effect for each in passed):
        if isinstance(effect, Update) and _key(effect) not in known:
            if effect.operation != "assign" or not isinstance(effect.value, Fraction):
                message = f"this has changed `{effect.target}`, so the new state needs its value"
                raise InputError([effect.span.error(message)])
            values[_key(effect)] = effect.value
    coming = problem.timed_effects[len(passed) :]
    now = [each for each in passed if each.time == time]
    if not (now or coming or problem.domain.durative_actions):
        now = passed[-1:]
    atoms = set(problem.init)

    def restated(timed: TimedEffect) -> TimedEffect:
        effect = timed.effect
        if isinstance(effect, Add | Delete):
            effect = (Add if effect.atom in atoms else Delete)(effect.span, effect.atom)
        elif isinstance(effect, Update):
            effect = replace(effect, operation="assign", value=values[_key(effect)])
        return TimedEffect(timed.span, time, effect)

    return replace(problem, values=values, timed_effects=(*map(restated, now), *coming))


def _key(update: Update) -> tuple[str, ...]:
    return update.target.function, *update.target.terms


def _about_the_past(problem: Problem) -> Iterator[Constraint]:
    """Yields the constraints whose truth at the end may depend on states before a new one.

    A hard constraint about each single state is taken to have been kept so far.
    """
    for each in problem.all_constraints:
        if each.operator not in ("at end", "always", "hold-during", "hold-after"):
            yield each
    for preference in problem.all_preferences:
        if not preference.action:
            yield from (c for c in preference.constraints if c.operator not in ("", "at end"))


def _is_shown(condition: Formula, problem: Problem) -> bool:
    """Returns whether the condition is sure to hold at the start if it has ever held before."""
    if set(conjuncts(condition)) <= set(problem.init):
        return True
    ways = moves(all_effects(problem))
    derived = {rule.predicate for rule in problem.domain.axioms}
    return all(
        isinstance(leaf, Atom)
        and leaf.predicate not in derived
        and Way(leaf.predicate, False, not truth) not in ways
        for leaf, truth in signed_leaves(condition)
    )


def _shifted(owner: _Owner, time: Fraction) -> _Owner:
    """Returns a domain or a problem whose deadlines are earlier by this time, but not before 0."""

    def earlier(each: Constraint) -> Constraint:
        if each.operator not in _WITH_DEADLINE:
            return each
        return replace(each, times=tuple(max(Fraction(0), t - time) for t in each.times))

    def soft(each: Preference) -> Preference:
        return replace(each, constraints=tuple(map(earlier, each.constraints)))

    return replace(
        owner,
        constraints=tuple(map(earlier, owner.constraints)),
        preferences=tuple(map(soft, owner.preferences)),
    )
