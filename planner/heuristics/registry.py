"""The heuristics on offer. The tests run over this table."""

from collections.abc import Callable
from typing import NamedTuple

from planner.heuristics.base import Heuristic
from planner.heuristics.blind import Blind
from planner.heuristics.goal_count import GoalCount
from planner.heuristics.hadd import HAdd
from planner.heuristics.hff import HFF
from planner.heuristics.hmax import HMax
from planner.run.meter import Meter
from planner.task.task import Task


class HeuristicEntry(NamedTuple):
    create: Callable[[Task, Meter], Heuristic]
    admissible: bool


HEURISTICS = {
    "blind": HeuristicEntry(Blind, admissible=True),
    "goalcount": HeuristicEntry(GoalCount, admissible=False),
    "hmax": HeuristicEntry(HMax, admissible=True),
    "hadd": HeuristicEntry(HAdd, admissible=False),
    "hff": HeuristicEntry(HFF, admissible=False),
}
