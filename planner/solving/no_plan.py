"""Finds out why a task has no plan: by its constraints, or else by its goals."""

from dataclasses import replace

from planner.analysis.lint.diagnosis import diagnosed
from planner.grounding.grounder import Unsolvable
from planner.model.definitions import Problem
from planner.model.results import PlanResult
from planner.model.traversal import unconstrained
from planner.solvers.probe import Probe
from planner.support.meter import Meter


def with_cause(result: PlanResult, problem: Problem, proof: Unsolvable, meter: Meter) -> PlanResult:
    if problem.is_constrained:
        from planner.solving.constrained import BrokenAtStart, constraints_to_blame

        if isinstance(proof, BrokenAtStart) or problem.is_temporal:
            return result
        if problem.all_constraints and (message := constraints_to_blame(problem, meter)):
            return replace(result, message=message)
        problem = unconstrained(problem)
        result = replace(result, message="No constraint or preference is to blame.")
    kind = Probe
    if problem.is_temporal:
        from planner.solving.timed_probe import TimedProbe

        kind = TimedProbe
    message, diagnosis = diagnosed(problem, result.message, meter, kind)
    return replace(result, message=message, diagnosis=diagnosis)
