"""The constraints and preferences of PDDL 3. `str` gives each back as PDDL."""

from fractions import Fraction

from planner.model.formulas import (
    Element,
    Formula,
    TypedName,
    parenthesised,
    typed_list,
)
from planner.support.numbers import number_text
from planner.support.records import record

ANONYMOUS = "anonymous"  # the name of each preference that is given none


def _for_all(variables: tuple[TypedName, ...], text: str) -> str:
    return f"(forall {parenthesised(*typed_list(variables))} {text})" if variables else text


@record
class Constraint(Element):
    """An operator such as "always", which must hold for each binding of the `variables`.

    Within a preference, the operator is empty for a goal or a precondition, and is "at start",
    "over all" or "at end" for a condition of a durative action.
    """

    operator: str
    times: tuple[Fraction, ...]
    formulas: tuple[Formula, ...]
    variables: tuple[TypedName, ...] = ()

    def __str__(self) -> str:
        parts = self.operator, *map(number_text, self.times), *self.formulas
        return _for_all(self.variables, parenthesised(*parts) if self.operator else str(parts[1]))


@record
class Preference(Element):
    """Constraints that a plan may break, at a price. Each binding of the `variables` counts.

    One that belongs to an `action` counts each time that a step breaks it.
    """

    name: str
    variables: tuple[TypedName, ...]
    constraints: tuple[Constraint, ...]
    action: str = ""

    @property
    def is_goal(self) -> bool:
        return not self.action and not any(each.operator for each in self.constraints)

    def __str__(self) -> str:
        parts = self.constraints
        body = parts[0] if len(parts) == 1 else parenthesised("and", *parts)
        return _for_all(self.variables, f"(preference {self.name} {body})")
