"""The whole of hierarchical search: depth-first in the written order, and then a portfolio."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from planner.grounding.datalog.conditions import Literal
from planner.grounding.datalog.database import Objects, bind
from planner.grounding.grounder import Unsolvable
from planner.model.definitions import Problem
from planner.model.formulas import parenthesised
from planner.model.results import DecomposedTask, Decomposition
from planner.solvers.hierarchy.look_ahead import LookAhead
from planner.solvers.hierarchy.problem import HtnProblem
from planner.solvers.hierarchy.progression import Event, Progression
from planner.solvers.hierarchy.ranks import Rank
from planner.solvers.hierarchy.steps import MethodStep, StepChains
from planner.support.budget import LimitReached
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns

# Plans for a classical problem on a meter. It returns None if it has found no plan.
ClassicalPlanner = Callable[[Problem, Meter], list[str] | None]


class _Finished(Exception):
    """The hierarchical searches have ended, while the classical planner waited for its turn."""

    def __init__(self, outcome: Progression | LimitReached) -> None:
        self.outcome = outcome


def decompose(
    problem: HtnProblem, seed: int, classical: ClassicalPlanner
) -> tuple[list[str], Decomposition]:
    """Returns a plan and its decomposition, or raises Unsolvable.

    A seed other than 0 shuffles the methods.
    """
    if seed:
        chance = random.Random(seed)
        for methods in problem.methods.values():
            chance.shuffle(methods)
    start = StepChains(problem, LookAhead(problem)).start
    if start is None or (events := _search(problem, start, classical)) is None:
        from planner.solvers.hierarchy.explanation import why_no_plan

        raise Unsolvable(why_no_plan(problem.model, problem.meter))
    return decomposition(problem, events)


def ranks(problem: HtnProblem) -> list[Rank]:
    """Returns a rank for each best-first search. The last is by stretches."""
    queries = problem.queries
    goal = [
        queries.relations[each.predicate].bit(bind(each.terms, {}))
        for each in problem.goals
        if isinstance(each, Literal) and each.positive
        if each.predicate in problem.database.fluents
    ]
    kinds = (True, True), (True, False), (False, False)
    found = [Rank(queries.states, goal, [], novelty, by_age) for novelty, by_age in kinds]
    if supply := list(_supply(problem)):
        found.append(Rank(queries.states, goal, supply, True, True))
    return [*found, Rank(queries.states, [], [], True, True, by_stretch=True)]


def _supply(problem: HtnProblem) -> Iterator[int]:
    """Yields the bits of the atoms that can only be used up. Using them is often the progress."""
    for name, count in problem.database.initial_rows.items():
        if name not in problem.added and name not in problem.axioms.predicates:
            relation, table = problem.queries.relations[name], problem.database.tables[name]
            yield from (relation.bit(table.row(row)) for row in range(count))


def _search(
    problem: HtnProblem, start: MethodStep, classical: ClassicalPlanner
) -> list[Event] | None:
    """Runs the searches in turns. Each is complete, so the first to finish has the answer."""
    meter = problem.meter
    turns = _in_turns(problem, start)
    for search in for_work(turns, meter.tuning.htn_work_before_translation, meter):
        if search is not None:
            return search.events
    try:
        events = _by_translation(problem, start, classical, turns)
    except _Finished as finished:
        if isinstance(finished.outcome, LimitReached):
            raise finished.outcome from None
        return finished.outcome.events
    return next(filter(None, turns)).events if events is None else events


def _in_turns(problem: HtnProblem, start: MethodStep) -> Iterator[Progression | None]:
    """Gives depth-first search a head start. In a long run, most work goes to the stretches.

    The head start is long enough for a loop over all the objects, however much its joins cost.
    """
    meter = problem.meter
    depth_first = _slices(Progression(problem, start), meter)
    others = [Participant(_slices(Progression(problem, start, r), meter)) for r in ranks(problem)]
    nodes = meter.expanded + meter.tuning.htn_head_start_nodes * len(problem.database.object_names)
    yield from for_work(depth_first, meter.tuning.htn_head_start, meter)
    while meter.tuning.htn_head_start and meter.expanded < nodes:
        if (search := next(depth_first)) is not None:
            yield search
    turns = in_turns([*others, Participant(depth_first)], meter)
    yield from for_work(turns, meter.tuning.htn_work_before_late_share, meter)
    others[-1].share = meter.tuning.htn_late_stretch_share
    yield from turns


def _by_translation(
    problem: HtnProblem,
    start: MethodStep,
    classical: ClassicalPlanner,
    turns: Iterator[Progression | None],
) -> list[Event] | None:
    """Plans for the classical translation, if there is one. The `turns` get half of the work."""
    from planner.solvers.hierarchy.translation import Translation, recursive_groups

    if (group := recursive_groups(problem)) is None:
        return None
    translation, meter = Translation(problem, start, group), problem.meter
    own, begun = Meter(meter.budget, None, meter.tuning), meter.work

    def catch_up() -> None:
        try:
            while meter.work - begun < own.work:
                if (search := next(turns)) is not None:
                    raise _Finished(search)
        except (LimitReached, MemoryError) as limit:
            raise _Finished(LimitReached.of(limit)) from None

    own.on_work = catch_up
    try:
        plan = classical(translation.problem, own)
    finally:
        meter.expanded += own.expanded
        meter.evaluated += own.evaluated
        meter.generated += own.generated
    return None if plan is None else list(translation.events(plan))


def _slices(search: Progression, meter: Meter) -> Iterator[Progression | None]:
    """Yields None after each slice of work, and then the search, once it has finished."""
    while not search.advance(meter.tuning.slice_work):
        yield None
    yield search


def decomposition(problem: HtnProblem, events: Sequence[Event]) -> tuple[list[str], Decomposition]:
    """Builds the plan and its tree from the events, which are in preorder."""
    plan: list[str] = []
    tree = Decomposition([], [])
    first_task_id = sum(not is_method for _, _, is_method in events)
    parents = [(tree.root, len(problem.root.subtasks))]
    names = problem.database.object_names

    @cache
    def written(task: str, arguments: Objects) -> str:
        return parenthesised(task, *[names[each] for each in arguments])

    for step, arguments, is_method in events:
        problem.meter.spend(200)
        while len(parents[-1][0]) == parents[-1][1]:
            parents.pop()
        method = step.method
        task = method.task if is_method else method.subtasks[step.position].predicate
        text = written(task, tuple(arguments))
        if not is_method:
            parents[-1][0].append(len(plan))
            plan.append(text)
        else:
            node = DecomposedTask(first_task_id + len(tree.tasks), text, method.name, [])
            parents[-1][0].append(node.id)
            parents.append((node.subtasks, len(method.subtasks)))
            tree.tasks.append(node)
    return plan, tree
