"""A heuristic from the dual solutions of operator counting (Pommerening et al. 2014, 2015)."""

from array import array
from typing import Any

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.counting.net_change import Constraint, NetChange
from planner.heuristics.relaxation.lmcut import LandmarkCut
from planner.support.containers.arrays import IntList, Rows, longs
from planner.support.meter import Meter

_DENOMINATOR = 720_720  # of the dual values. All numbers up to 16 divide it, so most stay exact.
_EXACT = 2.0**52  # whole numbers below this are exact as floats
_NEARLY_ONE = 0.99


class ZoneCut(LandmarkCut):
    """Finds landmarks, each with a *zone*: it holds in every state with no fact of that.

    The zone is LM-cut's goal zone, with an unreachable precondition of each operator that would
    otherwise enter it. So only the actions of the cut lead into the zone.
    """

    def landmarks(
        self, state: State, counts: list[float], costs: list[int]
    ) -> list[Constraint] | None:
        """Returns the cuts under these costs that the counts fall short of. None is a dead end."""
        graph, found = self._graph, []
        for action in range(self.task.actions):
            graph.cost[action] = costs[action]
        self.meter.spend(20 * self.task.actions)
        graph.explore(state)
        if graph.h_max[graph.goal] == DEAD_END:
            return None
        while graph.h_max[graph.goal]:
            self._mark_goal_zone()
            cheapest = self._find_cut()
            actions = self._cut.tolist()
            self.meter.spend(1000 + 50 * len(actions))
            if sum([counts[action] for action in actions]) < _NEARLY_ONE:
                found.append(Constraint(dict.fromkeys(actions, 1), 1, self._closed_zone(), {}))
            graph.discount(self._cut, cheapest)
        return found

    def _closed_zone(self) -> list[int]:
        graph, zone, position = self._graph, IntList(), 0
        for fact in range(graph.goal + 1):
            if self._in_zone[fact] == self._round:
                zone.push(fact)
        while position < zone.size:
            fact, position = zone.items[position], position + 1
            self.meter.spend(30 + 5 * graph.achievers.length(fact))
            for k in range(graph.achievers.start[fact], graph.achievers.start[fact + 1]):
                operator = graph.achievers.items[k]
                if graph.unmet[operator] and not self._starts_in_zone(operator):
                    at = graph.preconditions.start[operator]
                    while graph.h_max[graph.preconditions.items[at]] != DEAD_END:
                        at += 1
                    self._in_zone[graph.preconditions.items[at]] = self._round
                    zone.push(graph.preconditions.items[at])
        return [each for each in zone.tolist() if each < self.task.facts]


