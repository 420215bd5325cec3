"""Abstractions under saturated cost partitionings, which grow with the search (Seipp 2021)."""

import random
from collections.abc import Iterator

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.abstractions.patterns import PatternDatabase, useful_databases
from planner.heuristics.abstractions.projection import Projection, Projector
from planner.heuristics.abstractions.saturation import RemainingCosts, is_informative
from planner.heuristics.base import Heuristic
from planner.model.features import STRIPS
from planner.support.containers.arrays import IntList, Ints, Rows
from planner.support.meter import Meter
from planner.support.scheduler import Participant, for_work, in_turns


class Partition:
    """Sums the distance tables of one cost partitioning.

    Row t of `_terms` has the variables of table t, each followed by its multiplier.
    """

    def __init__(self) -> None:
        self._terms = Rows()
        self._first_entry = IntList()
        self._entries = IntList()
        self._cartesian: list[Projection] = []  # one for each empty row

    def add(self, projection: Projection, distance: Ints, more: "Ints | None") -> None:
        """Adds a table, or the sum of two."""
        for k in range(projection.pattern.size):
            self._terms.push(projection.pattern.items[k])
            self._terms.push(projection.multiplier.items[k])
        self._terms.end_row()
        if projection.tree.size:
            self._cartesian.append(projection)
        self._first_entry.push(self._entries.size)
        for state in range(len(distance)):
            entry = distance[state]
            if more is not None and entry != DEAD_END:
                entry = min(entry + more[state], MAX_ESTIMATE)
            self._entries.push(entry)

    def evaluate(self, values: State, state: State) -> int:
        terms = self._terms
        total = trees = 0
        for table in range(terms.count):
            position = self._first_entry.items[table]
            for k in range(terms.start[table], terms.start[table + 1], 2):
                position += values.facts[terms.items[k]] * terms.items[k + 1]
            if terms.start[table] == terms.start[table + 1]:
                projection = self._cartesian[trees]
                position += projection.leaf(state)
                trees += 1
            if self._entries.items[position] == DEAD_END:
                return DEAD_END
            total += self._entries.items[position]
        return min(total, MAX_ESTIMATE)

    def work(self) -> int:
        return 10 + self._terms.size + 40 * len(self._cartesian)


def _candidates(task: Task, projector: Projector, meter: Meter) -> Iterator[PatternDatabase | None]:
    """Yields small patterns at first, and then refined abstractions too."""
    small = useful_databases(task, projector, meter)
    yield from for_work(small, meter.tuning.work_before_refinement, meter)
    from planner.heuristics.abstractions.refined import PatternRefiner, cartesian_databases

    sources = [small, PatternRefiner(task, projector, meter).databases()]
    if task.features <= STRIPS:
        sources.append(cartesian_databases(task, projector, meter))
    yield from in_turns(map(Participant, sources, meter.tuning.abstraction_shares), meter)


class SaturatedDatabases(Heuristic):
    """Takes the highest of several cost partitionings, each in the best order for some state.

    It starts small. Under A*, it then spends a share of the search's work on more patterns, and on
    orders for states that are about to be expanded. A successor gets a quick estimate from the
    partitions that most recently raised an estimate, and only `revise` asks them all.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._projector = Projector(task, meter)
        self._remaining = RemainingCosts(task, meter)
        self._candidates = _candidates(task, self._projector, meter)
        self._databases: list[PatternDatabase] = []
        self._partitions: list[Partition] = []
        self._values = self._state = State(task)
        self._random = random.Random(0)
        self._search_work = self._pattern_work = self._order_work = 0
        self._has_more_patterns = True
        self._quick_partitions = meter.tuning.quick_partitions
        self._pattern_share = meter.tuning.pattern_share
        self._order_share = meter.tuning.order_share

    def evaluate(self, state: State) -> int:
        self._look_at(state)
        if not self._order_work:
            self._add_patterns()
            self._add_order(0)
        return self._highest(len(self._partitions), DEAD_END)

    def evaluate_successor(self, state: State, action: int) -> int:
        self._look_at(state)
        return self._highest(min(self._quick_partitions, len(self._partitions)), DEAD_END)

    def revise(self, state: State, estimate: int) -> int:
        self._look_at(state)
        highest = self._highest(len(self._partitions), estimate)
        if highest > estimate:
            return highest
        if self._has_more_patterns and self._pattern_work < self._pattern_share * self._search_work:
            self._add_patterns()
        if self._order_work < self._order_share * self._search_work:
            return self._add_order(estimate)
        return estimate

    def _look_at(self, state: State) -> None:
        self._state = state
        self._projector.abstract(state, self._values)

    def _highest(self, partitions: int, enough: int) -> int:
        """Returns the highest estimate of the first few partitions.

        The first partition whose estimate is above `enough` ends the loop, and moves to the front.
        """
        highest, work = 0, 2 * len(self._values.facts)
        for k in range(partitions):
            partition = self._partitions[k]
            highest = max(highest, partition.evaluate(self._values, self._state))
            work += partition.work()
            if highest > enough:
                self._partitions.insert(0, self._partitions.pop(k))
                break
        self.meter.spend(work)
        self._search_work += work + 200
        return highest

    def _add_patterns(self) -> None:
        before, work = self.meter.work, self.meter.tuning.pattern_batch_work
        for database in self._candidates:
            if database is not None:
                self._databases.append(database)
            if self.meter.work - before >= work:
                break
        else:
            self._has_more_patterns = False
        self._pattern_work += self.meter.work - before

    def _add_order(self, estimate: int) -> int:
        """Makes a partition for the current state, and keeps it if it beats the estimate."""
        before = self.meter.work
        self.meter.spend(1000 + 200 * len(self._databases))
        partition = self._partition(self._greedy_order(), estimate)
        if partition is not None:
            self._partitions.insert(0, partition)
            del self._partitions[self.meter.tuning.most_partitions :]
            estimate = max(estimate, partition.evaluate(self._values, self._state))
        self._order_work += self.meter.work - before
        return estimate

    def _greedy_order(self) -> list[Projection]:
        """Orders the databases by their estimate for the current state per saturated cost."""
        scored = []
        for projection, distance, saturated_cost in self._databases:
            value = distance[projection.number(self._values, self._state)]
            scored.append((value / max(saturated_cost, 1), self._random.random(), projection))
        scored.sort(reverse=True)
        return [entry[2] for entry in scored]

    def _partition(self, order: list[Projection], to_beat: int) -> Partition | None:
        """Shares out the costs in this order. Returns None if the result does not beat `to_beat`.

        In a first round, each projection takes only what it needs for the current state and for
        those nearer the goal. A second round shares out the rest (Seipp and Helmert 2019).
        """
        remaining = self._remaining
        remaining.reset()
        near, total = {}, 0
        for projection in order:
            number = projection.number(self._values, self._state)
            distance = remaining.distances(projection, number)
            if distance[number] == DEAD_END:
                partition = Partition()
                partition.add(projection, distance, None)
                return partition
            if distance[number]:
                total += distance[number]
                remaining.claim(projection, distance)
                near[projection] = distance
        if total <= to_beat and self._partitions:
            return None
        partition = Partition()
        for projection in order:
            distance = remaining.distances(projection, -1)
            if is_informative(distance) or projection in near:
                remaining.claim(projection, distance)
                partition.add(projection, distance, near.get(projection))
        return partition
