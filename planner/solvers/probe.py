"""Small planning questions, asked one after another out of one allowance of work."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import CostOverflow, NumberOverflow
from planner.improvement.sequences import shortened
from planner.model.definitions import Problem
from planner.model.formulas import conjuncts
from planner.search.context import SearchContext
from planner.search.portfolio.satisficing import portfolio
from planner.search.streams import SearchResult, stream_of
from planner.support.budget import LimitReached
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.support.scheduler import for_work
from planner.support.work_limit import OutOfWork, limited_meter

Part = TypeVar("Part")

_TECHNIQUES = ("lazy", "bfws", "agenda", "h2")


class Outcome(NamedTuple):
    """A plan, or the proof that there is none, or neither if the work ran out."""

    plan: list[str] | None = None
    is_unsolvable: bool = False


class Probe:
    """Answers questions until `work` is used up. No one question gets more than `each`."""

    def __init__(self, meter: Meter, work: int, each: int) -> None:
        self.left = work
        self._meter, self._each = meter, each
        self._tuning = meter.tuning.changed(
            lazy_head_start=each // 20, work_before_h2=each // 16, slice_work=200_000
        )

    def solve(self, problem: Problem, short: bool = False, share: float = 1) -> Outcome:
        """Looks for any plan, or with `short` for one that is easy to read.

        The question gets this `share` of the usual work.
        """
        if not self.can_afford(problem):
            return Outcome()
        meter = limited_meter(
            min(int(share * self._each), self.left), self._meter.budget, self._tuning
        )
        try:
            return self._answer(problem, meter, short)
        except Unsolvable:
            return Outcome(is_unsolvable=True)
        except (OutOfWork, InputError, CostOverflow, NumberOverflow):
            return Outcome()
        except LimitReached as limit:
            self._meter.budget.poll()  # or else the grounder has reworded OutOfWork
            if limit.status == "interrupted":
                raise
            return Outcome()
        finally:
            self.left -= meter.work

    def can_afford(self, problem: Problem) -> bool:
        """Charges the work of setting a problem up, and returns whether any is left."""
        self._meter.budget.poll()
        self.left -= self._setting_up(problem)
        return self.left > 0

    def reduced(self, parts: list[Part], suffice: Callable[[list[Part]], bool]) -> list[Part]:
        """Drops parts, in ever smaller runs, for as long as the rest suffice and work is left."""
        size = len(parts)
        while size > 1 and len(parts) > 1:
            size, start = (size + 1) // 2, 0
            while start < len(parts) and self.left > 0:
                rest = parts[:start] + parts[start + size :]
                if rest and suffice(rest):
                    parts = rest
                else:
                    start += size
        return parts

    def _setting_up(self, problem: Problem) -> int:
        domain, tuning = problem.domain, self._tuning
        actions = len(domain.actions) + len(domain.durative_actions)
        atoms = len(problem.init) + len(problem.values) + len(conjuncts(problem.goal))
        return tuning.probe_work_per_action * actions + tuning.probe_work_per_atom * atoms

    def _answer(self, problem: Problem, meter: Meter, short: bool) -> Outcome:
        context = SearchContext(ground(PropositionalTask(problem, meter)), meter)
        result: SearchResult | None = None
        if short:
            from planner.search.textbook.uninformed import BreadthFirst

            slices = for_work(stream_of(BreadthFirst(context)), self._each // 20, context.meter)
            result = next(filter(None, slices), None)
        is_shortest = result is not None
        plan = (result or next(filter(None, portfolio(context, 0, _TECHNIQUES)))).plan
        if plan is None:
            numbers = context.task.numbers
            return Outcome(is_unsolvable=numbers is None or not numbers.exact.has_dropped)
        if short and plan and not is_shortest:
            with suppress(OutOfWork):
                for better in filter(None, shortened(context, plan, self._each // 20)):
                    plan = better.plan or plan
        return Outcome(list(map(context.task.action_name, plan)))
