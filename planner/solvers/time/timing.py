"""Computes the durations and the footprints of the steps of a ground sequential task."""

from collections.abc import Container, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, pairwise

from planner.grounding.datalog.conditions import Scope
from planner.grounding.datalog.database import Objects
from planner.grounding.expressions.fluents import NumericFluents
from planner.grounding.expressions.forms import Form, Linear, fluents_in, value_of
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.task import State, Task
from planner.model.actions import Action, HelperAction
from planner.model.formulas import And, parenthesised
from planner.model.time import Conventions, DurativeAction, TimedEffect
from planner.model.traversal import function_terms
from planner.solvers.time.constants import (
    END,
    FOREVER,
    GUARD,
    INSTANT,
    LONGEST_DURATION,
    LONGEST_WAIT,
    START,
    TICKS_PER_UNIT,
    TIMED,
    WHOLE,
)
from planner.solvers.time.footprints import (
    HOLD,
    READ,
    TO_ADD,
    TO_HOLD,
    Footprint,
    Footprints,
    Slots,
    marks_of,
    waits_of,
)
from planner.solvers.time.step_table import StepTable
from planner.support.containers.arrays import IntList, Rows
from planner.support.numbers import Rational
from planner.transforms.time.durations import reads_duration
from planner.transforms.time.sequential import SequentialProblem, StepSchema, chains

_KINDS = {
    "whole": WHOLE,
    "start": START,
    "end": END,
    "guard": GUARD,
    "instant": INSTANT,
    "timed": TIMED,
}
_SHORT = Fraction(1, 100)

Bounds = tuple[Rational, Rational | None]  # on a duration; None is no bound


def ticks(duration: Rational) -> int:
    """Returns a duration in ticks. Of a very long one, only the order of magnitude is kept."""
    exact = round(duration * TICKS_PER_UNIT)
    return min(exact, LONGEST_DURATION + exact.bit_length() * TICKS_PER_UNIT * 10**4)


def moments(times: Iterable[Fraction]) -> dict[Fraction, int]:
    """Returns each time in ticks. A very long wait between two is cut short, so none overflows."""
    exact = {time: round(time * TICKS_PER_UNIT) for time in sorted(times)}
    waits = [later - earlier for earlier, later in pairwise([0, *exact.values()])]
    longest = LONGEST_WAIT
    while sum(min(wait, longest) for wait in waits) > 20 * LONGEST_WAIT:
        longest //= 2
    return dict(zip(exact, accumulate(min(wait, longest) for wait in waits), strict=True))


def places_of(duration: Rational) -> int:
    """Returns the decimals that a duration needs, where they matter: six, or more if it is tiny."""
    places = 6
    while 0 < duration * 10**places < 100:
        places += 1
    return places


def rounded(duration: Rational, is_read: bool) -> Rational:
    """Returns the duration to print: to six decimals if that is exact or matters, else three."""
    if TICKS_PER_UNIT % duration.denominator == 0:
        return duration
    return round(Fraction(duration), places_of(duration) if is_read or duration < _SHORT else 3)


class DurationForms:
    """The bounds on the duration of each operator, as forms over the numeric fluents."""

    def __init__(self, sequential: SequentialProblem, propositional: PropositionalTask) -> None:
        self._sequential, self._propositional = sequential, propositional
        program, comparisons = propositional.program, propositional.comparisons
        self.fluents = (
            comparisons.fluents
            if comparisons
            else NumericFluents(sequential.problem, program, propositional.database)
        )
        self._bounds = {}
        for name, schema in sequential.schemas.items():
            parameters = sequential.problem.domain.actions[name].parameters
            scope, variables = Scope(program.objects, {}, {}).declare(parameters)
            quantities = [(b.relation, scope.quantity(b.expression)) for b in schema.bounds]
            free = {v for _, q in quantities if not isinstance(q, Fraction) for v in q.free}
            self._bounds[name] = quantities, [(n, v) for n, v in enumerate(variables) if v in free]
        self._forms: dict[tuple[str, Objects], tuple[tuple[str, Form], ...]] = {}

    def of(self, name: str, objects: Objects) -> tuple[tuple[str, Form], ...]:
        quantities, used = self._bounds[name]
        key = name, tuple([objects[position] for position, _ in used])
        if key not in self._forms:
            self._propositional.database.meter.spend(2000)
            binding = {variable: objects[position] for position, variable in used}
            self._forms[key] = tuple((r, self.fluents.form(q, binding)) for r, q in quantities)
        return self._forms[key]

    def fluents_read(self) -> Iterator[int]:
        changing = {
            change.target.predicate
            for s in self._propositional.program.schemas
            for change in s.changes
        }
        for schema in self._propositional.program.schemas:
            own = self._sequential.schemas.get(schema.action_name)
            if own and schema.parent is None and _reads_any(own, changing):
                for objects in self._propositional.database.all_rows(schema.name):
                    for _, form in self.of(schema.action_name, objects):
                        yield from fluents_in(form)


