"""Solves small changed problems one after another, within one shared limit on work."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from planner.grounding.task.constants import CostOverflow
from planner.improvement.sequences import shortened
from planner.model.definitions import Problem
from planner.model.formulas import conjuncts
from planner.model.solutions import GaveUp, Unsolvable
from planner.search.context import SearchContext
from planner.search.grounded import first_plan, ground_and_search
from planner.search.portfolio.satisficing import portfolio
from planner.search.streams import stream_of
from planner.support.budget import LimitReached
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.support.scheduler import for_work, within

Part = TypeVar("Part")

_TECHNIQUES = ("lazy", "bfws", "agenda", "h2")


class Outcome(NamedTuple):
    """A plan, or the proof that there is none, or neither if the work ran out."""

    plan: list[str] | None = None
    is_unsolvable: bool = False


class Probe:
    """Solves problems until `work` is used up. No single problem gets more than `each`."""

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
        meter, work = Meter(self._meter.budget, None, self._tuning), int(share * self._each)
        try:
            answer = partial(self._answer, problem, meter, short)
            return within(min(work, self.left), answer, meter) or Outcome()
        except Unsolvable:
            return Outcome(is_unsolvable=True)
        except (GaveUp, InputError, CostOverflow):
            return Outcome()
        except LimitReached as limit:
            self._meter.budget.poll()  # or else only this question was too large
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
        search = partial(self._search, short)
        return next(filter(None, ground_and_search(problem, meter, search)))

    def _search(self, short: bool, context: SearchContext) -> Iterator[Outcome | None]:
        stream, work = portfolio(context, 0, _TECHNIQUES), self._each // 20
        if short:
            from planner.search.textbook.uninformed import BreadthFirst

            stream = chain(for_work(stream_of(BreadthFirst(context)), work, context.meter), stream)
        plan = yield from first_plan(stream, context)
        if short and plan and context.meter.work + 2 * work < min(self._each, self.left):
            for better in filter(None, shortened(context, plan, work)):
                plan = better.plan or plan
        yield Outcome(list(map(context.task.action_name, plan)))
