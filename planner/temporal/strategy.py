"""Plans for a temporal problem, by stages that split ever more actions into a start and an end.

The first stage compresses every action that it can. The second splits the envelopes, and the last
splits all. A stage joins in when those before it have failed, or have had their head start. Only
the last can prove that there is no plan.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from fractions import Fraction
from functools import partial
from itertools import chain, count
from math import ceil, floor
from typing import NamedTuple, Protocol

from planner.grounding.grounder import Unsolvable
from planner.model.definitions import Problem
from planner.portfolio.improvement import shortened
from planner.portfolio.options import SearchOptions
from planner.portfolio.satisficing import SEED_STRIDE, portfolio
from planner.run.meter import Meter
from planner.run.numbers import Rational
from planner.run.scheduler import Participant, for_work, in_turns
from planner.search.context import SearchContext
from planner.search.streams import GaveUp
from planner.task.constants import NumberOverflow
from planner.temporal.constants import TICKS_PER_UNIT
from planner.temporal.explanation import why_no_plan
from planner.temporal.improvement import ROUNDING, STYLES, Candidate, Improver, followed
from planner.temporal.search import TimedSearch
from planner.temporal.stage import Stage, Style
from planner.temporal.timetable import Miss, Timetable, timetable
from planner.temporal.timing import Conventions, rounded
from planner.transforms.time.sequential import SequentialProblem, Splitting


class Host(Protocol):
    """What the search asks of the run that it is part of."""

    def grounding(self) -> AbstractContextManager[None]:
        """Counts what is done within as grounding."""

    def follow(self, context: SearchContext) -> None:
        """Takes note of the ground task that is being searched."""

    def is_valid(self, plan: Timetable) -> bool:
        """Checks a plan in which a rounded duration is used as a number."""


class _Found(NamedTuple):
    stage: Stage
    candidate: Candidate
    timetable: Timetable


_Plans = Iterator[_Found | None]


def _to_a_tick(way: Callable[[Rational], int], duration: Rational, is_read: bool) -> Rational:
    if not is_read:
        return rounded(duration, is_read)
    return Fraction(way(duration * TICKS_PER_UNIT), TICKS_PER_UNIT)


class TemporalPlanner:
    """One job's search. `miss` is the least by which a plan so far has missed a deadline."""

    def __init__(
        self,
        problem: Problem,
        options: SearchOptions,
        meter: Meter,
        conventions: Conventions,
        host: Host,
    ) -> None:
        self.miss: Miss | None = None
        self._problem, self._options, self._meter = problem, options, meter
        self._conventions, self._host = conventions, host
        self._best: _Found | None = None
        self._boxed = False

    def timetables(self) -> Iterator[Timetable | None]:
        """Yields ever better plans, and None between slices of work.

        Without a plan, it raises Unsolvable or GaveUp. If an integer overflows, it starts again
        with exact fractions.
        """
        try:
            yield from self._timetables()
        except NumberOverflow:
            self._boxed = True
            yield from self._timetables()

    def _timetables(self) -> Iterator[Timetable | None]:
        self._stages: list[Stage] = []
        stages = self._by_stages(["few", "envelopes", "all"], None)
        while (first := next(stages)) is None:
            yield None
        for found in self._better(first):
            is_news = found and (
                not self._best or found.candidate.value < self._best.candidate.value
            )
            self._best = found if is_news else self._best
            yield found.timetable if found and is_news else None

    def _by_stages(self, splittings: list[Splitting], earlier: SequentialProblem | None) -> _Plans:
        """Searches the first of these stages, and after its head start the others beside it."""
        meter, (splitting, *later) = self._meter, splittings
        with self._host.grounding():
            sequential = SequentialProblem(self._problem, splitting)
        if later and earlier is not None and sequential.split == earlier.split:
            yield from self._by_stages(later, earlier)
            return
        own = self._first_plans(sequential)
        if later:
            may_be_hopeless = (
                splitting == "few"
                and SequentialProblem(self._problem, "envelopes").split != sequential.split
            )
            work = (
                meter.tuning.envelope_head_start
                if may_be_hopeless
                else meter.tuning.split_head_start
            )
            yield from for_work(own, work, meter)
            share = 1 if may_be_hopeless else meter.tuning.share_before_split
            own = in_turns(
                [Participant(own, share), Participant(self._by_stages(later, sequential))], meter
            )
        yield from own

    def _first_plans(self, sequential: SequentialProblem) -> _Plans:
        meter, seed = self._meter, self._options.seed
        meter.trace.line(f"[{_title(sequential)}]")
        try:
            stage = self._grounded(sequential)
        except Unsolvable as reason:
            if sequential.splitting == "all":
                raise (
                    reason if sequential.is_faithful else GaveUp(f"No plan was found. {reason}")
                ) from None
            return
        self._host.follow(stage.context)
        improver = Improver(stage, seed)
        timed = [self._searched(stage, improver), self._restarted(stage, improver)]
        if sequential.split or stage.is_complete:
            streams = [Participant(timed[0], 2), Participant(timed[1])]
        elif self._problem.timed_effects:
            streams = [Participant(each) for each in (self._by_portfolio(stage, improver), *timed)]
        else:
            streams = [Participant(chain(self._by_portfolio(stage, improver), timed[0]))]
        with suppress(_Exhausted):
            yield from in_turns(streams, meter)

    def _grounded(self, sequential: SequentialProblem) -> Stage:
        with self._host.grounding():
            self._stages.append(Stage(sequential, self._meter, self._conventions, self._boxed))
        return self._stages[-1]

    def _by_portfolio(self, stage: Stage, improver: Improver) -> _Plans:
        """Finds a plan with no regard to time, and schedules it if that can be done."""
        for result in portfolio(stage.context, self._options.seed, self._options.techniques):
            if result is not None:
                break
            yield None
        assert result is not None
        if result.plan is None:
            raise _Exhausted
        if candidate := followed(improver.search, result.plan):
            yield self._scheduled(stage, candidate)
        if self._problem.timed_effects:
            late = Improver(stage, self._options.seed, minds_deadlines=False)
            self._note_miss(stage, late.tidied(result.plan))

    def _searched(self, stage: Stage, improver: Improver) -> _Plans:
        """Runs one search to its end. In the last stage, that ends the run."""
        search = stage.new_search(self._options.seed)
        search.is_complete = stage.is_complete
        stage.steer(search, Style(), False)
        search.restart([])
        has_dropped_plan = False
        while True:
            yield from self._until_finished(search)
            if search.plan is None:
                break
            yield self._scheduled(stage, followed(improver.search, search.plan))
            has_dropped_plan, search.finished, search.plan = True, False, None
        if not stage.is_complete:
            raise _Exhausted
        numbers = stage.context.task.numbers
        is_proof = (
            stage.sequential.is_faithful
            and stage.timing.is_exact
            and not stage.timing.read_durations
        )
        is_proof &= not (
            has_dropped_plan
            or search.has_refused_overlap
            or (numbers and numbers.exact.has_dropped)
        )
        self._look_for_misses()
        raise why_no_plan(stage, search, self.miss, is_proof)

    def _restarted(self, stage: Stage, improver: Improver) -> _Plans:
        """Tries each style in turn, with new seeds and for ever more work."""
        styles, tuning = (Style(goes_deep=True), *STYLES), self._meter.tuning
        for attempt in count():
            rounds, position = divmod(attempt, len(styles))
            search = stage.new_search(self._options.seed + SEED_STRIDE * attempt)
            stage.steer(search, styles[position], False)
            search.restart([])
            work = tuning.timed_restart_work * ((rounds + 1) & -(rounds + 1))
            for _ in range(0, work, tuning.slice_work):
                if search.advance(tuning.slice_work):
                    break
                yield None
            yield (
                search.plan is not None
                and self._scheduled(stage, followed(improver.search, search.plan))
            ) or None

    def _scheduled(self, stage: Stage, candidate: Candidate | None) -> _Found | None:
        """Works out the exact times of a plan. Returns None if they do not fit after all."""
        if candidate is None:
            return None
        is_inexact = bool(stage.timing.read_durations)
        ways = (
            [partial(_to_a_tick, way) for way in (round, ceil, floor)] if is_inexact else [rounded]
        )
        for rounding in ways:
            table = timetable(stage.timing, stage.context, candidate.plan, candidate.ties, rounding)
            if table and not table.miss and (not is_inexact or self._host.is_valid(table)):
                return _Found(stage, candidate, table._replace(value=candidate.value))
        return None

    def _note_miss(self, stage: Stage, candidate: Candidate | None) -> None:
        table = candidate and timetable(stage.timing, stage.context, candidate.plan, candidate.ties)
        if table and table.miss and (self.miss is None or table.miss.amount < self.miss.amount):
            self.miss = table.miss

    def _look_for_misses(self) -> None:
        """Gives each stage a short try at the plan that misses its deadlines by the least."""
        work = self._meter.tuning.lateness_work
        for stage in self._stages if self._problem.timed_effects else ():
            improver = Improver(stage, self._options.seed, minds_deadlines=False)
            search = improver.search
            search.restart([])
            search.advance(work)
            if search.plan is not None and (first := improver.tidied(search.plan)):
                for candidate in chain(
                    [first], for_work(improver.improving(first), work, self._meter)
                ):
                    self._note_miss(stage, candidate)

    def _better(self, first: _Found) -> _Plans:
        """Yields the first plan and better ones: for a limited amount of work, unless anytime."""
        yield first
        if not first.candidate.plan and self._problem.metric is None:
            return
        tuning, meter = self._meter.tuning, self._meter
        improving = self._improved(first.stage, first.candidate)
        size = first.stage.context.task.actions * len(first.candidate.plan)
        work = max(tuning.least_timed_work, tuning.timed_work_per_size * size)
        work, last_gain = min(work, tuning.most_timed_work), meter.work
        for found in for_work(improving, work, meter):
            yield found
            last_gain = meter.work if found else last_gain
            if meter.work > last_gain + tuning.timed_patience:
                break
        if self._options.anytime:
            streams = [
                Participant(improving, tuning.share_before_split // 2),
                Participant(self._by_snap_actions()),
            ]
            with suppress(_Exhausted):
                yield from in_turns(streams, meter)

    def _improved(self, stage: Stage, best: Candidate) -> _Plans:
        improver, plans = Improver(stage, self._options.seed), [best.plan]
        if best.plan and not stage.sequential.split:
            results = shortened(stage.timed_context, best.plan)
            plans += [each.plan for each in results if each and each.plan][-1:]
        best = min([best, *filter(None, map(improver.tidied, plans))], key=lambda each: each.rank)
        yield self._scheduled(stage, best)
        for candidate in improver.improving(best):
            yield self._scheduled(stage, candidate)

    def _by_snap_actions(self) -> _Plans:
        """Looks for better plans in the last stage, and raises _Exhausted once it can find none."""
        stage = next((each for each in self._stages if each.is_complete), None)
        stage = stage or self._grounded(SequentialProblem(self._problem, "all"))
        search, checker = stage.new_search(self._options.seed), stage.new_search(0)
        search.is_complete = True
        search.restart([])
        yield from self._until_finished(search)
        first = None if search.plan is None else followed(checker, search.plan)
        if first is None:
            raise _Exhausted
        streams = self._improved(stage, first), self._below_the_best(stage, search, checker)
        yield from in_turns(map(Participant, streams), self._meter)

    def _below_the_best(self, stage: Stage, search: TimedSearch, checker: TimedSearch) -> _Plans:
        """Runs a complete search for a plan that is better than any so far."""
        stage.steer(search, Style(), True)
        search.bound = self._bound()
        search.restart([])
        while not search.finished or search.plan is not None:
            if search.plan is not None:
                yield self._scheduled(stage, followed(checker, search.plan))
                search.finished, search.plan = False, None
            search.bound = self._bound()
            search.advance(self._meter.tuning.slice_work)
            yield None
        raise _Exhausted

    def _bound(self) -> float:
        assert self._best is not None
        return self._best.candidate.value - ROUNDING * abs(self._best.candidate.value)

    def _until_finished(self, search: TimedSearch) -> Iterator[None]:
        while not search.advance(self._meter.tuning.slice_work):
            yield None


class _Exhausted(Exception):
    """A stage has no plan that its search can find."""


def _title(sequential: SequentialProblem) -> str:
    if not sequential.split:
        return "with each action compressed into one step"
    return f"with a start and an end for {', '.join(sorted(sequential.split))}"
