"""Follows a policy while it runs, and simulates a task with uncertainty."""

from collections.abc import Iterable, Iterator, Sequence, Set

from planner.analysis.inspection.text_states import TextStates
from planner.model.definitions import Problem
from planner.model.plan import PolicyNode
from planner.parsing.changes import Entry, words_of
from planner.support.budget import Budget
from planner.transforms.determinisation import MARK, determinised, step_of
from planner.validation.explain.advice import Advice
from planner.validation.policies.ground import Grounder
from planner.validation.policies.starts import Starts
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.prepared import PreparedProblem


class PolicyExecution:
    """Says which step comes next. `LoadedTask.follow` makes one, and it can be pickled."""

    def __init__(self, policy: Sequence[PolicyNode], start: Set[str]) -> None:
        self._policy, self._node = policy, 0 if policy else None
        self.history: list[str] = []
        self._skip_tests(start)

    @property
    def step(self) -> str | None:
        """The step to take now, or None once the goal is reached."""
        return None if self._node is None else self._policy[self._node].action

    def done(self, true: Iterable[Entry] = ()) -> None:
        """Reports that the step has ended. `true` has the state, or the sensed atoms that hold."""
        if self.step is None:
            raise ValueError("the policy has ended")
        if isinstance(true, str):
            raise TypeError("the true atoms are a collection, and not one string")
        atoms = {as_pddl(words_of(each)) for each in true}
        self.history.append(self.step)
        self._advance(atoms)
        self._skip_tests(atoms)

    def _advance(self, atoms: Set[str]) -> None:
        def holds(literal: str) -> bool:
            return literal[5:-1] not in atoms if literal.startswith("(not (") else literal in atoms

        assert self._node is not None
        self._node = next(to for when, to in self._policy[self._node].next if all(map(holds, when)))

    def _skip_tests(self, atoms: Set[str]) -> None:
        for _ in self._policy:
            if self.step != "":
                return
            self._advance(atoms)
        if self.step == "":
            raise ValueError("in this state, the policy jumps round in a circle")


class UncertainStates:
    """Simulates the determinisation, under the names of the task's own actions."""

    def __init__(self, problem: Problem) -> None:
        self._prepared, self._states = (
            PreparedProblem(problem),
            TextStates(certain := determinised(problem)),
        )
        self._variants: dict[str, list[str]] = {}
        for name in certain.domain.actions:
            self._variants.setdefault(name.partition(MARK)[0], []).append(name)
        self.is_goal = self._states.is_goal

    @property
    def initial(self) -> frozenset[str]:
        if self._prepared.problem.doubts:
            raise ValueError("the start is unknown, so ask `initial_states` for each")
        return self._states.initial

    def initial_states(self) -> Iterator[frozenset[str]]:
        grounder = Grounder(self._prepared, budget := Budget())
        for start in Starts(self._prepared.problem, grounder, budget).all():
            yield frozenset(map(as_pddl, [*grounder.listed, *grounder.facts(start)]))

    def applicable(self, atoms: Set[str]) -> list[str]:
        steps = (each for each in self._states.applicable(atoms) if each[1] != MARK)
        return list(dict.fromkeys(map(step_of, steps)))

    def outcomes(self, atoms: Set[str], action: str) -> list[frozenset[str]]:
        name, *arguments = words_of(action)
        if self._prepared.ground_action(name, tuple(arguments)) is None:
            reason = Advice(self._prepared).for_malformed(name, tuple(arguments))
            raise ValueError(f"{action} is malformed: {reason}")
        simulation, state = self._states.simulation, self._states.read(atoms)
        instances = [(variant, *arguments) for variant in self._variants[name]]
        if obstacles := simulation.obstacles(state, instances[0]):
            raise ValueError(f"{action} cannot be applied: it needs {' and '.join(obstacles)}")
        ends = dict.fromkeys(simulation.successor(state, each) for each in instances)
        return [self._states.written(simulation.state(each)) for each in ends]

    def apply(self, atoms: Set[str], action: str) -> frozenset[str]:
        if len(ends := self.outcomes(atoms, action)) > 1:
            raise ValueError(f"{action} has {len(ends)} outcomes here, which `outcomes` lists")
        return ends[0]
