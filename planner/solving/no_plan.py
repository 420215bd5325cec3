"""Finds out why a sequential task has no plan: by its constraints, or else by its goals."""

from dataclasses import replace

from planner.grounding.grounder import Unsolvable
from planner.lint.diagnosis import diagnosed
from planner.model.definitions import Problem
from planner.model.traversal import unconstrained
from planner.run.meter import Meter
from planner.run.results import PlanResult


def with_cause(result: PlanResult, problem: Problem, proof: Unsolvable, meter: Meter) -> PlanResult:
    if problem.is_constrained:
        from planner.solving.constrained import BrokenAtStart, constraints_to_blame

        if isinstance(proof, BrokenAtStart):
            return result
        if problem.all_constraints and (message := constraints_to_blame(problem, meter)):
            return replace(result, message=message)
        problem = unconstrained(problem)
        result = replace(result, message="No constraint or preference is to blame.")
    message, diagnosis = diagnosed(problem, result.message, meter)
    return replace(result, message=message, diagnosis=diagnosis)
