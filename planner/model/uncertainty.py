"""Uncertain outcomes, sensing, and what is known of an unknown start.

Each class extends a certain one, so a walk that only asks what may change needs no case for it.
Whatever needs more is kept away by the task's features.
"""

from fractions import Fraction
from typing import Literal

from planner.model.actions import Action
from planner.model.formulas import Atom, Element, Formula, When, parenthesised
from planner.support.records import record


@record
class Branch(When):
    """One alternative of a `OneOf`, with its `chance` if that is given. It has no condition."""

    chance: Fraction | None

    is_uncertain = True


@record
class OneOf(When):
    """Exactly one of its effects happens, each of which is a `Branch`. It has no condition."""

    is_uncertain = True

    @property
    def branches(self) -> list[Branch]:
        return [each for each in self.effects if isinstance(each, Branch)]


@record
class SensingAction(Action):
    """After its effects, it tells whether each of the `observed` atoms holds."""

    observed: tuple[Atom, ...]

    senses = True


@record
class Doubt(Element):
    """An entry of `:init` that leaves its atoms open.

    Exactly one part of a "oneof" holds, and at least one of an "or". "unknown" allows anything.
    """

    kind: Literal["unknown", "oneof", "or"]
    parts: tuple[Formula, ...]

    def __str__(self) -> str:
        return parenthesised(self.kind, *self.parts)
