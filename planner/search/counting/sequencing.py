"""Finds a cheapest plan by putting the cheapest counts in order (Davies et al. 2015)."""

from collections.abc import Generator
from operator import mul

from ortools.sat.python import cp_model

from planner.grounding.task.task import State
from planner.heuristics.counting.net_change import LARGEST
from planner.search.context import SearchContext
from planner.search.counting.program import MOST_REPEATS, CountingProgram
from planner.search.streams import SearchResult, Stream
from planner.support.cp_sat import solving

_WORK_FOR_A_SECOND = 10**9  # of CP-SAT's deterministic time


def by_counting(context: SearchContext) -> Stream:
    """Raises the lower bound, and may yield an optimal plan. Each action must cost something.

    If no order of the cheapest counts is a plan, it asks for other counts. It ends when the program
    or the search for an order takes too long, or when another search has a better bound.
    """
    task, meter = context.task, context.meter
    if max(task.cost.tolist()) > LARGEST:
        return
    program, beyond = CountingProgram(task), (MOST_REPEATS + 1) * min(task.cost.tolist())
    meter.spend(20_000 * task.actions)
    for _ in range(meter.tuning.counting_rounds):
        solver = cp_model.CpSolver()
        solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
        solver.parameters.max_deterministic_time = meter.tuning.counting_work / _WORK_FOR_A_SECOND
        *_, status = (s for s in solving(solver, program.model, meter.budget) if s is not None)
        meter.spend(20_000 * task.actions + int(_WORK_FOR_A_SECOND * solver.deterministic_time))
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return
        counts = list(map(solver.value, program.counts))
        cost = sum(map(mul, counts, task.cost.tolist()))
        bound = min(
            cost if status == cp_model.OPTIMAL else int(solver.best_objective_bound), beyond
        )
        meter.lower_bound = max(meter.lower_bound, bound)
        if cost > bound or bound < meter.lower_bound:
            return
        plan = yield from _in_order(context, list(counts))
        if isinstance(plan, list):
            yield SearchResult(plan, optimal=True)
        if plan is not False:
            return
        program.exclude(counts)
        yield None


def _in_order(context: SearchContext, left: list[int]) -> Generator[None, None, list[int] | bool]:
    """Searches depth-first for a plan that takes each action at most so often.

    Without one, it returns whether it has given up.
    """
    task, meter, simulator = context.task, context.meter, context.simulator
    used = [action for action, count in enumerate(left) if count]
    plan, seen = list[int](), set[tuple[bytes, bytes, tuple[int, ...]]]()
    stack = [(context.initial_state(), iter(used))]
    while stack:
        state, actions = stack[-1]
        if task.is_goal(state):
            return plan
        action = next((a for a in actions if left[a] and simulator.applies(state, a)), None)
        if action is None:
            stack.pop()
            if plan:
                left[plan.pop()] += 1
            continue
        (child := State(task)).copy_from(state)
        simulator.apply(child, action)
        left[action] -= 1
        key = bytes(child.facts), bytes(child.values), tuple([left[each] for each in used])
        meter.spend(3000 + 100 * len(used))
        if key in seen:
            left[action] += 1
            continue
        seen.add(key)
        plan.append(action)
        stack.append((child, iter(used)))
        if len(seen) > meter.tuning.counting_states:
            return True
        if len(seen) % 200 == 0:
            yield None
    return context.has_dropped_actions
