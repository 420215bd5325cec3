"""Searching a task that h2 has pruned, and translating the plans back."""

from planner.search.context import SearchContext
from planner.search.streams import Stream
from planner.task.task import Task
from planner.transforms.h2 import H2Pruning

_MOST_CELLS = 30_000_000
_MOST_PASSES = 6
_WORTH_A_RESTART = 0.9
_NOTE = "It left out the actions that h2 mutexes rule out of every plan."


class PrunedTask:
    """`context` are for a task with only the actions `kept`, which has all the same plans."""

    def __init__(self, kept: list[int], context: SearchContext) -> None:
        self.context = context
        self._kept = kept

    def renumbered(self, plan: list[int]) -> list[int]:
        """A plan of the whole task, in this one's actions."""
        number = {action: position for position, action in enumerate(self._kept)}
        return [number[action] for action in plan]

    def translated(self, stream: Stream) -> Stream:
        """Findings on this task, as findings on the whole one."""
        for result in stream:
            if result is not None and result.plan is not None:
                result = result._replace(plan=[self._kept[action] for action in result.plan])
            elif result is not None:
                result = result._replace(reason=f"{result.reason} {_NOTE}")
            yield result


def h2_cells(task: Task) -> int:
    """A measure of the work and the memory that h2 takes."""
    return task.facts * max(task.facts, task.actions)


def pruned_by_h2(
    context: SearchContext, most_cells: int = _MOST_CELLS, most_left: float = _WORTH_A_RESTART
) -> PrunedTask | None:
    """None if h2 does not apply, would be slow, or leaves too great a share of the actions."""
    task = context.task
    if not task.is_plain() or h2_cells(task) > most_cells:
        return None
    pruning = H2Pruning(task, context.meter)
    for number in range(_MOST_PASSES):
        if not pruning.run_pass(number % 2 == 0) and number:
            break
    kept = pruning.survivors()
    if kept.size >= most_left * task.actions:
        return None
    return PrunedTask(kept.tolist(), SearchContext(task.restricted(kept), context.meter))
