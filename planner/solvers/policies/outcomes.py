"""The ground determinisation, seen as steps with outcomes. A state is a tuple of basic facts."""

from collections.abc import Iterable, Mapping

from planner.grounding.task.task import Task
from planner.support.meter import Meter
from planner.transforms.determinisation import step_of

Facts = tuple[int, ...]
Step = tuple[int, ...]  # the actions that are its outcomes. They have one precondition.
# For each variable that an outcome may write: its new fact, and the old variables that decide it
Writes = Mapping[int, tuple[int, Iterable[int]]]


class Outcomes:
    def __init__(self, task: Task, meter: Meter) -> None:
        self.task, self.variable_of, self._meter = task, task.variable_of.tolist(), meter
        self._first_fact = task.first_fact.tolist()
        self._bodies: dict[int, list[list[int]]] = {}
        for axiom, head in enumerate(task.axiom_head.tolist()):
            self._bodies.setdefault(head, []).append(task.axiom_body.row(axiom))
        groups: dict[str, list[int]] = {}
        for action in range(task.actions):
            meter.spend(2000)
            if (step := step_of(name := task.action_name(action))) != name:
                groups.setdefault(step, []).append(action)
        self.uncertain: list[Step] = list(map(tuple, groups.values()))
        self._step_of = {action: step for step in self.uncertain for action in step}

    def step_of(self, action: int) -> Step:
        return self._step_of.get(action) or (action,)

    def name(self, step: Step) -> str:
        return step_of(self.task.action_name(step[0]))

    def facts_of(self, variable: int) -> range:
        return range(self._first_fact[variable], self._first_fact[variable + 1])

    def literals(self, fact: int) -> list[str]:
        """Returns PDDL literals that together hold just where a basic fact does."""
        names = map(self.task.atom_name, self.facts_of(self.variable_of[fact]))
        return [name] if (name := self.task.atom_name(fact)) else [f"(not {n})" for n in names if n]

    def reasons(self, condition: Iterable[int], state: Facts) -> tuple[bool, list[int]]:
        """Returns whether a condition holds, and basic variables whose facts settle that."""
        variables = []
        for fact in condition:
            if (variable := self.variable_of[fact]) < len(state):
                holds, own = state[variable] == fact, [variable]
            else:
                ways = [self.reasons(body, state) for body in self._bodies.get(fact, ())]
                against = False, [each for _, some in ways for each in some]
                holds, own = next((way for way in ways if way[0]), against)
            if not holds:
                return False, own
            variables += own
        return True, variables

    def conditional(self, action: int) -> list[tuple[list[int], list[int]]]:
        task, first = self.task, self.task.first_conditional.items
        effects = range(first[action], first[action + 1])
        return [
            (task.conditional_condition.row(e), task.conditional_effect.row(e)) for e in effects
        ]

    def writes(self, action: int, state: Facts) -> Writes:
        self._meter.spend(3000)
        found = {self.variable_of[f]: (f, list[int]()) for f in self.task.effect.row(action)}
        for condition, facts in self.conditional(action):
            holds, reasons = self.reasons(condition, state)
            for fact in facts:
                variable = self.variable_of[fact]
                old, earlier = found.get(variable) or (state[variable], [variable])
                found[variable] = (fact, reasons) if holds else (old, earlier + reasons)
        return found

    def after(self, action: int, state: Facts) -> Facts:
        facts = list(state)
        for variable, (fact, _) in self.writes(action, state).items():
            facts[variable] = fact
        return tuple(facts)
