"""Provides a `Probe` that can solve a task of any kind."""

from contextlib import closing

from planner.model.definitions import Problem
from planner.search.statistics import StatisticsCollector
from planner.solvers.job import Job
from planner.solvers.probe import Outcome, Probe
from planner.solvers.selection import choose
from planner.solving.confirmation import Confirmation
from planner.solving.race import plans_for
from planner.support.meter import Meter
from planner.validation.checker import Checker

_STAGES = 3  # the temporal planner sets a problem up once for each


class GeneralProbe(Probe):
    """Asks the solvers of the table. Each step of a schedule has its time and its duration."""

    def _setting_up(self, problem: Problem) -> int:
        return (_STAGES if problem.is_temporal else 1) * super()._setting_up(problem)

    def _answer(self, problem: Problem, meter: Meter, short: bool) -> Outcome:
        checker, collector = Checker(problem), StatisticsCollector(meter)
        confirmation = Confirmation(checker, meter, collector)
        if problem.all_constraints:
            from planner.solving.constrained import require_sound_start

            require_sound_start(checker, meter.budget)
        request = choose()._replace(may_lift=False)
        job = Job(problem, request, meter, collector, confirmation.value_of, checker.features)
        with closing(plans_for(job)) as plans:
            found = next(filter(None, plans))
        return Outcome(confirmation.confirmed(found, found.solution()).result.text.splitlines())
