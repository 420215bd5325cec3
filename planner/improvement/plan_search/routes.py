"""Finds the vehicles of a task, and the cheapest ways between the values of a variable."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import Task
from planner.support.containers.arrays import IntList, Ints, LongList, Rows, grouped, ints
from planner.support.containers.open_list import OpenList
from planner.support.meter import Meter

FAR = 2**50  # the distance where there is no way


class Routes:
    """Shortest paths in the domain transition graphs, each worked out when it is first asked for.

    A *move* changes one variable, and otherwise at most uses up numbers or adds atoms that nothing
    needs to be false. A *vehicle* is a variable whose moves have a cycle, such as where a truck is
    or where a telescope points. No move may need another vehicle to be somewhere, so a parcel is no
    vehicle. A vehicle's graph has only its moves, and that of any other variable has all actions.

    A *refill* raises a number that other actions use up, or assigns it. Row 2s + 1 of `refills` has
    those that raise slot s, and row 2s those that lower it.
    """

    def __init__(self, task: Task, weight: LongList, meter: Meter) -> None:
        self.task, self.weight, self._meter = task, weight, meter
        self.achievers = task.effect.transposed(task.facts)
        self.is_refill, self.refills = ints(task.actions, 0), Rows()
        self.moved_to = ints(task.actions, -1)  # the fact that a move leads to
        self.is_vehicle = ints(task.variables, 0)
        self._row_of = ints(task.facts, -1)  # where the distances to a fact begin
        self._distance, self._hop = LongList(), IntList()
        self._open = OpenList(meter)
        if self.task.numbers is not None:
            self._find_refills(self.task.numbers)
        self._find_moves()
        self._keep_moves_of_vehicles()
        meter.spend(30 * task.actions + 10 * task.facts)

    def _find_refills(self, numbers: Numbers) -> None:
        task, ways = self.task, Rows()
        is_used_up = ints(2 * task.fluents, 0)
        for action in range(task.actions):
            for update in range(
                numbers.first_update.items[action], numbers.first_update.items[action + 1]
            ):
                slot, step = numbers.target.items[update], _step(numbers, update)
                if slot >= 0 and self._needs_more(numbers, action, slot) * step < 0:
                    is_used_up[2 * slot + (1 if step < 0 else 0)] = 1
        for action in range(task.actions):
            for update in range(
                numbers.first_update.items[action], numbers.first_update.items[action + 1]
            ):
                slot, step = numbers.target.items[update], _step(numbers, update)
                is_assigned = slot >= 0 and not numbers.is_additive.items[update]
                if is_assigned or (slot >= 0 and step > 0 and is_used_up[2 * slot + 1]):
                    ways.push(2 * slot + 1)
                if is_assigned or (slot >= 0 and step < 0 and is_used_up[2 * slot]):
                    ways.push(2 * slot)
            self.is_refill[action] = 1 if ways.pending() else 0
            ways.end_row()
        self.refills = ways.transposed(2 * task.fluents)

    def _needs_more(self, numbers: Numbers, action: int, slot: int) -> int:
        """Returns 1 if an action needs a fluent to be high enough, -1 if low enough, or else 0."""
        conditions = self.task.precondition
        for k in range(conditions.start[action], conditions.start[action + 1]):
            comparison = numbers.comparison_of[conditions.items[k]]
            weight = numbers.weight_of(comparison, slot) if comparison >= 0 else 0
            if weight:
                return 1 if weight > 0 else -1
        return 0

    def _find_moves(self) -> None:
        """Flags the actions with one effect that matters, on a variable whose value they need."""
        task = self.task
        is_needed = ints(task.facts, 0)
        for facts in (task.precondition, task.goal, task.axiom_body, task.conditional_condition):
            _flag(facts, is_needed)
        for action in range(task.actions):
            target, others = -1, 0
            for k in range(task.effect.start[action], task.effect.start[action + 1]):
                fact = task.effect.items[k]
                first = task.first_fact.items[task.variable_of.items[fact]]
                is_binary = task.first_fact.items[task.variable_of.items[fact] + 1] == first + 2
                if not is_binary or is_needed[2 * first + 1 - fact]:
                    target, others = fact, others + 1
            is_plain = (
                task.first_conditional.items[action] == task.first_conditional.items[action + 1]
            )
            is_plain = is_plain and others == 1 and not self.is_refill[action]
            if is_plain and self.needed_by(action, task.variable_of.items[target]) >= 0:
                self.moved_to[action] = target

    def _keep_moves_of_vehicles(self) -> None:
        """Keeps the moves that lie on a cycle or after one, and that need no other vehicle."""
        task, is_place = self.task, ints(self.task.facts, 0)
        self._flag_places(is_place, True)
        for action in range(task.actions):
            if self.moved_to[action] >= 0 and self._side_conditions(action, is_place, True):
                self.moved_to[action] = -1
        self._flag_places(is_place, False)
        for fact in range(task.facts):
            self.is_vehicle[task.variable_of.items[fact]] |= is_place[fact]
        for action in range(task.actions):
            target = self.moved_to[action]
            if target >= 0 and not self.is_vehicle[task.variable_of.items[target]]:
                self.moved_to[action] = -1

    def _flag_places(self, is_place: Ints, only_free_moves: bool) -> None:
        """Flags the facts that moves reach from a cycle, by peeling off those they do not."""
        task, sources, targets = self.task, IntList(), IntList()
        arriving, ready = ints(task.facts, 0), IntList()
        for action in range(task.actions):
            target = self.moved_to[action]
            if target >= 0 and not (
                only_free_moves and self._side_conditions(action, is_place, False)
            ):
                sources.push(self.needed_by(action, task.variable_of.items[target]))
                targets.push(target)
                arriving[target] += 1
        leaving = grouped(sources, task.facts)
        for fact in range(task.facts):
            if not arriving[fact]:
                ready.push(fact)
        while ready.size:
            fact = ready.pop()
            for k in range(leaving.start[fact], leaving.start[fact + 1]):
                target = targets.items[leaving.items[k]]
                arriving[target] -= 1
                if not arriving[target]:
                    ready.push(target)
        for fact in range(task.facts):
            is_place[fact] = 1 if arriving[fact] else 0

    def _side_conditions(self, move: int, is_place: Ints, only_places: bool) -> int:
        """Counts the basic facts of other variables that a move needs."""
        task, count = self.task, 0
        own = task.variable_of.items[self.moved_to[move]]
        for k in range(task.precondition.start[move], task.precondition.start[move + 1]):
            fact = task.precondition.items[k]
            if own != task.variable_of.items[fact] < task.basic_variables:
                count += is_place[fact] if only_places else 1
        return count

    def needed_by(self, action: int, variable: int) -> int:
        """Returns the fact of a variable that an action needs, or -1."""
        conditions = self.task.precondition
        for k in range(conditions.start[action], conditions.start[action + 1]):
            if self.task.variable_of.items[conditions.items[k]] == variable:
                return conditions.items[k]
        return -1

    def distance(self, source: int, target: int) -> int:
        """Returns the least weight of a way between two facts of one variable, or FAR."""
        cell = self._cell(source, target)
        return self._distance.items[cell]

    def first_move(self, source: int, target: int) -> int:
        """Returns the first action on that way, or -1."""
        cell = self._cell(source, target)
        return self._hop.items[cell]

    def _cell(self, source: int, target: int) -> int:
        if self._row_of[target] < 0:
            self._search_back_from(target)
        variable = self.task.variable_of.items[target]
        return self._row_of[target] + source - self.task.first_fact.items[variable]

    def _search_back_from(self, target: int) -> None:
        """Fills in the distances to a fact, by Dijkstra's algorithm."""
        variable = self.task.variable_of.items[target]
        first, end = self.task.first_fact.items[variable], self.task.first_fact.items[variable + 1]
        self._row_of[target] = self._hop.size
        row = self._hop.size - first
        for _ in range(end - first):
            self._distance.push(FAR)
            self._hop.push(-1)
        self._distance.items[row + target] = 0
        self._open.push(0, 0, target)
        while self._open.size:
            fact = self._open.pop()
            distance = self._distance.items[row + fact]
            if distance != self._open.major:
                continue
            self._meter.spend(60 + 6 * self.achievers.length(fact))
            for k in range(self.achievers.start[fact], self.achievers.start[fact + 1]):
                action = self.achievers.items[k]
                if self.is_vehicle[variable] and self.moved_to[action] != fact:
                    continue
                needed, longer = (
                    self.needed_by(action, variable),
                    distance + self.weight.items[action],
                )
                for source in range(
                    first if needed < 0 else needed, end if needed < 0 else needed + 1
                ):
                    if longer < self._distance.items[row + source]:
                        self._distance.items[row + source] = longer
                        self._hop.items[row + source] = action
                        self._open.push(longer, 0, source)


def _flag(facts: IntList, flags: Ints) -> None:
    for k in range(facts.size):
        flags[facts.items[k]] = 1


def _step(numbers: Numbers, update: int) -> int:
    """Returns the sign of what an update adds, if that is a constant, or else 0."""
    form = numbers.amount.items[update]
    if numbers.slots.length(form) or not numbers.is_additive.items[update]:
        return 0
    return (numbers.constant.items[form] > 0) - (numbers.constant.items[form] < 0)
