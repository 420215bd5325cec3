"""Plans of least makespan, by satisfiability."""

from collections.abc import Generator
from itertools import count, groupby

from pysat.solvers import Glucose4

from planner.grounding.task.strips import StripsTask, holds
from planner.model.solutions import Shortfall
from planner.search.context import SearchContext
from planner.search.sat.step_formula import StepFormula, loose_rule, val_rule
from planner.search.streams import SearchResult, Stream
from planner.support.meter import Meter

Schedule = list[tuple[int, int]]  # (time, action), in order

_WORK_OF_A_SLICE, _WORK_OF_AN_ANSWER = 5_000_000, 100_000


def least_makespan(context: SearchContext, strips: StripsTask) -> Stream:
    """Tries the makespans 0, 1, 2 and so on, until one has a plan that VAL accepts.

    One incremental solver gains the clauses of a step at a time, and gets the goal as assumptions.
    """
    formula, meter = StepFormula(strips, val_rule, context.meter), context.meter
    actions = range(len(strips.actions))
    with _solver(formula, strips) as solver:
        for makespan in count():
            is_satisfiable = yield from _reaches_goal(solver, formula, strips, makespan, meter)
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
                yield SearchResult([a for _, a in steps], makespan < 2, times=[t for t, _ in steps])
                return
            yield None
            solver.append_formula(formula.clauses(makespan))


def proved_least(context: SearchContext, found: SearchResult) -> Stream:
    """Yields the plan as optimal if the checker's looser rule allows no plan with a step less."""
    strips, meter = context.task.strips, context.meter
    assert strips is not None
    formula, fewer = StepFormula(strips, loose_rule, meter), len(set(found.times or ())) - 1
    with _solver(formula, strips) as solver:
        for time in range(fewer):
            solver.append_formula(formula.clauses(time))
        if (yield from _reaches_goal(solver, formula, strips, fewer, meter)):
            raise Shortfall(
                "No plan that VAL accepts is shorter, but one that `validate` accepts may be."
            )
    yield found._replace(optimal=True)


def _solver(formula: StepFormula, strips: StripsTask) -> Glucose4:
    """Returns a solver that knows the initial state."""
    start = (2 * atom + (atom not in strips.initial) for atom in range(strips.atoms))
    return Glucose4(bootstrap_with=[[formula.literal(literal, 0)] for literal in start])


def _reaches_goal(
    solver: Glucose4, formula: StepFormula, strips: StripsTask, time: int, meter: Meter
) -> Generator[None, None, bool]:
    """Returns whether the goal can hold at a time. It runs in slices, so that limits stop it."""
    goal = [formula.literal(literal, time) for literal in strips.goal]
    while True:
        solver.prop_budget(meter.tuning.sat_propagations_per_slice)
        # With `expect_interrupt`, PySAT leaves the handler of Ctrl-C alone.
        is_satisfiable = solver.solve_limited(goal, expect_interrupt=True)
        meter.spend(_WORK_OF_A_SLICE if is_satisfiable is None else _WORK_OF_AN_ANSWER)
        if is_satisfiable is not None:
            return bool(is_satisfiable)
        yield None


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
