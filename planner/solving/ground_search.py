"""The search of a run for a sequential problem: it compiles, grounds and searches."""

import re
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import islice

from planner.grounding.grounder import Unsolvable, ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import NumberOverflow
from planner.grounding.task.task import Objective
from planner.model.definitions import Problem
from planner.model.features import Feature, FeatureUse
from planner.search.context import SearchContext
from planner.search.statistics import StatisticsCollector
from planner.search.streams import SearchResult
from planner.solvers.ground.plans import ever_better_plans
from planner.solvers.request import SearchOptions
from planner.solving.confirmation import Confirmation, Found
from planner.solving.unground import Race
from planner.support.budget import LimitReached
from planner.support.diagnostics import Diagnostic, InputError
from planner.support.meter import Meter
from planner.validation.checker import Checker


class GroundSearch:
    """Finds plans on ground tasks. What the grounder warns of is added to `warnings`.

    `has_unit_costs` is of the task that was grounded last.
    """

    def __init__(
        self,
        options: SearchOptions,
        meter: Meter,
        collector: StatisticsCollector,
        warnings: list[Diagnostic],
    ) -> None:
        self.has_unit_costs = True
        self.race: Race | None = None  # the lifted search, until there is a first plan
        self._options, self._meter, self._budget = options, meter, meter.budget
        self._collector, self._warnings = collector, warnings

    def stop_race(self) -> None:
        if self.race is not None:
            self.race.stop()
        self.race = None

    def plans(
        self, checker: Checker, confirmation: Confirmation | None
    ) -> Generator[Found, None, None]:
        """Yields each plan that is found.

        With preferences, the default search first plans as if there were none, so that its result
        is never worse than that.
        """
        problem = checker.problem
        if not problem.is_constrained:
            yield from self._ever_better(problem, checker.features, confirmation)
            return
        from planner.transforms.constraints import sequential

        if sequential.weighed_preferences(problem):
            if "shortening" in self._options.techniques and self._options.many is None:
                hard = sequential.compiled(problem, self._budget.poll, weighs=False)
                for context, result, *_ in self._plans_for(hard, None):
                    yield Found(context, SearchResult(result.plan), sequential.real_steps, True)
            self._options = self._options._replace(forgoing=sequential.FORGOING)
        with self._collector.timed("ground"):
            problem = sequential.compiled(problem, self._budget.poll, weighs=True)
        with closing(self._ever_better(problem, checker.features, confirmation)) as plans:
            yield from (found._replace(way_back=sequential.real_steps) for found in plans)

    def _ever_better(
        self,
        problem: Problem,
        uses: Mapping[Feature, FeatureUse],
        confirmation: Confirmation | None,
    ) -> Generator[Found, None, None]:
        """Unless the costs are fixed, it goes on by asking for a better metric.

        An anytime run does so to the end. The default does so for a while, if it has preferences.
        """
        options, tuning = self._options, self._meter.tuning
        for found in self._plans_for(problem, uses):
            yield found
        if confirmation is None or found.result.optimal or found.context.task.has_fixed_costs:
            return
        if options.anytime:
            yield from self._demanding_better(problem, found, confirmation)
        elif options.forgoing and "shortening" in options.techniques:
            from planner.support.work_limit import limited_meter

            meter = limited_meter(tuning.preference_work[1], self._budget, tuning)
            brief = GroundSearch(options._replace(forgoing=""), meter, self._collector, [])
            try:
                with closing(brief._demanding_better(problem, found, confirmation)) as better:
                    yield from islice(better, tuning.most_demands)
            except LimitReached as limit:
                if limit.status != "timeout":
                    raise
                self._budget.poll()  # or else it was only the work that ran out

    def _demanding_better(
        self, problem: Problem, found: Found, confirmation: Confirmation
    ) -> Generator[Found, None, None]:
        """Yields plans that beat the best confirmed so far, and at the end the last as optimal."""
        from planner.transforms.metric_bound import demanding_better

        with suppress(Unsolvable):
            while confirmation.best is not None:
                demanding = demanding_better(problem, confirmation.best.value)
                for found in self._plans_for(demanding, None):
                    yield found
        yield found._replace(result=found.result._replace(optimal=True))

    def _plans_for(
        self, problem: Problem, uses: Mapping[Feature, FeatureUse] | None, boxed: bool = False
    ) -> Generator[Found, None, None]:
        """Grounds and searches. If an integer overflows, it starts again with exact fractions.

        `uses` are the features of the user's own problem, and None for one that is made from it.
        """
        options = self._options if uses is not None else self._options._replace(anytime=False)
        try:
            with self._collector.timed("ground"):
                grounding = partial(self._ground, problem, boxed)
                context = self.race.grounded(grounding) if self.race else grounding()
            if uses is not None:
                self._collector.follow(context)
                options.require(uses, context.task.features)
            with (
                self._collector.timed("search"),
                closing(ever_better_plans(context, options)) as plans,
            ):
                self._require_costs(problem, context)
                if uses is not None and context.task.numbers is not None:
                    self._refute_later(problem)
                try:
                    for result in plans:
                        self._meter.on_work = None
                        yield Found(context, result)
                except Unsolvable as proof:
                    self._meter.on_work = None
                    is_numeric = uses is not None and context.task.numbers is not None
                    raise self._with_numbers(proof, problem) if is_numeric else proof from None
        except NumberOverflow:
            self._meter.on_work = None
            yield from self._plans_for(problem, uses, boxed=True)

    def _refute_later(self, problem: Problem) -> None:
        """Has the search stop for a moment, if it takes long, to look for a proof of no plan."""
        meter = self._meter
        due = 10 * meter.work + meter.tuning.work_before_projections

        def refute() -> None:
            if meter.work >= due:
                from planner.solvers.refutation import refutations

                meter.on_work = None
                if proof := next(filter(None, refutations(problem, meter)), None):
                    raise Unsolvable(proof.reason)

        meter.on_work = refute

    def _with_numbers(self, proof: Unsolvable, problem: Problem) -> Unsolvable:
        """Adds to a search's proof which numbers are to blame, if that is quickly found."""
        from planner.analysis.inspection.blocked import numbers_in_the_way

        with suppress(LimitReached, InputError):
            return Unsolvable(f"{proof} {numbers_in_the_way(problem, self._budget)}".rstrip())
        return proof

    def _ground(self, problem: Problem, boxed: bool) -> SearchContext:
        propositional, options = PropositionalTask(problem, self._meter), self._options
        warnings = propositional.undefined_costs()
        self._warnings += [each for each in warnings if each not in self._warnings]
        lists_all = options.many is not None and not options.many.diverse
        task = ground(
            propositional,
            prune=options.function is None,
            keep_idle=lists_all,
            strips_for=options.strips_for,
            boxed=boxed,
            assume_signs=options.optimal,
        )
        self.has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
        self.has_unit_costs &= task.objective == Objective() and task.has_fixed_costs
        context = SearchContext(task, self._meter)
        if options.function is not None:
            from planner.analysis.inspection.text_states import TextStates
            from planner.heuristics.function import FunctionHeuristic

            start = TextStates(problem).initial
            context.own_heuristic = FunctionHeuristic(task, self._meter, options.function, start)
        return context

    def _require_costs(self, problem: Problem, context: SearchContext) -> None:
        """Refuses to plan optimally unless the metric is a sum of costs that are never negative."""
        reason, doubt = context.task.objective.why_no_costs, context.task.objective.doubt
        if doubt:
            from planner.solvers.ground.cost_signs import has_no_negative_cost

            reason = "" if has_no_negative_cost(context) else doubt
        many = self._options.many
        if many is not None and many.within is not None and context.task.objective.maximises:
            message = "`within` is a factor of a least cost, and this metric is to be maximised"
            raise InputError([(problem.metric or problem).span.error(message)], "unsupported")
        if reason and self._options.optimal:
            reason = re.sub(r"`\(/forgo\d+\)`", "a preference's violation", reason)
            message = (
                f"no plan can be proved optimal: {reason}; use `anytime` to improve the metric"
            )
            raise InputError([(problem.metric or problem).span.error(message)], "unsupported")
