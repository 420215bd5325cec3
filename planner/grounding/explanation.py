"""Explains why a goal is unreachable even without deletes, by a chain to the missing fact."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from planner.grounding.datalog.conditions import (
    Compared,
    Condition,
    Junction,
    Literal,
    Quantified,
    Types,
    parts_of,
)
from planner.grounding.datalog.database import Binding
from planner.grounding.datalog.schemas import Schema
from planner.grounding.numeric.explanation import lacks_value, terms_in, why_never
from planner.grounding.propositional.task import PropositionalTask
from planner.model.formulas import EQUALS
from planner.model.solutions import FALSE, Link, Unreachable
from planner.model.traversal import changed_functions

_MAX_BINDINGS = 2000  # kept while looking for the instance that comes closest to applying
_MAX_LINKS = 30


class Obstacle(NamedTuple):
    """A condition that never holds under `binding`, whatever its other variables stand for."""

    condition: Condition
    binding: Binding
    types: Mapping[str, Types]


def why_unreachable(propositional: PropositionalTask) -> Unreachable:
    """Explains, as in "`(on a b)` needs `stack`, which needs `(holding a)`, which needs ..."."""
    obstacle: Obstacle | None = Obstacle(propositional.program.goal, {}, {})
    links: list[Link] = []
    seen: list[Literal] = []
    joint, ending = "needs", "never true"
    while obstacle is not None and len(links) < _MAX_LINKS:
        condition, binding, _ = obstacle
        if isinstance(condition, Literal):
            links.append(_link(propositional, joint, obstacle))
            seen.append(condition.substituted(binding))
            ending = _ending(propositional, condition)
            action, obstacle = _best_achiever(propositional, seen)
            links += [Link("needs", action, frozenset([action]))] if action else []
            joint = "needs"
            if action and obstacle is None:
                ending = "its cost has no value in :init"
        elif isinstance(condition, Compared):
            links.append(_link(propositional, joint, obstacle))
            ending, obstacle = why_never(propositional, condition, binding), None
        else:
            if not condition.conjunctive:
                links.append(_link(propositional, joint, obstacle))
                joint, ending = "could come from", "never true"
            obstacle = _inside(propositional, obstacle)
    return Unreachable(links, f": {ending}")


def _link(propositional: PropositionalTask, joint: str, obstacle: Obstacle) -> Link:
    leaves = list(_leaves(obstacle.condition))
    terms = (
        t for each in leaves for t in ([each] if isinstance(each, Literal) else terms_in(each))
    )
    names = frozenset(term.predicate for term in terms) if leaves else frozenset([FALSE])
    return Link(joint, propositional.show(obstacle.condition, obstacle.binding), names)


def _ending(propositional: PropositionalTask, literal: Literal) -> str:
    if literal.predicate == EQUALS:
        return "never true"
    if any(axiom.predicate == literal.predicate for axiom in propositional.problem.domain.axioms):
        return "no rule derives it in a reachable state"
    who = (
        "nothing reachable" if literal.predicate in propositional.database.fluents else "no action"
    )
    if literal.positive:
        return f"false at the start, and {who} adds it"
    return f"the atom is true at the start, and {who} deletes it"


def _inside(propositional: PropositionalTask, obstacle: Obstacle) -> Obstacle | None:
    """Returns the part to blame within a compound condition."""
    condition, binding, types = obstacle
    assert not isinstance(condition, Literal | Compared)
    if isinstance(condition, Quantified):
        types = {**types, **condition.variables}
    if not _are_inhabited(propositional, types):
        return None
    if isinstance(condition, Quantified) and not condition.conjunctive:
        return next(obstacles(propositional, parts_of(condition.body, True), binding, types), None)
    binding = next(
        propositional.database.instances({v: types[v] for v in condition.free}, [], binding)
    )
    parts = propositional.residuals.instances(condition, binding)
    if isinstance(condition, Junction) and not condition.conjunctive:
        parts = ((part, binding) for part in _by_promise(propositional, condition.parts))
    for part, inner in parts:
        if not propositional.can_hold(part, inner):
            return Obstacle(part, inner, types)
    return None


def _by_promise(propositional: PropositionalTask, parts: Sequence[Condition]) -> list[Condition]:
    """Sorts alternatives so that the conclusion of an `imply` comes before its premise.

    First come those that an action is meant to bring about, and those that ask for an atom.
    """
    schemas = propositional.program.schemas
    effects = {(each.predicate, each.positive) for schema in schemas for each in schema.effects}
    changed = changed_functions(propositional.problem.domain)

    def rank(position: int) -> tuple[bool, bool, int]:
        leaves = list(_leaves(parts[position]))
        literals = [each for each in leaves if isinstance(each, Literal)]
        numbers = [t for each in leaves if isinstance(each, Compared) for t in terms_in(each)]
        can_change = any((each.predicate, each.positive) in effects for each in literals)
        can_change |= any(each.predicate in changed for each in numbers)
        asks = any(each.positive for each in literals)
        return not can_change, not asks, position if asks else -position

    return [parts[position] for position in sorted(range(len(parts)), key=rank)]


def _leaves(condition: Condition) -> Iterator[Literal | Compared]:
    if isinstance(condition, Literal | Compared):
        yield condition
    else:
        for part in condition.parts:
            yield from _leaves(part)


def _are_inhabited(propositional: PropositionalTask, types: Mapping[str, Types]) -> bool:
    return all(propositional.database.objects_of(each) for each in types.values())


def _best_achiever(
    propositional: PropositionalTask, chain: list[Literal]
) -> tuple[str, Obstacle | None]:
    """Returns the action that comes closest to giving the chain's last literal, and what stops it.

    An axiom has no name, and an action stopped only by its cost has no obstacle. There is neither
    if the closest achievers all lead back into the chain. A missing value is blamed first.
    """
    attempts = [
        (schema, list(obstacles(propositional, requirements(schema), binding, schema.variables)))
        for schema, binding in _achievers(propositional, chain[-1])
        if _are_inhabited(propositional, schema.variables)
    ]
    costless = {
        propositional.schema_of(each) for each in propositional.pruning.without_cost.tolist()
    }
    attempts = [(s, found) for s, found in attempts if found or (s.parent or s) in costless]
    fewest = min((len(found) for _, found in attempts), default=0)
    for schema, found in attempts:
        if not found:
            return schema.action_name, None
        found.sort(key=lambda each: not lacks_value(propositional, each.condition, each.binding))
        for obstacle in found if len(found) == fewest else ():
            if not any(_overlaps(obstacle, literal) for literal in chain):
                return schema.action_name, obstacle
    return "", None


def _achievers(
    propositional: PropositionalTask, wanted: Literal
) -> Iterator[tuple[Schema, Binding]]:
    for schema in propositional.program.schemas:
        for effect in schema.effects if schema.origin else ():
            if (effect.predicate, effect.positive) != (wanted.predicate, wanted.positive):
                continue
            binding: dict[str, int] = {}
            for term, value in zip(effect.terms, wanted.terms, strict=True):
                if isinstance(value, str):
                    continue
                if isinstance(term, str):
                    if value not in propositional.database.objects_of(schema.variables[term]):
                        break
                    term = binding.setdefault(term, value)
                if term != value:
                    break
            else:
                yield schema, binding


def _overlaps(obstacle: Obstacle, literal: Literal) -> bool:
    if not isinstance(obstacle.condition, Literal):
        return False
    other = obstacle.condition.substituted(obstacle.binding)
    return (other.predicate, other.positive) == (literal.predicate, literal.positive) and all(
        a == b or isinstance(a, str) or isinstance(b, str)
        for a, b in zip(other.terms, literal.terms, strict=True)
    )


def requirements(schema: Schema) -> list[Condition]:
    """Returns all that a schema's effects depend on."""
    inherited = requirements(schema.parent) if schema.parent else []
    return [*inherited, *parts_of(schema.condition, True)]


