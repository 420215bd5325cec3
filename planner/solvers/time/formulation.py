"""Lists the ways to turn a temporal problem into a sequential one."""

from fractions import Fraction
from typing import Literal, NamedTuple

from planner.model.definitions import Problem
from planner.model.time import SEPARATION, Conventions
from planner.solvers.time.constants import TICKS_PER_UNIT
from planner.transforms.time.ranges import Ranges
from planner.transforms.time.sequential import SequentialProblem, Splitting

_TICK = Fraction(1, TICKS_PER_UNIT)

# The checker's tolerance, and what rounding a duration and the times at its ends to ticks can cost.
_SLACK = SEPARATION + 2 * _TICK


class Formulation(NamedTuple):
    """Says which actions a stage splits, how many `copies` of one may overlap, and its precision.

    A duration that a condition or an effect uses is "sampled" from a few values, or "solved" for
    once the steps are known. If durations are "tolerated", each may also be off as much as the
    checker allows, and events need no gap. Only then is every valid plan included.
    """

    splitting: Splitting
    durations: Literal["sampled", "solved", "tolerated"] = "sampled"
    copies: int = 1
    has_small_gaps: bool = False

    @property
    def is_usual(self) -> bool:
        return self == Formulation(self.splitting)

    def sequential(self, problem: Problem) -> SequentialProblem:
        slack = _SLACK if self.durations == "tolerated" else None
        ranges = None if self.durations == "sampled" else Ranges(problem, slack)
        return SequentialProblem(problem, self.splitting, self.copies, ranges)

    def adapted(self, conventions: Conventions) -> Conventions:
        """Returns the conventions with the gap and the rounding that this formulation uses."""
        if self.durations == "tolerated":
            return conventions._replace(gap=Fraction(0), printed=False)
        return conventions._replace(gap=_TICK) if self.has_small_gaps else conventions


SPLIT = Formulation("all")
LENIENT = Formulation("all", "tolerated", has_small_gaps=True)
