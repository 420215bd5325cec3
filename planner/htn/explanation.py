"""Why a hierarchical problem has no plan: the task that cannot be done, and what stops each of its
methods.

Each network is searched again on its own and without look-ahead, so that it fails where a reader
would look. The work is capped, since the answer is already known.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from planner.grounding.conditions import Literal, written
from planner.grounding.database import Objects
from planner.htn.library import Library, Recipe
from planner.htn.look_ahead import LookAhead
from planner.htn.points import Chains, Compound, Point
from planner.htn.progression import Node, Progression
from planner.htn.states import State
from planner.model.definitions import Problem
from planner.run.budget import Budget, LimitReached
from planner.run.meter import Meter

_MOST_POLLS = 1000
_WORK_A_NETWORK = 10_000_000
_MOST_TASKS_NAMED = 6
_MOST_METHODS_NAMED = 30


class _Allowance(Budget):
    """Also ends after a number of polls, which is a measure of work."""

    def __init__(self, whole: Budget) -> None:
        super().__init__()
        self._whole = whole
        self.polls_left = float("inf")

    def poll(self) -> None:
        self._whole.poll()
        self.polls_left -= 1
        if self.polls_left < 0:
            raise LimitReached("timeout", "")


class _Stuck(NamedTuple):
    """A compound task that was not got through, and the state in which it began."""

    state: State
    task: Compound
    arguments: Objects


def why_no_plan(problem: Problem, budget: Budget) -> str:
    lines: list[str] = []
    with suppress(LimitReached, MemoryError):
        allowance = _Allowance(budget)
        library = Library(problem, Meter(allowance))
        allowance.polls_left = _MOST_POLLS
        lines.extend(_Explainer(library).lines())
    return "\n".join(lines) or "No decomposition of the initial network can be carried out."


class _Explainer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._names = library.database.object_names
        self._goals = [(goal, library.queries.test([goal], (), {})) for goal in library.goals]
        self._stuck: list[_Stuck] = []

    def lines(self) -> Iterator[str]:
        library = self._library
        start = Chains(library, LookAhead(library, infers=False)).start
        fate = self._fate(library.root, library.initial_state, start, ())
        if not self._stuck:
            yield f"The initial network {fate}."
        for count, (state, task, arguments) in enumerate(self._stuck):  # the list grows
            if count == _MOST_TASKS_NAMED:
                return
            name, recipes = self._task(task.name, arguments), library.recipes[task.name]
            yield f"No method fits {name}:" if recipes else f"The task {name} has no method."
            first_points = {point.recipe.name: point for point in task.methods}
            for recipe in recipes[:_MOST_METHODS_NAMED]:
                fate = self._fate(recipe, state, first_points.get(recipe.name), arguments)
                yield f"  `{recipe.name}` {fate}"
            if len(recipes) > _MOST_METHODS_NAMED:
                yield f"  and {len(recipes) - _MOST_METHODS_NAMED} more"

    def _fate(self, recipe: Recipe, state: State, start: Point | None, values: Objects) -> str:
        """A clause on how far a network gets."""
        if start is None:
            variable = next(name for name, objects in recipe.ranges.items() if not objects)
            return f"has no object that fits its parameter `{variable}`"
        for column, allowed in start.narrower:
            if values[column] not in allowed:
                return f"is not for an object of the type of `{self._names[values[column]]}`"
        search = Progression(self._library, start, alone_from=(state, values))
        furthest, ends = (state, start, values), list[State]()

        def see(node: Node) -> None:
            nonlocal furthest
            after, place, kept, call = node
            if call is search.root and place is None:
                ends.append(after)
            elif call is search.root and isinstance(place, Point):
                furthest = max(furthest, (after, place, kept), key=lambda at: at[1].position)

        search.on_node = see
        search.advance(_WORK_A_NETWORK)
        if not ends:
            return self._obstacle(*furthest)
        return "can be done, but leads to no plan" if recipe.name else self._missed_goal(ends)

    def _missed_goal(self, ends: list[State]) -> str:
        self._library.meter.spend(10 * len(ends) * len(self._goals))
        missed = min(([g for g, holds in self._goals if not holds(s, ())] for s in ends), key=len)
        return (
            "can be carried out, but not so that the goal holds. The closest attempt that was "
            f"looked at leaves `{written(missed[0], {}, self._names)}` false"
        )

    def _obstacle(self, state: State, point: Point, values: Objects) -> str:
        row = next(iter(point.choices(state, values)), None)
        if row is None or point.subtask is None:
            return self._failing_condition(state, point, values)
        arguments = row[: point.arity]
        step = self._task(point.subtask.name, arguments)
        if isinstance(point.subtask, Compound):
            if (stuck := _Stuck(state, point.subtask, arguments)) not in self._stuck:
                self._stuck.append(stuck)
            return f"gets no further than its subtask {step}"
        needed = point.subtask.obstacle(state, arguments)
        return f"needs {needed} for its step {step}" if needed else f"gets no further than {step}"

    def _failing_condition(self, state: State, point: Point, values: Objects) -> str:
        """The first that fails, given those before it."""
        guard, binding = point.guard, dict(zip(point.given, values, strict=True))

        def hold(first: int, end: int) -> object:
            test = self._library.queries.test(guard[first:end], point.given, point.recipe.ranges)
            return test(state, values)

        failing = next(number for number in range(len(guard)) if not hold(0, number + 1))
        clause = f"needs `{written(guard[failing], binding, self._names)}`"
        if hold(failing, failing + 1):
            clause += " along with the conditions before it"
        if failing >= len(point.conditions):
            step = point.recipe.subtasks[point.position]
            clause += f" for its step `{written(step, binding, self._names)}`"
        return clause

    def _task(self, name: str, arguments: Objects) -> str:
        return f"`{written(Literal(name, arguments), {}, self._names)}`"
