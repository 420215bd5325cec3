"""Looking backward: the actions that are relevant to the goal, and the goal regressed."""

from collections.abc import Iterator
from typing import assert_never

from planner.analysis.inspection.simulation import ActionInstance, Simulation
from planner.model.actions import Action
from planner.model.formulas import (
    EQUALS,
    Add,
    Atom,
    Delete,
    ForEach,
    Formula,
    Not,
    Update,
    When,
    conjuncts,
    is_variable,
)
from planner.model.source import Span
from planner.model.traversal import substitute
from planner.support.diagnostics import InputError
from planner.validation.semantics.facts import Fact, as_pddl, as_tuple

SignedFact = tuple[Fact, bool]


def relevant(simulation: Simulation) -> Iterator[tuple[str, list[str]]]:
    """Yields each relevant action, with the goal regressed through it.

    An action is relevant if it achieves a part of the goal and undoes none. The regressed goal is
    its precondition, and the parts that it does not achieve.
    """
    goal = _goal(simulation)
    for action in simulation.problem.domain.actions.values():
        for instance in _giving_some(simulation, action, goal):
            precondition, (deletes, adds) = simulation.action(instance)[1:3]
            effects = dict.fromkeys(deletes, False) | dict.fromkeys(adds, True)
            preconditions = conjuncts(substitute(action.precondition, precondition.binding))
            if all(effects.get(fact, truth) == truth for fact, truth in goal) and not any(
                _equality(part) is False for part in preconditions
            ):
                left = [part for (fact, _), part in goal.items() if fact not in effects]
                kept = [str(part) for part in [*preconditions, *left] if _equality(part) is None]
                yield as_pddl(instance), list(dict.fromkeys(kept))


def _goal(simulation: Simulation) -> dict[SignedFact, Formula]:
    goal = {}
    for part in conjuncts(simulation.problem.goal):
        literal = _literal(part)
        if literal is None:
            raise _refusal(part.span, "a goal that is more than a conjunction of literals")
        if literal[0][0] in simulation.prepared.rules.predicates:
            raise _refusal(part.span, "derived predicates in the goal")
        goal[literal] = part
    return goal


def _giving_some(
    simulation: Simulation, action: Action, goal: dict[SignedFact, Formula]
) -> Iterator[ActionInstance]:
    seen: set[ActionInstance] = set()
    for effect in action.effects:
        match effect:
            case Add() | Delete():
                adds = isinstance(effect, Add)
            case Update():
                raise _refusal(effect.span, "numeric effects")
            case When() | ForEach():
                raise _refusal(effect.span, "conditional or universal effects")
            case _:
                assert_never(effect)
        simulation.poll()
        for fact, truth in goal:
            fixed = _matched(effect.atom, fact) if truth == adds else None
            for instance in simulation.instances(action, fixed) if fixed is not None else ():
                if instance not in seen:
                    seen.add(instance)
                    yield instance


def _matched(atom: Atom, fact: Fact) -> dict[str, str] | None:
    """Returns the binding that makes the atom this fact."""
    binding: dict[str, str] = {}
    if atom.predicate != fact[0]:
        return None
    for term, value in zip(atom.terms, fact[1:], strict=True):
        if (binding.setdefault(term, value) if is_variable(term) else term) != value:
            return None
    return binding


def _literal(formula: Formula) -> SignedFact | None:
    match formula:
        case Atom():
            return as_tuple(formula), True
        case Not(body=Atom() as atom):
            return as_tuple(atom), False
        case _:
            return None


def _equality(formula: Formula) -> bool | None:
    """Returns the truth of an equation between objects or of its negation, or else None."""
    match _literal(formula):
        case (predicate, left, right), truth if predicate == EQUALS:
            return (left == right) == truth
        case _:
            return None


def _refusal(span: Span, feature: str) -> InputError:
    return InputError([span.error(f"--relevant cannot handle {feature}")], "unsupported")
