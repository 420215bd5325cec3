"""A plan as it was written. Nothing in it has been compared with a domain or a problem."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from planner.model.source import Place
from planner.run.diagnostics import Diagnostic


class Step(NamedTuple):
    """An action's name and its arguments, in lower case. `time` is the time stamp, if any."""

    action: str
    arguments: tuple[str, ...]
    place: Place
    time: Decimal | None = None

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.arguments))})"


@dataclass(frozen=True, slots=True)
class Plan:
    """`steps` are in the order of execution. Those with equal times are one parallel step."""

    steps: tuple[Step, ...]
    warnings: tuple[Diagnostic, ...] = ()
