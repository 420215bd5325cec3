"""Grounds a temporal problem into activities, in a way that loses no plan."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm

from planner.grounding.datalog.database import Objects
from planner.grounding.expressions.fluents import TIME
from planner.grounding.expressions.forms import Linear, value_of
from planner.grounding.propositional.task import PropositionalTask
from planner.model.actions import Action, HelperAction
from planner.model.definitions import Problem
from planner.model.formulas import parenthesised
from planner.model.time import DurativeAction, TimedEffect
from planner.solvers.time.timing import DurationForms
from planner.solvers.time.valuation import metric_form
from planner.support.meter import Meter
from planner.support.numbers import Rational, simplest
from planner.transforms.time.durations import without_duration
from planner.transforms.time.sequential import SequentialProblem, StepSchema

Literals = frozenset[int]


@dataclass(eq=False)
class Part:
    """The start, the invariant or the end of an activity. It needs one of its `conditions`.

    It `sets` some literals for sure, and `may_set` those and the ones of its conditional effects.
    `steps` has what it adds to each fluent, or None if that is not the same in every state.
    """

    conditions: list[Literals] = field(default_factory=list)
    sets: set[int] = field(default_factory=set)
    may_set: set[int] = field(default_factory=set)
    steps: dict[int, Rational | None] = field(default_factory=dict)

    @cached_property
    def needs(self) -> Literals:
        """The literals that all its conditions have."""
        return frozenset.intersection(*self.conditions or [frozenset()])


@dataclass(eq=False)
class Activity:
    """A ground action or a timed effect. If it takes no time, its start has all that it does."""

    name: str
    origin: DurativeAction | Action | TimedEffect
    start: Part = field(default_factory=Part)
    invariant: Part = field(default_factory=Part)
    end: Part = field(default_factory=Part)
    least: Rational = 0  # the bounds on its duration that are the same in every state
    most: Rational | None = None
    varies: bool = False  # whether there are other bounds too

    @property
    def time(self) -> Fraction | None:
        """When it happens, if it is a timed effect."""
        return self.origin.time if isinstance(self.origin, TimedEffect) else None

    @property
    def counts(self) -> bool:
        """Whether it counts for the makespan."""
        first = getattr(self.origin, "start", self.origin)
        return not isinstance(first, HelperAction | TimedEffect)


def common_divisor(numbers: list[Rational]) -> Fraction:
    """Returns the greatest number of which all these are multiples, or 1 if they are all 0."""
    distinct = set(numbers)
    unit = lcm(*(each.denominator for each in distinct))
    return Fraction(gcd(*(int(each * unit) for each in distinct)) or unit, unit)


class Activities:
    """The activities that can be reached if deletes are ignored, over the grounder's literals.

    `rules` has the bodies that derive each derived literal, and `setters` the activities that may
    make a literal true. `goal` is None if it is false in every state.
    """

    def __init__(self, problem: Problem, meter: Meter) -> None:
        self.problem, self.meter = problem, meter
        self._sequential = SequentialProblem(_with_instant_variants(problem), "all")
        self._task = task = PropositionalTask(self._sequential.problem, meter)
        self._durations = DurationForms(self._sequential, task)
        self.fluents, self.name_of = self._durations.fluents, task.atoms.name
        self.inequality_of = task.comparisons.inequality_of if task.comparisons else {}
        self.initial = {2 * atom + 1 - n for atom, n in enumerate(task.atoms.initial.tolist())}
        names = enumerate(task.atoms.predicates)
        added = {number for number, name in names if name not in problem.domain.predicates}
        self._bookkeeping = {
            2 * atom + sign
            for atom, predicate in enumerate(task.atoms.predicate.tolist())
            if predicate in added
            for sign in (0, 1)
        }
        self.goal = None if task.goal is None else frozenset(task.goal) - self._bookkeeping
        self.rules: dict[int, list[Literals]] = {}
        self.all = [each for each in self._activities() if _is_possible(each)]
        self.setters = defaultdict[int, list[Activity]](list)
        self.updaters = defaultdict[int, list[Activity]](list)
        for each in self.all:
            for literal in each.start.may_set | each.end.may_set:
                self.setters[literal].append(each)
            for fluent in each.start.steps | each.end.steps:
                self.updaters[fluent].append(each)

    def _activities(self) -> Iterator[Activity]:
        task, operators = self._task, self._task.operators
        found: dict[tuple[str, Objects], Activity] = {}
        parts: dict[int, Part] = {}
        for operator, owner in enumerate(operators.owner.tolist()):
            if not task.pruning.fires[operator]:
                continue
            self.meter.spend(4000)
            condition = frozenset(operators.condition.row(operator))
            if owner < 0:
                self.rules.setdefault(operators.effect.row(operator)[0], []).append(condition)
                continue
            if owner == operator:
                parts[operator] = self._part_for(operator, found)
                parts[operator].conditions.append(condition - self._bookkeeping)
            if owner != operator or len(parts[operator].conditions) == 1:
                self._add_effects(parts[owner], operator, owner == operator or not condition)
        for part in parts.values():
            part.sets -= {literal + 1 for literal in part.sets if not literal & 1}
            part.may_set -= {literal + 1 for literal in part.sets if not literal & 1}
            part.sets -= {literal + 1 for literal in part.may_set if not literal & 1}
        yield from found.values()

    def _part_for(self, operator: int, found: dict[tuple[str, Objects], Activity]) -> Part:
        task = self._task
        name, objects = task.schema_of(operator).action_name, task.binding_of(operator).values()
        schema = self._sequential.schemas[name]
        if (key := (schema.variant or name, tuple(objects))) not in found:
            action = "" if isinstance(schema.origin, TimedEffect) else schema.origin.name
            names = (task.database.object_names[each] for each in objects)
            found[key] = Activity(parenthesised(action.partition(" ")[0], *names), schema.origin)
            found[key].most = None if schema.variant else 0
        activity = found[key]
        self._limit_duration(activity, name, schema, key[1])
        return {"guard": activity.invariant, "end": activity.end}.get(schema.kind, activity.start)

    def _limit_duration(
        self, activity: Activity, name: str, schema: StepSchema, objects: Objects
    ) -> None:
        for relation, form in self._durations.of(name, objects) if schema.bounds else ():
            if not isinstance(form, Linear) or form.terms:
                activity.varies = True
                continue
            if relation != "<=":
                activity.least = max(activity.least, form.constant)
            if relation != ">=" and (activity.most is None or form.constant < activity.most):
                activity.most = form.constant

    def _add_effects(self, part: Part, operator: int, is_sure: bool) -> None:
        operators = self._task.operators
        effects = set(operators.effect.row(operator)) - self._bookkeeping
        part.may_set |= effects
        part.sets |= effects if is_sure else set()
        table = self.fluents.updates.get(self._task.schema_of(operator))
        for update in table[operators.row.items[operator]] if table else ():
            before, step = part.steps.get(update.fluent, 0), update.fixed_step
            if before is None or step is None or not is_sure:
                part.steps[update.fluent] = None
            elif step:
                part.steps[update.fluent] = before + step

    @cached_property
    def grain(self) -> Fraction:
        """All durations that are known, and all times of timed effects, are multiples of this."""
        times = [(each.least, each.most or 0, each.time or 0) for each in self.all]
        return common_divisor([time for own in times for time in own])

    def costs(self) -> "Costs | None":
        """Returns the metric as costs, or None if it is no such sum, or falls as time passes."""
        form = metric_form(self.problem, self.fluents, self._task.program.objects)
        if not isinstance(form, Linear):
            return None
        form = form.times(-1 if self.problem.metric and self.problem.metric.maximises else 1)
        start = value_of(form, lambda fluent: 0 if fluent == TIME else self.fluents.initial[fluent])
        weights, costs = dict(form.terms), dict.fromkeys(self.all, Fraction(0))
        per_time = weights.pop(TIME, 0)
        for fluent, weight in weights.items():
            for each in self.updaters[fluent]:
                for step in (each.start.steps.get(fluent, 0), each.end.steps.get(fluent, 0)):
                    if step is None:
                        return None
                    costs[each] += weight * step
        if start is None or per_time < 0:
            return None
        return Costs(start, per_time, {each: simplest(cost) for each, cost in costs.items()})


@dataclass
class Costs:
    """A plan's value, where lower is better, is `start`, plus `per_time` for each unit of its
    makespan, plus the cost `of` each of its activities.
    """

    start: Rational
    per_time: Rational
    of: dict[Activity, Rational]


def _is_possible(activity: Activity) -> bool:
    return bool(activity.end.conditions) or not isinstance(activity.origin, DurativeAction)


def _with_instant_variants(problem: Problem) -> Problem:
    """Adds a variant of each action that may last 0, since its invariant then need not hold."""
    actions = dict(problem.domain.durative_actions)
    for variant in filter(None, map(without_duration, list(actions.values()))):
        name = f"{variant.name} at once"
        actions[name] = replace(variant, name=name)
    return replace(problem, domain=replace(problem.domain, durative_actions=actions))
