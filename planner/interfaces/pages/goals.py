"""Which goals hold after each step of a plan. A step tests only those that read what it changes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from planner.model.formulas import Exists, Forall, Formula, Or, is_variable
from planner.validation.semantics.facts import Fact, LiftedFact, Substitution, ground
from planner.validation.semantics.joins import StateTest
from planner.validation.semantics.normal_form import Normaliser, literals_in
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import compile_test


class _Case(NamedTuple):
    """A goal, one of its alternatives, or its instance for one object."""

    goal: int
    test: StateTest
    binding: Substitution


class GoalTracker:
    """Follows the truth of goals in a state that changes.

    A goal is split into cases, and holds if enough of them do: all for a `forall`, and else one.
    """

    def __init__(
        self, goals: Iterable[Formula], prepared: PreparedProblem, state: CheckerState
    ) -> None:
        self._prepared, self._state = prepared, state
        self._cases: list[_Case] = []
        self._holds: list[bool] = []
        self._lacking: list[int] = []  # for each goal, how many more of its cases must hold
        # By predicate, then by the columns that are not variables, then by their objects.
        self._readers: dict[str, dict[tuple[int, ...], dict[Fact, list[int]]]] = {}
        for position, goal in enumerate(goals):
            first = len(self._cases)
            for formula, bindings in self._split(goal):
                self._add(position, formula, bindings)
            holds = self._holds[first:]
            self._lacking.append((len(holds) if isinstance(goal, Forall) else 1) - sum(holds))

    def met(self) -> list[bool]:
        return [lacking <= 0 for lacking in self._lacking]

    def flipped_by(self, changed: Iterable[Fact]) -> list[int]:
        """Takes the facts and values that have just changed. Returns the goals that have too."""
        due = {
            number
            for fact in changed
            for columns, readers in self._readers.get(fact[0], {}).items()
            for number in readers.get(tuple(fact[column] for column in columns), ())
        }
        was_met: dict[int, bool] = {}
        for number in due:
            self._state.poll()
            goal, test, binding = self._cases[number]
            was_met.setdefault(goal, self._lacking[goal] <= 0)
            holds = test(self._state, binding)
            self._lacking[goal] += self._holds[number] - holds
            self._holds[number] = holds
        return sorted(goal for goal, was in was_met.items() if was != (self._lacking[goal] <= 0))

    def _split(self, goal: Formula) -> Iterator[tuple[Formula, list[Substitution]]]:
        """Yields the cases. A quantifier is split by a variable that is in all that it reads."""
        if isinstance(goal, Exists | Forall):
            for variable in goal.variables:
                others = tuple(each for each in goal.variables if each.name != variable.name)
                rest = replace(goal, variables=others) if others else goal.body
                if all(variable.name in read for read in self._read_by(rest)):
                    objects = self._prepared.objects.of_type(variable.types)
                    yield rest, [{variable.name: name} for name in objects]
                    return
        for part in goal.parts if isinstance(goal, Or) else [goal]:
            yield part, [{}]

    def _add(self, goal: int, formula: Formula, bindings: list[Substitution]) -> None:
        test, reads = compile_test(formula, self._prepared.objects), self._read_by(formula)
        for binding in bindings:
            self._state.poll()
            for lifted in reads:
                fact = ground(lifted, binding)
                columns = tuple(n for n in range(1, len(fact)) if not is_variable(fact[n]))
                readers = self._readers.setdefault(fact[0], {}).setdefault(columns, {})
                readers.setdefault(tuple(fact[n] for n in columns), []).append(len(self._cases))
            self._cases.append(_Case(goal, test, binding))
            self._holds.append(test(self._state, binding))

    def _read_by(self, formula: Formula) -> list[LiftedFact]:
        """Returns the atoms and the values in a formula that a step could change."""
        prepared = self._prepared
        return [
            each.lifted
            for each in literals_in(Normaliser(prepared.objects).node(formula, {}))
            if each.table in prepared.writers or each.table in prepared.rules.predicates
        ]
