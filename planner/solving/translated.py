"""Plans for the classical translation of a hierarchy, with the default search."""

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.model.definitions import Problem
from planner.search.context import SearchContext
from planner.search.portfolio.satisficing import portfolio
from planner.support.budget import LimitReached
from planner.support.diagnostics import InputError
from planner.support.meter import Meter

_TECHNIQUES = ("lazy", "bfws", "restarts")


def translated_plan(problem: Problem, meter: Meter) -> list[str] | None:
    """Returns None if there is no plan, or if the problem is too large to ground.

    The hierarchical searches then have the last word, since they can say why.
    """
    others = meter.on_work

    def while_grounding() -> None:
        if meter.work > meter.tuning.htn_translated_grounding_work:
            raise MemoryError
        if others is not None:
            others()

    try:
        meter.on_work = while_grounding
        task = ground(PropositionalTask(problem, meter))
        meter.on_work = others
        plan = next(filter(None, portfolio(SearchContext(task, meter), 0, _TECHNIQUES))).plan
    except (Unsolvable, InputError, MemoryError):
        return None
    except LimitReached as limit:
        if limit.status == "out-of-memory":
            return None
        meter.budget.poll()  # the plain message, which names no action of the translation
        raise
    return None if plan is None else list(map(task.action_name, plan))
