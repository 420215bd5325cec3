"""Finds the atoms that each task may add or delete, in any of its decompositions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planner.grounding.datalog.conditions import Term
from planner.solvers.hierarchy.problem import HtnProblem, NumberedMethod
from planner.solvers.hierarchy.queries import Range, Ranges


class PossibleEffect(NamedTuple):
    """An atom that a task may add or delete.

    Each of `arguments` is the position of an argument of the task, or a range of objects.
    """

    predicate: str
    adds: bool
    arguments: tuple[int | Range, ...]

    def of(self, terms: Sequence[int | Range]) -> "PossibleEffect":
        """Returns the same effect with the task's arguments filled in."""
        arguments = [terms[each] if isinstance(each, int) else each for each in self.arguments]
        return PossibleEffect(self.predicate, self.adds, tuple(arguments))


def ranges_of(terms: Iterable[Term], ranges: Ranges) -> list[Range]:
    return [ranges[term] if isinstance(term, str) else frozenset([term]) for term in terms]


def possible_effects(problem: HtnProblem) -> dict[str, dict[PossibleEffect, None]]:
    """Returns the possible effects of each task and action.

    This is a least fixpoint: each effect of a subtask is passed up to the task of its method.
    """
    effects: dict[str, dict[PossibleEffect, None]] = {name: {} for name in problem.accepts}
    users: dict[str, dict[tuple[str, tuple[int | Range, ...]], None]] = {}
    for task, methods in problem.methods.items():
        for method in methods:
            for subtask, terms, _ in method.subtasks:
                users.setdefault(subtask, {})[task, _seen_from_head(terms, method)] = None

    new: list[tuple[str, PossibleEffect]] = []
    for name, action in problem.actions.items():
        for schema in action.schemas:
            ranges = problem.queries.ranges(schema.variables)
            whole = NumberedMethod(name, tuple(action.schema.variables), ranges, (), ())
            for predicate, terms, adds in schema.effects:
                new.append((name, PossibleEffect(predicate, adds, _seen_from_head(terms, whole))))
    while new:
        problem.meter.spend(100)
        name, effect = new.pop()
        if effect not in effects[name]:
            effects[name][effect] = None
            new += [(task, effect.of(arguments)) for task, arguments in users.get(name, ())]
    return effects


def _seen_from_head(terms: Sequence[Term], method: NumberedMethod) -> tuple[int | Range, ...]:
    return tuple(
        method.head.index(term) if isinstance(term, str) and term in method.head else objects
        for term, objects in zip(terms, ranges_of(terms, method.ranges), strict=True)
    )
