"""The heuristics on offer. The tests run over this table."""

from importlib import import_module
from typing import NamedTuple

from planner.heuristics.base import Heuristic
from planner.model.features import CLASSICAL, Features
from planner.run.meter import Meter
from planner.task.task import Task


class HeuristicEntry(NamedTuple):
    """Names a class in this package, which is imported only when it is used.

    `supports` has the features for which its dead ends are real, and it is `admissible` if it says
    so.
    """

    module: str
    class_name: str
    supports: Features
    admissible: bool

    def create(self, task: Task, meter: Meter) -> Heuristic:
        module = import_module(f"planner.heuristics.{self.module}")
        heuristic: Heuristic = getattr(module, self.class_name)(task, meter)
        return heuristic


HEURISTICS = {
    "blind": HeuristicEntry("simple", "Blind", CLASSICAL, admissible=True),
    "goalcount": HeuristicEntry("simple", "GoalCount", CLASSICAL, admissible=False),
    "hmax": HeuristicEntry("relaxation.hmax_hadd", "HMax", CLASSICAL, admissible=True),
    "hadd": HeuristicEntry("relaxation.hmax_hadd", "HAdd", CLASSICAL, admissible=False),
    "hff": HeuristicEntry("relaxation.hff", "HFF", CLASSICAL, admissible=False),
    "lmcut": HeuristicEntry("relaxation.lmcut", "LandmarkCut", CLASSICAL, admissible=True),
    "scp": HeuristicEntry("abstractions.scp", "SaturatedDatabases", CLASSICAL, admissible=True),
}
