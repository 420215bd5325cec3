"""Progression: do the first task of the network, or put a method's subtasks in its place.

The rest of the network is not carried along. A compound task that is started in some state is a
*call*, which is made once and remembers who waits for it and in which states it has ended, as a
chart parser does. A method's last subtask makes no call, and ends that of the method. So a node is
a state, a place in one method and a call. There are only so many of those, which is why no
recursion can trap the search, and why running out of nodes proves that there is no plan.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any, NamedTuple

from planner.grounding.datalog.database import Objects
from planner.htn.problem import HtnProblem
from planner.htn.states import StateBits
from planner.htn.steps import Compound, MethodStep
from planner.htn.transitions import Primitive

_NODE_WORK = 400


class Event(NamedTuple):
    """An action is done, or a task is decomposed by the method whose first step is `method`."""

    task: str
    arguments: Objects
    method: MethodStep | None = None


# What has happened since the call began: None, an event, or a pair of earlier and later histories.
History = Any


class Call:
    """A compound task that was started in some state.

    `waiting` maps each place to continue from to the history that led up to the call. `ends` has
    the states in which the task has been finished.
    """

    __slots__ = ("distance", "ends", "waiting")

    def __init__(self, distance: int) -> None:
        self.distance = distance  # of what its first caller, and theirs, have left to do after it
        self.waiting: dict[tuple[MethodStep | None, Objects, Call], History] = {}
        self.ends: list[tuple[StateBits, History]] = []


# Next comes a method step with its values, a task with its arguments, or the end of the call.
Node = tuple[StateBits, MethodStep | Compound | None, Objects, Call]
Successors = Iterator[tuple[Node, History]]
Rank = Callable[[Node], tuple[int, ...]]


class Progression:
    """Searches by taking one successor at a time from the node of least rank.

    Among equals, the newest goes first. With no `rank` that is depth-first search, in the order of
    the methods.

    To study one network, give the state and the values that it runs `alone_from`. Then every
    compound subtask makes a call, so that the nodes of `root` are those of that network.
    """

    def __init__(
        self,
        problem: HtnProblem,
        start: MethodStep,
        rank: Rank | None = None,
        alone_from: tuple[StateBits, Objects] | None = None,
    ) -> None:
        self._merges_tails = alone_from is None
        state, values = alone_from or (problem.initial_state, ())
        self.on_node: Callable[[Node], None] | None = None
        self.events: list[Event] | None = None  # of the plan, in preorder
        self._closed: set[Node] = set()
        self._meter = problem.meter
        self._is_goal = problem.queries.test(problem.goals, (), {})
        self._rank = rank
        self.root = Call(0)
        self._calls: dict[tuple[StateBits, Compound, Objects], Call] = {}
        first: Successors = iter([((state, start, values, self.root), None)])
        self._open: list[tuple[tuple[int, ...], int, Successors]] = [((), 0, first)]

    def advance(self, work: int) -> bool:
        """Searches for about this much work. Returns whether the search has finished."""
        meter, closed, queue = self._meter, self._closed, self._open
        until = meter.work + work
        while queue and meter.work < until:
            meter.spend(_NODE_WORK)
            found = next(queue[0][2], None)
            if found is None:
                heappop(queue)
                continue
            node, history = found
            meter.generated += 1
            if node in closed:
                continue
            closed.add(node)
            meter.expanded += 1
            if self.on_node is not None:
                self.on_node(node)
            state, upcoming, values, call = node
            if isinstance(upcoming, MethodStep):
                successors = self._do(state, upcoming, values, call, history)
            elif upcoming is not None:
                successors = self._decompose(state, upcoming, values, call, history)
            elif call is not self.root:
                successors = self._end(state, call, history)
            elif self._is_goal(state, ()):
                self.events = self._flattened(history)
                return True
            else:
                continue
            heappush(queue, (self._rank(node) if self._rank else (), -len(closed), successors))
        return not queue

    def _decompose(
        self, state: StateBits, task: Compound, arguments: Objects, call: Call, history: History
    ) -> Successors:
        for method in task.methods:
            self._meter.spend(_NODE_WORK)
            if method.takes(arguments):
                chosen = (history, Event(task.name, arguments, method))
                yield from self._do(state, method, arguments, call, chosen)

    def _do(
        self, state: StateBits, step: MethodStep, values: Objects, call: Call, history: History
    ) -> Successors:
        task, arity, following = step.subtask, step.arity, step.following
        for row in step.choices(state, values):
            arguments, kept = row[:arity], row[arity:]
            if isinstance(task, Primitive):
                if (after := task.apply(state, arguments)) is not None:
                    done = history, Event(task.name, arguments)
                    if following is not None and following.is_forced and self._merges_tails:
                        yield from self._do_forced(after, following, kept, call, done)
                    else:
                        yield (after, following, kept, call), done
            elif task is None or (following is None and self._merges_tails):
                yield (state, task, arguments, call), history
            elif (callee := self._calls.get((state, task, arguments))) is None:
                callee = Call(call.distance + (following.distance if following else 0))
                self._calls[state, task, arguments] = callee
                callee.waiting[following, kept, call] = history
                yield (state, task, arguments, callee), None
            elif (following, kept, call) not in callee.waiting:
                callee.waiting[following, kept, call] = history
                for end, inside in callee.ends.copy():
                    yield (end, following, kept, call), (history, inside)

    def _do_forced(
        self, state: StateBits, first: MethodStep, values: Objects, call: Call, history: History
    ) -> Successors:
        """Does all the actions that follow with no choice, and keeps none of the states between.

        A state grows with the problem, so a long network would take quadratic memory otherwise.
        """
        step: MethodStep | None = first
        while step is not None and step.is_forced:
            self._meter.spend(_NODE_WORK)
            assert isinstance(step.subtask, Primitive)
            if (row := next(iter(step.choices(state, values)), None)) is None:
                return
            arguments, values = row[: step.arity], row[step.arity :]
            if (after := step.subtask.apply(state, arguments)) is None:
                return
            history = history, Event(step.subtask.name, arguments)
            state, step = after, step.following
        yield (state, step, values, call), history

    def _end(self, state: StateBits, call: Call, inside: History) -> Successors:
        call.ends.append((state, inside))
        for (step, values, caller), before in list(call.waiting.items()):
            yield (state, step, values, caller), (before, inside)

    def _flattened(self, history: History) -> list[Event]:
        events, waiting = [], [history]
        while waiting:
            self._meter.spend(30)
            history = waiting.pop()
            if isinstance(history, Event):
                events.append(history)
            elif history is not None:
                waiting += reversed(history)
        return events
