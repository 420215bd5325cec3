"""The finished parts of a policy, each with the states for which it can be used again."""

from collections.abc import Sequence

from planner.solvers.beliefs.beliefs import Belief, Beliefs
from planner.solvers.beliefs.steps import Literals, Step
from planner.support.circuits import FALSE, TRUE
from planner.support.meter import Meter


class Part:
    """A step, or with None a goal, and for each observation the part that follows.

    It works in each state that has the values which it `needs`, and in which its `condition` holds.
    That is a circuit over the inputs of the atoms that it `reads`.
    """

    def __init__(self, step: Step | None, branches: Sequence[tuple[list[int], "Part"]]) -> None:
        self.step, self.branches = step, branches
        self.needs: dict[int, int] = {}
        self.reads: set[int] = set()
        self.condition = TRUE


class Parts:
    """Makes parts by regression. A value that is certain in a part's belief becomes a need."""

    def __init__(self, beliefs: Beliefs, goal: Literals, meter: Meter) -> None:
        self._beliefs, self._circuit, self._goal, self._meter = (
            beliefs,
            beliefs.circuit,
            goal,
            meter,
        )
        self._by_needs: dict[tuple[int, ...], dict[tuple[int, ...], list[Part]]] = {}

    def find(self, belief: Belief) -> Part | None:
        """Returns a part that works for the whole of a belief, from among the latest that might."""
        values, inputs, most = belief.values, self._beliefs.inputs, self._meter.tuning.parts_tried
        self._meter.spend(1000 * len(self._by_needs))
        for atoms, by_values in self._by_needs.items():
            for part in reversed(
                by_values.get(tuple([values[atom] for atom in atoms]), [])[-most:]
            ):
                changed = {inputs[a]: values[a] for a in part.reads if values[a] != inputs[a]}
                (works,) = (
                    self._circuit.replaced([part.condition], changed)
                    if changed
                    else [part.condition]
                )
                if not self._beliefs.may_fail(belief, works):
                    return part
        return None

    def add(
        self, belief: Belief, step: Step | None, branches: Sequence[tuple[list[int], Part]]
    ) -> Part:
        part, beliefs, circuit = Part(step, branches), self._beliefs, self._circuit

        def read(atom: int) -> int:
            if belief.values[atom] in (TRUE, FALSE):
                return part.needs.setdefault(atom, belief.values[atom])
            part.reads.add(atom)
            return beliefs.inputs[atom]

        conditions = [beliefs.holds(self._goal if step is None else step.precondition, read)]
        for outcome in step.outcomes if step else ():
            new = beliefs.changes(outcome, read)

            def read_after(atom: int, new: dict[int, int] = new) -> int:
                return new.get(atom) or read(atom)

            others = TRUE
            for position, (observation, target) in enumerate(branches, 1 - len(branches)):
                seen = beliefs.holds(observation if position else (), read_after)
                changed = {beliefs.inputs[atom]: new[atom] for atom in target.reads & new.keys()}
                part.reads |= target.reads - new.keys()
                works = (
                    circuit.replaced([target.condition], changed) if changed else [target.condition]
                )
                works += [read_after(atom) * value for atom, value in target.needs.items()]
                conditions.append(circuit.any_of([-others, -seen, circuit.all_of(works)]))
                others = circuit.all_of([others, -seen])
        part.condition, atoms = circuit.all_of(conditions), tuple(sorted(part.needs))
        key = tuple([part.needs[atom] for atom in atoms])
        self._by_needs.setdefault(atoms, {}).setdefault(key, []).append(part)
        return part
