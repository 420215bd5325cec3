"""What a search remembers: its calls, and how it got to each node."""

from planner.support.containers.arrays import IntList
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter

_JOINED = -1
_FARTHEST = 2**29


class Histories:
    """A *history* is what has happened since a call began, or -1 for nothing.

    It is an earlier history followed by an event, which is a step with a row of values, or by the
    history of a whole call. In an event, step s is 2s if its action is done, and 2s + 1 if it is
    the first of a method that is chosen.
    """

    def __init__(self) -> None:
        self.cells = IntList()

    def extended(self, earlier: int, event: int, values: int) -> int:
        if self.cells.size > 0x7FFFFFF0:
            raise MemoryError("more events than 31-bit numbers can name")
        self.cells.push(earlier)
        self.cells.push(event)
        self.cells.push(values)
        return self.cells.size - 3

    def joined(self, earlier: int, later: int) -> int:
        return self.extended(earlier, _JOINED, later)

    def events(self, history: int, meter: Meter) -> list[tuple[int, int]]:
        events, waiting = [], IntList([history])
        while waiting.size:
            meter.spend(30)
            history = waiting.pop()
            if history >= 0:
                waiting.push(self.cells.items[history])
                event, values = self.cells.items[history + 1], self.cells.items[history + 2]
                if event == _JOINED:
                    waiting.push(values)
                else:
                    events.append((event, values))
        events.reverse()
        return events


class Lists:
    """A list of items for each owner. Items are numbered as they arrive, and -1 ends a list."""

    def __init__(self) -> None:
        self.first, self.following, self._last = IntList(), IntList(), IntList()

    def add_owner(self) -> None:
        self.first.push(-1)
        self._last.push(-1)

    def append(self, owner: int) -> None:
        if self._last.items[owner] < 0:
            self.first.items[owner] = self.following.size
        else:
            self.following.items[self._last.items[owner]] = self.following.size
        self._last.items[owner] = self.following.size
        self.following.push(-1)


class Calls:
    """The compound tasks that have been started, each in some state. Call 0 is the root.

    A *waiter* is a call, and the place, the values and the caller to continue with after it. An
    *end* is a node at which a call has been finished. `distance` is that of what the call's first
    caller, and theirs, have left to do after it. The atoms that they will use up are *reserved*. A
    call `is_doomed` if one is reserved twice. That is only a hint, since another caller may come.
    """

    def __init__(self, meter: Meter) -> None:
        self.is_doomed, self._last_reserved = IntList(), IntList()
        self._reserved, self._reserved_before = IntList(), IntList()  # lists that share their tails
        self._meter = meter
        self.distance, self.waiter_history, self.end_node = IntList(), IntList(), IntList()
        self.waiters = TupleTable(4, meter)
        self.waiters_of, self.ends_of = Lists(), Lists()
        self._calls = TupleTable(3, meter)
        self.call(0, 0, 0, 0, -1)

    def call(self, state: int, task: int, arguments: int, distance: int, caller: int) -> int:
        self._calls.key[0], self._calls.key[1], self._calls.key[2] = state, task, arguments
        call = self._calls.intern()
        if call == self.distance.size:
            self.distance.push(min(distance, _FARTHEST))
            self.is_doomed.push(0 if caller < 0 else self.is_doomed.items[caller])
            self._last_reserved.push(-1 if caller < 0 else self._last_reserved.items[caller])
            self.waiters_of.add_owner()
            self.ends_of.add_owner()
        return call

    def reserve(self, call: int, atom: int) -> None:
        entry = self._last_reserved.items[call]
        self._last_reserved.items[call] = self._reserved.size
        self._reserved.push(atom)
        self._reserved_before.push(entry)
        while entry >= 0 and not self.is_doomed.items[call]:
            self._meter.spend(2)
            self.is_doomed.items[call] = self._reserved.items[entry] == atom
            entry = self._reserved_before.items[entry]

    def add_waiter(self, call: int, place: int, values: int, caller: int, history: int) -> bool:
        """Returns whether the waiter is new. Then it is the last one."""
        waiters = self.waiters
        waiters.key[0], waiters.key[1], waiters.key[2], waiters.key[3] = call, place, values, caller
        if waiters.intern() < self.waiter_history.size:
            return False
        self.waiter_history.push(history)
        self.waiters_of.append(call)
        return True

    def add_end(self, call: int, node: int) -> None:
        self.end_node.push(node)
        self.ends_of.append(call)
