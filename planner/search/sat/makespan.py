"""Plans of least makespan, by satisfiability."""

from itertools import count, groupby

from pysat.solvers import Glucose4

from planner.grounding.task.strips import StripsTask, holds
from planner.search.context import SearchContext
from planner.search.sat.step_formula import StepFormula
from planner.search.streams import SearchResult, Stream

Schedule = list[tuple[int, int]]  # (time, action), in order

_WORK_OF_A_SLICE, _WORK_OF_AN_ANSWER = 5_000_000, 100_000


def least_makespan(context: SearchContext, strips: StripsTask) -> Stream:
    """Tries the makespans 0, 1, 2 and so on, until one has a plan.

    One incremental solver gains the clauses of a step at a time, and gets the goal as assumptions.
    It runs in slices, so that limits and Ctrl-C can stop it.
    """
    formula, meter = StepFormula(strips, context.meter), context.meter
    actions = range(len(strips.actions))
    with Glucose4() as solver:
        for atom in range(strips.atoms):
            solver.add_clause([formula.literal(2 * atom + (atom not in strips.initial), 0)])
        for makespan in count():
            goal = [formula.literal(literal, makespan) for literal in strips.goal]
            while True:
                solver.prop_budget(meter.tuning.sat_propagations_per_slice)
                # With `expect_interrupt`, PySAT leaves the handler of Ctrl-C alone.
                is_satisfiable = solver.solve_limited(goal, expect_interrupt=True)
                meter.spend(_WORK_OF_A_SLICE if is_satisfiable is None else _WORK_OF_AN_ANSWER)
                if is_satisfiable is not None:
                    break
                yield None
            meter.trace.line(
                f"Makespan {makespan}: {'a plan' if is_satisfiable else 'no plan'}"
                f" ({solver.nof_vars():,} variables, {solver.nof_clauses():,} clauses)"
            )
            if is_satisfiable:
                true = set(solver.get_model())
                steps = [
                    (t, a) for t in range(makespan) for a in actions if formula.action(a, t) in true
                ]
                steps = _without_needless_actions(steps, strips, context)
                yield SearchResult([a for _, a in steps], True, times=[time for time, _ in steps])
                return
            yield None
            for clause in formula.clauses(makespan):
                solver.add_clause(clause)


def _without_needless_actions(
    steps: Schedule, strips: StripsTask, context: SearchContext
) -> Schedule:
    """Drops actions, each with those that then cannot run, for as long as a valid plan is left."""
    length = None
    while length != len(steps):
        length, position = len(steps), 0
        while position < len(steps):
            context.meter.spend(500 * len(steps))
            shorter = _executed(steps[:position] + steps[position + 1 :], strips)
            if shorter is None:
                position += 1
            else:
                steps = shorter
    return steps


def _executed(steps: Schedule, strips: StripsTask) -> Schedule | None:
    """Returns the steps that can run, or None if they miss the goal."""
    state, done = strips.initial, []
    for _, together in groupby(steps, key=lambda step: step[0]):
        for step in [step for step in together if strips.actions[step[1]].applies_in(state)]:
            state = strips.actions[step[1]].applied_to(state)
            done.append(step)
    return done if all(holds(literal, state) for literal in strips.goal) else None
