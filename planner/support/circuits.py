"""Boolean circuits, with a SAT solver that is told of a gate only when a question needs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from planner.support.budget import Budget

TRUE, FALSE = 1, -1
_CONFLICTS_BETWEEN_POLLS = 2000


class Circuit:
    """A *signal* is the number of an input or of an and-gate, or the negative of one for "not".

    Equal gates are made once, and constants are folded. A gate has a higher number than its parts.
    """

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._parts: list[tuple[int, ...]] = [(), ()]  # an input has none
        self._gates: dict[tuple[int, ...], int] = {}
        self._variables = {TRUE: TRUE}  # the solver's, for the signals that it knows

    @cached_property
    def _solver(self) -> Any:
        from pysat.solvers import Solver

        return Solver(name="minisat22", bootstrap_with=[[TRUE]])

    def input(self) -> int:
        self._parts.append(())
        return len(self._parts) - 1

    def choice(self, count: int) -> list[int]:
        """Returns new signals, of which exactly one is true."""
        signals, none = [], TRUE
        for _ in range(count - 1):
            signals.append(self.all_of([none, taken := self.input()]))
            none = self.all_of([none, -taken])
        return [*signals, none]

    def all_of(self, signals: Iterable[int]) -> int:
        parts = set(signals)
        parts.discard(TRUE)
        if len(parts) < 2:
            return parts.pop() if parts else TRUE
        if FALSE in parts or any(-part in parts for part in parts):
            return FALSE
        if (key := tuple(sorted(parts))) not in self._gates:
            self._gates[key] = len(self._parts)
            self._parts.append(key)
        return self._gates[key]

    def any_of(self, signals: Iterable[int]) -> int:
        return -self.all_of([-signal for signal in signals])

    def selected(self, cases: Iterable[tuple[int, int]]) -> int:
        """Returns the value of the (condition, value) pair whose condition holds. One must."""
        pairs = list(cases)
        if len({value for _, value in pairs}) == 1:
            return pairs[0][1]
        return self.any_of(map(self.all_of, pairs))

    def exactly_one(self, signals: Iterable[int]) -> int:
        some, clashes = FALSE, []
        for signal in signals:
            clashes.append(self.all_of([some, signal]))
            some = self.any_of([some, signal])
        return self.all_of([some, -self.any_of(clashes)])

    def _cone(self, signals: Iterable[int], known: Mapping[int, int]) -> list[int]:
        """Returns the gates and inputs that these depend on and are not known, parts first."""
        found, waiting = set[int](), list(signals)
        while waiting:
            if (number := abs(waiting.pop())) not in found and number not in known:
                found.add(number)
                waiting += self._parts[number]
        self._budget.poll()
        return sorted(found)

    def replaced(self, signals: Sequence[int], inputs: Mapping[int, int]) -> list[int]:
        """Returns the signals with other signals in place of some inputs."""
        new = {TRUE: TRUE, **inputs}
        for number in self._cone(signals, new):
            parts = [new[part] if part > 0 else -new[-part] for part in self._parts[number]]
            new[number] = self.all_of(parts) if parts else number
        return [new[signal] if signal > 0 else -new[-signal] for signal in signals]

    def _encoded(self, signals: Sequence[int]) -> list[int]:
        variables, add = self._variables, self._solver.add_clause
        for number in self._cone(signals, variables):
            own = variables[number] = len(variables) + 1
            parts = [variables[p] if p > 0 else -variables[-p] for p in self._parts[number]]
            for part in parts:
                add([-own, part])
            add([own, *[-part for part in parts]] if parts else [own, -own])
        return [variables[each] if each > 0 else -variables[-each] for each in signals]

    def require(self, signal: int) -> None:
        """Makes a signal hold in all later questions."""
        self._solver.add_clause(self._encoded([signal]))

    def is_possible(self, signals: Sequence[int]) -> bool:
        """Returns whether some inputs make all these signals true."""
        if FALSE in signals:
            return False
        assumptions, answer = self._encoded(signals), None
        while answer is None:
            self._budget.poll()
            self._solver.conf_budget(_CONFLICTS_BETWEEN_POLLS)
            answer = self._solver.solve_limited(assumptions)
        return bool(answer)

    def witness(self, inputs: Iterable[int]) -> dict[int, int]:
        """Returns TRUE or FALSE for each input, as in the last question that was possible."""
        model, variables = self._solver.get_model(), self._variables
        places = {number: variables.get(number, len(model) + 1) - 1 for number in inputs}
        return {n: TRUE if at < len(model) and model[at] > 0 else FALSE for n, at in places.items()}

    def inputs_of(self, signals: Iterable[int]) -> list[int]:
        return [number for number in self._cone(signals, {TRUE: TRUE}) if not self._parts[number]]

    def all_values(self, inputs: Sequence[int]) -> Iterator[dict[int, int]]:
        """Yields each possible combination of these inputs."""
        self._encoded(inputs)
        is_listing = self.input()
        while self.is_possible([is_listing]):
            yield (values := self.witness(inputs))
            other = [-is_listing, *(-number * value for number, value in values.items())]
            self._solver.add_clause(self._encoded(other))
