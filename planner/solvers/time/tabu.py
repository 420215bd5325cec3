"""Tabu search on the disjunctive graph of a shop: it reorders and reassigns critical steps.

A step moves within its block on a machine (Balas and Vazacopoulos 1998), or goes to another machine
(Mastrolilli and Gambardella 2000). Each move is estimated from the heads and tails near it.
"""

from planner.solvers.time.constants import FOREVER
from planner.support.containers.arrays import IntList, Rows, ints, ints_of, longs
from planner.support.meter import Meter

_TABU_CELLS = 2**16


class DisjunctiveGraph:
    """Steps with fixed predecessors, and the order of the steps on each machine.

    A step holds a machine by a *task*. It has one task for each, from `first_task[step]` on. The
    tasks on a machine form a ring through `next` and `previous`, with `tasks + machine` as its end.
    `head` is when a step starts, and `tail` the longest time from then to the end of the schedule.
    """

    def __init__(self, before: Rows, durations: list[int], machines: list[list[int]]) -> None:
        """The steps come in an order that works, and that is their order on the machines."""
        self.steps, self.before, self.after = (
            len(durations),
            before,
            before.transposed(before.count),
        )
        self.duration = longs(self.steps, 0)
        self.head, self.tail = longs(self.steps, 0), longs(self.steps, 0)
        self.first_task = ints(self.steps + 1, 0)
        self.machine = ints_of([machine for own in machines for machine in own])
        self.step_of = ints_of([step for step, own in enumerate(machines) for _ in own])
        for step in range(self.steps):
            self.duration[step] = durations[step]
            self.first_task[step + 1] = self.first_task[step] + len(machines[step])
        self.tasks = self.first_task[self.steps]
        self.order, self._waiting = ints(self.steps, 0), ints(self.steps, 0)
        self.makespan = 0

    def link(self, machines: int) -> None:
        """Makes the rings, with the tasks in the order of their numbers."""
        self.next, self.previous = (ints_of(range(self.tasks + machines)) for _ in range(2))
        for task in range(self.tasks):
            self.move(task, self.previous[self.tasks + self.machine[task]])

    def move(self, task: int, place: int) -> None:
        """Puts a task just after another one, or first on a machine."""
        self.next[self.previous[task]] = self.next[task]
        self.previous[self.next[task]] = self.previous[task]
        self.next[task], self.previous[task] = self.next[place], place
        self.previous[self.next[place]] = task
        self.next[place] = task
        self.machine[task] = self.machine[place] if place < self.tasks else place - self.tasks

    def end_of(self, task: int) -> int:
        if task >= self.tasks:
            return 0
        return self.head[self.step_of[task]] + self.duration[self.step_of[task]]

    def tail_of(self, task: int) -> int:
        return self.tail[self.step_of[task]] if task < self.tasks else 0

    def head_without(self, step: int, task: int) -> int:
        """Returns when a step could start if it did not have to wait for this task's machine."""
        time = 0
        for k in range(self.before.start[step], self.before.start[step + 1]):
            time = max(time, self.head[self.before.items[k]] + self.duration[self.before.items[k]])
        for other in range(self.first_task[step], self.first_task[step + 1]):
            time = time if other == task else max(time, self.end_of(self.previous[other]))
        return time

    def tail_without(self, step: int, task: int) -> int:
        """Returns the longest time after a step's end, but for that on this task's machine."""
        time = 0
        for k in range(self.after.start[step], self.after.start[step + 1]):
            time = max(time, self.tail[self.after.items[k]])
        for other in range(self.first_task[step], self.first_task[step + 1]):
            time = time if other == task else max(time, self.tail_of(self.next[other]))
        return time

    def schedule(self) -> bool:
        """Works out a topological `order`, the heads and the tails. Returns False on a cycle."""
        size = 0
        for step in range(self.steps):
            self._waiting[step] = self.before.start[step + 1] - self.before.start[step] + 1
            for task in range(self.first_task[step], self.first_task[step + 1]):
                self._waiting[step] += self.previous[task] < self.tasks
            size = self._count_down(step, size)
        self.makespan = 0
        for position in range(self.steps):
            if position == size:
                return False
            step = self.order[position]
            self.head[step] = self.head_without(step, -1)
            self.makespan = max(self.makespan, self.head[step] + self.duration[step])
            for k in range(self.after.start[step], self.after.start[step + 1]):
                size = self._count_down(self.after.items[k], size)
            for task in range(self.first_task[step], self.first_task[step + 1]):
                if self.next[task] < self.tasks:
                    size = self._count_down(self.step_of[self.next[task]], size)
        for position in range(self.steps - 1, -1, -1):
            step = self.order[position]
            self.tail[step] = self.duration[step] + self.tail_without(step, -1)
        return True

    def _count_down(self, step: int, size: int) -> int:
        self._waiting[step] -= 1
        if self._waiting[step]:
            return size
        self.order[size] = step
        return size + 1