def obstacles(
    propositional: PropositionalTask,
    conditions: Iterable[Condition],
    binding: Binding,
    types: Mapping[str, Types],
) -> Iterator[Obstacle]:
    """Joins the conditions one by one, static atoms first, and yields those that cannot be met.

    One that cannot hold at all is given under `binding`. One that only clashes with those before it
    is given under a larger binding, as an example.
    """

    def solutions(condition: Condition, partial: Binding) -> Iterator[Binding]:
        unbound = {v: types[v] for v in condition.free if v not in partial}
        guards = [condition] if isinstance(condition, Literal) and condition.positive else []
        for extended in propositional.database.instances(unbound, guards, partial):
            if propositional.can_hold(condition, extended):
                yield extended

    def urgency(condition: Condition) -> tuple[bool, bool, bool]:
        unbound = [v for v in condition.free if v not in frontier[0]]
        if not isinstance(condition, Literal) or not condition.positive:
            return bool(unbound), True, True
        is_detached = bool(unbound) and len(unbound) == len(condition.terms)
        return False, is_detached, condition.predicate in propositional.database.fluents

    frontier, waiting = [binding], list(conditions)
    while waiting:
        propositional.database.meter.spend(20 * len(waiting))
        condition = min(waiting, key=urgency)
        waiting.remove(condition)
        joined = (extended for partial in frontier for extended in solutions(condition, partial))
        if extended := list(islice(joined, _MAX_BINDINGS)):
            frontier = extended
        else:
            holds_alone = next(solutions(condition, binding), None) is not None
            yield Obstacle(condition, frontier[0] if holds_alone else binding, types)
