"""Finds the numeric conditions that block the goal, in a small task that has no plan."""

from dataclasses import replace

from planner.analysis.inspection.simulation import ActionInstance, Simulation, Snapshot
from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import And, Formula, conjuncts
from planner.model.traversal import numeric_parts, numeric_parts_of, terms_read
from planner.support.budget import Budget
from planner.validation.explain.values import values_behind
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import unmet_parts

_MOST_TRIES = 3000


def numbers_in_the_way(problem: Problem, budget: Budget) -> str:
    """Returns a sentence on a comparison that keeps an action or a goal out of reach, or "".

    It walks all reachable states with the checker, so it has nothing to say of a large task. An
    action is to blame if only numbers stop it, and it adds an atom that no state has.
    """
    actions = {name: _without_comparisons(each) for name, each in problem.domain.actions.items()}
    relaxed = Simulation(replace(problem, domain=replace(problem.domain, actions=actions)), budget)
    exact = Simulation(problem, budget)
    parts = numeric_parts_of(problem.domain, replace(problem, metric=None))
    read = {term.function for part in parts for term in terms_read(part)}
    states = [exact.snapshot(exact.start())]
    seen, applied, stopped = {_key(states[0], read)}, set(), dict[ActionInstance, Snapshot]()
    tries = 0
    for snapshot in states:
        state = exact.state(snapshot)
        for instance in relaxed.permitted(relaxed.state(snapshot)):
            if (tries := tries + 1) > _MOST_TRIES:
                return ""
            if exact.obstacles(state, instance):
                stopped.setdefault(instance, snapshot)
                continue
            applied.add(instance)
            after = exact.successor(state, instance)
            if (key := _key(after, read)) not in seen:
                seen.add(key)
                states.append(after)
    ever_true = frozenset().union(*(snapshot.facts for snapshot in states))
    for instance, snapshot in stopped.items():
        state, action = exact.state(snapshot), exact.action(instance)
        if instance not in applied and not ever_true.issuperset(action.changes(state)[1]):
            written, binding = action.operator.action.precondition, action.precondition.binding
            if unmet := unmet_parts(written, binding, state, exact.prepared.objects):
                where = "At the start" if snapshot == states[0] else "Where it first could"
                return (
                    f"`{as_pddl(instance)}` never applies. {where},"
                    f" {_is_false(unmet[0].formula, state)}"
                )
    for part in filter(_has_numbers, conjuncts(problem.goal)):
        if all(unmet_parts(part, {}, exact.state(each), exact.prepared.objects) for each in states):
            return f"One goal never holds. At the start, {_is_false(part, exact.start())}"
    return ""


def _key(snapshot: Snapshot, read: set[str]) -> Snapshot:
    """Returns the state with 0 for each value that nothing reads, since those may grow for ever."""
    values = frozenset((term, value * (term[0] in read)) for term, value in snapshot.values)
    return Snapshot(snapshot.facts, values)


def _is_false(formula: Formula, state: CheckerState) -> str:
    values = values_behind(formula, state)
    return f"`{formula}` is false{': ' * bool(values)}{values}."


def _has_numbers(formula: Formula) -> bool:
    return any(numeric_parts([formula]))


def _without_comparisons(action: Action) -> Action:
    kept = tuple(part for part in conjuncts(action.precondition) if not _has_numbers(part))
    return replace(action, precondition=And(action.span, kept))
