"""Keeps the lower bound of a temporal run, and tells whether a plan has reached it."""

from fractions import Fraction

from planner.model.solutions import action_of
from planner.model.time import SEPARATION
from planner.solvers.job import Job
from planner.solvers.time.proofs.activities import Activities, common_divisor
from planner.solvers.time.proofs.bounds import lower_bound
from planner.solvers.time.timetable import Timetable
from planner.support.numbers import Rational, approximate
from planner.support.scheduler import within
from planner.transforms.time.durations import has_sampled_duration

_ROUNDING = 1e-9  # of a plan's value, which is a float


class Certificate:
    """What is proved of a job's plans. `bound` is on their value, where lower is better."""

    def __init__(self, job: Job) -> None:
        self.bound: Rational | None = None
        self._job, self._per_time = job, Fraction(0)

    def start_from(self, activities: Activities) -> None:
        """Takes the cheap bound, if there is one."""
        if (costs := activities.costs()) is not None:
            self._per_time = Fraction(costs.per_time)
            if (bound := lower_bound(activities, costs)) is not None:
                self.raise_to(bound)

    def start_if_cheap(self) -> None:
        job, meter = self._job, self._job.meter
        is_small = (
            job.collector.statistics().actions
            <= meter.tuning.most_bounded_steps[job.request.anytime]
        )
        actions = job.problem.domain.durative_actions.values()
        if is_small and job.keeps_proofs and not any(map(has_sampled_duration, actions)):
            work = meter.tuning.timed_bound_work[job.request.anytime]
            within(work, lambda: self.start_from(Activities(job.problem, meter)), meter)

    def raise_to(self, bound: Rational) -> None:
        if self.bound is None or bound > self.bound:
            self.bound, metric = bound, self._job.problem.metric
            self._job.collector.bound = None if metric and metric.maximises else bound

    def is_reached_by(self, table: Timetable) -> bool:
        """Returns whether a plan would have the value of the bound, but for its gaps.

        Without gaps, its makespan is a multiple of any common divisor of its durations and of the
        fixed times.
        """
        if self.bound is None:
            return False
        steps = zip(table.actions, table.times, table.durations, strict=True)
        helpers, timed = self._job.helpers, self._job.problem.timed_effects
        makespan = max((t + d for step, t, d in steps if action_of(step) not in helpers), default=0)
        gaps = makespan % common_divisor([*table.durations, *(each.time for each in timed)])
        if gaps > 2 * SEPARATION * len(table.actions):
            return False
        return self.is_within(table, self._per_time * gaps)

    def is_within(self, table: Timetable, allowance: Rational) -> bool:
        assert self.bound is not None
        if table.value > approximate(self.bound + allowance) + _ROUNDING * abs(table.value):
            return False
        return self.value_of(table) <= self.bound + allowance

    def value_of(self, table: Timetable) -> Fraction:
        """Returns the exact value of a valid plan, where lower is better."""
        value, metric = self._job.value_of(table.schedule()), self._job.problem.metric
        assert value is not None
        return -value if metric and metric.maximises else value