class Demands:
    """Works out what some constraints ask of a state, each times its whole `factor`."""

    def __init__(self, task: Task, constraints: list[Constraint], factors: list[int]) -> None:
        self._task, self._round = task, 0
        self._rows_of = Rows([each.facts for each in constraints]).transposed(task.facts)
        self._factors, self._last_met = array("d", factors), longs(len(factors), 0)
        weights = array("d", bytes(8 * task.fluents))
        self._least = self._size = 0.0
        self.denominator = 1
        for constraint, factor in zip(constraints, factors, strict=True):
            self._least += constraint.least * factor
            self._size += (abs(constraint.least) + 1) * factor
            for slot, weight in constraint.slots.items():
                weights[slot] += weight * factor
                self._size += abs(weight) * factor
        self._weights = weights
        self.work = 10 + 3 * task.variables + 2 * task.fluents + self._rows_of.size // 8

    def mark_met(self, state: State) -> float:
        """Marks the rows that have a fact of the state, and returns the sum of their factors."""
        rows, total = self._rows_of, 0.0
        self._round += 1
        for variable in range(self._task.variables):
            fact = state.facts[variable]
            for k in range(rows.start[fact], rows.start[fact + 1]):
                if self._last_met[rows.items[k]] != self._round:
                    self._last_met[rows.items[k]] = self._round
                    total += self._factors[rows.items[k]]
        return total

    def is_met(self, row: int) -> bool:
        return self._last_met[row] == self._round

    def estimate(self, state: State) -> int:
        """Returns the sum over the denominator, rounded up, or 0 if the sum may not be exact."""
        total, size = self._least - self.mark_met(state), self._size
        for slot in range(self._task.fluents):
            term = self._weights[slot] * state.values[slot]
            total, size = total - term, size + abs(term)
        if total <= 0 or size >= _EXACT:
            return 0
        whole = int(total)
        return min((whole - 1) // self.denominator + 1, MAX_ESTIMATE)


def dual_bound(task: Task, constraints: list[Constraint], duals: list[float]) -> Demands | None:
    """Rounds dual values, and checks them exactly. They then give a bound for every state.

    No action may be worth more to the weighted constraints than it costs. The denominator is
    raised until that holds, which cannot help if an action is free.
    """
    kept, factors, worth = [], [], dict[int, int]()
    for constraint, dual in zip(constraints, duals, strict=True):
        if dual > 0 and (factor := round(dual * _DENOMINATOR)):
            kept.append(constraint)
            factors.append(factor)
            for action, weight in constraint.actions.items():
                worth[action] = worth.get(action, 0) + weight * factor
    denominator, costs = _DENOMINATOR, task.cost.tolist()
    for action, amount in worth.items():
        if amount > costs[action] * denominator:
            if not costs[action]:
                return None
            denominator = -(-amount // costs[action])
    if denominator >= _EXACT:
        return None
    bound = Demands(task, kept, factors)
    bound.denominator = denominator
    return bound


class OperatorCounting(Heuristic):
    """Takes the highest bound of the dual solutions that it has found so far.

    The program has the net changes, and the landmarks that its solutions have missed. Under A*, it
    is solved for a share of the states that are about to be expanded. A successor asks only the
    solutions that have most recently raised an estimate.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        from planner.heuristics.counting.program import CountingProgram

        Heuristic.__init__(self, task, meter)
        self._cuts = ZoneCut(task, meter)
        self._costs = [min(cost, MAX_ESTIMATE) for cost in task.cost.tolist()]
        self._program: Any = CountingProgram(task, meter)
        self._program.add(NetChange(task).constraints())
        self._fixed_rows = len(self._program.constraints)
        self._index_rows()
        self._bounds: list[Demands] = []
        self._search_work = self._solving_work = 0
        self._quick, self._share = meter.tuning.quick_duals, meter.tuning.lp_share
        meter.spend(10_000 * task.actions)

    def _index_rows(self) -> None:
        constraints = self._program.constraints
        self._rows = Demands(self.task, constraints, [1] * len(constraints))
        self.meter.spend(500 * len(constraints) + 200 * self._rows.work)

    def evaluate(self, state: State) -> int:
        return self._solve(state, 0, self.meter.tuning.lp_rounds[0])

    def evaluate_successor(self, state: State, action: int) -> int:
        return self._highest(state, min(self._quick, len(self._bounds)), DEAD_END)

    def revise(self, state: State, estimate: int) -> int:
        highest = self._highest(state, len(self._bounds), estimate)
        if highest > estimate or self._solving_work > self._share * self._search_work:
            return max(highest, estimate)
        return self._solve(state, estimate, self.meter.tuning.lp_rounds[1])

    def _highest(self, state: State, bounds: int, enough: int) -> int:
        """Returns the highest of the first few. One above `enough` ends that, and goes first."""
        highest = work = 0
        for k in range(bounds):
            bound = self._bounds[k]
            highest, work = max(highest, bound.estimate(state)), work + bound.work
            if highest > enough:
                self._bounds.insert(0, self._bounds.pop(k))
                break
        self.meter.spend(work)
        self._search_work += work + 200
        return highest

    def _solve(self, state: State, estimate: int, rounds: int) -> int:
        """Solves the program and adds landmarks in turn. It keeps a bound that beats `estimate`."""
        before, program = self.meter.work, self._program
        for _ in range(rounds):
            least = self._least_of_rows(state)
            counts, duals = program.solve(least)
            solved = list(program.constraints)
            missed = self._missed_landmarks(state, counts)
            if missed is None:
                return DEAD_END
            if not missed:
                break
            if len(duals) > self._fixed_rows + self.meter.tuning.most_lp_landmarks:
                program.remove([r for r in range(self._fixed_rows, len(duals)) if duals[r] <= 0])
            program.add(missed)
            self._index_rows()
            if self.meter.work - before > self.meter.tuning.lp_work:
                break
        if sum([a * b for a, b in zip(least, duals, strict=False)]) > estimate + 1e-6:
            self.meter.spend(
                100 * sum([len(c.actions) for c, d in zip(solved, duals, strict=True) if d > 0])
            )
            bound = dual_bound(self.task, solved, duals)
            if bound is not None:
                self._bounds.insert(0, bound)
                del self._bounds[self.meter.tuning.most_duals :]
                estimate = max(estimate, bound.estimate(state))
        self._solving_work += self.meter.work - before
        return estimate

    def _least_of_rows(self, state: State) -> list[float]:
        self._rows.mark_met(state)
        least: list[float] = []
        for constraint in self._program.constraints:
            amount = constraint.least - self._rows.is_met(len(least))
            for slot, weight in constraint.slots.items():
                amount -= weight * state.values[slot]
            least.append(float(amount))
        self.meter.spend(300 * len(least))
        return least

    def _missed_landmarks(self, state: State, counts: list[float]) -> list[Constraint] | None:
        """Counts that are not whole may hide a landmark, so then it tries three kinds of cost."""
        missed = {}
        unused = [int(count < 1e-6) for count in counts]
        lacking = [int(4 - 4 * min(count, 1) + 0.5) for count in counts]
        for costs in (
            (unused, lacking, self._costs) if not {0, 4}.issuperset(lacking) else (unused,)
        ):
            landmarks = self._cuts.landmarks(state, counts, costs)
            if landmarks is None:
                return None
            for landmark in landmarks:
                missed[frozenset(landmark.actions)] = landmark
        return list(missed.values())
