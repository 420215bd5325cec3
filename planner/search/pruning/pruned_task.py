"""A task without the actions that h2 rules out of every plan."""

from typing import NamedTuple

from planner.grounding.task.task import Task
from planner.support.meter import Meter


class PrunedTask(NamedTuple):
    """`task` has the same plans as the original. Its action a is the original's `kept[a]`."""

    task: Task
    kept: list[int]

    def pruned_plan(self, original: list[int]) -> list[int]:
        number = {action: position for position, action in enumerate(self.kept)}
        return [number[action] for action in original]

    def original_plan(self, pruned: list[int]) -> list[int]:
        return [self.kept[action] for action in pruned]


def h2_cells(task: Task) -> int:
    """Returns a measure of the work and the memory that h2 takes."""
    return task.facts * max(task.facts, task.actions)


def pruned_by_h2(task: Task, meter: Meter, most_kept: float) -> PrunedTask | None:
    """Prunes a STRIPS task. Returns None unless less than the share `most_kept` is left."""
    from planner.search.pruning.h2 import H2Pruning

    pruning = H2Pruning(task, meter)
    for number in range(meter.tuning.h2_passes):
        if not pruning.run_pass(number % 2 == 0) and number:
            break
    kept = pruning.survivors()
    if kept.size >= most_kept * task.actions:
        return None
    smaller = task.restricted(kept)
    smaller.compatible, smaller.implied = pruning.allowed, pruning.implied()
    return PrunedTask(smaller, kept.tolist())
