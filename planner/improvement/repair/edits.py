"""Plan repair compiled into planning: a plan for the new problem is a list of edits.

A cursor runs over the old steps. `keep:A` does the step at the cursor, `drop:` skips it, and the
domain's own actions are insertions. The cursor must reach the end. No name in a file has a colon.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from planner.model.actions import Action
from planner.model.declarations import Signature, Type
from planner.model.definitions import Problem
from planner.model.features import Feature, features_of
from planner.model.formulas import Add, And, Atom, Comparison, Delete, FunctionTerm, TypedName
from planner.model.plan import Step
from planner.model.traversal import has_value

# Each old step is either kept or dropped, so only the difference of those two costs counts. That
# keeping is not free draws the search along the plan.
KEEP_COST, DROP_COST, INSERT_COST = 1, 4, 2

_KEEP, _DROP, _CURSOR = "keep:", "drop:", "cursor:"
_POSITION, _NEXT, _STEP, _LOOSE = "position:", "next:", "step:", "loose:"


class EditProblem(NamedTuple):
    """The `problem` whose plans are edits, and the names of its actions that keep or drop a step.

    `cursors` gives the position for each atom of the cursor.
    """

    problem: Problem
    keeping: set[str]
    dropping: str
    cursors: dict[str, int]


def _without_metric(problem: Problem) -> Problem:
    """Returns a numeric problem with no metric or costs, but with the need for their values."""
    if Feature.NUMBERS not in features_of(problem):
        return problem

    def needing_costs(action: Action) -> Action:
        costs = action.costs if problem.minimises_cost else ()
        given = [Comparison(action.span, "=", cost, cost) for cost in costs]
        return replace(action, precondition=And(action.span, (action.precondition, *given)))

    actions = {name: needing_costs(action) for name, action in problem.domain.actions.items()}
    goal = And(
        problem.span, (problem.goal, *([has_value(problem.metric)] if problem.metric else []))
    )
    domain = replace(problem.domain, actions=actions)
    return replace(problem, domain=domain, goal=goal, minimises_cost=False, metric=None)


def edit_problem(problem: Problem, steps: Sequence[Step], fixed: int) -> EditProblem:
    """Returns the problem whose plans are edits of these steps. The first `fixed` must stay.

    The steps must be well formed. Positions are not of the type `object`, so that none of the
    domain's variables can stand for one.
    """
    problem = _without_metric(problem)
    span, domain = problem.span, problem.domain
    positions = [f"{number}:" for number in range(len(steps) + 1)]
    here, there = (TypedName(span, name, (_POSITION,)) for name in ("?here:", "?there:"))
    at_cursor, after = Atom(span, _CURSOR, (here.name,)), Atom(span, _CURSOR, (there.name,))
    advances = And(span, (at_cursor, Atom(span, _NEXT, (here.name, there.name))))
    advance = (Delete(span, at_cursor), Add(span, after))

    signatures = [Signature(span, _CURSOR, (here,)), Signature(span, _NEXT, (here, there))]
    signatures.append(Signature(span, _LOOSE, (here,)))
    may_drop = And(span, (advances, Atom(span, _LOOSE, (here.name,))))
    actions = [Action(span, _DROP, (here, there), may_drop, advance, (Fraction(DROP_COST),))]
    for name, action in domain.actions.items():
        # Cost functions are all set to 0, and stay only because a missing value bars an action.
        needed = [c for c in action.costs if isinstance(c, FunctionTerm) and problem.minimises_cost]
        actions.append(replace(action, costs=(Fraction(INSERT_COST), *needed)))
        listed = (here, *action.parameters)
        signatures.append(Signature(span, _STEP + name, listed))
        is_due = Atom(span, _STEP + name, tuple(each.name for each in listed))
        precondition = And(span, (is_due, advances, action.precondition))
        keep = Action(
            span, _KEEP + name, (there, *listed), precondition, action.effects + advance, ()
        )
        actions.append(replace(keep, costs=(Fraction(KEEP_COST), *needed)))

    init = [Atom(span, _CURSOR, (positions[0],))]
    init += [Atom(span, _LOOSE, (position,)) for position in positions[fixed:]]
    for step, position, following in zip(steps, positions, positions[1:], strict=False):
        init.append(Atom(span, _NEXT, (position, following)))
        init.append(Atom(span, _STEP + step.action, (position, *step.arguments)))
    edits = replace(
        problem,
        domain=replace(
            domain,
            types={**domain.types, _POSITION: Type(span, _POSITION, ())},
            predicates={**domain.predicates, **{each.name: each for each in signatures}},
            actions={action.name: action for action in actions},
        ),
        objects={**problem.objects, **{p: TypedName(span, p, (_POSITION,)) for p in positions}},
        init=(*problem.init, *init),
        values=dict.fromkeys(problem.values, Fraction(0))
        if problem.minimises_cost
        else problem.values,
        goal=And(span, (problem.goal, Atom(span, _CURSOR, (positions[-1],)))),
        minimises_cost=True,
        initial_cost=Fraction(0),
    )
    cursors = {str(Atom(span, _CURSOR, (name,))): number for number, name in enumerate(positions)}
    return EditProblem(edits, {_KEEP + name for name in domain.actions}, _DROP, cursors)
