"""Writes a ground task as a PDDL domain and problem in which nothing has parameters."""

from collections.abc import Iterable
from fractions import Fraction

from planner.analysis.inspection.export.ground_task import possible_actions, possible_axioms
from planner.grounding.task.task import Task
from planner.model.formulas import CONNECTIVES, TOTAL_COST
from planner.support.meter import Meter
from planner.support.numbers import digits, exact_cost

# A predicate with no arguments may not have one of these names.
_RESERVED = frozenset({*CONNECTIVES, TOTAL_COST})


class _Names:
    """Joins a name and its arguments into one name, which no other has."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._taken = set(_RESERVED)

    def of(self, written: str) -> str:
        self._meter.spend(200)
        name = stem = written[1:-1].replace(" ", "_")
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}-{number}"
        self._taken.add(name)
        return name


def _all_of(parts: Iterable[str]) -> str:
    return f"(and {' '.join(parts)})"


def unsolvable_pddl(name: str) -> tuple[str, str]:
    return (
        f"(define (domain {name})\n  (:requirements :strips)\n  (:predicates (goal)))\n",
        f"(define (problem {name})\n  (:domain {name})\n  (:init)\n  (:goal (goal)))\n",
    )


def pddl_texts(task: Task, name: str, meter: Meter) -> tuple[str, str]:
    """Returns the domain and the problem.

    A comment above each action has its name in the original.
    """
    variable_of, first = task.variable_of.tolist(), task.first_fact.tolist()
    predicates, actions = _Names(meter), _Names(meter)
    atom = [
        f"({predicates.of(task.atom_name(fact) or f'(condition {fact})')})" if is_atom else ""
        for fact, is_atom in enumerate(task.is_atom.tolist())
    ]
    flags = {":strips": None}
    has_costs = not set(task.cost.tolist()) <= {task.cost_scale} or bool(task.objective.start)

    def atoms_of(variable: int) -> list[int]:
        return [fact for fact in range(first[variable], first[variable + 1]) if atom[fact]]

    def condition(facts: list[int]) -> str:
        parts = [atom[fact] for fact in facts if atom[fact]]
        for fact in facts:
            if not atom[fact]:
                flags[":negative-preconditions"] = None
                parts += [f"(not {atom[other]})" for other in atoms_of(variable_of[fact])]
        return _all_of(parts)

    def changes(facts: list[int], known: list[int]) -> list[str]:
        """Adds each fact, and deletes the one that it replaces, or else all that it might."""
        before, parts = {variable_of[fact]: [fact] for fact in known}, []
        for fact in facts:
            old = before.get(variable_of[fact]) or atoms_of(variable_of[fact])
            parts += [f"(not {atom[other]})" for other in old if other != fact and atom[other]]
            parts += filter(None, [atom[fact]])
        return parts

    sections = [
        f"(:derived {atom[head]} {condition(body)})" for head, body in possible_axioms(task, meter)
    ]
    flags.update({":derived-predicates": None} if sections else {})
    for action, effects in possible_actions(task, meter):
        needs, parts = task.precondition.row(action), []
        for when, facts in effects:
            if when:
                flags[":conditional-effects"] = None
                parts.append(f"(when {condition(when)} {_all_of(changes(facts, needs + when))})")
            else:
                parts += changes(facts, needs)
        if has_costs:
            cost = exact_cost(Fraction(task.cost.items[action], task.cost_scale))
            parts.append(f"(increase (total-cost) {digits(cost)})")
        written = task.action_name(action)
        sections.append(
            f"; {written}\n  (:action {actions.of(written)}\n    :parameters ()\n"
            f"    :precondition {condition(needs)}\n    :effect {_all_of(parts)})"
        )
    start = [atom[fact] for fact in task.initial.tolist() if atom[fact]]
    goal = [f"(:goal {condition(task.goal.tolist())})"]
    declared = [f"(:predicates {' '.join(filter(None, atom))})"] * any(atom)
    if has_costs:
        flags[":action-costs"] = None
        declared.append("(:functions (total-cost) - number)")
        start.append(f"(= (total-cost) {digits(exact_cost(task.objective.start))})")
        goal.append("(:metric minimize (total-cost))")
    domain = [
        f"(define (domain {name})",
        f"(:requirements {' '.join(flags)})",
        *declared,
        *sections,
    ]
    problem = [
        f"(define (problem {name})",
        f"(:domain {name})",
        f"(:init {' '.join(start)})",
        *goal,
    ]
    return "\n  ".join(domain) + ")\n", "\n  ".join(problem) + ")\n"
