"""Describes a temporal stage to the search over plans, and turns its plans into timetables."""

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from itertools import chain
from math import ceil, inf, log10

from planner.grounding.expressions.forms import Linear
from planner.grounding.task.task import State
from planner.improvement.plan_search.routes import Routes
from planner.improvement.plan_search.search import PlanSearch, is_supported, weights_of
from planner.model.formulas import parenthesised
from planner.model.time import DurativeAction
from planner.solvers.job import Job
from planner.solvers.time.constants import (
    FIRST_SLOT,
    FOREVER,
    LAST,
    LONGEST_DURATION,
    ROWS_PER_BLOCK,
    TICKS_PER_UNIT,
    TIMED,
    WHOLE,
)
from planner.solvers.time.footprints import SLOTS_PER_RESOURCE, Resource
from planner.solvers.time.list_scheduling import ListScheduler
from planner.solvers.time.resources import Resources
from planner.solvers.time.scheduling import Plans, Scheduled, checked
from planner.solvers.time.shops import ShopStep, resequenced
from planner.solvers.time.stage import Stage
from planner.solvers.time.timetable import Timetable, events_of, timetable
from planner.solvers.time.timing import ticks
from planner.support.numbers import Rational
from planner.support.scheduler import for_work

Row = list[tuple[int, int]]
NoteLate = Callable[[Timetable | None], None]

_DIGITS_OF_A_RESOURCE = 10


def can_be_searched(stage: Stage) -> bool:
    """Returns whether each step is a whole action, and the metric adds up time and costs."""
    is_whole = stage.formulation.is_usual and not (
        stage.sequential.split or stage.timing.read_durations
    )
    return (
        is_whole
        and any(stage.valuation.lower_bound[:2])
        and stage.valuation.is_linear
        and is_supported(stage.context)
    )


def _shop_step(step: int, duration: int, slots: list[Row], uses: Row) -> ShopStep | None:
    """Returns a step as tabu search sees it, or None if it can share one of its resources."""
    if any(room >= amount for (_, amount), (_, room) in zip(uses[::2], uses[1::2], strict=True)):
        return None
    waits, marks = (frozenset(s for row in two for s, _ in row) for two in (slots[:2], slots[2:]))
    return ShopStep(step, duration, waits, marks, tuple(resource for resource, _ in uses[::2]))


