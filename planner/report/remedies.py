"""The advice on a page: the steps that could be taken there and then, to make a condition true."""

from contextlib import suppress

from planner.inspection.simulation import Simulation
from planner.model.definitions import Problem
from planner.model.formulas import Atom, Not
from planner.model.traversal import unconstrained
from planner.run.budget import Budget, LimitReached
from planner.validation.explain.advice import NO_REMEDY, Advice, one_of
from planner.validation.semantics.facts import as_pddl, as_tuple
from planner.validation.semantics.unmet import compile_test
from planner.validation.verdict import Verdict

_MOST_SECONDS = 2
_MOST_CONDITIONS = 20


def with_ground_advice(problem: Problem, verdict: Verdict) -> str:
    """Returns the verdict's message, with advice that names whole steps which apply."""
    message, unmet = verdict.result.message, verdict.fault.unmet if verdict.fault else ()
    if problem.is_temporal or not unmet or verdict.result.reason == "constraint":
        return message
    budget = Budget(_MOST_SECONDS)
    simulation = Simulation(unconstrained(problem), budget)
    advice, formulas = (
        Advice(simulation.prepared),
        [each.formula for each in unmet[:_MOST_CONDITIONS]],
    )
    tests = [compile_test(formula, simulation.prepared.objects) for formula in formulas]
    helpful: list[list[str]] = [[] for _ in formulas]
    with suppress(LimitReached):
        state = simulation.state(simulation.snapshot(verdict.state))
        for instance in simulation.applicable(state):
            budget.poll()
            after = simulation.state(simulation.successor(state, instance))
            for steps, test in zip(helpful, tests, strict=True):
                steps += [as_pddl(instance)] * test(after, {})
        for formula, steps in zip(formulas, helpful, strict=True):
            atom = formula.body if isinstance(formula, Not) else formula
            general = [advice.for_formula(formula)]
            if isinstance(atom, Atom):
                general.append(advice.for_literal(as_tuple(atom), atom is formula))
            here = (
                f"{one_of(steps)} would make it true."
                if steps
                else "No one step from here makes it true."
            )
            message = "\n".join(
                _mended(line, f"  {formula} is false", general, here)
                for line in message.split("\n")
            )
    return message


def _mended(line: str, start: str, general: list[str], here: str) -> str:
    for sentence in general if line.startswith(start) else ():
        if sentence != NO_REMEDY and line.endswith(sentence):
            return line.removesuffix(sentence) + here
    return line
