"""Rules out negative costs by looking at every state, where the grounder could not."""

from planner.grounding.task.registry import StateRegistry
from planner.grounding.task.task import State
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList


def has_no_negative_cost(context: SearchContext) -> bool:
    """Returns whether no action ever costs less than its fixed part. Too many states give False."""
    task, meter = context.task, context.meter
    states, state, applicable = StateRegistry(task, meter), State(task), IntList()
    node, until, least = 0, meter.work + meter.tuning.cost_sign_work, task.cost.tolist()
    while node < states.count() and meter.work < until:
        states.load(node, state)
        context.successors.collect(state, applicable)
        meter.spend(200 * (1 + applicable.size))
        for action in applicable.tolist():
            if context.simulator.cost_in(state, action) < least[action]:
                return False
            states.successor(node, state, action)
        node += 1
    return node == states.count()
