"""Small planning questions about a temporal problem."""

from contextlib import closing

from planner.model.definitions import Problem
from planner.model.results import plan_text
from planner.search.statistics import StatisticsCollector
from planner.search.streams import GaveUp
from planner.solvers.probe import Outcome, Probe
from planner.solvers.selection import choose
from planner.solving.timed import TimedRun
from planner.support.meter import Meter
from planner.support.numbers import exact_cost
from planner.validation.checker import Checker

_STAGES = 3  # the temporal planner sets a problem up once for each


class TimedProbe(Probe):
    """Asks the temporal planner. Each step of a plan has its time and its duration."""

    def _setting_up(self, problem: Problem) -> int:
        return _STAGES * super()._setting_up(problem)

    def _answer(self, problem: Problem, meter: Meter, short: bool) -> Outcome:
        run = TimedRun(Checker(problem), meter, StatisticsCollector(meter), None)
        try:
            with closing(run.timetables(choose())) as tables:
                table = next(tables)
        except GaveUp:
            return Outcome()
        times, durations = (list(map(exact_cost, each)) for each in (table.times, table.durations))
        return Outcome(plan_text(table.actions, times, None, None, durations).splitlines())
