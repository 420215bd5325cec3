"""A decoded plan, and what it is worth."""

from planner.grounding.task.task import State
from planner.support.containers.arrays import IntList, LongList


class Record:
    """The keys of a plan, its steps, and the changes that those make to the state.

    For each key, `action` is its own step or -1, and `place` is where its agent then is. The arrays
    `first_step`, `first_change`, `cost_before` and `hash_before` have one more entry, for the steps
    that follow the last key. A record may hold just the end of a plan, from key `offset` on.
    """

    def __init__(self) -> None:
        self.keys, self.action, self.place = IntList(), IntList(), IntList()
        self.first_step, self.first_change = IntList(), IntList()
        self.cost_before, self.hash_before = LongList(), LongList()
        self.steps, self.duration = IntList(), LongList()
        self.cell, self.before, self.after = IntList(), LongList(), LongList()
        self.offset = self.cost = self._room = 0
        self._make_room()
        self.begin(0, 0, 0)

    def begin(self, offset: int, cost: int, code: int) -> None:
        self.offset = offset
        self.keys.size = self.steps.size = self.cell.size = 0
        self._mark(cost, code)

    def _make_room(self) -> None:
        """Gives all the arrays more room at once, so that adding an entry takes just one test."""
        self._room = 2 * self._room + 16
        for whole in (
            self.keys,
            self.action,
            self.place,
            self.first_step,
            self.first_change,
            self.steps,
            self.cell,
        ):
            whole.reserve(self._room + 1)
        for wide in (self.cost_before, self.hash_before, self.duration, self.before, self.after):
            wide.reserve(self._room + 1)

    def _mark(self, cost: int, code: int) -> None:
        k = self.keys.size
        self.first_step.items[k], self.first_change.items[k] = self.steps.size, self.cell.size
        self.cost_before.items[k], self.hash_before.items[k] = cost, code
        self.first_step.size = k + 1

    def add_key(self, key: int, action: int, place: int, cost: int, code: int) -> None:
        """Ends a key whose steps have been added. `cost` and `code` are those after it."""
        k = self.keys.size
        if k == self._room:
            self._make_room()
        self.keys.items[k], self.action.items[k], self.place.items[k] = key, action, place
        self.keys.size = k + 1
        self._mark(cost, code)

    def add_step(self, action: int, duration: int) -> None:
        k = self.steps.size
        if k == self._room:
            self._make_room()
        self.steps.items[k], self.duration.items[k] = action, duration
        self.steps.size = k + 1

    def log(self, cell: int, before: int, after: int) -> None:
        k = self.cell.size
        if k == self._room:
            self._make_room()
        self.cell.items[k], self.before.items[k], self.after.items[k] = cell, before, after
        self.cell.size = k + 1

    def drop_pending(self) -> None:
        """Forgets the steps and the changes after the last key."""
        self._cut_at(self.keys.size)

    def _cut_at(self, keys: int) -> None:
        self.keys.size, self.first_step.size = keys, keys + 1
        self.steps.size, self.cell.size = self.first_step.items[keys], self.first_change.items[keys]

    def continue_with(self, ending: "Record", cost: int) -> None:
        """Replaces the end of this plan, which then has this cost."""
        self._cut_at(ending.offset)
        self.cost = cost
        for key in range(ending.keys.size + 1):
            is_last = key == ending.keys.size
            steps = ending.steps.size if is_last else ending.first_step.items[key + 1]
            changes = ending.cell.size if is_last else ending.first_change.items[key + 1]
            for k in range(ending.first_step.items[key], steps):
                self.add_step(ending.steps.items[k], ending.duration.items[k])
            for k in range(ending.first_change.items[key], changes):
                self.log(ending.cell.items[k], ending.before.items[k], ending.after.items[k])
            if not is_last:
                self.add_key(
                    ending.keys.items[key],
                    ending.action.items[key],
                    ending.place.items[key],
                    ending.cost_before.items[key + 1],
                    ending.hash_before.items[key + 1],
                )

    def key_of_step(self, step: int) -> int:
        """Returns the position of the key that a step leads up to, or else of the last key."""
        low, high = 0, self.keys.size - 1
        while low < high:
            middle = (low + high + 1) >> 1
            if self.first_step.items[middle] <= step:
                low = middle
            else:
                high = middle - 1
        return low


class Measure:
    """Says what a plan is worth. This one adds up the costs, and a subclass schedules the steps.

    `of` returns the *energy* that the search makes small, and sets the true `value`, which is
    infinite for a plan that is not valid. `unit` is about what one key adds to the energy.

    Of a schedule, `critical` has the steps of a critical path, and `blocker` for each the step that
    it waits for at a shared resource, or -1.
    """

    def __init__(self) -> None:
        self.is_timed, self.wants_goals = False, True
        self.value = self.unit = 0.0
        self.work = 0  # that has not been charged yet
        self.critical, self.blocker = IntList(), IntList()

    def duration(self, state: State, action: int) -> int:
        """Returns how long an action takes in a state, or -1 if no duration fits."""
        return 0

    def of(self, current: Record, trial: Record, cost: int, limit: float) -> float:
        """Measures the current plan with the trial's ending. It may stop past the `limit`."""
        self.value = cost
        return self.value

    def accept(self, current: Record) -> None:
        """Takes note that the plan which was measured last is now the current one."""
        self.unit = self.value / max(1, current.keys.size)

    def start_of(self, step: int) -> int:
        """Returns when a step of the current plan starts."""
        return step
