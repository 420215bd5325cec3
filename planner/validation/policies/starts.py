"""The possible starts of a task, and a search among them by SAT for one that a policy fails on."""

from collections.abc import Iterator, Sequence

from planner.model.definitions import Problem
from planner.support.budget import Budget
from planner.support.circuits import FALSE, TRUE, Circuit
from planner.support.diagnostics import InputError
from planner.validation.policies.ground import Change, Grounder, Test, bits_of, union
from planner.validation.policies.runs import Node

Values = dict[int, int]  # a signal for each atom's bit


class Starts:
    """Has an input of a circuit for each open atom, and requires what the doubts say of them."""

    def __init__(self, problem: Problem, grounder: Grounder, budget: Budget) -> None:
        self._circuit = circuit = Circuit(budget)
        self._budget, self._known = budget, grounder.known_start()
        self._inputs = {bit: circuit.input() for bit in bits_of(grounder.open)}
        for doubt in problem.doubts:
            parts = [self._signal(grounder.test(part, {}), self._inputs) for part in doubt.parts]
            if doubt.kind != "unknown":
                circuit.require(
                    (circuit.any_of if doubt.kind == "or" else circuit.exactly_one)(parts)
                )
        if not circuit.is_possible([]):
            raise InputError([problem.doubts[0].span.error("no state meets all that `:init` says")])
        self.one = self._state(circuit.witness(self._inputs.values()))

    def _state(self, values: dict[int, int]) -> int:
        return self._known | union(b for b, n in self._inputs.items() if values[n] == TRUE)

    def all(self) -> Iterator[int]:
        return map(self._state, self._circuit.all_values(list(self._inputs.values())))

    def _value(self, bit: int, values: Values) -> int:
        return values.get(bit) or self._inputs.get(bit) or (TRUE if bit & self._known else FALSE)

    def _signal(self, test: Test, values: Values) -> int:
        parts = [self._value(bit, values) for bit in bits_of(test.true)]
        parts += [-self._value(bit, values) for bit in bits_of(test.false)]
        for some in test.disjunctions:
            parts.append(self._circuit.any_of([self._signal(each, values) for each in some]))
        return self._circuit.all_of(parts)

    def _writes(self, change: Change, values: Values, when: int) -> Iterator[tuple[int, bool, int]]:
        """Yields each atom that may be written, whether it is added, and when."""
        yield from ((bit, False, when) for bit in bits_of(change.deletes))
        yield from ((bit, True, when) for bit in bits_of(change.adds))
        cases = [(self._signal(test, values), inner) for test, inner in change.conditional]
        for branches in change.choices:
            taken = self._circuit.choice(len(branches))
            cases += zip(taken, (inner for _, inner in branches), strict=True)
        for condition, inner in cases:
            if (both := self._circuit.all_of([when, condition])) != FALSE:
                yield from self._writes(inner, values, both)

    def _after(self, change: Change, values: Values) -> Values:
        circuit, writes = self._circuit, dict[int, tuple[list[int], list[int]]]()
        for bit, is_added, when in self._writes(change, values, TRUE):
            writes.setdefault(bit, ([], []))[is_added].append(when)
        after = dict(values)
        for bit, (deleted, added) in writes.items():
            stays = circuit.all_of([self._value(bit, values), -circuit.any_of(deleted)])
            after[bit] = circuit.any_of([stays, *added])
        return after

    def failing(self, nodes: Sequence[Node], order: list[int], live: Sequence[int]) -> int | None:
        """Returns a start with a run that fails. In `order`, each node comes before its targets.

        It runs the policy once, on signals. Where two ways meet, each atom takes its value from
        the way that was taken.
        """
        circuit, failures = self._circuit, []
        arrivals: dict[int, list[tuple[int, Values]]] = {0: [(TRUE, {})]}
        for number in order:
            self._budget.poll()
            node, ways = nodes[number], arrivals.pop(number)
            reached = circuit.any_of([taken for taken, _ in ways])
            values = {
                bit: circuit.selected((taken, self._value(bit, own)) for taken, own in ways)
                for bit in {bit for _, own in ways for bit in own if bit & live[number]}
            }
            failures.append(circuit.all_of([reached, -self._signal(node.precondition, values)]))
            values = self._after(node.change, values)
            for test, target in node.jumps:
                holds = self._signal(test, values)
                arrivals.setdefault(target, []).append((circuit.all_of([reached, holds]), values))
                reached = circuit.all_of([reached, -holds])
        if not circuit.is_possible([circuit.any_of(failures)]):
            return None
        return self._state(circuit.witness(self._inputs.values()))
