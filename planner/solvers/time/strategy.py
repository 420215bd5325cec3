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
from planner.support.scheduler import Participant, favouring_the_winner, for_work, in_turns


class TemporalPlanner:
    def __init__(self, stages: StagedSearch, job: Job) -> None:
        self._stages, self._options, self._meter, self._job = stages, job.request, job.meter, job
        self._best = float("inf"), 0
        self._plans: dict[Stage, list[int]] = {}  # the best of each stage that has led

    def timetables(self) -> Iterator[Timetable | None]:
        """Yields ever better plans, and None between slices of work.

        Without a plan, it raises Unsolvable or GaveUp.
        """
        attempts = FirstPlans(self._stages, self._meter)
        plans = attempts.plans()
        if self._options.mending is not None:
            from planner.solvers.time.mending import Mender

            mender = Mender(self._stages, self._job)
            for found in mender.plans():
                yield found and found.timetable
                if found:
                    return
            plans = mender.unless_hopeless(plans)
        while (first := next(plans)) is None:
            yield None
        firsts = [first]
        yield self._if_best(first)
        for rival in attempts.rival_of(first) if self._options.improves else ():
            firsts += [rival] if rival else []
            yield self._if_best(rival)
        del plans, attempts
        if self._options.improves:
            yield from self._better(firsts)

    def _if_best(self, found: Scheduled | None) -> Timetable | None:
        if found is None or found.timetable.rank >= self._best:
            return None
        self._best, self._plans[found.stage] = found.timetable.rank, found.plan
        return found.timetable

    def _better(self, firsts: list[Scheduled]) -> Iterator[Timetable | None]:
        """Yields better plans. The work is limited, unless the request is for anytime search."""
        tuning, meter, streams = self._meter.tuning, self._meter, list[Plans]()
        for first in firsts:
            stage = first.stage
            is_best = not first.plan and stage.sequential.temporal.metric is None
            if is_best or stage.formulation.durations == "tolerated":
                return
            streams.append(searching := self._searched_again(first))
            yield from self._for_a_while(first, searching)
            if annealer := self._stages.annealer(stage):
                streams.append(annealer.better_plans(self._plans.get(stage, first.plan), True))
        if self._options.anytime:
            stage = min(
                firsts, key=lambda each: each.stage.formulation.durations != "sampled"
            ).stage
            share, last_share = tuning.timed_anytime_shares
            turns = [Participant(map(self._if_best, each), share) for each in streams]
            turns.append(Participant(map(self._if_best, self._by_snap_actions(stage)), last_share))
            with suppress(StageEnded):
                yield from favouring_the_winner(turns, tuning.winner_share, meter)

    def _for_a_while(self, first: Scheduled, searching: Plans) -> Iterator[Timetable | None]:
        """Anneals a plan, and then lets the timed search improve it, briefly if annealing did well.

        If the timed search does better, its plan is annealed too.
        """
        tuning, meter, stage = self._meter.tuning, self._meter, first.stage
        work = tuning.timed_work_per_size * stage.context.task.actions * len(first.plan)
        work = min(max(tuning.least_timed_work, work), tuning.most_timed_work)
        annealer, began, value = self._stages.annealer(stage), meter.work, first.timetable.value
        if annealer is not None:
            yield from map(self._if_best, annealer.better_plans(first.plan, False))
        if self._best[0] < value - tuning.decisive_gain * abs(value):
            spent = meter.work - began
            least = min(work, spent // tuning.annealing_per_timed_work)
            work = max(work - tuning.weight_of_annealing_work * spent, least)
        last_gain, annealed = meter.work, self._best
        for found in for_work(searching, work, meter):
            yield self._if_best(found)
            last_gain = meter.work if found else last_gain
            if meter.work > last_gain + tuning.timed_patience:
                break
        if annealer is not None and self._best < annealed:
            yield from map(self._if_best, annealer.better_plans(self._plans[stage], False))

    def _searched_again(self, first: Scheduled) -> Plans:
        if (candidate := followed(first.stage.new_search(0), first.plan)) is not None:
            yield from self._improved(first.stage, candidate)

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
