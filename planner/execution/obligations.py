"""Tracks the constraints and preferences of a task along one course of states."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Problem
from planner.model.formulas import Not
from planner.model.traversal import substitute
from planner.support.numbers import Rational
from planner.transforms.constraints.formulas import FALSE, TRUE, Binding, Instances
from planner.validation.constraints.monitor import Memory, Monitor
from planner.validation.semantics.joins import StateTest
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import compile_test

# What is remembered of each instance, by its text. None stands for one that is broken.
Memories = Mapping[str, Memory | None]


class _Instance(NamedTuple):
    """A ground constraint. One of a preference has the number of that preference's instance."""

    text: str
    ground: Constraint
    tests: list[partial[bool]]
    preference: tuple[int, Preference] | None


class Obligations:
    """The ground instances of all but the preferences of actions, which concern single steps."""

    def __init__(self, problem: Problem, prepared: PreparedProblem) -> None:
        self._problem, self._test = problem, cache(lambda f: compile_test(f, prepared.objects))
        self.instances = list(self._instances()) if problem.is_constrained else []

    def _instances(self) -> Iterator[_Instance]:
        problem, bindings = self._problem, Instances(self._problem, lambda: None).bindings
        for constraint in problem.all_constraints:
            yield from (self._one(constraint, b, None) for b in bindings(constraint.variables, {}))
        wishes = (p for p in problem.all_preferences if not p.action)
        outers = ((p, outer) for p in wishes for outer in bindings(p.variables, {}))
        for number, (preference, outer) in enumerate(outers):
            for part in preference.constraints:
                for binding in bindings(part.variables, outer):
                    yield self._one(part, binding, (number, preference))

    def _one(
        self, constraint: Constraint, binding: Binding, preference: tuple[int, Preference] | None
    ) -> _Instance:
        formulas = tuple(substitute(each, binding) for each in constraint.formulas)
        ground = replace(constraint, formulas=formulas, variables=())
        tests = [partial(_passes, self._test(each), dict(binding)) for each in constraint.formulas]
        text = f"(preference {preference[1].name} {ground})" if preference else str(ground)
        return _Instance(text, ground, tests, preference)

    def after(
        self, memories: Memories, state: CheckerState, time: Rational, until: Rational | float
    ) -> Memories:
        """Returns the memories after a state that lasts from `time` to `until`."""
        later = dict(memories)
        for text, ground, tests, _ in self.instances:
            if (memory := memories.get(text, Memory())) is not None:
                monitor = Monitor(ground, tests, {})
                monitor.memory = memory
                later[text] = None if monitor.observe(state, time, until) else monitor.memory
        return {text: memory for text, memory in later.items() if memory != Memory()}

    def broken(self, memories: Memories) -> list[str]:
        """Returns the hard constraints that no later state can mend."""
        hard = (each.text for each in self.instances if each.preference is None)
        return [text for text in hard if memories.get(text, Memory()) is None]

    def are_met(self, memories: Memories, state: CheckerState, time: Rational) -> bool:
        return not self.broken(self.after(memories, state, time, math.inf))

    def remaining(self, problem: Problem, memories: Memories) -> Problem:
        """Returns a problem with what is left to do for each instance, after these memories."""
        hard, soft = list[Constraint](), dict[tuple[int, Preference], list[Constraint]]()
        for text, ground, _, preference in self.instances:
            left = list(_left_of(ground, memories.get(text, Memory())))
            (hard if preference is None else soft.setdefault(preference, [])).extend(left)
        wishes = [
            replace(preference, variables=(), constraints=tuple(parts or [_kept(preference)]))
            for (_, preference), parts in soft.items()
        ]
        of_actions = tuple(each for each in problem.domain.preferences if each.action)
        domain = replace(problem.domain, constraints=(), preferences=of_actions)
        domain = problem.domain if domain == problem.domain else domain
        return replace(problem, domain=domain, constraints=tuple(hard), preferences=tuple(wishes))


def _passes(test: StateTest, binding: dict[str, str], state: CheckerState) -> bool:
    return test(state, binding)


def _kept(preference: Preference) -> Constraint:
    return Constraint(preference.span, "at end", (), (TRUE,))


def _left_of(ground: Constraint, memory: Memory | None) -> Iterator[Constraint]:
    span, operator, formulas = ground.span, ground.operator, ground.formulas
    if memory is None:
        yield Constraint(span, "at end", (), (FALSE,))
    elif memory.has_stopped:
        yield Constraint(span, "always", (), (Not(span, formulas[0]),))
    elif not memory.is_met:
        yield ground
        if memory.since is not None and operator != "at-most-once":
            times = tuple(Fraction(memory.since + each) for each in ground.times)
            yield Constraint(span, "within" if times else "sometime", times, formulas[1:])
