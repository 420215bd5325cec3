"""Lists the heuristics that a user can choose by name."""

from importlib import import_module

from planner.grounding.task.task import Task
from planner.heuristics.base import Heuristic
from planner.model.features import CONSTRAINED, STRIPS, Features
from planner.support.meter import Meter
from planner.support.records import NamedTuple


class HeuristicEntry(NamedTuple):
    """Names a class in this package, which is imported only when it is used.

    `supports` has the features on which its dead ends are real, and on which `admissible` holds.
    """

    module: str
    class_name: str
    supports: Features
    admissible: bool
    numeric: tuple[str, str] | None = None  # the module and the class to use on a numeric task

    def create(self, task: Task, meter: Meter) -> Heuristic:
        home, name = self.numeric if task.numbers is not None and self.numeric else self[:2]
        heuristic: Heuristic = getattr(import_module(f"planner.heuristics.{home}"), name)(
            task, meter
        )
        return heuristic


HEURISTICS = {
    "blind": HeuristicEntry("simple", "Blind", CONSTRAINED, admissible=True),
    "goalcount": HeuristicEntry("simple", "GoalCount", CONSTRAINED, admissible=False),
    "hmax": HeuristicEntry("relaxation.hmax_hadd", "HMax", CONSTRAINED, admissible=True),
    "hadd": HeuristicEntry("relaxation.hmax_hadd", "HAdd", CONSTRAINED, admissible=False),
    "hff": HeuristicEntry(
        "relaxation.hff",
        "HFF",
        CONSTRAINED,
        admissible=False,
        numeric=("relaxation.numeric_hff", "NumericHFF"),
    ),
    "lmcut": HeuristicEntry(
        "relaxation.lmcut",
        "LandmarkCut",
        CONSTRAINED,
        admissible=True,
        numeric=("relaxation.numeric_lmcut", "NumericLandmarkCut"),
    ),
    "cycles": HeuristicEntry("landmarks.cycles", "CyclicLandmarks", STRIPS, admissible=True),
    "scp": HeuristicEntry("abstractions.scp", "SaturatedDatabases", CONSTRAINED, admissible=True),
}