def _reads_any(schema: StepSchema, functions: Container[str]) -> bool:
    terms = function_terms(*(bound.expression for bound in schema.bounds))
    return any(term.function in functions for term in terms)


class Timing:
    """Fills in the `table` of a task, and describes a step when the table asks for it.

    `is_exact` becomes false if the table may forbid a valid schedule: for example if a long wait
    was shortened, or events were ordered for a conditional effect that might not take place.
    `moments` has the times of the timed effects in ticks.
    """

    def __init__(
        self,
        sequential: SequentialProblem,
        propositional: PropositionalTask,
        durations: DurationForms,
        task: Task,
        conventions: Conventions,
    ) -> None:
        self.sequential, self.task, self.conventions = sequential, task, conventions
        self.timed_effects = sequential.temporal.timed_effects
        self.moments = moments(each.time for each in self.timed_effects)
        self.is_exact = all(n == round(time * TICKS_PER_UNIT) for time, n in self.moments.items())
        gap = max(1, ticks(conventions.gap)) if conventions.gap else 0
        self.table = StepTable(task, self, gap, conventions.printed)
        self._propositional, self._durations = propositional, durations
        self._database = propositional.database
        self._footprints = Footprints(
            sequential.temporal, propositional.program.objects, conventions.allows_double_effects
        )
        self.slots = Slots(sequential.temporal, self._footprints, self._database)
        self._lifted: dict[int, Footprint] = {}  # by the identity of an action
        self._blocks: dict[tuple[str, Objects], int] = {}
        actions = sequential.temporal.domain.durative_actions
        self.read_durations = {name for name, each in actions.items() if reads_duration(each)}
        self.steps = list(self._steps())
        self._fill_table()
        self._fill_deadlines()

    def _steps(self) -> Iterator[tuple[str, StepSchema, Objects]]:
        """Yields for each step the name of its action, its schema and its arguments."""
        operators, schemas = self._propositional.operators, self._propositional.program.schemas
        numbers, rows = operators.schema.tolist(), operators.row.tolist()
        known = [
            (
                s.action_name,
                self.sequential.schemas.get(s.action_name),
                self._database.tables[s.name],
            )
            for s in schemas
        ]
        for operator in self.task.sources.tolist():
            self._database.meter.spend(300)
            name, schema, table = known[numbers[operator]]
            assert schema is not None
            yield name, schema, table.row(rows[operator])

    def _fill_table(self) -> None:
        table, instances, guards = self.table, dict[tuple[str, Objects], int](), list[list[int]]()
        numbers = {id(each): number for number, each in enumerate(self.timed_effects)}
        fixed: dict[int, tuple[int, int]] = {}
        for step, (name, schema, objects) in enumerate(self.steps):
            self._database.meter.spend(300)
            table.kind[step] = kind = _KINDS[schema.kind]
            table.is_helper[step] = isinstance(
                getattr(schema.origin, "start", schema.origin), HelperAction
            )
            if kind == TIMED:
                table.instance[step] = numbers[id(schema.origin)]
            elif kind in (START, END, GUARD):
                table.instance[step] = number = instances.setdefault(
                    (schema.variant, objects), len(guards)
                )
                guards += [[]] if number == len(guards) else []
                guards[number] += [step] if kind == GUARD else []
            if schema.bounds:
                forms = self._durations.of(name, objects)
                if id(forms) not in fixed:
                    varies = any(True for _, form in forms for _ in fluents_in(form))
                    fixed[id(forms)] = (-1, FOREVER) if varies else self.bounds(None, step)
                table.least[step], table.most[step] = fixed[id(forms)]
            elif kind in (WHOLE, START):
                table.least[step] = table.gap
        table.guards = Rows(guards)
        table.is_guarded = IntList(
            f"guard of {name}" in self.sequential.schemas for name, _ in instances
        )

    def _fill_deadlines(self) -> None:
        numbers = {id(each): number for number, each in enumerate(self.timed_effects)}
        rows: list[list[int]] = [[] for _ in range(len(numbers) + 1)]
        for timed in self.timed_effects:
            self.table.timed_at.push(self.moments[timed.time])
        for chain in chains(self.sequential.temporal).values():
            first = self.first_slot_of(chain[0])
            upcoming = dict.fromkeys(range(first + TO_ADD, first + TO_HOLD), -1)
            for timed in reversed(chain):
                rows[numbers[id(timed)] + 1] = [n for pair in upcoming.items() for n in pair]
                upcoming |= dict.fromkeys(waits_of(self.uses_of(timed)), numbers[id(timed)])
            rows[0] += [n for pair in upcoming.items() for n in pair]
        self.table.deadlines = Rows(rows)
        for step, (_, schema, _) in enumerate(self.steps if self.timed_effects else ()):
            if isinstance(schema.origin, TimedEffect):
                first = self.first_slot_of(schema.origin)
                for slot in range(first + TO_ADD, first + TO_HOLD):
                    self.table.timed_steps.setdefault(slot, []).append(step)
        self._note_new_slots()

    def first_slot_of(self, timed: TimedEffect) -> int:
        return next(iter(self.uses_of(timed)))[1]

    def uses_of(self, timed: TimedEffect) -> set[tuple[int, int]]:
        action = Action(timed.span, "", (), And(timed.span, ()), (timed.effect,), ())
        return self.slots.ground(self._footprints.of(action).first, {})

    def exact_bounds(self, state: State | None, step: int, gap: Fraction) -> Bounds | None:
        """Returns the bounds that a step sets on the duration, or None if one is undefined.

        A duration that the planner chooses is at least the gap.
        """
        name, schema, objects = self.steps[step]
        numbers = self.task.numbers
        values = (
            partial(numbers.exact.value, state)
            if numbers
            else self._durations.fluents.initial.__getitem__
        )
        lower, upper = list[Rational](), list[Rational]()
        forms = self._durations.of(name, objects)
        for relation, form in forms:
            if (value := value_of(form, values)) is None:
                return None
            lower += [value] if relation != "<=" else []
            upper += [value] if relation != ">=" else []
        is_chosen = schema.kind != "end" and all(relation != "=" for relation, _ in forms)
        least = min([gap, *upper]) if is_chosen else 0
        return max(0, least, *lower), min(upper, default=None)

    def bounds(self, state: State | None, step: int) -> tuple[int, int]:
        """Returns the least and the greatest duration in ticks, or (1, 0) if none fits."""
        self._database.meter.spend(3000)
        exact, origin = (
            self.exact_bounds(state, step, self.conventions.gap),
            self.steps[step][1].origin,
        )
        if exact is None or (exact[1] is not None and exact[1] < exact[0]):
            return 1, 0
        assert isinstance(origin, DurativeAction)
        is_read = origin.name in self.read_durations or not self.conventions.printed
        least, most = (None if each is None else rounded(each, is_read) for each in exact)
        longest = LONGEST_DURATION if most is None else ticks(most)
        return ticks(least or 0), longest if longest < LONGEST_DURATION else FOREVER

    def linear_duration(self, step: int) -> Linear | None:
        """Returns a step's duration over the slots of a state, if it is a linear form of them."""
        name, _, objects = self.steps[step]
        [(relation, form), *others] = self._durations.of(name, objects)
        return None if others or relation != "=" else self.task.numbers.exact.over_slots(form)

    def names_of(self, objects: Objects) -> list[str]:
        return [self._database.object_names[each] for each in objects]

    def describe(self, step: int) -> int:
        """Returns the block of a step. The parts of a split action share one."""
        name, schema, objects = self.steps[step]
        key = schema.variant or name, objects
        if key not in self._blocks:
            origin = schema.origin
            if isinstance(origin, TimedEffect):
                marks = [marks_of(self.uses_of(origin)), set(), set(), set()]
                self._blocks[key] = self.table.add_block([set()] * 4, marks, 0)
            else:
                self._blocks[key] = self._add_block(
                    origin, objects, schema.kind in ("start", "end")
                )
            self._note_new_slots()
        return self._blocks[key]

    def footprint(self, action: Action | DurativeAction) -> Footprint:
        if id(action) not in self._lifted:
            self._lifted[id(action)] = self._footprints.of(action)
        return self._lifted[id(action)]

    def _add_block(self, action: Action | DurativeAction, objects: Objects, is_split: bool) -> int:
        footprint, slots = self.footprint(action), self.slots
        binding = {each.name: value for each, value in zip(action.parameters, objects, strict=True)}
        first, during, last = (
            slots.ground(uses, binding)
            for uses in (footprint.first, footprint.during, footprint.last)
        )
        watched = {use for use in during if use[0] in (READ, HOLD)}
        kept = during - watched
        self.is_exact &= not any(use.is_conditional for use in (*footprint.first, *footprint.last))
        waits = [waits_of(first | during), waits_of(last | watched), set(), waits_of(watched)]
        marks = [
            marks_of(first | watched),
            marks_of(last | during),
            marks_of(kept),
            marks_of(watched),
        ]
        if isinstance(action, DurativeAction) and not self.conventions.allows_self_overlap:
            own = slots.of((f"running {action.name}", False, objects))
            waits[0].add(own)
            marks[1].add(2 * own + 1)
        anchor, slots.count = slots.count, slots.count + is_split
        return self.table.add_block(waits, marks, anchor)

    def _note_new_slots(self) -> None:
        """Tells the table of the slots that have been numbered since the last call."""
        atoms, table, task = self._propositional.atoms, self.table, self.task
        for resource in self.slots.new:
            predicate, is_function, objects = resource
            row = (
                None
                if is_function or predicate not in atoms.first
                else self._database.row_of(predicate, objects)
            )
            if (
                row is not None
                and (fact := self._fact_of.get(atoms.first[predicate] + row)) is not None
            ):
                table.slot_of[fact] = self.slots.first_slot[resource] + TO_HOLD
                variable = task.variable_of.items[fact]
                none = task.first_fact.items[variable]
                if task.first_fact.items[variable + 1] == none + 2 and not task.is_atom.items[none]:
                    table.slot_of[none] = table.slot_of[fact]
        self.slots.new.clear()
        table.slots = self.slots.count

    @cached_property
    def _fact_of(self) -> dict[int, int]:
        return {atom: fact for fact, atom in enumerate(self.task.atom_of.tolist())}

    def name_of(self, step: int) -> str:
        _, schema, objects = self.steps[step]
        assert not isinstance(schema.origin, TimedEffect)
        return parenthesised(schema.origin.name, *(self._database.object_names[o] for o in objects))

    def instance_of(
        self, step: int
    ) -> tuple[DurativeAction | Action | TimedEffect, Mapping[str, str]]:
        """Returns what a step stands for, and the names of the objects for its parameters."""
        _, schema, objects = self.steps[step]
        parameters = () if isinstance(schema.origin, TimedEffect) else schema.origin.parameters
        names = (self._database.object_names[each] for each in objects)
        return schema.origin, {p.name: name for p, name in zip(parameters, names, strict=True)}

    def running_facts(self) -> Iterator[tuple[int, int]]:
        """Yields each start, with the fact that says that its action runs."""
        atoms = self._propositional.atoms
        for step, (_, schema, objects) in enumerate(self.steps):
            if schema.kind == "start":
                predicate = f"running {schema.variant}"
                row = self._database.row_of(predicate, objects)
                assert row is not None
                yield step, self._fact_of[atoms.first[predicate] + row]
