"""The solver for sequential problems: it grounds the task, and searches its states."""

from contextlib import closing, suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from planner.grounding.grounder import ground
from planner.grounding.task.task import Objective
from planner.heuristics.registry import HEURISTICS
from planner.model.actions import VIOLATION, HelperAction
from planner.model.solutions import Sequential, Unsolvable
from planner.search.context import SearchContext
from planner.search.grounded import ground_and_search
from planner.search.statistics import StatisticsCollector
from planner.search.streams import SearchResult
from planner.solvers.ground.plans import ever_better_plans
from planner.solvers.job import Found, Job, Plans
from planner.support.diagnostics import InputError
from planner.support.scheduler import for_work, within


def ground_plans(job: Job) -> Plans:
    """Yields ever better plans, or if many are wanted, each of those."""
    request = job.request
    grounder = partial(
        ground,
        prune=request.function is None,
        keep_idle=request.many is not None and not request.many.diverse,
        strips_for=request.strips_for,
        assume_signs=request.optimal,
    )
    return ground_and_search(job.problem, job.meter, partial(_plans, job), grounder, job.collector)


def _plans(job: Job, context: SearchContext) -> Plans:
    """Searches the ground task. Unless its costs are fixed, it goes on by asking for better values.

    An anytime run does so to the end. The default does so for a while, if it has preferences.
    """
    request, task, tuning = job.request, context.task, job.meter.tuning
    request.require(job.uses, task.features)
    _require_costs(job, context)
    if request.function is not None:
        from planner.heuristics.function import FunctionHeuristic

        context.own_heuristic = FunctionHeuristic(task, job.meter, request.function, request.start)
    actions = job.problem.domain.actions.values() if request.weighs_preferences else ()
    forgoing = {a.name for a in actions if isinstance(a, HelperAction) and a.meaning == VIOLATION}
    has_unit_costs = set(task.cost.tolist()) <= {task.cost_scale}
    has_unit_costs &= task.objective == Objective() and task.has_fixed_costs
    last, bound = None, None
    with closing(ever_better_plans(context, request, forgoing)) as results:
        for result in results:
            if result is None:
                yield None
                continue
            solution, value = partial(_named, context, result), _value(context, result)
            yield (last := Found(solution, value, result.optimal, has_unit_costs))
            bound = _cheap_bound(job, context, result.plan or []) if bound is None else bound
            if bound >= 0 and context.cost_of(result.plan or []) <= bound and not last.optimal:
                yield last._replace(optimal=True)
                return
    if last is None or last.optimal or task.has_fixed_costs or request.many is not None:
        return
    if request.anytime:
        yield from _demanding_better(job, last)
    elif forgoing and request.improves:
        brief = job.apart()
        better = for_work(_demanding_better(brief, last), tuning.preference_work[1], brief.meter)
        yield from islice(filter(None, better), tuning.most_demands)


def _cheap_bound(job: Job, context: SearchContext, plan: list[int]) -> int:
    """Returns the LM-cut of the initial state, or -1 if that is of no use or takes too long."""
    task, request, meter = context.task, job.request, job.apart().meter
    least, most = meter.tuning.bound_work
    work = min(max(least, job.meter.work // meter.tuning.work_per_bound_work), most)
    is_wanted = request.improves and request.many is None and job.keeps_proofs
    if not is_wanted or task.objective.why_no_costs or len(plan) * task.actions > work:
        return -1

    def estimate() -> int:
        return HEURISTICS["lmcut"].create(task, meter).evaluate(context.initial_state())

    is_small = task.actions <= meter.tuning.small_task_actions
    if (bound := estimate() if is_small else within(work, estimate, meter)) is None:
        return -1
    job.meter.lower_bound = max(job.meter.lower_bound, bound or -1)
    return bound


def _named(context: SearchContext, result: SearchResult) -> Sequential:
    return Sequential(list(map(context.task.action_name, result.plan or ())), result.times)


def _value(context: SearchContext, result: SearchResult) -> Fraction | None:
    """Returns a plan's value by the task's costs, or None if they do not give the metric."""
    task = context.task
    if task.objective.why_no_costs:
        return None
    return task.objective.metric(Fraction(context.cost_of(result.plan or []), task.cost_scale))


def _demanding_better(job: Job, last: Found) -> Plans:
    """Yields plans that beat the best checked so far, and at the end the last one as optimal."""
    from planner.transforms.metric_bound import demanding_better

    request = job.request._replace(anytime=False, weighs_preferences=False)
    with suppress(Unsolvable):
        while job.collector.best_value is not None:
            problem = demanding_better(job.problem, job.collector.best_value)
            figures = StatisticsCollector(job.meter)
            demand = job._replace(problem=problem, request=request, collector=figures, uses={})
            for found in ground_plans(demand):
                last = found or last
                yield found
    yield last._replace(optimal=True)


def _require_costs(job: Job, context: SearchContext) -> None:
    """Refuses to plan optimally unless the metric is a sum of costs that are never negative."""
    objective, many = context.task.objective, job.request.many
    reason, where = objective.why_no_costs, (job.problem.metric or job.problem).span
    if objective.doubt:
        from planner.solvers.ground.cost_signs import has_no_negative_cost

        reason = "" if has_no_negative_cost(context) else objective.doubt
    if many is not None and many.within is not None and objective.maximises:
        message = "`within` is a factor of a least cost, and this metric is to be maximised"
        raise InputError([where.error(message)], "unsupported")
    if reason and job.request.optimal:
        message = f"no plan can be proved optimal: {reason}; use `anytime` to improve the metric"
        raise InputError([where.error(message)], "unsupported")
