"""Orders goals on the schemas, after Koehler and Hoffmann (2000)."""

from collections.abc import Iterator
from functools import cache

from planner.grounding.datalog.conditions import Literal, Term
from planner.solvers.lifted.conditions import Schema
from planner.solvers.lifted.schemas import LiftedProblem
from planner.support.meter import Meter


class LiftedGoalOrder:
    """Puts goal A before goal B if every achiever of B deletes an atom that A always needs.

    A goal is named by its position. `later` lists for each goal those that must come after it.
    `enablers` maps an atom to the goals whose achievers all need it. `clearing` lists for each goal
    the atoms that it needs and whose predicates cause some ordering, such as `clear` in
    Blocksworld.
    """

    def __init__(self, lifted: LiftedProblem, meter: Meter) -> None:
        self._lifted, self._meter = lifted, meter
        shared, most = cache(self._shared), meter.tuning.most_goal_sharers
        consumers: dict[Literal, list[int]] = {}
        enablers: dict[Literal, list[int]] = {}
        for position, goal in enumerate(lifted.goal):
            for table, atoms in zip((enablers, consumers), shared(goal), strict=True):
                for atom in atoms:
                    table.setdefault(atom, []).append(position)
        self.enablers = {a: goals for a, goals in enablers.items() if len(goals) <= most}
        self.later: list[list[int]] = []
        landmarks, ordering = [], set[str]()
        for position, goal in enumerate(lifted.goal):
            direct = shared(goal)[0]
            landmarks.append(
                dict.fromkeys([*direct, *(a for each in direct for a in shared(each)[0])])
            )
            pairs = [
                (other, atom.predicate)
                for atom in landmarks[-1]
                if len(consumers.get(atom, ())) <= most
                for other in consumers.get(atom, ())
                if other != position
            ]
            self.later.append(list({other: None for other, _ in pairs}))
            ordering.update(predicate for _, predicate in pairs)
        self.clearing = [[a for a in atoms if a.predicate in ordering] for atoms in landmarks]

    def _shared(self, literal: Literal) -> tuple[list[Literal], list[Literal]]:
        """Returns the atoms that all achievers of a literal need, and those that all delete."""
        achievers = list(self._achievers(literal))
        self._meter.spend(3000 * (1 + len(achievers)))
        needed = [self._ground(a.precondition, values, True) for a, values in achievers]
        deleted = [self._ground(a.effects, values, False) for a, values in achievers]
        return _common(needed), _common(deleted)

    def _achievers(self, literal: Literal) -> Iterator[tuple[Schema, dict[str, Term]]]:
        lifted = self._lifted
        for action, effect in lifted.writers.get((literal.predicate, literal.positive), ()):
            values: dict[str, Term] = {}
            for term, value in zip(effect.terms, literal.terms, strict=True):
                fits = isinstance(term, int) or value in lifted.members(action.variables[term])
                if not fits or value != (
                    values.setdefault(term, value) if isinstance(term, str) else term
                ):
                    break
            else:
                yield action, values

    def _ground(
        self, literals: tuple[Literal, ...], values: dict[str, Term], positive: bool
    ) -> list[Literal]:
        """Returns the atoms of those fluent literals of one sign that these values make ground."""
        return [
            Literal(each.predicate, tuple([values.get(t, t) for t in each.terms]))  # type: ignore[arg-type]
            for each in literals
            if each.positive == positive
            and each.predicate in self._lifted.fluents
            and all(isinstance(term, int) or term in values for term in each.terms)
        ]


def _common(lists: list[list[Literal]]) -> list[Literal]:
    return [atom for atom in lists[0] if all(atom in other for other in lists[1:])] if lists else []
