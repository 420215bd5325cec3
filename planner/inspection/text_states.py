"""The library's simulator, whose states are sets of atoms in PDDL."""

from collections.abc import Set

from planner.inspection.simulation import Simulation
from planner.model.definitions import Problem
from planner.run.budget import Budget
from planner.validation.explain.advice import Advice
from planner.validation.semantics.facts import Fact, as_pddl
from planner.validation.semantics.state import CheckerState


class TextStates:
    """Simulates a problem on states that hold every true atom, as text.

    The derived atoms are worked out anew from the others.
    """

    def __init__(self, problem: Problem) -> None:
        self._simulation = Simulation(problem, Budget())
        self._prepared = self._simulation.prepared
        start = self._simulation.start()
        self._static = frozenset(map(as_pddl, start.static.facts))
        self.initial = self._written(start)

    def applicable(self, atoms: Set[str]) -> list[str]:
        return list(map(as_pddl, self._simulation.applicable(self._read(atoms))))

    def apply(self, atoms: Set[str], action: str) -> frozenset[str]:
        state, instance = self._read(atoms), _words(action)
        if self._prepared.ground_action(instance[0], instance[1:]) is None:
            reason = Advice(self._prepared).for_malformed(instance[0], instance[1:])
            raise ValueError(f"{action} is malformed: {reason}")
        if obstacles := self._simulation.obstacles(state, instance):
            raise ValueError(f"{action} cannot be applied: it needs {' and '.join(obstacles)}")
        return self._written(self._simulation.state(self._simulation.successor(state, instance)))

    def is_goal(self, atoms: Set[str]) -> bool:
        return self._prepared.goal.holds(self._read(atoms))

    def _read(self, atoms: Set[str]) -> CheckerState:
        problem, fluent = self._prepared.problem, []
        if not self._static <= atoms:
            atoms = {as_pddl(_words(atom)) for atom in atoms}
        for atom in sorted(atoms ^ self._static):
            predicate, *objects = fact = _words(atom)
            declared = problem.domain.predicates.get(predicate)
            is_known = declared is not None and len(objects) == len(declared.parameters)
            if not (is_known and all(name in problem.objects for name in objects)):
                raise ValueError(f"{atom} is not an atom of this task")
            if predicate in self._prepared.writers:
                fluent.append(fact)
            elif predicate not in self._prepared.rules.predicates:
                raise ValueError(f"no action changes {atom}, so it must stay as it is in :init")
        return self._simulation.state(fluent)

    def _written(self, state: CheckerState) -> frozenset[str]:
        return self._static.union(map(as_pddl, [*state.fluent.facts, *state.derived_facts()]))


def _words(text: str) -> Fact:
    return tuple(text.strip().strip("()").lower().split()) or ("",)
