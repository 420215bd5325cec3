"""Beliefs: the states that the agent cannot tell apart, as circuits over the start and the
outcomes.
"""

from collections.abc import Callable, Iterator, Sequence

from planner.model.definitions import Problem
from planner.model.formulas import And, Atom, Formula, Not, Or
from planner.model.traversal import open_atoms
from planner.solvers.beliefs.steps import Literals, Outcome, Step, Steps
from planner.support.budget import Budget
from planner.support.circuits import FALSE, TRUE, Circuit
from planner.support.diagnostics import InputError
from planner.support.records import NamedTuple

Reader = Callable[[int], int]  # gives the signal of a basic atom


class Belief(NamedTuple):
    """Has a signal for each atom, and those that are `given` by what was observed."""

    values: Sequence[int]
    given: tuple[int, ...] = ()


class Beliefs:
    """`inputs` has one for each atom. That of an open atom is also its value at the start."""

    def __init__(self, problem: Problem, steps: Steps, budget: Budget) -> None:
        self.circuit, self._steps = Circuit(budget), steps
        self.inputs = [self.circuit.input() for _ in steps.names]
        values = [TRUE if is_true else FALSE for is_true in steps.initial]
        self.open = [steps.number[str(atom)] for atom in open_atoms(problem.doubts)]
        for atom in self.open:
            values[atom] = self.inputs[atom]
        for doubt in problem.doubts:
            join = self.circuit.any_of if doubt.kind == "or" else self.circuit.exactly_one
            if doubt.kind != "unknown":
                self.circuit.require(join(map(self._at_start, doubt.parts)))
        if not self.circuit.is_possible([]):
            raise InputError([problem.doubts[0].span.error("no state meets all that `:init` says")])
        self.start = Belief(values)

    def _at_start(self, formula: Formula) -> int:
        if isinstance(formula, Atom):
            return self.inputs[self._steps.number[str(formula)]]
        if isinstance(formula, Not):
            return -self._at_start(formula.body)
        assert isinstance(formula, And | Or)
        join = self.circuit.all_of if isinstance(formula, And) else self.circuit.any_of
        return join(map(self._at_start, formula.parts))

    def holds(self, literals: Literals, read: Reader) -> int:
        parts, rules = [], self._steps.rules
        for literal in literals:
            if (atom := literal >> 1) in rules:
                parts.append(self.circuit.any_of([self.holds(body, read) for body in rules[atom]]))
            else:
                parts.append(-read(atom) if literal & 1 else read(atom))
        return self.circuit.all_of(parts)

    def changes(self, outcome: Outcome, read: Reader) -> dict[int, int]:
        """Returns the new signal of each atom that an outcome may change. An add beats a delete."""
        circuit, writes = self.circuit, dict[int, tuple[list[int], list[int]]]()
        for condition, effects in outcome:
            if (when := self.holds(condition, read)) != FALSE:
                for literal in effects:
                    writes.setdefault(literal >> 1, ([], []))[literal & 1].append(when)
        new = {}
        for atom, (added, deleted) in writes.items():
            is_sure = TRUE in added or TRUE in deleted
            stays = FALSE if is_sure else circuit.all_of([read(atom), *(-each for each in deleted)])
            new[atom] = circuit.any_of([stays, *added])
        return new

    def after(self, belief: Belief, step: Step) -> tuple[Belief, list[int]]:
        """Returns the next belief, and for each outcome the signal that it has happened."""
        taken, values = self.circuit.choice(len(step.outcomes)), list(belief.values)
        changes = [self.changes(outcome, belief.values.__getitem__) for outcome in step.outcomes]
        for atom in set[int]().union(*changes):
            cases = zip(taken, [each.get(atom, values[atom]) for each in changes], strict=True)
            values[atom] = self.circuit.selected(cases)
        return Belief(values, belief.given), taken

    def may_fail(self, belief: Belief, signal: int) -> bool:
        return self.circuit.is_possible([-signal, *belief.given])

    def observing(self, belief: Belief, atoms: list[int]) -> Iterator[tuple[list[int], Belief]]:
        """Yields each observation that is possible, as the literals that were open, with its
        belief.
        """
        if not atoms:
            yield [], belief
            return
        atom, signal = atoms[0], belief.values[atoms[0]]
        if not (self.may_fail(belief, signal) and self.may_fail(belief, -signal)):
            yield from self.observing(belief, atoms[1:])
            return
        for literal, value in ((2 * atom, TRUE), (2 * atom + 1, FALSE)):
            values = [*belief.values[:atom], value, *belief.values[atom + 1 :]]
            for rest, last in self.observing(
                Belief(values, (*belief.given, signal * value)), atoms[1:]
            ):
                yield [literal, *rest], last

    def extreme(self, assumed: Sequence[int], order: Sequence[int]) -> list[int]:
        """Returns the `assumed` signals, and each in the `order` that can then hold, or its
        negative.
        """
        chosen = list(assumed)
        for signal in order:
            chosen.append(signal if self.circuit.is_possible([*chosen, signal]) else -signal)
        return chosen

    def sampled(self, assumed: Sequence[int], signals: Sequence[int]) -> list[int]:
        """Returns TRUE or FALSE for each signal, in some case in which the `assumed` ones hold."""
        is_possible = self.circuit.is_possible(assumed)
        assert is_possible
        return self.circuit.replaced(signals, self.circuit.witness(self.circuit.inputs_of(signals)))
