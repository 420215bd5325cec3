"""The size of a task, its mutex groups, and what each heuristic makes of its start."""

from collections.abc import Iterable
from fractions import Fraction
from math import prod
from typing import TypedDict

from planner.analysis.inspection.simulation import Simulation
from planner.grounding.finite_domain.mutexes import mutex_groups
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.heuristics.registry import HEURISTICS
from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.solutions import Unsolvable
from planner.search.context import SearchContext
from planner.support.numbers import Cost, exact_cost


class Summary(TypedDict):
    """The summary view of a task.

    `atoms` and `actions` count every choice of objects of the right types. The reachable ones are
    those that can come about if deletes are ignored.
    """

    atoms: int
    actions: int
    reachable_atoms: int
    reachable_actions: int
    static_atoms: int
    mutex_groups: list[list[str]]
    heuristics: dict[str, Cost | None]
    highest_estimate: Cost  # a heuristic that gives this may mean more


def summary(simulation: Simulation, propositional: PropositionalTask) -> Summary:
    domain, objects = simulation.problem.domain, simulation.prepared.objects
    atoms, operators, pruning = propositional.atoms, propositional.operators, propositional.pruning

    def instances(schemas: Iterable[Signature | Action]) -> int:
        return sum(prod(len(objects.of_type(p.types)) for p in each.parameters) for each in schemas)

    static = len(simulation.start().static.facts)
    named = (atom for atom, predicate in enumerate(atoms.predicate.tolist()) if predicate >= 0)
    actions = {
        (operators.schema.items[operator], operators.row.items[operator])
        for operator, owner in enumerate(operators.owner.tolist())
        if owner == operator and pruning.fires[operator]
    }
    pruning.regress(range(2 * atoms.count))
    groups = mutex_groups(atoms, operators, pruning, propositional.database.meter)
    return Summary(
        atoms=instances(domain.predicates.values()),
        actions=instances(domain.actions.values()),
        reachable_atoms=static + sum(pruning.reached[2 * atom] for atom in named),
        reachable_actions=len(actions),
        static_atoms=static,
        mutex_groups=sorted(sorted(atoms.name(2 * atom) for atom in group) for group in groups),
        heuristics=_estimates(propositional),
        highest_estimate=exact_cost(Fraction(MAX_ESTIMATE, propositional.cost_scale)),
    )


def _estimates(propositional: PropositionalTask) -> dict[str, Cost | None]:
    """Returns each heuristic's value for the start.

    None stands for a dead end, and for every value if a goal is out of reach.
    """
    try:
        task = ground(propositional, prune=False, refute=False)
    except Unsolvable:
        return dict.fromkeys(HEURISTICS)
    meter = propositional.database.meter
    start = SearchContext(task, meter).initial_state()
    values = {name: entry.create(task, meter).evaluate(start) for name, entry in HEURISTICS.items()}
    return {
        name: None if h == DEAD_END else exact_cost(Fraction(h, task.cost_scale))
        for name, h in values.items()
    }
