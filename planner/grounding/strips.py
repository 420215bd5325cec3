"""Gives the operators as a STRIPS task, for the searches that need add and delete lists."""

from collections.abc import Iterable
from functools import cache

from planner.grounding.datalog.conditions import Literal, parts_of
from planner.grounding.datalog.schemas import Schema
from planner.grounding.footprints import Footprints
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.strips import StripsAction, StripsTask
from planner.model.features import Capability, Feature, FeatureUse
from planner.model.source import Span
from planner.support.containers.arrays import grouped


def strips_task(
    propositional: PropositionalTask, sources: list[int], groups: list[list[int]], user: Capability
) -> StripsTask:
    """Returns the STRIPS form, or raises an error that names `user` if the task has none."""
    atoms, operators, database = (
        propositional.atoms,
        propositional.operators,
        propositional.database,
    )
    parts = grouped(operators.owner, operators.count)

    def refusal(span: Span, feature: Feature, where: str) -> Exception:
        return user.refusal(FeatureUse(feature, span, where))

    def check(literals: Iterable[int], span: Span, where: str) -> None:
        for literal in literals:
            if atoms.predicate.items[literal >> 1] < 0:
                raise refusal(span, Feature.DISJUNCTION, where)
            if atoms.stratum.items[literal >> 1] >= 0:
                raise refusal(span, Feature.DERIVED_PREDICATES, where)

    @cache
    def written_position(schema: Schema) -> dict[int, int]:
        """Returns where each predicate first stands in the precondition."""
        names = [p.predicate for p in parts_of(schema.condition, True) if isinstance(p, Literal)]
        return {n: names.index(name) for n, name in enumerate(atoms.predicates) if name in names}

    def action(operator: int) -> StripsAction:
        database.meter.spend(2000)
        schema, preconditions = propositional.schema_of(operator), operators.condition.row(operator)
        assert schema.origin is not None
        check(preconditions, schema.origin.span, f"`{schema.action_name}`")
        if any(operators.condition.length(part) for part in parts.row(operator)[1:]):
            raise refusal(
                schema.origin.span, Feature.CONDITIONAL_EFFECTS, f"`{schema.action_name}`"
            )
        position = written_position(schema)
        preconditions.sort(key=lambda literal: position.get(atoms.predicate.items[literal >> 1], 0))
        effects = [
            literal for part in parts.row(operator) for literal in operators.effect.row(part)
        ]
        adds = frozenset(literal >> 1 for literal in effects if not literal & 1)
        deletes = frozenset(literal >> 1 for literal in effects if literal & 1)
        made_true = frozenset(
            [2 * atom for atom in adds] + [2 * atom + 1 for atom in deletes - adds]
        )
        return StripsAction(tuple(preconditions), adds, deletes, made_true)

    goal = tuple(dict.fromkeys(g for _, literals in propositional.goals() for g in literals or ()))
    check(goal, propositional.problem.goal.span, "the goal")
    initial = frozenset(atom for atom, is_true in enumerate(atoms.initial.tolist()) if is_true)
    actions, footprint = list(map(action, sources)), Footprints(propositional, sources).of
    return StripsTask(atoms.count, actions, initial, goal, groups, atoms.name, footprint)
