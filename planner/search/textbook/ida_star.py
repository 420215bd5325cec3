"""Iterative-deepening A* (Korf 1985)."""

from collections.abc import Generator, Iterator

from planner.grounding.task.constants import DEAD_END
from planner.heuristics.base import Heuristic
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream
from planner.search.textbook.stepping import Stepper, Values


class IdaStar:
    """Searches depth first, and cuts off where g + h passes a bound. The next bound is the least
    value that was cut off, so with an admissible heuristic the first plan is a cheapest one.

    Beside the path it keeps a table of a fixed size, with the least g of each state so far. A state
    is not followed at a higher g, nor twice at the same g under one bound.
    """

    def __init__(self, context: SearchContext, heuristic: Heuristic) -> None:
        self._context, self._trace = context, context.meter.trace
        self._stepper = Stepper(context, heuristic)
        self._room = context.meter.tuning.deepening_table_cells // (context.task.variables + 30)
        self._best: dict[Values, tuple[int, int]] = {}  # the g, and the last bound that came by
        self._plan: list[int] | None = None

    def run(self, optimal: bool) -> Stream:
        stepper = self._stepper
        h = self._context.initial_h = stepper.estimate(stepper.start)
        bound = None if h == DEAD_END else h
        self._plan = [] if stepper.is_goal(stepper.start) else None
        while bound is not None and self._plan is None:
            self._trace.line(f"Bound {stepper.cost_text(bound)}")
            bound = yield from self._within(bound)
        yield SearchResult(
            self._plan, optimal, "The search exhausted the state space: nothing was cut off."
        )

    def _within(self, bound: int) -> Generator[None, None, int | None]:
        """Returns the least value that it has cut off, if it finds no plan."""
        stepper, least = self._stepper, None
        path: dict[Values, int] = {stepper.start: -1}  # each state, and the action that led to it
        open_: list[tuple[int, Iterator[tuple[int, int, Values]]]] = [
            (0, stepper.successors(stepper.start))
        ]
        while open_:
            if (successor := next(open_[-1][1], None)) is None:
                open_.pop()
                path.popitem()
                yield None
                continue
            action, cost, state = successor
            if state in path or self._is_repeat(state, g := open_[-1][0] + cost, bound):
                continue
            if (h := stepper.estimate(state)) == DEAD_END:
                continue
            if self._trace.is_on:
                values = (
                    f"g={stepper.cost_text(g)} h={stepper.cost_text(h)}"
                    f" f={stepper.cost_text(g + h)}"
                )
                name = self._context.task.action_name(action)
                self._trace.line(
                    f"{'  ' * len(path)}{name} {values}{', cut off' * (g + h > bound)}"
                )
            if g + h > bound:
                least = g + h if least is None else min(least, g + h)
                continue
            path[state] = action
            if stepper.is_goal(state):
                self._plan = list(path.values())[1:]
                return None
            open_.append((g, stepper.successors(state)))
        return least

    def _is_repeat(self, state: Values, g: int, bound: int) -> bool:
        best, last_bound = self._best.get(state, (g, -1))
        if g > best or (g, bound) == (best, last_bound):
            return True
        if state in self._best or len(self._best) < self._room:
            self._best[state] = g, bound
        return False
