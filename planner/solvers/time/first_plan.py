"""Searches for a first temporal plan, in stages that split more and more actions.

The first stage compresses every action that it can. The second splits the envelopes, which are
actions that others may have to run inside. The last splits all. A stage starts when those before it
have failed, or have run alone for a while.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import chain, count

from planner.model.solutions import NoPlan, Schedule, Unsolvable
from planner.model.time import Conventions
from planner.search.portfolio.satisficing import SEED_STRIDE, portfolio
from planner.solvers.job import Job
from planner.solvers.time.explanation import why_no_plan
from planner.solvers.time.formulation import Formulation
from planner.solvers.time.improvement import STYLES, Candidate, Improver, followed
from planner.solvers.time.plan_search import ScheduleSearch, can_be_searched
from planner.solvers.time.scheduling import Plans, scheduled
from planner.solvers.time.search import TimedSearch
from planner.solvers.time.stage import Stage, Style
from planner.solvers.time.timetable import Miss, Timetable, events_of, timetable
from planner.support.scheduler import Participant, for_work, in_turns
from planner.transforms.time.sequential import SequentialProblem
from planner.transforms.time.wording import in_temporal_terms


class StageEnded(Exception):
    """A stage has no further plan that its search can find."""


class LastStageEnded(StageEnded):
    """The stage that splits every action has no further plan. `reason` says why."""

    def __init__(self, reason: NoPlan) -> None:
        super().__init__(reason)
        self.reason = reason


def until_finished(search: TimedSearch) -> Iterator[None]:
    while not search.advance(search.meter.tuning.slice_work):
        yield None


class StagedSearch:
    """Grounds and searches the stages. `miss` is the smallest miss of a deadline so far."""

    def __init__(self, job: Job, boxed: bool) -> None:
        self.miss: Miss | None = None
        self.problem, self._options, self._meter = job.problem, job.request, job.meter
        self.conventions, self._job = job.request.conventions or Conventions(), job
        self._stages: dict[Formulation, Stage] = {}
        self._boxed, self._annealers = boxed, dict[Stage, ScheduleSearch | None]()

    def stage(self, formulation: Formulation) -> Stage:
        """Returns a stage, or raises Unsolvable if grounding shows that it has no plan."""
        if formulation not in self._stages:
            with self._job.collector.timed("ground"):
                self._stages[formulation] = Stage(
                    self.problem, formulation, self._meter, self.conventions, self._boxed
                )
        return self._stages[formulation]

    def annealer(self, stage: Stage) -> ScheduleSearch | None:
        """Returns the search over the plans of a stage, if there can be one."""
        if stage not in self._annealers:
            self._annealers[stage] = (
                ScheduleSearch(stage, self._job) if can_be_searched(stage) else None
            )
        return self._annealers[stage]

    def _by_insertion(self, stage: Stage) -> Plans:
        if (search := self.annealer(stage)) is not None:
            yield from search.by_insertion(self.note_late)

    def plans(self, last: Formulation) -> Plans:
        """Yields the plans of all stages up to `last`, and then raises LastStageEnded."""
        tuning, streams = self._meter.tuning, self.of_stage(last._replace(splitting="few"))
        few, envelopes = (SequentialProblem(self.problem, s).split for s in ("few", "envelopes"))
        if few != envelopes:
            second = self.of_stage(last._replace(splitting="envelopes"))
            streams = self.joined(streams, second, tuning.envelope_head_start, 1)
        return self.joined(
            streams, self.of_stage(last), tuning.split_head_start, tuning.share_before_split
        )

    def joined(self, first: Plans, later: Plans, head_start: float, share: int) -> Plans:
        """Runs `first` alone for a head start, which is shorter on a small task, and then both."""
        meter, work = self._meter, 0
        while work < head_start:
            actions = max((each.context.task.actions for each in self._stages.values()), default=0)
            if work > meter.tuning.timed_head_start_per_action * actions:
                break
            work -= meter.work
            try:
                found = next(first)
            except StopIteration:
                break
            work += meter.work
            yield found
        yield from in_turns([Participant(first, share), Participant(later)], meter)

    def of_stage(self, formulation: Formulation) -> Plans:
        """Yields the plans of one stage. One that splits all ends by raising LastStageEnded."""
        try:
            stage = self.stage(formulation)
        except Unsolvable as reason:
            if formulation.splitting != "all":
                return
            raise LastStageEnded(
                in_temporal_terms(reason, formulation.sequential(self.problem))
            ) from None
        split = ", ".join(sorted(stage.sequential.split))
        self._meter.trace.line(f"[with starts and ends for {split}]" if split else "[compressed]")
        self._job.collector.follow(stage.context)
        replayer = stage.new_search(0)
        if isinstance(given := self._options.given, Schedule) and not self._options.mending:
            plan = followed(replayer, list(chain.from_iterable(stage.choices_for(given))))
            yield scheduled(stage, plan, self._job)
        searched, restarted = self._searched(stage, replayer), self._restarted(stage, replayer)
        untimed = self._by_portfolio(stage, replayer)
        if stage.is_complete:  # only the timed search can say what goes wrong, so it goes first
            searched = self.joined(searched, untimed, self._meter.tuning.timed_restart_work, 2)
            streams = [Participant(searched, 2), Participant(restarted)]
        elif split or self.problem.timed_effects:
            streams = list(map(Participant, (untimed, searched, restarted)))
        else:
            streams = [Participant(chain(untimed, searched))]
        if formulation.durations != "sampled":
            streams.append(Participant(self._listed(stage, replayer)))
        elif not split:
            streams.append(Participant(self._by_insertion(stage)))
        with nullcontext() if stage.is_complete else suppress(StageEnded):
            yield from in_turns(streams, self._meter)

    def _by_portfolio(self, stage: Stage, replayer: TimedSearch) -> Plans:
        """Finds a plan by classical search, and repairs it if it misses a deadline."""
        results = portfolio(stage.context, self._options.seed, self._options.techniques)
        while (result := next(results)) is None:
            yield None
        if result.plan is None:
            reason = "No order of starts and ends works, even with no regard to time."
            raise (
                LastStageEnded(NoPlan(f"{reason} {result.reason}"))
                if stage.is_complete
                else StageEnded
            )
        yield scheduled(stage, followed(replayer, result.plan), self._job)
        for late in self._ever_less_late(stage, result.plan) if self.problem.timed_effects else ():
            is_on_time = late is not None and late.value == 0
            yield (
                scheduled(stage, followed(replayer, late.plan), self._job)
                if late and is_on_time
                else None
            )
            if is_on_time:
                return

    def _ever_less_late(self, stage: Stage, plan: list[int]) -> Iterator[Candidate | None]:
        """Yields plans that are less and less late, and records the smallest miss."""
        improver = Improver(stage, self._options.seed, minds_deadlines=False)
        if (first := improver.tidied(plan)) is not None:
            for candidate in chain([first], improver.improving(first)):
                self._note_miss(stage, candidate)
                yield candidate

    def _searched(self, stage: Stage, replayer: TimedSearch) -> Plans:
        """Runs one search to its end, and then ends the stage unless other durations may work."""
        search, has_candidate = stage.thorough_search(self._options.seed), False
        for found in self._found_by(stage, search, replayer):
            has_candidate |= search.plan is not None
            yield found
        if has_candidate and stage.formulation.durations != "sampled":
            return
        if not stage.is_complete:
            raise StageEnded
        if stage.formulation.is_usual:
            self._look_for_misses()
        raise LastStageEnded(why_no_plan(stage, search, self.miss))

    def _found_by(self, stage: Stage, search: TimedSearch, replayer: TimedSearch) -> Plans:
        yield from until_finished(search)
        while search.plan is not None:
            yield scheduled(stage, followed(replayer, search.plan), self._job)
            search.resume()
            yield from until_finished(search)

    def _listed(self, stage: Stage, replayer: TimedSearch) -> Plans:
        """Enumerates all paths, since two paths to one state may allow different durations."""
        search = stage.new_search(self._options.seed)
        search.lists_paths = True
        search.restart([])
        yield from self._found_by(stage, search, replayer)

    def _restarted(self, stage: Stage, replayer: TimedSearch) -> Plans:
        """Restarts the search with each style in turn, with new seeds and growing work limits."""
        styles, meter = (Style(goes_deep=True), *STYLES), self._meter
        for attempt in count():
            rounds, position = divmod(attempt + len(styles), len(styles))
            search = stage.new_search(self._options.seed + SEED_STRIDE * attempt)
            stage.steer(search, styles[position], False)
            search.restart([])
            work = meter.tuning.timed_restart_work * (rounds & -rounds)
            yield from for_work(until_finished(search), work, meter)
            found = None if search.plan is None else followed(replayer, search.plan)
            yield scheduled(stage, found, self._job)

    def _note_miss(self, stage: Stage, candidate: Candidate | None) -> None:
        if candidate is None or not stage.formulation.is_usual:
            return
        timing, gap = stage.timing, self.conventions.gap
        events = list(events_of(timing, stage.context, candidate.plan, candidate.ties, gap))
        self.note_late(timetable(timing, events, gap, self._meter))

    def note_late(self, table: Timetable | None) -> None:
        if table and table.miss and (self.miss is None or table.miss.amount < self.miss.amount):
            self.miss = table.miss
            self._job.note_late(table.schedule(), table.miss.amount)

    def _look_for_misses(self) -> None:
        """Searches each stage briefly for the plan that misses its deadlines by the least."""
        work = self._meter.tuning.lateness_work
        usual = [each for each in self._stages.values() if each.formulation.is_usual]
        for stage in usual if self.problem.timed_effects else ():
            search = stage.new_search(self._options.seed)
            search.network.minds_deadlines = False
            search.restart([])
            if search.advance(work) and search.plan is not None:
                deque(for_work(self._ever_less_late(stage, search.plan), work, self._meter), 0)
