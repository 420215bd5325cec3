"""The linear program of operator counting, which HiGHS keeps from one state to the next."""

from itertools import accumulate, chain

import highspy

from planner.grounding.task.task import Task
from planner.heuristics.counting.net_change import Constraint
from planner.support.meter import Meter

_DEAREST = 2**22  # the cost of the variable that meets every constraint, and so the highest bound


class CountingProgram:
    """Has a variable for each action, and a row for each of the `constraints`.

    One more variable keeps it feasible. The solver only proposes: nothing here is trusted.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._meter, self._actions = meter, task.actions
        self.constraints: list[Constraint] = []
        self._least: list[float] = []
        self._highs = highs = highspy.Highs()  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)
        highs.setOptionValue("presolve", "off")
        highs.setOptionValue("simplex_iteration_limit", meter.tuning.lp_iterations)
        count, costs = task.actions + 1, [*map(float, task.cost.tolist()), _DEAREST]
        highs.addVars(count, [0.0] * count, [highspy.kHighsInf] * count)
        highs.changeColsCost(count, list(range(count)), costs)

    def add(self, constraints: list[Constraint]) -> None:
        rows = [{**each.actions, self._actions: 1} for each in constraints]
        starts = list(accumulate(map(len, rows), initial=0))
        self._meter.spend(30_000 + 200 * starts[-1])
        self._highs.addRows(
            len(rows),
            [0.0] * len(rows),
            [highspy.kHighsInf] * len(rows),
            starts[-1],
            starts[:-1],
            list(chain.from_iterable(rows)),
            [float(weight) for row in rows for weight in row.values()],
        )
        self.constraints += constraints
        self._least += [0.0] * len(rows)

    def remove(self, rows: list[int]) -> None:
        self._highs.deleteRows(len(rows), rows)
        for row in reversed(rows):
            del self.constraints[row], self._least[row]

    def solve(self, least: list[float]) -> tuple[list[float], list[float]]:
        """Returns the counts and the dual values, given the least that each row may be."""
        highs = self._highs
        for row, (old, new) in enumerate(zip(self._least, least, strict=True)):
            if old != new:
                highs.changeRowBounds(row, new, highspy.kHighsInf)
        self._least = least
        highs.run()
        iterations, size = max(0, highs.getInfo().simplex_iteration_count), highs.getNumNz()
        self._meter.spend(70_000 + 80 * size + iterations * (10_000 + size))
        solution = highs.getSolution()
        if not (solution.value_valid and solution.dual_valid):
            return [0.0] * self._actions, [0.0] * len(least)
        return solution.col_value[:-1], solution.row_dual
