"""What each task may change, whichever way it is decomposed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planner.grounding.conditions import Term
from planner.htn.library import Library, Recipe
from planner.htn.queries import Range, Ranges


class Effect(NamedTuple):
    """Each of `arguments` is the position of an argument of the task, or some object of a range."""

    predicate: str
    adds: bool
    arguments: tuple[int | Range, ...]

    def of(self, terms: Sequence[int | Range]) -> "Effect":
        """With the task's arguments filled in."""
        arguments = [terms[each] if isinstance(each, int) else each for each in self.arguments]
        return Effect(self.predicate, self.adds, tuple(arguments))


def ranges_of(terms: Iterable[Term], ranges: Ranges) -> list[Range]:
    return [ranges[term] if isinstance(term, str) else frozenset([term]) for term in terms]


def possible_effects(library: Library) -> dict[str, dict[Effect, None]]:
    """A least fixpoint: each effect of a subtask is passed up to the task of its method."""
    effects: dict[str, dict[Effect, None]] = {name: {} for name in library.accepts}
    users: dict[str, dict[tuple[str, tuple[int | Range, ...]], None]] = {}
    for task, recipes in library.recipes.items():
        for recipe in recipes:
            for subtask, terms, _ in recipe.subtasks:
                users.setdefault(subtask, {})[task, _seen_from_head(terms, recipe)] = None

    new: list[tuple[str, Effect]] = []
    for name, action in library.actions.items():
        for schema in action.schemas:
            ranges = library.queries.ranges(schema.variables)
            whole = Recipe(name, tuple(action.schema.variables), ranges, (), ())
            for predicate, terms, adds in schema.effects:
                new.append((name, Effect(predicate, adds, _seen_from_head(terms, whole))))
    while new:
        library.meter.spend(100)
        name, effect = new.pop()
        if effect not in effects[name]:
            effects[name][effect] = None
            new += [(task, effect.of(arguments)) for task, arguments in users.get(name, ())]
    return effects


def _seen_from_head(terms: Sequence[Term], recipe: Recipe) -> tuple[int | Range, ...]:
    return tuple(
        recipe.head.index(term) if isinstance(term, str) and term in recipe.head else objects
        for term, objects in zip(terms, ranges_of(terms, recipe.ranges), strict=True)
    )
