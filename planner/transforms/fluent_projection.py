"""Relaxes a problem by forgetting some numeric functions.

Each comparison that reads a forgotten function counts as satisfied, and so does its negation. So
every plan stays a plan, and if the projection has none, the problem has none. The projection may
have few states where the problem has infinitely many.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, combinations

from planner.model.definitions import Problem
from planner.model.formulas import And, Atom, Comparison, Effect, Formula, Or, SimpleEffect, Update
from planner.model.traversal import (
    changed_functions,
    numeric_parts,
    terms_read,
    with_effects,
    with_signed_leaves,
)


def projections(problem: Problem) -> Iterator[Problem]:
    """Yields projections, the most promising first.

    The first forgets the functions that some action updates without testing them, since those can
    grow for ever. The others forget one function, then two, and so on.
    """
    changed, unguarded = list(changed_functions(problem.domain)), set[str]()
    for action in problem.domain.actions.values():
        tested = _read_in(action.precondition)
        for part in numeric_parts(action.effects):
            if isinstance(part, Update) and part.operation != "assign":
                unguarded |= {part.target.function} - tested
    subsets = (
        set(each) for size in range(len(changed)) for each in combinations(changed, size + 1)
    )
    tried: list[set[str]] = [set()]
    for forgotten in chain([unguarded], subsets):
        if (forgotten := _with_dependents(problem, forgotten)) not in tried:
            tried.append(forgotten)
            yield projected(problem, forgotten)


def projected(problem: Problem, forgotten: Collection[str]) -> Problem:
    """Returns the problem without these functions, costs or a metric.

    It keeps a function that a rule or the condition of a kept effect reads, since neither truth
    value is always the more permissive one there.
    """
    forgotten = _without_needed(problem, set(forgotten))
    actions = {
        name: replace(
            action,
            precondition=_relaxed(action.precondition, forgotten),
            effects=_kept(action.effects, forgotten),
            costs=(),
        )
        for name, action in problem.domain.actions.items()
    }
    domain, goal = replace(problem.domain, actions=actions), _relaxed(problem.goal, forgotten)
    return replace(problem, domain=domain, goal=goal, minimises_cost=False, metric=None)


def _read_in(*parts: Formula | Effect) -> set[str]:
    return {term.function for part in numeric_parts(parts) for term in terms_read(part)}


def _with_dependents(problem: Problem, forgotten: set[str]) -> set[str]:
    """Adds the functions whose updates read a forgotten one."""
    effects = (effect for action in problem.domain.actions.values() for effect in action.effects)
    updates = [part for part in numeric_parts(effects) if isinstance(part, Update)]
    while more := {u.target.function for u in updates if _read_in(u) & forgotten} - forgotten:
        forgotten = forgotten | more
    return forgotten


def _without_needed(problem: Problem, forgotten: set[str]) -> set[str]:
    """Takes out the functions that the rules and the effects which are left still read."""
    forgotten = forgotten - _read_in(*(axiom.body for axiom in problem.domain.axioms))
    effects = tuple(each for action in problem.domain.actions.values() for each in action.effects)
    while needed := forgotten & _read_in(*_kept(effects, forgotten)):
        forgotten -= needed
    return forgotten


def _relaxed(formula: Formula, forgotten: Collection[str]) -> Formula:
    def relaxed(leaf: Atom | Comparison, helps_if_true: bool) -> Formula:
        if _read_in(leaf).isdisjoint(forgotten):
            return leaf
        return And(leaf.span, ()) if helps_if_true else Or(leaf.span, ())

    return with_signed_leaves(formula, relaxed)


def _kept(effects: tuple[Effect, ...], forgotten: Collection[str]) -> tuple[Effect, ...]:
    def kept(effect: SimpleEffect) -> list[Effect]:
        is_forgotten = isinstance(effect, Update) and effect.target.function in forgotten
        return [] if is_forgotten else [effect]

    return with_effects(effects, kept, drops_empty=True)
