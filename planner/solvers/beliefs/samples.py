"""A classical task whose plans work for a few sample states (Grastien and Scala 2020).

The first sample is taken to be the true one (Brafman and Shani 2012). Another stops counting once
an observation has *refuted* it. An atom on which the samples can never differ is kept only once.
"""

from collections.abc import Iterator, Mapping, Sequence

from planner.grounding.task.assembly import Operator, binary_task
from planner.grounding.task.task import Task
from planner.solvers.beliefs.steps import Literals, Step, Steps
from planner.support.circuits import TRUE
from planner.support.records import NamedTuple

_ALWAYS, _NEVER = -1, -2  # in place of a fact


class Sample(NamedTuple):
    """TRUE or FALSE for each atom, and the outcomes of some steps, by their names.

    Any other step has its first outcome, or if the plan `may_choose`, the one that it chooses.
    """

    values: Sequence[int]
    outcomes: Mapping[str, int]


class SampleTask:
    """Action a of `task` stands for `steps[a]`."""

    def __init__(self, steps: Steps, samples: Sequence[Sample], may_choose: bool) -> None:
        self._rules, self._samples, self._has_sensing = steps.rules, samples, steps.has_sensing
        self._split = self._atoms_that_differ(steps)
        self._truths = [False] * len(samples)  # whether each is refuted
        self._variables: dict[tuple[int, int], int] = {}
        for atom in sorted(steps.written):
            for sample in self._copies(atom):
                self._variables[atom, sample] = len(self._truths)
                self._truths.append(samples[sample].values[atom] == TRUE)
        self._derived: dict[tuple[tuple[int, ...], ...], int] = {}
        self.steps, operators = list[Step](), list[Operator]()
        for step in steps.steps:
            if _NEVER not in (precondition := self._known(step.precondition)):
                for usual in range(len(step.outcomes) if may_choose else 1):
                    self.steps.append(step)
                    operators.append((precondition, *self._effects(step, usual)))
        goal = [self._any_of([]) if fact == _NEVER else fact for fact in self._known(steps.goal)]
        self.task: Task = binary_task(self._truths, list(self._derived), operators, goal)

    def _atoms_that_differ(self, steps: Steps) -> set[int]:
        first, *others = self._samples
        split = {
            a for each in others for a, value in enumerate(each.values) if value != first.values[a]
        }
        split.update(a for step in steps.steps if len(step.outcomes) > 1 for a in step.writes)
        links: list[tuple[Literals, Literals]] = [
            (body, [2 * head]) for head, bodies in steps.rules.items() for body in bodies
        ]
        links += [
            pair for step in steps.steps for each in step.outcomes for pair in each if pair[0]
        ]
        readers: dict[int, list[Literals]] = {}
        for condition, effects in links:
            for literal in condition:
                readers.setdefault(literal >> 1, []).append(effects)
        waiting = list(split)
        for atom in waiting:
            new = {literal >> 1 for effects in readers.get(atom, ()) for literal in effects} - split
            split |= new
            waiting += new
        return split

    def _copies(self, atom: int) -> range:
        return range(len(self._samples) if atom in self._split else 1)

    def _fact(self, literal: int, sample: int) -> int:
        atom = literal >> 1
        if atom in self._rules:
            return self._any_of([self._facts(body, sample) for body in self._rules[atom]])
        variable = self._variables.get((atom, sample if atom in self._split else 0))
        if variable is None:
            return (
                _ALWAYS if (self._samples[sample].values[atom] == TRUE) != literal & 1 else _NEVER
            )
        return 2 * variable + 1 - (literal & 1)

    def _facts(self, literals: Literals, sample: int) -> list[int]:
        return [fact for each in literals if (fact := self._fact(each, sample)) != _ALWAYS]

    def _any_of(self, bodies: list[list[int]]) -> int:
        possible = tuple(tuple(body) for body in bodies if _NEVER not in body)
        if () in possible:
            return _ALWAYS
        if len(possible) == 1 == len(possible[0]):
            return possible[0][0]
        return 2 * (len(self._truths) + self._derived.setdefault(possible, len(self._derived))) + 1

    def _known(self, literals: Literals) -> list[int]:
        """Returns the facts which say that these hold in each sample that is not refuted."""
        facts = self._facts(literals, 0)
        for literal in literals if _NEVER not in facts else ():
            for sample in self._copies(literal >> 1)[1:]:
                own = self._facts([literal], sample)
                facts += (
                    [self._any_of([own, [2 * sample + 1]])] if self._has_sensing and own else own
                )
        return facts

    def _effects(
        self, step: Step, usual: int
    ) -> tuple[list[int], list[tuple[list[int], list[int]]]]:
        sure, conditional = set[int](), list[tuple[list[int], int]]()
        for condition, fact in (*self._changes(step, usual), *self._refutations(step)):
            if not condition:
                sure.add(fact)
            elif _NEVER not in condition:
                conditional.append((condition, fact))
        conditional.sort(key=lambda pair: pair[1] & 1)
        kept = [(condition, [fact]) for condition, fact in conditional if fact | 1 not in sure]
        return [fact for fact in sure if fact & 1 or fact + 1 not in sure], kept

    def _changes(self, step: Step, usual: int) -> Iterator[tuple[list[int], int]]:
        for number in range(1 if self._split.isdisjoint(step.writes) else len(self._samples)):
            for condition, effects in step.outcomes[
                self._samples[number].outcomes.get(step.name, usual)
            ]:
                facts = self._facts(condition, number)
                own = (each for each in effects if not number or each >> 1 in self._split)
                yield from ((facts, self._fact(literal, number)) for literal in own)

    def _refutations(self, step: Step) -> Iterator[tuple[list[int], int]]:
        for atom in step.observed:
            for sample in self._copies(atom)[1:]:
                for literal in (2 * atom, 2 * atom + 1):
                    yield (
                        self._facts([literal], 0) + self._facts([literal ^ 1], sample),
                        2 * sample + 1,
                    )
