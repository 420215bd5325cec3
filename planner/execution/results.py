"""What an execution says of its steps, of the rest of its plan, and of a new plan."""

from typing import NamedTuple

from planner.model.results import LateSchedule, PlanStatus
from planner.support.numbers import Cost


class ScheduledStep(NamedTuple):
    """A step such as "(move r a b)", with when it started or is expected to, and for how long.

    It keeps its `number` for the whole execution. A task without time has no times.
    """

    number: int
    action: str
    start: Cost | None
    duration: Cost | None


class Outlook(NamedTuple):
    """Whether the rest of the plan `works`, and if so, when it is expected to end.

    If not, `step` is the one that breaks, or None if the goal or a constraint does. It lacks the
    conditions `unmet`, and may be `late_by` so much for a `deadline`.
    """

    works: bool
    message: str
    makespan: Cost | None = None
    step: ScheduledStep | None = None
    unmet: tuple[str, ...] = ()
    deadline: Cost | None = None
    late_by: Cost | None = None


class Replanning(NamedTuple):
    """What has changed in the plan. Unless it is "solved", nothing has.

    Then `lost` has goals that stand in the way, and `late` the least late schedule, if any.
    """

    status: PlanStatus
    message: str
    added: list[ScheduledStep]
    dropped: list[ScheduledStep]
    lost: list[str]
    late: LateSchedule | None = None
