"""What each task needs and what it can achieve, inferred from its methods.

The idea is that of Olz and Bercher's look-ahead. If a subtask needs a literal that none of the
subtasks before it can make true, then the literal must hold before those begin. Testing it there
finds a dead end early, and tells which objects are worth trying for a free parameter.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planner.grounding.conditions import Literal, Term
from planner.htn.effects import Effect, possible_effects, ranges_of
from planner.htn.library import Library, Recipe

Kind = tuple[str, bool]  # a predicate, and whether its atoms become true

_FURTHEST = 100  # subtasks to look ahead, so that a long network takes linear time


class Need(NamedTuple):
    """The subtask at `due` needs the literal, and those from `settled` up to it cannot help."""

    literal: Literal
    settled: int
    due: int


class LookAhead:
    """`needs[task]` hold wherever the task can be done. Their variables are "0", "1"..., for its
    arguments. A task that no decomposition ever finishes is absent.

    Unless it `infers`, a compound task needs nothing, and any task can achieve anything.
    """

    def __init__(self, library: Library, infers: bool = True) -> None:
        self._library = library
        self.infers = infers
        self.needs: dict[str, list[Literal]] = {}
        for name, action in library.actions.items():
            numbered = _numbered(list(action.schema.variables))
            self.needs[name] = [literal.substituted(numbered) for literal in action.literals]
        self._effects: dict[str, dict[Kind, list[Effect]]] = {}
        if infers:
            for name, effects in possible_effects(library).items():
                kinds = self._effects[name] = {}
                for effect in effects:
                    kinds.setdefault((effect.predicate, effect.adds), []).append(effect)
            self._collect_needs()
        else:
            self.needs |= {task: [] for task in library.recipes}

    def is_usable(self, recipe: Recipe) -> bool:
        has_objects = all(recipe.ranges.values())
        return has_objects and all(task.predicate in self.needs for task in recipe.subtasks)

    def needs_in(self, recipe: Recipe, afterwards: Sequence[Literal] = ()) -> Iterator[Need]:
        """Those of each subtask of a usable recipe, and the literals needed after the last."""
        for due, (task, terms, _) in enumerate(recipe.subtasks):
            arguments = {str(column): term for column, term in enumerate(terms)}
            for needed in self.needs[task]:
                literal = needed.substituted(arguments)
                yield Need(literal, self._settled(literal, recipe, due), due)
        due = len(recipe.subtasks)
        for literal in afterwards:
            yield Need(literal, self._settled(literal, recipe, due), due)

    def _settled(self, literal: Literal, recipe: Recipe, due: int) -> int:
        """The position after the last subtask that may achieve the literal, or a later one."""
        if not self.infers or literal.predicate in self._library.axioms.predicates:
            return due
        if literal.predicate not in self._library.database.fluents:
            return 0
        kind, wanted = (
            (literal.predicate, literal.positive),
            ranges_of(literal.terms, recipe.ranges),
        )
        earliest = max(0, due - _FURTHEST)
        for position in range(due, earliest, -1):
            self._library.meter.spend(100)
            task, terms, _ = recipe.subtasks[position - 1]
            if effects := self._effects[task].get(kind):
                given = ranges_of(terms, recipe.ranges)
                for effect in effects:
                    for objects, argument in zip(wanted, effect.arguments, strict=True):
                        if objects.isdisjoint(
                            given[argument] if isinstance(argument, int) else argument
                        ):
                            break
                    else:
                        return position
        return earliest

    def _collect_needs(self) -> None:
        """What all the methods of a task need: a greatest fixpoint, in which lists only shrink."""
        needs, before = self.needs, None
        while needs != before:
            before = dict(needs)
            for task, recipes in reversed(self._library.recipes.items()):
                for recipe in filter(self.is_usable, recipes):
                    own = dict.fromkeys(self._needed_by(recipe))
                    needs[task] = [literal for literal in needs.get(task, own) if literal in own]

    def _needed_by(self, recipe: Recipe) -> Iterator[Literal]:
        """At its start, as far as that can be said of the task's arguments alone."""
        self._library.meter.spend(300)
        numbered = _numbered(recipe.head)
        inferred = [need.literal for need in self.needs_in(recipe) if need.settled == 0]
        for part in (*recipe.conditions, *inferred):
            if isinstance(part, Literal) and all(variable in numbered for variable in part.free):
                yield part.substituted(numbered)


def _numbered(terms: Sequence[Term]) -> dict[str, Term]:
    return {term: str(column) for column, term in enumerate(terms) if isinstance(term, str)}