class ScheduleSearch(PlanSearch):
    """The search over the plans of a stage.

    Unless there are deadlines, it leaves no gaps between events, so that a step fits a hole of
    just its length. The timetable then adds them.
    """

    def __init__(self, stage: Stage, job: Job) -> None:
        self._job, seed = job, job.request.seed
        self._stage, self._timing, self._table = stage, stage.timing, stage.timing.table
        task, meter = stage.context.task, stage.meter
        self._gap = self._table.gap if self._timing.timed_effects else 0
        self._resources = Resources(stage.sequential.temporal, meter.budget)
        self._has_inserted, self._old = False, set[int]()
        self._in_shop: dict[int, ShopStep | None] = {}  # each step that has been described
        self._twins: dict[int, list[ShopStep]] = {}
        self._slot_of: dict[int, int] = {}
        self._units: dict[object, tuple[int, Fraction]] = {}  # each resource's number and unit
        self._agent_of: dict[int, int] = {}
        self._owners: list[Resource] = []  # what the slots belong to, in their order
        self._touched: set[int] | None = None  # the variables of the step that is being described
        self._variable_of = {task.atom_name(f): v for f, v in enumerate(task.variable_of.tolist())}
        self._comparisons = set(task.numbers.fact_of.tolist() if task.numbers else ())
        self._first_deadlines = dict(self._deadlines(0))
        per_tick, per_cost, _ = stage.valuation.lower_bound
        durations, costs = stage.durations, task.cost.tolist()
        amounts = [per_tick * d + per_cost * c for d, c in zip(durations, costs, strict=True)]
        per_late_tick = meter.tuning.price_of_lateness * sum(amounts) / max(1, sum(durations))
        weights = per_tick, per_cost, per_late_tick, meter.tuning.share_of_agents_ends
        self._scheduler = ListScheduler(self, task.actions, self._gap, weights)
        super().__init__(
            stage.context, Routes(task, weights_of(amounts), meter), self._scheduler, seed
        )

    def describe(self, step: int) -> int:
        """Adds a step to the scheduler, and returns its number there."""
        table, (_, schema, objects) = self._table, self._timing.steps[step]
        self._meter.spend(20_000)
        block = ROWS_PER_BLOCK * table.block_of(step)
        self._touched = self._variables_of(step)
        rows = [self._slots((s, 0) for s in table.waits.row(block + row)) for row in (0, LAST)]
        for row in (0, LAST):
            rows.append(
                self._slots((m >> 1, self._gap * (m & 1)) for m in table.marks.row(block + row))
            )
        uses: Row = []
        if isinstance(schema.origin, DurativeAction):
            for resource, amount, room in self._resources.uses(
                schema.origin, self._timing.names_of(objects)
            ):
                uses += self._use(resource, amount, room)
        duration, terms = self._duration_of(step) if table.kind[step] == WHOLE else (0, [])
        fixed_at, deadlines = -1, []
        if is_timed := table.kind[step] == TIMED:
            fixed_at = table.timed_at.items[table.instance[step]]
            self._touched = None
            deadlines = self._slots(self._deadlines(table.instance[step] + 1))
        self._in_shop[step] = None if is_timed else _shop_step(step, duration, rows, uses)
        rows += [uses, terms, deadlines]
        is_helper = is_timed or table.is_helper[step] > 0
        is_new = not (is_helper or step in self._old)
        return self._scheduler.add_step(
            rows, duration, fixed_at, self._agent(step), is_helper, is_new
        )

    def _use(self, resource: object, amount: Rational, room: Rational) -> Row:
        """Returns a use in whole units of the resource, rounded so that no overlap is too much."""
        if resource not in self._units:
            digits = ceil(log10(ceil((amount + abs(Fraction(room))) * 10**30))) - 30
            self._units[resource] = (
                len(self._units),
                Fraction(10) ** (digits - _DIGITS_OF_A_RESOURCE),
            )
        number, unit = self._units[resource]
        most = 10 ** (_DIGITS_OF_A_RESOURCE + 4)
        return [
            (number, min(ceil(amount / unit), most)),
            (number, max(-1, min(room // unit, most))),
        ]

    def _slots(self, items: Iterator[tuple[int, int]]) -> Row:
        """Gives the table's slots the scheduler's numbers, and leaves out those of resources."""
        row = []
        for slot, amount in items:
            if (owner := (slot - FIRST_SLOT) // SLOTS_PER_RESOURCE) >= len(self._owners):
                self._owners = list(self._timing.slots.first_slot)
            if self._matters(self._owners[owner]):
                if slot not in self._slot_of:
                    self._slot_of[slot] = self._scheduler.add_slot(
                        self._first_deadlines.get(slot, FOREVER)
                    )
                row.append((self._slot_of[slot], amount))
        return row

    def _matters(self, owner: Resource) -> bool:
        """Returns False for a resource, and for an atom that a quantifier mentions to no effect."""
        name, is_function, objects = owner
        if is_function or self._touched is None:
            return (name, is_function) not in self._resources.names
        variable = self._variable_of.get(parenthesised(name, *self._timing.names_of(objects)))
        return (name, False) not in self._resources.names and variable in (None, *self._touched)

    def _variables_of(self, step: int) -> set[int] | None:
        """Returns the variables that a step reads or changes, or None if it may depend on more."""
        task, facts = self._context.task, self._context.task.precondition.row(step)
        variables = {
            task.variable_of.items[f]
            for f in facts + task.effect.row(step)
            if f not in self._comparisons
        }
        is_plain = task.first_conditional.items[step] == task.first_conditional.items[step + 1]
        return variables if is_plain and max(variables, default=-1) < task.basic_variables else None

    def _deadlines(self, row: int) -> Iterator[tuple[int, int]]:
        pairs, times = self._table.deadlines.row(row), self._table.timed_at.items
        for slot, effect in zip(pairs[::2], pairs[1::2], strict=True):
            yield slot, FOREVER if effect < 0 else times[effect]

    def _duration_of(self, step: int) -> tuple[int, Row]:
        """Returns a duration as a constant and terms, or FOREVER if it is not linear."""
        if (least := self._table.least[step]) >= 0:
            return least if least <= self._table.most[step] else -1, []
        form = self._timing.linear_duration(step)
        if not isinstance(form, Linear):
            return FOREVER, []
        terms = [(slot, round(weight * TICKS_PER_UNIT * 10**6)) for slot, weight in form.terms]
        if (
            any(abs(weight) > FOREVER for _, weight in terms)
            or not -(10**9) < form.constant < 10**9
        ):
            return FOREVER, []
        return round(form.constant * TICKS_PER_UNIT), terms

    def duration(self, state: State, step: int) -> int:
        return self._table.shortest if self._table.load_duration(state, step) else -1

    def _agent(self, step: int) -> int:
        task = self._context.task
        variables = (task.variable_of.items[fact] for fact in task.precondition.row(step))
        vehicle = next((each for each in variables if self._routes.is_vehicle[each]), None)
        return -1 if vehicle is None else self._agent_of.setdefault(vehicle, len(self._agent_of))

    def intensified(self, work: int) -> Iterator[None]:
        """Runs tabu search, if the only resources of the plan's steps are machines."""
        annealing, current = self.annealing, self.annealing.decoder.current
        steps, durations = current.steps.tolist(), current.duration.items
        order = sorted(range(len(steps)), key=annealing.measure.start_of)
        plan = [s._replace(duration=durations[k]) for k in order if (s := self._in_shop[steps[k]])]
        is_shop = len(plan) == len(steps) and any(each.machines for each in plan)
        is_short = all(each.duration < LONGEST_DURATION for each in plan)
        if is_shop and is_short and self._stage.valuation.lower_bound[0]:
            steps = yield from resequenced(plan, self._twins_of, work, self._meter)
            annealing.load(self._encoded(steps, keeps_moves=True), 0)

    def _twins_of(self, one: ShopStep) -> list[ShopStep]:
        """Returns the steps that differ from this one only in their machine and their duration."""
        task, least = self._context.task, self._table.least
        if one.step not in self._twins:
            effects, cost = task.effect.row(one.step), task.cost.items[one.step]
            rarest = min(map(self._routes.achievers.row, effects), key=len, default=[])
            self._meter.spend(300 * len(rarest))
            alike = [
                step
                for step in (rarest if len(one.machines) == 1 and least[one.step] >= 0 else ())
                if task.effect.row(step) == effects and task.cost.items[step] <= cost
            ]
            for step in alike:
                self._scheduler.number(step)
            self._twins[one.step] = [
                each
                for each in map(self._in_shop.get, alike)
                if each and each.is_twin_of(one) and 0 <= least[each.step] < LONGEST_DURATION
            ]
        return self._twins[one.step]

    def _inserted(self) -> Generator[None, None, bool]:
        has_plan = yield from self.insert_goals(self._by_urgency(), [])
        self._has_inserted = True
        return has_plan

    def _by_urgency(self) -> list[int]:
        deadlines, goals = self._stage.goal_deadlines, self._context.task.goal.tolist()
        return sorted(goals, key=lambda goal: deadlines.get(goal, FOREVER))

    def by_insertion(self, note_late: NoteLate) -> Plans:
        """Inserts the goals, the most urgent first, and anneals until no deadline is missed."""
        if (yield from self._inserted()):
            yield from self._until_on_time(note_late)
            yield self._best()

    def _until_on_time(self, note_late: NoteLate, is_mild: bool = False) -> Iterator[None]:
        annealing, noted = self.annealing, inf
        for slices, _ in enumerate(chain([False], self.improving(True, is_mild))):
            if annealing.best_value < inf:
                return
            if (
                slices % self._tuning.slices_between_reports == 0
                and annealing.lowest_energy < noted
            ):
                noted = annealing.lowest_energy
                if self._context.is_plan(annealing.best_steps):
                    note_late(next(filter(None, self._timetables()), None))
            yield None

    def mended(self, old: list[int], stability: float | None, note_late: NoteLate) -> Plans:
        """Keeps what it can of an old plan, inserts the other goals, and anneals for a while.

        Each step that the old plan does not have costs `stability`, or else as much as a mean one.
        """
        per_tick, per_cost, _ = self._stage.valuation.lower_bound
        durations, costs = self._stage.durations, self._context.task.cost.items
        mean = sum(per_tick * durations[s] + per_cost * costs[s] for s in old) / max(1, len(old))
        self._old = set(old)
        self._scheduler.per_new_step = (mean or 1) if stability is None else stability
        kept = self.keys_that_work([step for step in old if self._table.kind[step] != TIMED])
        if (yield from self.insert_goals(self._by_urgency(), kept, anywhere=True)):
            least, most = self._tuning.mending_work
            yield from for_work(self._until_on_time(note_late, True), most, self._meter)
            if self.annealing.best_value < inf:
                self.annealing.load(self.annealing.lowest_keys, 0)
                work = least if self._scheduler.per_new_step else most
                yield from (None for _ in for_work(self.improving(False, True), work, self._meter))
                yield self._best()

    def better_plans(self, plan: list[int], is_open_ended: bool) -> Plans:
        """Anneals from this plan, unless it knows a better one, or insertion soon gives one."""
        if not self._has_inserted:
            yield from for_work(self._inserted(), self._tuning.insertion_work, self._meter)
            self._has_inserted = True
        self.start_from(plan)
        if self.annealing.lowest_energy < inf:
            self.annealing.load(self.annealing.lowest_keys, 0)
            yield from (self._best() if news else None for news in self.improving(is_open_ended))

    def _best(self) -> Scheduled | None:
        steps, is_valid = self.annealing.best_steps, self.annealing.best_value < inf
        if not (is_valid and self._context.is_plan(steps)):
            return None
        return checked(self._stage, steps, self._timetables(), self._job)

    def _timetables(self) -> Iterator[Timetable | None]:
        """Yields schedules for the best plan: with its events in the order of their times, and then
        in that of its steps.
        """
        plan, starts, timing = self.annealing.best_steps, self.annealing.best_starts, self._timing
        gap = timing.conventions.gap
        events = list(events_of(timing, self._context, plan, [0] * len(plan), gap))
        times, position = {}, 0
        for event in events:
            if event.start is None and self._table.kind[event.step] == WHOLE:
                continue
            start, length = starts[position], ticks(event.links[0][1]) if event.start else 0
            length = (
                0 if length == self._table.gap and self._table.least[event.step] == 0 else length
            )
            times[event] = start + length, 0 if length else 1
            times[event.start or event] = start, 2 if length else 1
            position += 1
        yield timetable(timing, sorted(events, key=times.__getitem__), gap, self._meter)
        yield timetable(timing, events, gap, self._meter)
