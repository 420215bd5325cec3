"""Leaves out the objects that a plan probably does not need, so that little has to be ground.

Objects are *alike* if they have the same type and the same static facts. Of those that the goal
does not name, a few of each kind are kept: the nearest to the goal's, by the initial state.
"""

from collections.abc import Iterator
from dataclasses import replace

from planner.model.definitions import Problem
from planner.model.formulas import Atom, Comparison, Forall, FunctionTerm
from planner.model.subtypes import instances_of
from planner.model.traversal import (
    all_effects,
    function_terms,
    nested,
    simple_effects,
    target_of,
    terms_read,
)
from planner.support.meter import Meter
from planner.transforms.transformed import Transformed


def with_fewer_objects(problem: Problem, meter: Meter) -> Iterator[Transformed]:
    """Yields the problem with 1, 2, 4... objects of each kind, while that is far smaller."""
    parts = list(nested([problem.goal]))
    if any(isinstance(each, Forall) for each in parts):
        return
    leaves: list[Atom | FunctionTerm] = [each for each in parts if isinstance(each, Atom)]
    leaves += [t for each in parts if isinstance(each, Comparison) for t in terms_read(each)]
    leaves += function_terms(problem.metric.expression) if problem.metric else []
    named = {name: None for each in leaves for name in each.terms if name[0] != "?"}
    targets = map(target_of, simple_effects(all_effects(problem)))
    changing = {each.predicate for each in targets if isinstance(each, Atom)}
    meter.spend(1500 * len(problem.init))
    fluent = [each for each in problem.init if each.predicate in changing]
    kinds = _kinds(problem, changing, _nearest_first(problem, list(named), fluent), named)
    size, count, last = instances_of(problem), 1, 0
    while True:
        kept = {*named, *problem.domain.constants, *(o for each in kinds for o in each[:count])}
        meter.spend(500 * len(problem.init))
        smaller = _restricted(problem, _with_whereabouts(kept, fluent))
        if (
            instances_of(smaller) * meter.tuning.least_shrinking >= size
            or len(smaller.objects) == last
        ):
            return
        yield Transformed(smaller, keeps_no_plan=False, keeps_values=False, keeps_validity=False)
        count, last = 2 * count, len(smaller.objects)


def _nearest_first(problem: Problem, named: list[str], atoms: list[Atom]) -> list[str]:
    """Orders the objects by a breadth-first search from these, through the atoms."""
    neighbours: dict[str, list[str]] = {}
    for atom in atoms:
        for name in atom.terms:
            neighbours.setdefault(name, []).extend(atom.terms)
    order, seen = list(named), set(named)
    for name in order:
        for other in neighbours.get(name, ()):
            if other not in seen:
                seen.add(other)
                order.append(other)
    return order + [name for name in problem.objects if name not in seen]


def _kinds(
    problem: Problem, changing: set[str], order: list[str], named: dict[str, None]
) -> list[list[str]]:
    facts: dict[str, list[tuple[str, ...]]] = {name: [] for name in order}
    for atom in (each for each in problem.init if each.predicate not in changing):
        for name in atom.terms:
            facts[name].append((atom.predicate, *("" if t == name else t for t in atom.terms)))
    kinds: dict[object, list[str]] = {}
    for name in (each for each in order if each not in named):
        kinds.setdefault((problem.objects[name].types, frozenset(facts[name])), []).append(name)
    return list(kinds.values())


def _with_whereabouts(kept: set[str], atoms: list[Atom]) -> set[str]:
    """Adds the other objects of each atom that begins with a kept one, such as its place."""
    return kept.union(*(each.terms for each in atoms if each.terms and each.terms[0] in kept))


def _restricted(problem: Problem, kept: set[str]) -> Problem:
    return replace(
        problem,
        objects={name: each for name, each in problem.objects.items() if name in kept},
        init=tuple(each for each in problem.init if kept.issuperset(each.terms)),
        values={term: v for term, v in problem.values.items() if kept.issuperset(term[1:])},
    )
