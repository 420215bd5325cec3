"""Finds a shortest run on which two models differ, and has the checker's semantics confirm it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from planner.analysis.comparison.objectives import (
    are_judged_alike,
    maximises,
    value_in_state,
    value_of_run,
)
from planner.analysis.comparison.witnesses import WITNESS, Witnesses
from planner.analysis.inspection.simulation import ActionInstance, Simulation, Snapshot
from planner.grounding.task.constants import CostOverflow, NumberOverflow
from planner.model.definitions import Problem
from planner.model.features import NUMERIC, Capability, features_of
from planner.model.formulas import TOTAL_COST
from planner.model.solutions import GaveUp, Unsolvable
from planner.search.context import SearchContext
from planner.search.grounded import ground_and_search
from planner.solvers.ground.plans import ever_better_plans
from planner.solvers.request import Request
from planner.solvers.selection import choose
from planner.support.budget import Budget, LimitReached
from planner.support.diagnostics import InputError
from planner.support.meter import Meter
from planner.support.numbers import number_text
from planner.support.scheduler import within
from planner.validation.explain.advice import Advice
from planner.validation.semantics.arithmetic import value_entry
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.state import CheckerState

_COMPARISON = Capability("comparison", NUMERIC)
_SIDES = ("the reference", "the model")
_MOST_NAMED = 8
_PROVED = "They agree in every reachable state. That is proved."
_UNPROVED = "No difference was found, but they are not proved to agree."
_ALIKE = "They agree. They are written alike, but for order and the names of variables."

Kind = Literal["start", "allowed", "state", "cost", "goal"]


class Comparison(NamedTuple):
    """The result of a comparison.

    If the models "differ", `run` shows it, and may be empty. `proved` then says that no shorter run
    does.
    """

    status: Literal["agree", "differ"]
    proved: bool
    kind: Kind | None
    run: list[str]
    message: str


def compare(reference: Problem, model: Problem, budget: Budget) -> Comparison:
    """Compares what the two allow, and their states, costs, metrics and goals.

    A limit leaves it unproved.
    """
    for problem in (reference, model):
        _COMPARISON.require(features_of(problem).values())
    _check_names(reference, model)
    found = None
    try:
        pair = _Pair(reference, model, budget)
        if (at_start := pair.difference_at_start()) is not None:
            return at_start._replace(proved=True)
        if (question := Witnesses(reference, model, budget).problem) is None:
            return Comparison("agree", True, None, [], _ALIKE)
        with suppress(GaveUp, CostOverflow, NumberOverflow):
            for plan, is_shortest in _witnessing_plans(question, Meter(budget)):
                if plan is None:
                    return Comparison("agree", True, None, [], _PROVED)
                if (confirmed := pair.difference_on(plan)) is None:
                    break
                # They agree at the start, so no run is shorter than one step.
                found = confirmed._replace(proved=is_shortest or len(confirmed.run) == 1)
                if found.proved:
                    break
        return found or pair.explored()
    except (LimitReached, MemoryError) as stop:
        if (limit := LimitReached.of(stop)).status == "interrupted":
            raise
        return found or Comparison("agree", False, None, [], f"{_UNPROVED} {limit}")


def _witnessing_plans(problem: Problem, meter: Meter) -> Iterator[tuple[list[str] | None, bool]]:
    """Yields some plan, or None if there is none. Then it yields a shortest one.

    A short blind search comes first, since it is the quickest where the reachable states are few.
    """

    def best_plan(context: SearchContext, options: Request) -> list[str]:
        *_, best = filter(None, ever_better_plans(context, options))
        return list(map(context.task.action_name, best.plan or ()))

    def search(context: SearchContext) -> Iterator[tuple[list[str], bool]]:
        blind = partial(best_plan, context, choose(search="astar", heuristic="blind"))
        if (plan := within(meter.tuning.lint_work[1] + 10 * meter.work, blind, meter)) is not None:
            yield plan, True
            return
        for optimal in (False, True):
            yield best_plan(context, choose(optimal=optimal)), optimal

    try:
        yield from filter(None, ground_and_search(problem, meter, search))
    except Unsolvable:
        yield None, True


def _check_names(reference: Problem, model: Problem) -> None:
    """Refuses two models whose states cannot be compared."""
    for own, other, side in ((reference, model, _SIDES[1]), (model, reference, _SIDES[0])):
        for name, declared in own.objects.items():
            if name not in other.objects:
                raise InputError([declared.span.error(f"{side} has no object `{name}`")])
        ours_derived, theirs_derived = (
            {rule.predicate for rule in each.domain.axioms} for each in (own, other)
        )
        tables = (
            (own.domain.predicates, other.domain.predicates),
            (own.domain.functions, other.domain.functions),
        )
        for ours, theirs in tables:
            for name in (n for n in ours if n in theirs):
                if len(ours[name].parameters) != len(theirs[name].parameters):
                    message = f"`{name}` has another number of arguments in {side}"
                    raise InputError([ours[name].span.error(message, (theirs[name].span, "here"))])
                if name in ours_derived and name not in theirs_derived:
                    raise InputError(
                        [ours[name].span.error(f"`{name}` is derived, but not in {side}")]
                    )


def _entries(state: CheckerState, problem: Problem, has_costs: bool) -> set[str]:
    """Returns the facts and values. If either model `has_costs`, total-cost is its metric."""
    values = {**problem.values, **state.values}
    if has_costs:
        values.pop((TOTAL_COST,), None)
    return {*map(as_pddl, state.basic_facts()), *(value_entry(*each) for each in values.items())}


def _listed(entries: Iterable[str]) -> str:
    shown = [f"`{entry}`" for entry in sorted(entries)]
    more = f" and {len(shown) - _MOST_NAMED} more" * (len(shown) > _MOST_NAMED)
    return ", ".join(shown[:_MOST_NAMED]) + more


class _Pair:
    """Runs both models side by side, each by its own semantics."""

    def __init__(self, reference: Problem, model: Problem, budget: Budget) -> None:
        self._problems, self._budget = (reference, model), budget
        self._sides = [Simulation(problem, budget) for problem in self._problems]
        self._start = [side.start() for side in self._sides]
        self._are_judged_alike = are_judged_alike(reference, model)

    def difference_at_start(self) -> Comparison | None:
        one, other = ("maximises" if maximises(each) else "minimises" for each in self._problems)
        if one != other:
            message = f"The reference {one} the value of a plan, and the model {other} it."
            return Comparison("differ", False, "cost", [], message)
        if difference := self._states_differ(self._start):
            message = f"They differ at the start: {difference}."
            return Comparison("differ", False, "start", [], message)
        return self._ends_differ(self._start, [])

    def _states_differ(self, states: list[CheckerState]) -> str:
        has_costs = any(problem.minimises_cost for problem in self._problems)
        one, other = (
            _entries(state, problem, has_costs)
            for state, problem in zip(states, self._problems, strict=True)
        )
        only = zip(_SIDES, (one - other, other - one), strict=True)
        return ", and ".join(
            f"only {side} has {_listed(entries)}" for side, entries in only if entries
        )

    def difference_on(self, plan: list[str]) -> Comparison | None:
        """Returns the first difference along a plan of the witnesses' problem."""
        states, run = self._start, list[str]()
        for text in plan:
            if found := self._ends_differ(states, run):
                return found
            instance = _instance(text)
            if (is_witness := instance[0] == WITNESS) and len(instance) == 2:
                break
            for each in self._meant(instance[2:]) if is_witness else [instance]:
                after = self._step(states, run, each)
                if isinstance(after, Comparison):
                    return after
            if is_witness:
                break
            assert isinstance(after, list)
            states = after
            run.append(text)
        return None

    def _meant(self, words: ActionInstance) -> Iterator[ActionInstance]:
        """Yields the step that a witness stands for, which may have fewer arguments."""
        for side in self._sides:
            if action := side.problem.domain.actions.get(words[0]):
                yield words[: 1 + len(action.parameters)]

    def _ends_differ(self, states: list[CheckerState], run: list[str]) -> Comparison | None:
        """Compares the goals and the values of the two models, for a plan that ends here."""
        self._budget.poll()
        return self._goals_differ(states, run) or self._values_differ(states, run)

    def _values_differ(self, states: list[CheckerState], run: list[str]) -> Comparison | None:
        if self._are_judged_alike:
            return None
        values = []
        for side, state in zip(self._sides, states, strict=True):
            amounts = (side.action(_instance(text)).cost for text in run)
            costs = (each for each in amounts if not isinstance(each, tuple))
            values.append(value_of_run(side.problem, state.values, len(run), costs))
        if values[0] == values[1]:
            return None
        one, other = ("undefined" if each is None else number_text(each) for each in values)
        message = f"{_when(run)}, the metric is {one} in the reference and {other} in the model."
        return Comparison("differ", False, "cost", run, message)

    def _goals_differ(self, states: list[CheckerState], run: list[str]) -> Comparison | None:
        holds = [
            side.prepared.goal.holds(state) for side, state in zip(self._sides, states, strict=True)
        ]
        if holds[0] == holds[1]:
            return None
        message = f"{_when(run)}, the goal holds only in {_SIDES[holds[1]]}."
        return Comparison("differ", False, "goal", run, message)

    def _obstacle(self, side: Simulation, state: CheckerState, step: ActionInstance) -> str:
        if side.prepared.ground_action(step[0], step[1:]) is None:
            return Advice(side.prepared).for_malformed(step[0], step[1:])
        obstacles = side.obstacles(state, step)
        return f"it needs {_listed(obstacles)}" if obstacles else ""

    def _step(
        self, states: list[CheckerState], run: list[str], step: ActionInstance
    ) -> Comparison | list[CheckerState]:
        """Returns the states after a step, which stay as they are if neither model allows it."""
        self._budget.poll()
        sides, text = list(zip(self._sides, states, strict=True)), as_pddl(step)
        obstacles = [self._obstacle(side, state, step) for side, state in sides]
        if all(obstacles):
            return states
        if any(obstacles):
            allows, refuses = _SIDES if obstacles[1] else _SIDES[::-1]
            message = (
                f"{_when(run)}, only {allows} allows {text}. In {refuses},"
                f" {max(obstacles).rstrip('?')}."
            )
            return Comparison("differ", False, "allowed", [*run, text], message)
        after = [side.state(side.successor(state, step)) for side, state in sides]
        if difference := self._states_differ(after):
            return Comparison(
                "differ", False, "state", [*run, text], f"{_when([*run, text])}, {difference}."
            )
        one, other = (side.action(step).cost for side in self._sides)
        adds_costs = all(problem.metric is None for problem in self._problems)
        if adds_costs and one != other and not (isinstance(one, tuple) or isinstance(other, tuple)):
            message = (
                f"{_when(run)}, {text} costs {number_text(one)} in the reference and"
                f" {number_text(other)} in the model."
            )
            return Comparison("differ", False, "cost", [*run, text], message)
        return after

    def explored(self) -> Comparison:
        """Searches breadth first with both simulators, which is slow but needs no witnesses."""
        nodes, seen = [(self._start, list[str]())], set[Snapshot]()
        is_complete = self._are_judged_alike or None not in map(value_in_state, self._problems)
        for states, run in nodes:
            steps = (
                s
                for side, state in zip(self._sides, states, strict=True)
                for s in side.applicable(state)
            )
            for step in dict.fromkeys(steps):
                after, longer = self._step(states, run, step), [*run, as_pddl(step)]
                if isinstance(after, Comparison):
                    return after._replace(proved=is_complete or not run)
                if found := self._ends_differ(after, longer):
                    return found._replace(proved=is_complete or not run)
                if (key := self._sides[0].snapshot(after[0])) not in seen:
                    seen.add(key)
                    nodes.append((after, longer))
        if is_complete:
            return Comparison("agree", True, None, [], _PROVED)
        reason = "Their metrics are not written alike, and depend on how a state is reached."
        return Comparison("agree", False, None, [], f"{_UNPROVED} {reason}")


def _instance(step: str) -> ActionInstance:
    return tuple(step[1:-1].split())


def _when(run: list[str]) -> str:
    return f"After {' '.join(run)}" if run else "At the start"
