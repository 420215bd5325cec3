"""Why a goal is out of reach even when deletes are ignored: the chain to the missing fact."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from planner.grounding.conditions import Condition, Literal, Quantified, Types, parts_of
from planner.grounding.database import Binding
from planner.grounding.relaxation import Relaxation
from planner.grounding.schemas import Schema
from planner.model.formulas import EQUALS

_MAX_BINDINGS = 2000  # kept while looking for the instance that comes closest to applying
_MAX_LINKS = 30
_LINKS_SHOWN = 9


class Obstacle(NamedTuple):
    """A condition that never holds under `binding`, whatever its other variables stand for."""

    condition: Condition
    binding: Binding
    types: Mapping[str, Types]


def why_unreachable(relaxation: Relaxation) -> str:
    """For example: "`(on a b)` needs `stack`, which needs `(holding a)`, which needs ..."."""
    obstacle: Obstacle | None = Obstacle(relaxation.program.goal, {}, {})
    links: list[tuple[str, str]] = []
    seen: list[Literal] = []
    joint, ending = "needs", "never true"
    while obstacle is not None and len(links) < _MAX_LINKS:
        condition, binding, _ = obstacle
        if isinstance(condition, Literal):
            links.append((joint, relaxation.show(condition, binding)))
            seen.append(condition.substituted(binding))
            ending = _ending(relaxation, condition)
            action, obstacle = _best_achiever(relaxation, seen)
            links += [("needs", action)] if action else []
            joint = "needs"
            if action and obstacle is None:
                ending = "its cost has no value in :init"
        else:
            if not condition.conjunctive:
                links.append((joint, relaxation.show(condition, binding)))
                joint, ending = "could come from", "never true"
            obstacle = _inside(relaxation, obstacle)
    return f"The goal {_sentence(links)}: {ending}."


def _sentence(links: list[tuple[str, str]]) -> str:
    phrases = [f", which {joint} `{text}`" for joint, text in links[1:]]
    if len(phrases) > _LINKS_SHOWN:
        phrases[_LINKS_SHOWN - 3 : -2] = [", and so on"]
    if not phrases:
        return f"`{links[0][1]}` cannot be reached"
    return f"`{links[0][1]}`" + "".join(phrases).removeprefix(", which")


def _ending(relaxation: Relaxation, literal: Literal) -> str:
    if literal.predicate == EQUALS:
        return "never true"
    if any(axiom.predicate == literal.predicate for axiom in relaxation.problem.domain.axioms):
        return "no rule derives it in a reachable state"
    who = "nothing reachable" if literal.predicate in relaxation.database.fluents else "no action"
    if literal.positive:
        return f"false at the start, and {who} adds it"
    return f"the atom is true at the start, and {who} deletes it"


def _inside(relaxation: Relaxation, obstacle: Obstacle) -> Obstacle | None:
    """The part to blame within a compound condition."""
    condition, binding, types = obstacle
    assert not isinstance(condition, Literal)
    if isinstance(condition, Quantified):
        types = {**types, **condition.variables}
    if not _are_inhabited(relaxation, types):
        return None
    if isinstance(condition, Quantified) and not condition.conjunctive:
        return next(obstacles(relaxation, parts_of(condition.body, True), binding, types), None)
    binding = next(
        relaxation.database.instances({v: types[v] for v in condition.free}, [], binding)
    )
    for part, inner in relaxation.residuals.instances(condition, binding):
        if not relaxation.can_hold(part, inner):
            return Obstacle(part, inner, types)
    return None


def _are_inhabited(relaxation: Relaxation, types: Mapping[str, Types]) -> bool:
    return all(relaxation.database.objects_of(each) for each in types.values())


def _best_achiever(relaxation: Relaxation, chain: list[Literal]) -> tuple[str, Obstacle | None]:
    """The action that comes closest to giving the chain's last literal, and what stops it.

    An axiom has no name, and an action stopped only by its cost has no obstacle. There is neither
    if the closest achievers all lead back into the chain.
    """
    attempts = [
        (schema, list(obstacles(relaxation, requirements(schema), binding, schema.variables)))
        for schema, binding in _achievers(relaxation, chain[-1])
        if _are_inhabited(relaxation, schema.variables)
    ]
    costless = {relaxation.schema_of(each) for each in relaxation.pruning.without_cost.tolist()}
    attempts = [(s, found) for s, found in attempts if found or (s.parent or s) in costless]
    fewest = min((len(found) for _, found in attempts), default=0)
    for schema, found in attempts:
        if not found:
            return schema.action_name, None
        for obstacle in found if len(found) == fewest else ():
            if not any(_overlaps(obstacle, literal) for literal in chain):
                return schema.action_name, obstacle
    return "", None


def _achievers(relaxation: Relaxation, wanted: Literal) -> Iterator[tuple[Schema, Binding]]:
    for schema in relaxation.program.schemas:
        for effect in schema.effects if schema.origin else ():
            if (effect.predicate, effect.positive) != (wanted.predicate, wanted.positive):
                continue
            binding: dict[str, int] = {}
            for term, value in zip(effect.terms, wanted.terms, strict=True):
                if isinstance(value, str):
                    continue
                if isinstance(term, str):
                    if value not in relaxation.database.objects_of(schema.variables[term]):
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
    """All that a schema's effects depend on."""
    inherited = requirements(schema.parent) if schema.parent else []
    return [*inherited, *parts_of(schema.condition, True)]


def obstacles(
    relaxation: Relaxation,
    conditions: Iterable[Condition],
    binding: Binding,
    types: Mapping[str, Types],
) -> Iterator[Obstacle]:
    """The conditions that cannot be met as they are joined one by one, static atoms first.

    One that cannot hold at all is given under `binding`. One that only clashes with those before it
    is given under a larger binding, as an example.
    """

    def solutions(condition: Condition, partial: Binding) -> Iterator[Binding]:
        unbound = {v: types[v] for v in condition.free if v not in partial}
        guards = [condition] if isinstance(condition, Literal) and condition.positive else []
        for extended in relaxation.database.instances(unbound, guards, partial):
            if relaxation.can_hold(condition, extended):
                yield extended

    def urgency(condition: Condition) -> tuple[bool, bool, bool]:
        unbound = [v for v in condition.free if v not in frontier[0]]
        if not isinstance(condition, Literal) or not condition.positive:
            return bool(unbound), True, True
        is_detached = bool(unbound) and len(unbound) == len(condition.terms)
        return False, is_detached, condition.predicate in relaxation.database.fluents

    frontier, waiting = [binding], list(conditions)
    while waiting:
        condition = min(waiting, key=urgency)
        waiting.remove(condition)
        joined = (extended for partial in frontier for extended in solutions(condition, partial))
        if extended := list(islice(joined, _MAX_BINDINGS)):
            frontier = extended
        else:
            holds_alone = next(solutions(condition, binding), None) is not None
            yield Obstacle(condition, frontier[0] if holds_alone else binding, types)
