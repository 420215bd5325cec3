"""The library's simulator, whose states are sets of atoms in PDDL."""

from collections.abc import Container, Set
from itertools import starmap

from planner.analysis.inspection.simulation import Simulation, Snapshot
from planner.model.definitions import Problem
from planner.parsing.changes import value_of, words_of
from planner.support.budget import Budget
from planner.support.numbers import Rational, simplest
from planner.validation.explain.advice import Advice
from planner.validation.semantics.arithmetic import value_entry
from planner.validation.semantics.facts import Fact, as_pddl
from planner.validation.semantics.state import CheckerState


class TextStates:
    """Simulates a problem on states that hold every true atom, as text.

    The derived atoms are worked out anew from the others. A numeric problem also has an entry such
    as "(= (fuel t1) 7)" for each value.
    """

    def __init__(self, problem: Problem) -> None:
        self.simulation = Simulation(problem, Budget())
        self._prepared = self.simulation.prepared
        start = self.simulation.start()
        fixed = start.values.items() - self._prepared.fluent_values(start).items()
        self._static = frozenset([*map(as_pddl, start.static.facts), *starmap(value_entry, fixed)])
        self.initial = self.written(start)

    def applicable(self, atoms: Set[str]) -> list[str]:
        return list(map(as_pddl, self.simulation.applicable(self.read(atoms))))

    def apply(self, atoms: Set[str], action: str) -> frozenset[str]:
        state, instance = self.read(atoms), words_of(action)
        if self._prepared.ground_action(instance[0], instance[1:]) is None:
            reason = Advice(self._prepared).for_malformed(instance[0], instance[1:])
            raise ValueError(f"{action} is malformed: {reason}")
        if obstacles := self.simulation.obstacles(state, instance):
            raise ValueError(f"{action} cannot be applied: it needs {' and '.join(obstacles)}")
        return self.written(self.simulation.state(self.simulation.successor(state, instance)))

    def is_goal(self, atoms: Set[str]) -> bool:
        return self._prepared.goal.holds(self.read(atoms))

    def read(self, atoms: Set[str]) -> CheckerState:
        problem, fluent, values = self._prepared.problem, [], dict[Fact, Rational]()
        if not self._static <= atoms:
            atoms = set(map(_tidied, atoms))
        for atom in sorted(atoms ^ self._static):
            if entry := _entry(atom):
                self._check_fluent(atom, entry[0], values)
                values[entry[0]] = entry[1]
                continue
            predicate, *objects = fact = words_of(atom)
            declared = problem.domain.predicates.get(predicate)
            is_known = declared is not None and len(objects) == len(declared.parameters)
            if not (is_known and all(name in problem.objects for name in objects)):
                raise ValueError(f"{atom} is not an atom of this task")
            if predicate in self._prepared.writers:
                fluent.append(fact)
            elif predicate not in self._prepared.rules.predicates:
                raise ValueError(f"no action changes {atom}, so it must stay as it is in :init")
        return self.simulation.state(Snapshot(frozenset(fluent), frozenset(values.items())))

    def _check_fluent(self, entry: str, term: Fact, known: Container[Fact]) -> None:
        problem, (function, *objects) = self._prepared.problem, term
        declared = problem.domain.functions.get(function) if self._prepared.is_numeric else None
        is_known = declared is not None and len(objects) == len(declared.parameters)
        if not (is_known and all(name in problem.objects for name in objects)):
            raise ValueError(f"{entry} is not a value of this task")
        if function not in self._prepared.changed_functions:
            raise ValueError(
                f"no action changes {as_pddl(term)}, so it must stay as it is in :init"
            )
        if term in known:
            raise ValueError(f"the state has two values for {as_pddl(term)}")

    def written(self, state: CheckerState) -> frozenset[str]:
        entries = self.simulation.snapshot(state).entries()
        return self._static.union(entries, map(as_pddl, state.derived_facts()))


def _entry(text: str) -> tuple[Fact, Rational] | None:
    """Returns the term and the number of an entry such as "(= (fuel t1) 7)", or else None."""
    entry = value_of(text)
    return entry and (entry[0], simplest(entry[1]))


def _tidied(text: str) -> str:
    return value_entry(*entry) if (entry := _entry(text)) else as_pddl(words_of(text))
