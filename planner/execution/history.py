"""Writes down what has happened in an execution, as a task and a plan for the checker."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from planner.execution.revisions import instances_of
from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.formulas import And, Atom, Comparison, Effect, Exists, Forall, Formula, Or
from planner.model.plan import Step
from planner.model.results import plan_text
from planner.model.time import DurationBound, DurativeAction, TimedEffect
from planner.model.traversal import substitute, with_parts
from planner.support.numbers import Rational, exact_cost
from planner.transforms.constraints.formulas import Instances
from planner.transforms.later_start import with_own_texts


class History:
    """The steps that have happened, and the changes that no step has made.

    In its task any duration is allowed. A step that failed or still runs is an action with
    "-unfinished" after its name, which has only the start. Any other change is a timed literal, or
    in a task without time, an action whose name begins with "observed-".
    """

    def __init__(self, problem: Problem) -> None:
        self.first = problem  # with the objects and the timed literals that have been added
        self._steps: list[Step] = []
        self._observed: dict[str, Action] = {}
        self._running = dict(enumerate(problem.running, 1))

    def __copy__(self) -> "History":
        other = History(self.first)
        other._steps, other._observed, other._running = (
            [*self._steps],
            self._observed,
            {**self._running},
        )
        return other

    def add_step(
        self, number: int, step: Step, start: Rational, end: Rational, is_whole: bool
    ) -> None:
        if number < 0 and is_whole:
            self._running[-number] = self._running[-number]._replace(end=Fraction(end))
        elif number < 0:
            del self._running[-number]
        else:
            name = step.action if is_whole else self._unfinished(step.action)
            self._steps.append(
                Step(name, step.arguments, step.span, Fraction(start), Fraction(end - start))
            )

    def add_changes(self, time: Rational, effects: list[Effect]) -> None:
        first, span = self.first, self.first.span
        if first.is_temporal:
            timed = (TimedEffect(span, Fraction(time), each) for each in effects)
            self.first = replace(first, timed_effects=(*first.timed_effects, *timed))
        elif effects:
            name = self._unused(f"observed-{len(self._observed) + 1}")
            self._observed[name] = Action(span, name, (), And(span, ()), tuple(effects), ())
            self._steps.append(Step(name, (), span, Fraction(time), Fraction(0)))

    def _unused(self, name: str) -> str:
        while name in self.first.domain.actions or name in self.first.domain.durative_actions:
            name += "-x"
        return name

    def _unfinished(self, action: str) -> str:
        return self._unused(f"{action}-unfinished")

    def written(self, present: Problem) -> tuple[Problem, str]:
        """Returns the task, with the aims of the present one, and the text of the plan."""
        first, domain = self.first, self.first.domain
        durative, used = {}, {step.action for step in self._steps}
        for name, action in domain.durative_actions.items():
            durative[name] = replace(
                action, bounds=(DurationBound(action.span, ">=", Fraction(0), False),)
            )
            if (other := self._unfinished(name)) in used:
                durative[other] = _only_start(durative[name], other)
        constants = first.objects if self._observed else domain.constants
        actions = {**domain.actions, **self._observed}
        domain = replace(domain, constants=constants, actions=actions, durative_actions=durative)
        goal, constraints = present.goal, tuple(present.all_constraints)
        if first.objects.keys() != present.objects.keys():
            instances = Instances(present, lambda: None)
            goal = _over(instances, goal)
            constraints = tuple(
                replace(each, formulas=tuple(_over(instances, f) for f in each.formulas))
                for constraint in constraints
                for each in instances_of(constraint, instances)
            )
        problem = replace(
            first,
            domain=replace(domain, constraints=()),
            goal=goal,
            constraints=constraints,
            preferences=present.preferences,
            metric=present.metric,
            timed_effects=tuple(sorted(first.timed_effects, key=lambda each: each.time)),
            running=tuple(self._running.values()),
        )
        steps = sorted(self._steps, key=lambda step: step.time or 0)
        times = (
            [exact_cost(Fraction(step.time or 0)) for step in steps] if first.is_temporal else None
        )
        durations = [exact_cost(Fraction(step.duration or 0)) for step in steps]
        return with_own_texts(problem), plan_text(
            list(map(str, steps)), times, None, None, durations
        )


def _over(instances: Instances, formula: Formula) -> Formula:
    """Writes out the quantifiers, so that they leave out the objects that have been withdrawn."""
    if isinstance(formula, Atom | Comparison):
        return formula
    if not isinstance(formula, Exists | Forall):
        return with_parts(formula, partial(_over, instances))
    bodies = (substitute(formula.body, each) for each in instances.bindings(formula.variables, {}))
    kind = Or if isinstance(formula, Exists) else And
    return kind(formula.span, tuple(_over(instances, each) for each in bodies))


def _only_start(action: DurativeAction, name: str) -> DurativeAction:
    nothing = And(action.span, ())
    end = replace(action.end, name=name, precondition=nothing, effects=())
    start = replace(action.start, name=name)
    return replace(action, name=name, start=start, invariant=nothing, end=end, spanning=())