class TabuSearch:
    """Takes the best move that is not tabu, again and again, and keeps the shortest schedule.

    A step with one task may have several *modes*: pairs of a machine and a duration. It is tabu for
    a while to restore the order of two tasks, or to take a task back to a machine.
    """

    def __init__(
        self, shop: DisjunctiveGraph, modes: list[list[tuple[int, int]]], seed: int, meter: Meter
    ) -> None:
        self._graph, self._meter, self._random = shop, meter, seed % 0x7FFFFFFE + 1
        graph = self._graph
        self._modes = Rows([machine for machine, _ in own] for own in modes)
        lengths = [duration for own in modes for _, duration in own]
        self._mode_duration = longs(len(lengths), 0)
        for mode in range(len(lengths)):
            self._mode_duration[mode] = lengths[mode]
        graph.link(1 + max(list(graph.machine) + self._modes.tolist()))
        self._tabu_until, self._turn, self._last_gain = longs(_TABU_CELLS, 0), 0, 0
        self._least_tenure, self._most_tenure = meter.tuning.tabu_tenures
        self._patience = meter.tuning.tabu_patience
        self._block, self._moved, self._heads = IntList(), IntList(), longs(graph.tasks, 0)
        self._task = self._place = self._mode = self._ties = 0  # the best move of a turn
        self._estimate = self._work = 0
        self.makespan = FOREVER
        self._best_next, self._best_machine = ints_of(graph.next), ints_of(graph.machine)
        self._best_duration = longs(graph.steps, 0)
        graph.schedule()
        self._keep()

    def advance(self, work: int) -> None:
        until = self._meter.work + work
        while self._meter.work < until:
            self._turn += 1
            if self._turn > self._last_gain + self._patience:
                self._last_gain = self._turn
                self._restore()
            self._choose()
            if self._task >= 0:
                self._apply()
            if self._graph.makespan < self.makespan:
                self._keep()
            self._meter.spend(self._work + 12 * self._graph.steps + 4 * self._graph.before.size)
            self._work = 0

    def best(self) -> list[tuple[int, int, int]]:
        """Returns the steps of the best schedule by their starts, with a machine and a duration."""
        self._restore()
        graph = self._graph
        order = sorted(graph.order, key=list(graph.head).__getitem__)
        machines = dict(zip(graph.step_of, graph.machine, strict=True))
        durations = list(graph.duration)
        return [(step, machines.get(step, -1), durations[step]) for step in order]

    def _below(self, bound: int) -> int:
        self._random = self._random * 48271 % 0x7FFFFFFF
        return self._random * bound >> 31

    def _keep(self) -> None:
        graph = self._graph
        self.makespan, self._last_gain = graph.makespan, self._turn
        self._best_next[:], self._best_machine[:] = graph.next, graph.machine
        self._best_duration[:] = graph.duration

    def _restore(self) -> None:
        graph = self._graph
        graph.next[:], graph.machine[:] = self._best_next, self._best_machine
        graph.duration[:] = self._best_duration
        for task in range(len(graph.next)):
            graph.previous[graph.next[task]] = task
        graph.schedule()

    def _cell(self, first: int, second: int) -> int:
        return (first * 1021 + second) & (_TABU_CELLS - 1)

    def _is_tabu(self, first: int, second: int) -> bool:
        return self._tabu_until[self._cell(first, second)] > self._turn

    def _choose(self) -> None:
        """Follows a random critical path, and considers the moves of each block on it."""
        graph, block, step, count = self._graph, self._block, -1, 0
        self._task, self._estimate, block.size = -1, FOREVER, 0
        for first in range(graph.steps):
            if graph.tail[first] == graph.makespan:
                count += 1
                step = first if self._below(count) == 0 else step
        while step >= 0:
            self._consider_modes(step)
            rest, following, link, count = graph.tail[step] - graph.duration[step], -1, -1, 0
            for k in range(graph.after.start[step], graph.after.start[step + 1]):
                if graph.tail[graph.after.items[k]] == rest:
                    count += 1
                    following = graph.after.items[k] if self._below(count) == 0 else following
            for task in range(graph.first_task[step], graph.first_task[step + 1]):
                if graph.next[task] < graph.tasks and graph.tail_of(graph.next[task]) == rest:
                    count += 1
                    link = task if self._below(count) == 0 else link
            if block.size and block.items[block.size - 1] != link:
                self._consider_block()
            if link >= 0:
                if not block.size:
                    block.push(link)
                block.push(graph.next[link])
                following = graph.step_of[graph.next[link]]
            step = following

    def _consider_block(self) -> None:
        """Considers each task for either end of the block, and those at the ends for each place."""
        last = self._block.size - 1
        for position in range(last):
            self._consider_shift(position, last)
            if position:
                self._consider_shift(0, position)
            if position > 1:
                self._consider_shift(position, 0)
            if position < last - 1:
                self._consider_shift(last, position)
        self._block.size = 0

    def _consider_shift(self, source: int, target: int) -> None:
        """Estimates a move from one position of the block to another, unless it risks a cycle."""
        graph, block, moved = self._graph, self._block, self._moved
        task, other, is_tabu = block.items[source], block.items[target], False
        step, low, high = graph.step_of[task], min(source, target), max(source, target)
        if source < target and graph.tail_of(other) < graph.tail_without(step, task):
            return
        if source > target and graph.end_of(other) < graph.head_without(step, task):
            return
        moved.size = 0
        if source > target:
            moved.push(task)
        for position in range(low, high + 1):
            if position != source:
                passed = block.items[position]
                moved.push(passed)
                is_tabu |= (
                    self._is_tabu(passed, task) if source < target else self._is_tabu(task, passed)
                )
        if source < target:
            moved.push(task)
        estimate = self._longest_path(
            graph.previous[block.items[low]], graph.next[block.items[high]]
        )
        self._offer(
            task, other if source < target else graph.previous[other], -1, estimate, is_tabu
        )

    def _longest_path(self, before: int, after: int) -> int:
        """Returns the longest path through the moved tasks, which come between these two."""
        graph, moved = self._graph, self._moved
        time, longest = graph.end_of(before), 0
        for k in range(moved.size):
            step = graph.step_of[moved.items[k]]
            self._heads[k] = max(time, graph.head_without(step, moved.items[k]))
            time = self._heads[k] + graph.duration[step]
        time = graph.tail_of(after)
        for k in range(moved.size - 1, -1, -1):
            step = graph.step_of[moved.items[k]]
            time = graph.duration[step] + max(time, graph.tail_without(step, moved.items[k]))
            longest = max(longest, self._heads[k] + time)
        self._work += 10 * moved.size
        return longest

    def _consider_modes(self, step: int) -> None:
        """Considers each place on each other machine, among the tasks that can overlap the step."""
        graph, modes, task = self._graph, self._modes, self._graph.first_task[step]
        head, tail = graph.head_without(step, task), graph.tail_without(step, task)
        for mode in range(modes.start[step], modes.start[step + 1]):
            place = ring = graph.tasks + modes.items[mode]
            is_tabu, is_open = self._is_tabu(task, ring), modes.items[mode] != graph.machine[task]
            while is_open:
                following = graph.next[place]
                is_open = following != ring and graph.tail_of(following) > tail
                if not is_open or graph.end_of(following) > head:
                    estimate = max(head, graph.end_of(place)) + max(tail, graph.tail_of(following))
                    self._offer(task, place, mode, estimate + self._mode_duration[mode], is_tabu)
                place = following
                self._work += 4

    def _offer(self, task: int, place: int, mode: int, estimate: int, is_tabu: bool) -> None:
        """Keeps the best move. A tabu one is a last resort, unless it promises a record."""
        if is_tabu and estimate >= self.makespan:
            estimate = FOREVER - 1
        self._ties = self._ties + 1 if estimate == self._estimate else self._ties
        if estimate < self._estimate:
            self._estimate, self._ties = estimate, 1
        if estimate == self._estimate and self._below(self._ties) == 0:
            self._task, self._place, self._mode = task, place, mode

    def _apply(self) -> None:
        """Makes the chosen move, and its reverse tabu. If it closes a cycle, it is tabu itself."""
        graph, task, step = self._graph, self._task, self._graph.step_of[self._task]
        origin, duration, ring = graph.previous[task], graph.duration[step], graph.machine[task]
        until = (
            self._turn + self._least_tenure + self._below(self._most_tenure - self._least_tenure)
        )
        if self._mode >= 0:
            self._tabu_until[self._cell(task, graph.tasks + ring)] = until + self._most_tenure
            graph.duration[step] = self._mode_duration[self._mode]
        else:
            self._forbid_order(task, self._place, until)
        graph.move(task, self._place)
        if not graph.schedule():
            self._tabu_until[self._cell(task, graph.tasks + graph.machine[task])] = until
            if self._mode < 0:
                self._forbid_order(task, origin, until)
            graph.move(task, origin)
            graph.duration[step] = duration
            graph.schedule()

    def _forbid_order(self, task: int, place: int, until: int) -> None:
        """Makes it tabu to restore the order of a task and those that it is about to pass."""
        graph, other = self._graph, task
        while other < graph.tasks and other != place:
            other = graph.next[other]
        is_forward, other = other == place and place < graph.tasks, task
        while is_forward and other != place:
            other = graph.next[other]
            self._tabu_until[self._cell(task, other)] = until
        while not is_forward and graph.previous[other] != place:
            other = graph.previous[other]
            self._tabu_until[self._cell(other, task)] = until
