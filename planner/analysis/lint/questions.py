"""Builds changed problems, whose plans confirm or refute a suspicion about an action."""

from dataclasses import replace

from planner.analysis.lint.invariants import Gap, Move
from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Problem
from planner.model.formulas import (
    Add,
    And,
    Atom,
    Delete,
    Effect,
    Formula,
    Not,
    SimpleEffect,
    TypedName,
)
from planner.model.traversal import flattened, target_of, with_effects
from planner.validation.semantics.facts import as_pddl


def with_effect(problem: Problem, beside: Atom, extra: Effect, action: Action) -> Problem:
    """Returns the problem in which the action has one more effect, next to that on an atom."""

    def extended(effect: SimpleEffect) -> list[Effect]:
        return [effect, extra] if target_of(effect) is beside else [effect]

    mended = replace(action, effects=with_effects(action.effects, extended))
    actions = {**problem.domain.actions, action.name: mended}
    return replace(problem, domain=replace(problem.domain, actions=actions))


def context_of(action: Action, atom: Atom) -> tuple[tuple[TypedName, ...], tuple[Formula, ...]]:
    """Returns the variables and the conditions under which an effect has this very atom."""
    for effect, variables, conditions in flattened(action.effects, action.parameters):
        if target_of(effect) is atom:
            return variables, conditions
    return action.parameters, ()


def reaching(problem: Problem, gap: Gap) -> Problem:
    """Returns a problem whose plans end with the gap's move, while its `kept` atom holds."""
    action, span = gap.move.action, gap.added.span
    variables, conditions = context_of(action, gap.added)
    condition = And(span, (action.precondition, *conditions, gap.kept, Not(span, gap.added)))
    return marking(problem, replace(action, parameters=variables, precondition=condition))


def marking(problem: Problem, action: Action) -> Problem:
    """Returns a problem whose goal is to apply a copy of the action, which has the name "!"."""
    span, domain = action.span, problem.domain
    done = Atom(span, "! done", ())
    copy = Action(span, "!", action.parameters, action.precondition, (Add(span, done),), ())
    predicates = {**domain.predicates, done.predicate: Signature(span, done.predicate, ())}
    domain = replace(domain, actions={**domain.actions, "!": copy}, predicates=predicates)
    return replace(problem, domain=domain, goal=done, minimises_cost=False, metric=None)


def unmarked(plan: list[str], action: Action) -> tuple[list[str], list[str]]:
    """Returns a plan of `marking` up to the action itself, and the arguments of the copy."""
    last = next(position for position, step in enumerate(plan) if step.startswith("(!"))
    arguments = plan[last][1:-1].split()[1:]
    return [*plan[:last], as_pddl((action.name, *arguments[: len(action.parameters)]))], arguments


def with_delete(problem: Problem, move: Move, atom: Atom) -> Problem:
    """Returns the problem in which the move also deletes an atom."""
    extra, action = Delete(atom.span, atom), move.action
    if not move.is_plain:
        return with_effect(problem, (*move.adds, *move.deletes, atom)[0], extra, action)
    actions = {
        **problem.domain.actions,
        action.name: replace(action, effects=(*action.effects, extra)),
    }
    return replace(problem, domain=replace(problem.domain, actions=actions))
