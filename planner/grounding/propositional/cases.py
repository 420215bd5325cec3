"""Finds the parts of a long conjunction or disjunction that matter under one binding.

A compiled constraint adds a part such as `(imply (= ?x a) ...)` to an action, and there may be one
for each object. Looking them up saves going through all of them for each instance of the action.
"""

from collections.abc import Iterable

from planner.grounding.datalog.conditions import Condition, Junction, Literal
from planner.grounding.datalog.database import Binding, Objects, bind
from planner.model.formulas import EQUALS

Case = dict[str, int]  # it covers the bindings that give these objects to these variables


def _exceptions(condition: Condition, truth: bool) -> list[Case] | None:
    """Returns cases outside which the condition has this truth, or None if it knows of none."""
    if isinstance(condition, Literal) and condition.predicate == EQUALS:
        variable, value = sorted(condition.terms, key=lambda term: isinstance(term, int))
        if isinstance(variable, str) and isinstance(value, int) and condition.positive != truth:
            return [{variable: value}]
    if not isinstance(condition, Junction):
        return None
    parts = [_exceptions(part, truth) for part in condition.parts]
    known = [cases for cases in parts if cases is not None]
    if condition.conjunctive == truth:  # every part must have the truth
        return [case for cases in known for case in cases] if len(known) == len(parts) else None
    if single := [cases[0] for cases in known if len(cases) == 1]:
        return [{variable: value for case in single for variable, value in case.items()}]
    return min(known, key=len, default=None)


class PartsByCase:
    """The parts of a junction, indexed by the cases in which they can affect its value."""

    def __init__(self, junction: Junction) -> None:
        self._parts = junction.parts
        self._always: list[int] = []
        self._positions: dict[tuple[str, ...], dict[Objects, list[int]]] = {}
        for position, part in enumerate(junction.parts):
            cases = _exceptions(part, junction.conjunctive)
            self._always += [position] * (cases is None)
            for case in cases or ():
                by_objects = self._positions.setdefault(tuple(case), {})
                by_objects.setdefault(tuple(case.values()), []).append(position)

    def under(self, binding: Binding) -> Iterable[Condition]:
        """Returns the parts that can matter, in their order."""
        positions = set(self._always)
        for variables, by_objects in self._positions.items():
            positions.update(by_objects.get(bind(variables, binding), ()))
        return [self._parts[position] for position in sorted(positions)]
