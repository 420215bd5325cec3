"""Finds an object that nothing can use, most likely because a fact about it is missing."""

from collections.abc import Iterator

from planner.analysis.lint.names import warning
from planner.grounding.propositional.task import PropositionalTask
from planner.model.formulas import Atom
from planner.model.traversal import signed_leaves
from planner.support.diagnostics import Diagnostic

_MOST_NAMED = 3


def unusable_objects(propositional: PropositionalTask) -> Iterator[Diagnostic]:
    """Warns of an object that no reachable action takes, if it differs from the others.

    It differs if no fact mentions it, or if it alone among its type lacks some changing fact.
    Objects such as walls are unused too, but there are many of them, and they have their facts.
    """
    problem, database = propositional.problem, propositional.database
    used: set[int] = set()
    for schema in propositional.program.schemas:
        table = database.tables[schema.name]
        for row in range(table.count):
            if len(used) == len(problem.objects):
                break
            database.meter.spend(50)
            used.update(table.row(row))
    names = {database.object_names[each] for each in used} | problem.domain.constants.keys()
    names.update(t for a, _ in signed_leaves(problem.goal) if isinstance(a, Atom) for t in a.terms)
    roles: dict[str, set[tuple[str, int]]] = {name: set() for name in problem.objects}
    for predicate, *terms in [*((a.predicate, *a.terms) for a in problem.init), *problem.values]:
        for position, term in enumerate(terms):
            roles[term].add((predicate, position))
    idle = [each for name, each in problem.objects.items() if name not in names]
    unmentioned = [each for each in idle if not roles[each.name]]
    for declared in idle if len(idle) <= _MOST_NAMED else unmentioned * (len(unmentioned) == 1):
        peers = [
            roles[n]
            for n, o in problem.objects.items()
            if o.types == declared.types and o is not declared
        ]
        usual = set.intersection(*peers) if peers else set()
        lacked = sorted(
            name for name, _ in usual - roles[declared.name] if name in database.fluents
        )
        if lacked or not roles[declared.name]:
            cause = (
                f"unlike the others of its type, it has no `{lacked[0]}` fact"
                if lacked
                else "no fact mentions it"
            )
            yield warning(
                "unusable-object",
                declared.span,
                f"no action can ever use `{declared.name}`: {cause}",
            )
