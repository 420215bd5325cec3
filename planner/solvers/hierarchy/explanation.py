"""Explains why a hierarchical problem has no plan: which task fails, and what stops its methods.

Each network is searched again on its own and without look-ahead, so that it fails where a reader
would look. The work is capped, since the answer is already known.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from planner.grounding.datalog.conditions import Literal, written
from planner.grounding.datalog.database import Objects
from planner.model.definitions import Problem
from planner.solvers.hierarchy.look_ahead import LookAhead
from planner.solvers.hierarchy.problem import HtnProblem, NumberedMethod
from planner.solvers.hierarchy.progression import Progression
from planner.solvers.hierarchy.steps import Compound, MethodStep, StepChains
from planner.support.budget import LimitReached
from planner.support.meter import Meter
from planner.support.scheduler import within

_MOST_TASKS_FOLLOWED = 5000
_MOST_LINKS_NAMED = 8
_MOST_METHODS_NAMED = 30


class _FailedTask(NamedTuple):
    """A compound task that could not be finished, and the state in which it began."""

    state: int
    task: Compound
    arguments: Objects


def why_no_plan(problem: Problem, meter: Meter) -> str:
    own, lines = Meter(meter.budget, None, meter.tuning), list[str]()

    def explain() -> None:
        for deeper in _Explainer(HtnProblem(problem, own)).explanations():
            lines[:] = deeper

    with suppress(LimitReached, MemoryError):
        within(meter.tuning.htn_explanation_work[0], explain, own)
    return "\n".join(lines) or "No decomposition of the initial network can be carried out."


class _Explainer:
    def __init__(self, problem: HtnProblem) -> None:
        self._problem = problem
        self._names = problem.database.object_names
        self._goals = [(goal, problem.queries.test([goal], (), {})) for goal in problem.goals]
        self._failed: list[_FailedTask] = []  # the subtasks that have stopped the methods at hand

    def explanations(self) -> Iterator[list[str]]:
        """Follows failing subtasks down to one that fails by itself, and yields lines on each."""
        problem = self._problem
        start = StepChains(problem, LookAhead(problem, infers=False)).start
        progress = self._how_far(problem.root, problem.initial_state, start, ())
        yield [f"The initial network {progress}."]
        path: dict[_FailedTask, None] = {}
        while len(path) < _MOST_TASKS_FOLLOWED:
            if (failed := next((each for each in self._failed if each not in path), None)) is None:
                return
            self._failed = []
            lines = list(self._methods_of(failed))
            if path:
                needers = ", then for ".join(self._folded(list(reversed(path))))
                lines.append(f"It is needed for {needers}.")
            path[failed] = None
            yield lines

    def _methods_of(self, failed: _FailedTask) -> Iterator[str]:
        state, task, arguments = failed
        name, methods = self._task(task.name, arguments), self._problem.methods[task.name]
        yield f"No method fits {name}:" if methods else f"The task {name} has no method."
        first_steps = {step.method.name: step for step in task.methods}
        for method in methods[:_MOST_METHODS_NAMED]:
            progress = self._how_far(method, state, first_steps.get(method.name), arguments)
            yield f"  `{method.name}` {progress}"
        if len(methods) > _MOST_METHODS_NAMED:
            yield f"  and {len(methods) - _MOST_METHODS_NAMED} more"

    def _folded(self, path: list[_FailedTask]) -> list[str]:
        """Names each task of a path once, by its outermost use, and says how often it recurs."""
        uses = Counter(each.task.name for each in path)
        outermost = {each.task.name: each for each in path}
        names = [
            self._task(task.name, arguments)
            + f" ({uses[task.name]} levels of it)" * (uses[task.name] > 1)
            for _, task, arguments in sorted(outermost.values(), key=path.index)
        ]
        if len(names) > _MOST_LINKS_NAMED:
            names[_MOST_LINKS_NAMED - 2 : -1] = [
                f"{len(names) - _MOST_LINKS_NAMED + 1} other tasks"
            ]
        return names

    def _how_far(
        self, method: NumberedMethod, state: int, start: MethodStep | None, values: Objects
    ) -> str:
        """Returns a clause that says how far a method gets, and what stops it."""
        if start is None:
            variable = next(name for name, objects in method.ranges.items() if not objects)
            return f"has no object that fits its parameter `{variable}`"
        for column, allowed in start.narrower:
            if values[column] not in allowed:
                return f"is not for an object of the type of `{self._names[values[column]]}`"
        search = Progression(self._problem, start, alone_from=(state, values))
        search.advance(self._problem.meter.tuning.htn_explanation_work[1])
        nodes = search.root_nodes()
        ends = [after for after, upcoming, _ in nodes if upcoming is None]
        if not ends:
            furthest = max(nodes, key=lambda node: node[1].position)
            return self._obstacle(*furthest)
        return "can be done, but leads to no plan" if method.name else self._missed_goal(ends)

    def _missed_goal(self, ends: list[int]) -> str:
        self._problem.meter.spend(10 * len(ends) * len(self._goals))
        missed = min(([g for g, holds in self._goals if not holds(s, ())] for s in ends), key=len)
        return (
            "can be carried out, but not so that the goal holds. The closest attempt that was "
            f"looked at leaves `{written(missed[0], {}, self._names)}` false"
        )

    def _obstacle(self, state: int, step: MethodStep, values: Objects) -> str:
        row = step.choices.first_result(state, values)
        if row is None or step.subtask is None:
            return self._failing_condition(state, step, values)
        arguments = row[: step.arity]
        subtask_text = self._task(step.subtask.name, arguments)
        if isinstance(step.subtask, Compound):
            if (failed := _FailedTask(state, step.subtask, arguments)) not in self._failed:
                self._failed.append(failed)
            return f"gets no further than its subtask {subtask_text}"
        needed = step.subtask.obstacle(state, arguments)
        return (
            f"needs {needed} for its step {subtask_text}"
            if needed
            else f"gets no further than {subtask_text}"
        )

    def _failing_condition(self, state: int, step: MethodStep, values: Objects) -> str:
        """Returns a clause on the first condition that fails together with those before it."""
        guard, binding = step.guard, dict(zip(step.given, values, strict=True))

        def hold(first: int, end: int) -> object:
            test = self._problem.queries.test(guard[first:end], step.given, step.method.ranges)
            return test(state, values)

        failing = next(number for number in range(len(guard)) if not hold(0, number + 1))
        clause = f"needs `{written(guard[failing], binding, self._names)}`"
        if hold(failing, failing + 1):
            clause += " along with the conditions before it"
        if failing >= len(step.conditions):
            subtask_text = step.method.subtasks[step.position]
            clause += f" for its step `{written(subtask_text, binding, self._names)}`"
        return clause

    def _task(self, name: str, arguments: Objects) -> str:
        return f"`{written(Literal(name, arguments), {}, self._names)}`"
