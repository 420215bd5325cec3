"""Turns each method into a chain of steps. A step chooses the arguments of one subtask.

A variable is bound as late as it can be: at the first step if the precondition has it, and else at
the first subtask that has it. It is forgotten after the last, so that nodes merge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planner.grounding.datalog.conditions import Condition, Literal, Term
from planner.model.formulas import EQUALS
from planner.solvers.hierarchy.joins import Query
from planner.solvers.hierarchy.look_ahead import LookAhead
from planner.solvers.hierarchy.problem import HtnProblem, NumberedMethod
from planner.solvers.hierarchy.queries import Queries, Range
from planner.solvers.hierarchy.transitions import Primitive
from planner.support.containers.graphs import strong_components


@dataclass(eq=False)
class Compound:
    """A compound task, and the first step of each of its methods."""

    name: str
    distance: int  # the fewest actions and decompositions that could finish it
    methods: "list[MethodStep]" = field(default_factory=list)
    is_left_recursive: bool = False  # a decomposition of it can begin with the task itself


@dataclass(eq=False)
class MethodStep:
    """The place in a method just before one subtask. An empty method has one step, with none.

    `choices` takes the values of `given`. Each result has the `arity` arguments of the
    subtask, and then the values to pass to the following step.
    """

    method: NumberedMethod
    position: int
    subtask: Primitive | Compound | None
    arity: int
    given: Sequence[str]
    preconditions: Sequence[Literal]  # of this subtask and later ones
    wanted: Sequence[Term]
    following: "MethodStep | None"
    distance: int  # of all the subtasks from here on
    queries: Queries
    is_forced: bool = False  # an action with all its arguments known, in a long network
    reserves: Sequence[Literal] = ()  # atoms that a later action deletes and no action adds
    narrower: Sequence[tuple[int, Range]] = ()  # arguments whose type the method restricts

    @property
    def conditions(self) -> list[Condition]:
        """The method's own conditions if this is its first step, and otherwise none."""
        return [] if self.position else [*_head(self.method)[1], *self.method.conditions]

    @property
    def guard(self) -> list[Condition]:
        return [*self.conditions, *self.preconditions]

    @cached_property
    def choices(self) -> Query:
        ranges = self.method.ranges
        return self.queries.query(self.guard, self.given, self.wanted, ranges, self.narrower)


def _head(method: NumberedMethod) -> tuple[list[str], list[Literal]]:
    """Returns a variable for each task argument, and equalities for constants and repeats."""
    variables: list[str] = []
    equalities = []
    for column, term in enumerate(method.head):
        if isinstance(term, int) or term in variables:
            variables.append(f"argument {column + 1}")
            equalities.append(Literal(EQUALS, (variables[-1], term)))
        else:
            variables.append(term)
    return variables, equalities


def _distances(problem: HtnProblem) -> dict[str, int]:
    """Returns the size of the smallest tree of each task that can be finished, ignoring states."""
    distances, before = dict.fromkeys(problem.actions, 1), None
    while distances != before:
        before = dict(distances)
        for task, methods in reversed(problem.methods.items()):
            for method in methods:
                problem.meter.spend(100)
                sizes = [distances.get(subtask.predicate, 0) for subtask in method.subtasks]
                if all(sizes):
                    distances[task] = min(1 + sum(sizes), distances.get(task, 1 + sum(sizes)))
    return distances


