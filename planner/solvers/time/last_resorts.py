"""Looks for plans that the usual stages cannot find, and proves that there is no plan.

The usual stages keep gaps of 0.001, try a few values for a duration that an effect uses, and let no
action overlap itself. The checker accepts more than that, so their failure proves nothing.
"""

from collections.abc import Generator
from contextlib import suppress
from itertools import chain
from math import inf

from planner.model.solutions import GaveUp, Unsolvable
from planner.solvers.time.explanation import check_goal_outlasts
from planner.solvers.time.first_plan import LastStageEnded, StagedSearch, until_finished
from planner.solvers.time.formulation import LENIENT, SPLIT, Formulation
from planner.solvers.time.scheduling import Plans, Scheduled
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns
from planner.transforms.time.durations import has_sampled_duration

_SELF_OVERLAP = " A plan in which an action overlaps itself may have been missed."


def _quietly(plans: Plans) -> Plans:
    with suppress(LastStageEnded):
        yield from plans


class FirstPlans:
    """Runs the formulations of a problem, from the usual ones to the most lenient."""

    def __init__(self, stages: StagedSearch, meter: Meter) -> None:
        self._stages, self._meter = stages, meter
        self._sampled = stages.plans(SPLIT)
        self._solved: Plans = iter(())
        actions = stages.problem.domain.durative_actions.values()
        self._doubt = ""
        for name in [each.name for each in actions if has_sampled_duration(each)][:1]:
            self._solved = _quietly(stages.plans(SPLIT._replace(durations="solved")))
            self._doubt = f" Other durations of `{name}` may give a plan."

    def plans(self) -> Plans:
        """Yields plans, or raises Unsolvable or GaveUp. It does not end in any other way."""
        stages, meter, began = self._stages, self._meter, self._meter.work
        check_goal_outlasts(stages.problem)
        usual, unusual = self._together(self._sampled, self._solved), self._unusual()
        try:
            yield from stages.joined(usual, unusual, inf, meter.tuning.share_before_split)
        except LastStageEnded as failure:
            reason = failure.reason
        work = meter.tuning.last_resort_work + (meter.work - began) // 2
        if (yield from self._is_refuted(4 * work)):
            raise Unsolvable(str(reason), reason.names)
        yield from for_work(self._together(self._solved, unusual), work, meter)
        if stages.conventions.printed:
            lenient = (_quietly(stages.of_stage(each)) for each in self._lenient())
            yield from for_work(self._together(*lenient), work, meter)
        raise GaveUp(f"No plan was found. {reason}{self._doubt}", reason.names)

    def rival_of(self, first: Scheduled) -> Plans:
        """Briefly tries solved durations if `first` has sampled ones, and the other way round."""
        is_solved = first.stage.formulation.durations == "solved"
        other = _quietly(self._sampled) if is_solved else self._solved
        for found in for_work(other, self._meter.tuning.timed_restart_work, self._meter):
            yield found
            if found is not None:
                return

    def _together(self, *streams: Plans) -> Plans:
        return in_turns(map(Participant, streams), self._meter)

    def _unusual(self) -> Plans:
        """Looks for plans in which an action overlaps itself, or events have smaller gaps."""
        stages, (few, many) = self._stages, self._meter.tuning.self_overlaps
        conventions, formulations = stages.conventions, list[Formulation]()
        if conventions.allows_self_overlap:
            formulations += [SPLIT._replace(copies=few), SPLIT._replace(copies=many)]
        streams = [_quietly(stages.of_stage(each)) for each in formulations]
        if conventions.allows_small_gaps:
            close = SPLIT._replace(has_small_gaps=True)
            tried = [close, *(close._replace(copies=each.copies) for each in formulations[:1])]
            streams.append(chain.from_iterable(_quietly(stages.of_stage(each)) for each in tried))
        yield from self._together(*streams)

    def _lenient(self) -> list[Formulation]:
        return [LENIENT, LENIENT._replace(copies=self._meter.tuning.self_overlaps[0])]

    def _is_refuted(self, work: int) -> Generator[None, None, bool]:
        """Returns whether a complete search proves that the checker would accept no plan."""
        for formulation in self._lenient():
            try:
                stage = self._stages.stage(formulation)
            except Unsolvable:
                return formulation.sequential(self._stages.problem).is_faithful
            search = stage.thorough_search(0)
            yield from for_work(until_finished(search), work // formulation.copies**2, self._meter)
            if not search.finished or search.plan is not None:
                return False
            if not search.has_refused_overlap:
                is_exact = stage.timing.is_exact or not search.has_lacked_time
                has_dropped = stage.context.has_dropped_actions or search.network.has_overflowed
                return stage.sequential.is_faithful and is_exact and not has_dropped
            self._doubt = self._doubt or _SELF_OVERLAP
        return False
