"""The heuristics on offer. The tests run over this table."""

from importlib import import_module
from typing import NamedTuple

from planner.heuristics.base import Heuristic
from planner.run.meter import Meter
from planner.task.task import Task


class HeuristicEntry(NamedTuple):
    """Names a class in this package, which is imported only when it is used."""

    module: str
    class_name: str
    admissible: bool

    def create(self, task: Task, meter: Meter) -> Heuristic:
        module = import_module(f"planner.heuristics.{self.module}")
        heuristic: Heuristic = getattr(module, self.class_name)(task, meter)
        return heuristic


HEURISTICS = {
    "blind": HeuristicEntry("blind", "Blind", admissible=True),
    "goalcount": HeuristicEntry("goal_count", "GoalCount", admissible=False),
    "hmax": HeuristicEntry("relaxation.hmax", "HMax", admissible=True),
    "hadd": HeuristicEntry("relaxation.hadd", "HAdd", admissible=False),
    "hff": HeuristicEntry("relaxation.hff", "HFF", admissible=False),
    "lmcut": HeuristicEntry("relaxation.lmcut", "LandmarkCut", admissible=True),
    "scp": HeuristicEntry("abstractions.scp", "SaturatedDatabases", admissible=True),
}
