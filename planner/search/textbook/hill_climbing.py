"""Enforced hill-climbing (Hoffmann and Nebel 2001)."""

from collections import deque

from planner.grounding.task.constants import DEAD_END
from planner.heuristics.base import Heuristic
from planner.model.solutions import GaveUp
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream
from planner.search.textbook.stepping import Stepper, Values


def enforced_hill_climbing(context: SearchContext, heuristic: Heuristic) -> Stream:
    """Searches breadth first for a state with a lower estimate, moves there, and never looks back.

    So it gives up if it has moved into a dead end. It tries all actions, not only helpful ones.
    """
    stepper, trace, name = (
        Stepper(context, heuristic),
        context.meter.trace,
        context.task.action_name,
    )
    current, plan = stepper.start, list[int]()
    best = context.initial_h = stepper.estimate(current)
    while not stepper.is_goal(current):
        if trace.is_on and best != DEAD_END:
            trace.line(f"At h={stepper.cost_text(best)}: {stepper.shown(current)}")
        ways: dict[Values, tuple[int, ...]] = {current: ()}
        queue, better = deque([current] * (best != DEAD_END)), None
        while queue and better is None:
            for action, _, state in stepper.successors(parent := queue.popleft()):
                if state in ways:
                    continue
                ways[state], h = (*ways[parent], action), stepper.estimate(state)
                if trace.is_on:
                    value = "a dead end" if h == DEAD_END else f"h={stepper.cost_text(h)}"
                    trace.line(
                        f"  {' '.join(map(name, ways[state]))} gives"
                        f" {value}{', better' * (h < best)}"
                    )
                if h < best or stepper.is_goal(state):
                    better, best = state, h
                    break
                queue += [state] * (h != DEAD_END)
            yield None
        if better is None and plan:
            raise GaveUp(
                f"Hill-climbing is in a dead end after {len(plan):,} steps. Another"
                " search may still find a plan."
            )
        if better is None:
            yield SearchResult(None, reason="The search exhausted the state space.")
            return
        current, plan = better, [*plan, *ways[better]]
    yield SearchResult(plan)
