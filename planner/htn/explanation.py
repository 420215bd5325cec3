"""Why a hierarchical problem has no plan, told at the dead end that lies furthest on.

The search runs again without look-ahead, so that it fails where a reader would look.
"""

from collections.abc import Iterator

from planner.grounding.conditions import Literal, written
from planner.grounding.database import Objects
from planner.htn.library import Library, Recipe
from planner.htn.look_ahead import LookAhead
from planner.htn.points import Chains, Compound, Point, head_of
from planner.htn.progression import Node, Progression
from planner.htn.states import State

_MOST_WORK = 30_000_000
_MOST_METHODS_NAMED = 30


def why_no_plan(library: Library, look_ahead: LookAhead) -> str:
    chains = Chains(library, LookAhead(library, infers=False))
    if chains.start is None:
        return f"The initial network {_lacks_objects(library.root)}."
    search = Progression(library, chains.start)
    witness = _Witness(library, search)
    search.on_node = witness.see
    search.advance(_MOST_WORK)
    endless = (task for task, *_ in library.root.subtasks if task not in look_ahead.needs)
    if not witness.reason and (task := next(endless, None)):
        return f"No decomposition of `{task}` ever comes to an end."
    return witness.reason or "No decomposition of the initial network can be carried out."


def _lacks_objects(recipe: Recipe) -> str:
    variable = next(variable for variable, objects in recipe.ranges.items() if not objects)
    return f"has no object that fits its parameter `{variable}`"


class _Witness:
    """Keeps the best `reason`: the goal missed by least, or else the deepest dead end."""

    def __init__(self, library: Library, search: Progression) -> None:
        self.reason = ""
        self._library = library
        self._search = search
        self._names = library.database.object_names
        self._goals = [(goal, library.queries.test([goal], (), {})) for goal in library.goals]
        self._fewest_missed = len(self._goals) + 1
        self._depth = 0.0

    def see(self, node: Node) -> None:
        state, place, values, call = node
        if place is None:
            if call is self._search.root:
                self._see_end(state)
        elif self._search.depth() > self._depth and (reason := self._stop(state, place, values)):
            self.reason, self._depth = reason, self._search.depth()

    def _see_end(self, state: State) -> None:
        self._library.meter.spend(100 * len(self._goals))
        missed = [goal for goal, holds in self._goals if not holds(state, ())]
        if 0 < len(missed) < self._fewest_missed:
            self._fewest_missed, self._depth = len(missed), float("inf")
            goal = written(missed[0], {}, self._names)
            self.reason = (
                "The initial network can be carried out, but not so that the goal holds. "
                f"The closest attempt that was looked at leaves `{goal}` false."
            )

    def _stop(self, state: State, place: Point | Compound, values: Objects) -> str:
        """Why nothing can follow a node, or nothing if something can."""
        if isinstance(place, Point):
            obstacle = self._obstacle(state, place, values)
            owner = f"method `{place.recipe.name}`" if place.recipe.name else "the initial network"
            return obstacle and f"The furthest attempt stops in {owner}, which {obstacle}."
        lines = list(self._ruled_out(state, place, values))
        if len(lines) < len(self._library.recipes[place.name]):
            return ""
        task = written(Literal(place.name, values), {}, self._names)
        if len(lines) > _MOST_METHODS_NAMED:
            lines[_MOST_METHODS_NAMED:] = [f"  and {len(lines) - _MOST_METHODS_NAMED} more"]
        heading = f"No method fits `{task}`:" if lines else f"The task `{task}` has no method."
        return "\n".join([heading, *lines])

    def _ruled_out(self, state: State, task: Compound, arguments: Objects) -> Iterator[str]:
        """A line for each method, up to the first that applies."""
        first_points = {point.recipe.name: point for point in task.methods}
        for recipe in self._library.recipes[task.name]:
            point = first_points.get(recipe.name)
            obstacle = self._obstacle(state, point, arguments) if point else _lacks_objects(recipe)
            if not obstacle:
                return
            yield f"  `{recipe.name}` {obstacle}"

    def _obstacle(self, state: State, point: Point, values: Objects) -> str:
        """A clause on the first condition that fails, given those before it."""
        recipe, queries = point.recipe, self._library.queries
        for column, allowed in point.narrower:
            if values[column] not in allowed:
                return f"is not for an object of the type of `{self._names[values[column]]}`"
        binding = dict(zip(point.given, values, strict=True))
        if not queries.test(point.guard, point.given, recipe.ranges)(state, values):
            for count, condition in enumerate(point.guard, 1):
                if not queries.test(point.guard[:count], point.given, recipe.ranges)(state, values):
                    clause = f"needs `{written(condition, binding, self._names)}`"
                    if queries.test([condition], point.given, recipe.ranges)(state, values):
                        clause += " along with the conditions before it"
                    if point.position or count > len(head_of(recipe)[1] + [*recipe.conditions]):
                        step = recipe.subtasks[point.position]
                        clause += f" for its step `{written(step, binding, self._names)}`"
                    return clause
        if point.subtask is None or isinstance(point.subtask, Compound):
            return ""
        for row in point.choices(state, values):
            if point.subtask.apply(state, row[: point.arity]) is not None:
                return ""
        return f"cannot do `{written(recipe.subtasks[point.position], binding, self._names)}`"
