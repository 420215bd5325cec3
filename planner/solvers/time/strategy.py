"""Runs the whole search for a temporal problem: first for any plan, and then for better ones."""

from collections.abc import Iterator
from contextlib import suppress

from planner.improvement.sequences import shortened
from planner.solvers.job import Job
from planner.solvers.time.first_plan import StagedSearch, StageEnded, until_finished
from planner.solvers.time.improvement import ROUNDING, Candidate, Improver, followed
from planner.solvers.time.last_resorts import FirstPlans
from planner.solvers.time.scheduling import Plans, Scheduled, scheduled
from planner.solvers.time.search import TimedSearch
from planner.solvers.time.stage import Stage, Style
from planner.solvers.time.timetable import Timetable
from planner.support.scheduler import Participant, for_work, in_turns


class TemporalPlanner:
    def __init__(self, stages: StagedSearch, job: Job) -> None:
        self._stages, self._options, self._meter, self._job = stages, job.request, job.meter, job
        self._best = float("inf"), 0

    def timetables(self) -> Iterator[Timetable | None]:
        """Yields ever better plans, and None between slices of work.

        Without a plan, it raises Unsolvable or GaveUp.
        """
        attempts = FirstPlans(self._stages, self._meter)
        plans = attempts.plans()
        while (first := next(plans)) is None:
            yield None
        firsts = [first]
        yield self._if_best(first)
        for rival in attempts.rival_of(first):
            firsts += [rival] if rival else []
            yield self._if_best(rival)
        del plans, attempts
        yield from map(self._if_best, self._better(firsts))

    def _if_best(self, found: Scheduled | None) -> Timetable | None:
        if found is None or found.timetable.rank >= self._best:
            return None
        self._best = found.timetable.rank
        return found.timetable

    def _better(self, firsts: list[Scheduled]) -> Plans:
        """Yields better plans. The work is limited, unless the request is for anytime search."""
        tuning, meter, streams = self._meter.tuning, self._meter, list[Plans]()
        for stage, candidate, _ in firsts:
            plan = candidate.plan
            is_best = not plan and stage.sequential.temporal.metric is None
            if is_best or stage.formulation.durations == "tolerated":
                return
            streams.append(improving := self._improved(stage, candidate))
            work = tuning.timed_work_per_size * stage.context.task.actions * len(plan)
            work = min(max(tuning.least_timed_work, work), tuning.most_timed_work)
            last_gain = meter.work
            for found in for_work(improving, work, meter):
                yield found
                last_gain = meter.work if found else last_gain
                if meter.work > last_gain + tuning.timed_patience:
                    break
        if self._options.anytime:
            stage = min(
                firsts, key=lambda each: each.stage.formulation.durations != "sampled"
            ).stage
            both = in_turns(map(Participant, streams), meter), self._by_snap_actions(stage)
            with suppress(StageEnded):
                yield from in_turns(map(Participant, both, tuning.timed_anytime_shares), meter)

    def _improved(self, stage: Stage, best: Candidate) -> Plans:
        improver, plans = Improver(stage, self._options.seed), [best.plan]
        if best.plan and not stage.sequential.split:
            results = shortened(stage.timed_context, best.plan)
            plans += [each.plan for each in results if each and each.plan][-1:]
        best = min([*filter(None, map(improver.tidied, plans)), best], key=lambda each: each.rank)
        yield scheduled(stage, best, self._job)
        for candidate in improver.improving(best):
            yield scheduled(stage, candidate, self._job)

    def _by_snap_actions(self, earlier: Stage) -> Plans:
        """Looks for better plans in the last stage, and raises StageEnded once it can find none."""
        stage = self._stages.stage(earlier.formulation._replace(splitting="all"))
        search, replayer = stage.new_search(self._options.seed), stage.new_search(0)
        search.is_complete = True
        search.restart([])
        yield from until_finished(search)
        first = None if search.plan is None else followed(replayer, search.plan)
        if first is None:
            raise StageEnded
        streams = self._improved(stage, first), self._below_the_best(stage, search, replayer)
        yield from in_turns(map(Participant, streams), self._meter)

    def _below_the_best(self, stage: Stage, search: TimedSearch, replayer: TimedSearch) -> Plans:
        """Runs a complete search for a plan that is better than any so far."""
        stage.steer(search, Style(), True)
        search.bound = self._bound()
        search.restart([])
        while not search.finished or search.plan is not None:
            if search.plan is not None:
                yield scheduled(stage, followed(replayer, search.plan), self._job)
                search.resume()
            search.bound = self._bound()
            search.advance(self._meter.tuning.slice_work)
            yield None
        raise StageEnded

    def _bound(self) -> float:
        return self._best[0] - ROUNDING * abs(self._best[0])
