"""Finds the latest start of each step that needs an atom which a timed literal deletes forever."""

from collections.abc import Container, Iterator, Mapping

from planner.grounding.datalog.conditions import Literal, Scope
from planner.grounding.datalog.database import Objects, bind
from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import Atom, Delete, conjuncts
from planner.model.time import TimedEffect
from planner.solvers.time.timing import Timing
from planner.support.meter import Meter
from planner.transforms.time.polarity import Way, moves
from planner.transforms.time.sequential import StepSchema, chains


def set_latest_starts(timing: Timing, meter: Meter) -> bool:
    """Fills in `latest_start` in the table. Returns whether any step has one."""
    temporal, table = timing.sequential.temporal, timing.table
    numbers = {name: number for number, name in enumerate(temporal.objects)}
    ends: dict[str, dict[Objects, int]] = {}
    for lost, timed in last_deletes(temporal).items():
        objects = tuple(numbers[term] for term in lost.terms)
        ends.setdefault(lost.predicate, {})[objects] = timing.moments[timed.time]
    if not ends:
        return False
    needs = {n: list(_needs(each, ends, numbers)) for n, each in timing.sequential.schemas.items()}
    found = False
    for step, (name, schema, objects) in enumerate(timing.steps):
        for atom, is_held in needs[name]:
            meter.spend(300)
            assert not isinstance(schema.origin, TimedEffect)
            binding = {p.name: o for p, o in zip(schema.origin.parameters, objects, strict=True)}
            if (time := ends[atom.predicate].get(bind(atom.terms, binding))) is not None:
                time -= max(0, table.least[step]) if is_held else 0
                table.latest_start[step], found = min(table.latest_start[step], time), True
    return found


def last_deletes(problem: Problem) -> dict[Atom, TimedEffect]:
    """Returns the atoms that a timed literal makes false for good, each with that literal."""
    added = moves(e for action in problem.domain.timeless_actions() for e in action.effects)
    return {
        last.effect.atom: last
        for *_, last in chains(problem).values()
        if isinstance(last.effect, Delete)
        and Way(last.effect.atom.predicate, False, True) not in added
    }


def _needs(
    schema: StepSchema, predicates: Container[str], numbers: Mapping[str, int]
) -> Iterator[tuple[Literal, bool]]:
    """Yields the atoms that a step needs, and for each, whether it is needed until the end."""
    origin = schema.origin
    if isinstance(origin, TimedEffect):
        return
    if isinstance(origin, Action):
        conditions = [(origin.precondition, False)]
    elif schema.kind == "end":
        conditions = [(origin.end.precondition, False)]
    else:
        later = (origin.invariant, origin.end.precondition)
        conditions = [(origin.start.precondition, False), *((each, True) for each in later)]
    scope = Scope(numbers, {}, {}).declare(origin.parameters)[0]
    for formula, is_held in conditions:
        for part in conjuncts(formula):
            if isinstance(part, Atom) and part.predicate in predicates:
                yield scope.literal(part), is_held
