"""Lists the pruning methods and the features they are sound for, and searches a pruned task."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from planner.grounding.task.task import Task
from planner.model.features import STRIPS, Feature, Features
from planner.search.context import SearchContext
from planner.search.streams import Stream

if TYPE_CHECKING:
    from planner.search.pruning.pruned_task import PrunedTask

# The features that each pruning is sound for. The property tests read this table too.
PRUNINGS: dict[str, Features] = {
    "h2": STRIPS,
    "symmetry": STRIPS | {Feature.NUMBERS},
    "stubborn": STRIPS | {Feature.NUMBERS},
    "dominance": STRIPS | {Feature.NUMBERS},
}
# The other prunings keep only some cheapest plan, and so do the integer program and upper bounds.
# So they are off when many plans are wanted.
KEEP_EVERY_PLAN = ("h2",)

_NOTE = "It left out the actions that h2 mutexes rule out of every plan."


def is_sound(pruning: str, task: Task) -> bool:
    has_conditions = task.numbers is not None and task.numbers.has_conditional_updates()
    return task.features <= PRUNINGS[pruning] and not has_conditions


def pruned_if_worthwhile(context: SearchContext) -> "PrunedTask | None":
    """Prunes the task by h2, if that is sound, is quick, and removes many actions."""
    from planner.search.pruning.pruned_task import h2_cells, pruned_by_h2

    task, tuning = context.task, context.meter.tuning
    if not is_sound("h2", task) or h2_cells(task) > tuning.h2_cells:
        return None
    return pruned_by_h2(task, context.meter, tuning.h2_most_kept)


def searching(
    pruned: "PrunedTask", context: SearchContext, search: Callable[[SearchContext], Stream]
) -> Stream:
    """Runs a search on the pruned task, and yields its results in terms of the original one."""
    for result in search(SearchContext(pruned.task, context.meter)):
        if result is None:
            yield None
        elif result.plan is None:
            yield result._replace(reason=f"{result.reason} {_NOTE}")
        else:
            yield result._replace(plan=pruned.original_plan(result.plan))