class StepChains:
    """Builds the steps of every method.

    `start` is the first step of the initial network, or None if that can never be finished.
    """

    def __init__(self, problem: HtnProblem, look_ahead: LookAhead) -> None:
        self._problem = problem
        self._look_ahead = look_ahead
        self._distances = _distances(problem)
        self._tasks: dict[str, Primitive | Compound] = dict(problem.actions)
        compounds = [Compound(name, self._distances.get(name, 0)) for name in problem.methods]
        self._tasks |= {task.name: task for task in compounds}
        for task in compounds:
            for method in filter(look_ahead.is_usable, problem.methods[task.name]):
                task.methods.append(first := self._chain(method, ()))
                first.narrower = list(self._narrower(method, problem.accepts[task.name]))
        firsts = {
            task: [step.subtask for step in task.methods if isinstance(step.subtask, Compound)]
            for task in compounds
        }
        for group in strong_components(firsts):
            for task in group:
                task.is_left_recursive = len(group) > 1 or task in firsts[task]
        goals = [goal for goal in problem.goals if isinstance(goal, Literal) and look_ahead.infers]
        is_usable = look_ahead.is_usable(problem.root)
        self.start = self._chain(problem.root, goals) if is_usable else None

    def _narrower(
        self, method: NumberedMethod, accepted: list[Range]
    ) -> Iterator[tuple[int, Range]]:
        for column, term in enumerate(method.head):
            if isinstance(term, str) and not accepted[column] <= method.ranges[term]:
                yield column, method.ranges[term]

    def _chain(self, method: NumberedMethod, afterwards: Sequence[Literal]) -> MethodStep:
        head, _ = _head(method)
        bound_at = dict.fromkeys(head, -1)
        for condition in method.conditions:
            bound_at = dict.fromkeys(condition.free, 0) | bound_at
        for position, subtask in enumerate(method.subtasks):
            for variable in subtask.free:
                bound_at.setdefault(variable, position)
        guards = self._guards(method, afterwards, bound_at)

        queries = self._problem.queries
        is_long = len(method.subtasks) > self._problem.meter.tuning.htn_long_network
        used_up = list(self._used_up(method))
        step, kept = None, list[str]()
        for position, (name, terms, _) in reversed(list(enumerate(method.subtasks))):
            self._problem.meter.spend(500 + 10 * len(kept))
            wanted = (*terms, *kept)
            kept = [
                v for v in dict.fromkeys(wanted) if isinstance(v, str) and bound_at[v] < position
            ]
            task, given, guard = self._tasks[name], kept if position else head, guards[position]
            distance = self._distances.get(name, 0) + (step.distance if step else 0)
            step = MethodStep(
                method, position, task, len(terms), given, guard, wanted, step, distance, queries
            )
            if isinstance(task, Compound) and not is_long:
                step.reserves = [
                    literal
                    for literal, due in used_up
                    if due > position and all(bound_at[v] <= position for v in literal.free)
                ]
            has_choice = any(isinstance(t, str) and bound_at[t] == position for t in terms)
            step.is_forced = is_long and isinstance(task, Primitive) and not has_choice
        return step or MethodStep(method, 0, None, 0, head, guards[0], (), None, 0, queries)

    def _used_up(self, method: NumberedMethod) -> Iterator[tuple[Literal, int]]:
        """Yields each atom that a subtask needs and deletes and no action adds, and where."""
        for position, (name, terms, _) in enumerate(method.subtasks):
            if action := self._problem.actions.get(name):
                for needed in action.literals:
                    deleted = needed._replace(positive=False) in action.schema.effects
                    if needed.positive and deleted and needed.predicate not in self._problem.added:
                        arguments = dict(zip(action.schema.variables, terms, strict=True))
                        yield needed.substituted(arguments), position

    def _guards(
        self, method: NumberedMethod, afterwards: Sequence[Literal], bound_at: dict[str, int]
    ) -> list[list[Literal]]:
        """Returns the inferred preconditions to test at each step.

        A precondition is tested as early as it must hold, again wherever that helps to bind a
        variable, and for an action also just before it.
        """
        guards: list[list[Literal]] = [[] for _ in range(len(method.subtasks) + 1)]
        for literal, earliest, due in self._look_ahead.preconditions_in(method, afterwards):
            positions = {max(earliest, bound_at[variable]) for variable in literal.free}
            if due < len(method.subtasks) and method.subtasks[due][0] in self._problem.actions:
                positions.add(due)
            for position in {earliest, *positions}:
                guards[position].append(literal)
        return guards
