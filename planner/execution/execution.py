"""The execution of a plan, as the library offers it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from itertools import count
from threading import Event as Signal
from typing import Any, Generic, Protocol, Self, TypeVar

from planner.analysis.inspection.progression import entries_of
from planner.execution.forecast import Break
from planner.execution.progress import Progress
from planner.execution.replanning import Proposal, proposal
from planner.execution.results import Outlook, Replanning, ScheduledStep
from planner.execution.revisions import (
    observed_effects,
    with_effects_made,
    with_other_goals,
    without_constraints,
    without_objects,
)
from planner.model.definitions import Problem
from planner.model.formulas import Delete, conjuncts
from planner.model.plan import Plan, Step
from planner.model.results import plan_text
from planner.model.source import Source
from planner.model.time import SEPARATION
from planner.parsing.changes import (
    Entry,
    Number,
    Objects,
    Timed,
    Values,
    changed,
    time_of,
    timed_effects,
)
from planner.solving.repair import matched
from planner.support.budget import Budget
from planner.support.limits import byte_count, seconds
from planner.support.meter import Meter
from planner.support.numbers import Cost, Rational, exact_cost, simplest, time_text
from planner.validation.checker import Checker
from planner.validation.time.events import Event

_ROUNDING = Fraction(1, 10**6)  # a report may be so much before `now`, as floats can be
_MOST_NAMED = 5

Goals = str | Iterable[Entry]
_Report = tuple[str, tuple[Any, ...]]  # the name of a method, and what it was given


class _Task(Protocol):
    @property
    def _problem(self) -> Problem: ...

    def _with(self, problem: Problem) -> Self: ...


Task = TypeVar("Task", bound=_Task)


class Execution(Generic[Task]):
    """Follows a plan while it runs. `LoadedTask.execute` makes one.

    A report has a `time` on the task's clock, which is `now` if it is left out. A report that is
    refused changes nothing but that clock. Only one thread may use an execution at a time.
    """

    def __init__(self, task: Task, steps: Iterable[Step]) -> None:
        self._task, self._first = task, [(s.action, s.arguments, s.time, s.duration) for s in steps]
        self._progress = Progress(task._problem, (self._step(*each) for each in self._first))
        self._log: list[_Report] = []
        self._has_lost_goals = False

    def _step(self, action: str, arguments: tuple[str, ...], time: Any, duration: Any) -> Step:
        return Step(action, arguments, self._task._problem.span, time, duration)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles the task, the first plan and the reports, which are then taken again."""
        return _unpickled, (self._task, self._first, self._log)

    @property
    def now(self) -> Cost:
        return exact_cost(self._progress.now)

    @property
    def state(self) -> frozenset[str]:
        """All the atoms that are true now, and the values."""
        return frozenset(entries_of(self._progress.world.state))

    @property
    def running(self) -> list[ScheduledStep]:
        progress = self._progress
        return [self._shown(e) for e in progress.events if e.number in progress.begun]

    @property
    def pending(self) -> list[ScheduledStep]:
        """The steps that have not started, by the times at which they are now expected to."""
        self._progress.forecast()
        return sorted(map(self._shown, self._progress.pending()), key=lambda each: each.start or 0)

    @property
    def text(self) -> str:
        """The pending steps as a plan for `task`."""
        steps = self.pending
        times = [each.start or 0 for each in steps] if self._progress.is_timed else None
        durations = [each.duration or 0 for each in steps]
        return plan_text([each.action for each in steps], times, None, None, durations)

    @property
    def task(self) -> Task:
        """What is left to do, as a task of its own."""
        return self._task._with(self._remaining())

    @property
    def is_done(self) -> bool:
        """Whether no step is left, and the goal is reached."""
        return self._has_only_to_wait() and not self._progress.world.unmet_goals()

    def _has_only_to_wait(self) -> bool:
        return not any(each.number for each in self._progress.events) and self.outlook().works

    def ready(self) -> list[ScheduledStep]:
        """Returns the steps that may start now. Ask again after each report."""
        limit = self._progress.now + SEPARATION
        return [self._shown(event) for time, event in self._free() if time <= limit]

    @property
    def next_start(self) -> Cost | None:
        """When the wait is over for a step, or for the goal, that waits only for the clock."""
        limit = self._progress.now + SEPARATION
        later = [time for time, _ in self._free(timed_too=True) if time > limit]
        if self._has_only_to_wait() and not self.is_done:
            later = [each.time for each in self._progress.world.coming]
        return exact_cost(min(later)) if later else None

    def _free(self, timed_too: bool = False) -> Iterator[tuple[Rational, Event]]:
        progress = self._progress
        forecast, breaks = progress.forecast()
        broken = {each.number for each in breaks}
        for event in progress.pending():
            key = event.number, event.kind
            if event.number not in broken and forecast.is_free(key, timed_too):
                yield (forecast.time_of(key) or 0) if progress.is_timed else 0, event

    def _shown(self, event: Event) -> ScheduledStep:
        progress, number = self._progress, event.number
        if not progress.is_timed:
            return ScheduledStep(number, str(event.step), None, None)
        start, duration = progress.expected(event)
        return ScheduledStep(number, str(event.step), exact_cost(start), exact_cost(duration))

    def _report(self, name: str, time: Number | None, *given: Any) -> Any:
        """Moves the clock, takes a report, and keeps it for pickling."""
        now = self._progress.now if time is None else simplest(time_of(time))
        if now < self._progress.now - _ROUNDING:
            raise ValueError(f"the time is {time_text(self._progress.now)} already, and not {time}")
        self._progress.advance(now)
        self._log.append(("advance", (now,)))
        result = getattr(self, f"_{name}")(*given)
        self._log.append((name, given))
        return result

    def _advance(self, time: Rational) -> None:
        self._progress.advance(time)

    def advance(self, time: Number) -> None:
        """Reports that time has passed. A step that is overdue is taken to end at once."""
        self._report("nothing", time)

    def _nothing(self) -> None:
        pass

    def started(self, step: ScheduledStep | int, time: Number | None = None) -> None:
        """Reports that a step has started. It raises ValueError if its conditions are false."""
        self._report("started", time, _number_of(step))

    def _started(self, number: int) -> None:
        event = self._event_of(number, is_running=False)
        if unmet := self._progress.world.unmet(event.action, event.duration):
            raise ValueError(f"{_name(event)} cannot start: it needs {' and '.join(unmet)}")
        self._progress.start(event)

    def delayed(self, step: ScheduledStep | int, end: Number, time: Number | None = None) -> None:
        """Reports when a running step is now expected to end."""
        self._report("delayed", time, _number_of(step), simplest(time_of(end)))

    def _delayed(self, number: int, end: Rational) -> None:
        self._progress.expect(self._event_of(number, is_running=True).number, end)

    def ended(self, step: ScheduledStep | int, time: Number | None = None) -> bool:
        """Reports that a step has ended, and returns True if it has had its effects.

        If a condition was false, as after a deadline, the step counts as failed.
        """
        return not self._report("ended", time, _number_of(step))

    def _ended(self, number: int) -> list[str]:
        return self._progress.end(self._event_of(number, is_running=True))

    def failed(self, step: ScheduledStep | int, time: Number | None = None) -> None:
        """Reports that a step has failed. What its start did is taken back."""
        self._report("failed", time, _number_of(step))

    def _failed(self, number: int) -> None:
        self._progress.fail(self._event_of(number, is_running=None))

    def _event_of(self, number: int, is_running: bool | None) -> Event:
        if not number or (event := self._progress.event_of(number)) is None:
            raise ValueError(f"step {number} is over, or is no step of the plan")
        has_begun = number in self._progress.begun
        if is_running is (not has_begun) and (has_begun or event.kind == "start"):
            raise ValueError(
                f"{_name(event)} has {'started already' if has_begun else 'not started'}"
            )
        return event

    def observe(
        self,
        time: Number | None = None,
        *,
        true: Iterable[Entry] = (),
        false: Iterable[Entry] = (),
        values: Values | None = None,
    ) -> None:
        """Reports atoms that are seen to be true or false, and values."""
        self._report("observe", time, _listed(true), _listed(false), dict(values or {}))

    def _observe(self, true: list[Entry], false: list[Entry], values: Values) -> None:
        self._progress.observe(observed_effects(self._progress.world.problem, true, false, values))

    def add(
        self,
        time: Number | None = None,
        *,
        objects: Objects = (),
        true: Iterable[Entry] = (),
        values: Values | None = None,
        goals: Goals = (),
        timed: Timed = (),
    ) -> None:
        """Adds objects, the atoms and values that come with them, goals and timed literals."""
        objects = dict(objects) if isinstance(objects, Mapping) else _listed(objects)
        self._report(
            "add", time, objects, _listed(true), dict(values or {}), _listed(goals), _listed(timed)
        )

    def _add(
        self, objects: Objects, true: list[Entry], values: Values, goals: Goals, timed: Timed
    ) -> None:
        progress, history = self._progress, self._progress.history
        problem = with_other_goals(
            changed(progress.world.as_it_stands(), objects=objects)[0], goals, ()
        )
        effects, more = (
            observed_effects(problem, true, (), values),
            timed_effects(problem, timed, progress.now),
        )
        coming = tuple(sorted([*problem.timed_effects, *more], key=lambda each: each.time))
        history.first = replace(
            history.first,
            objects={**history.first.objects, **problem.objects},
            timed_effects=(*history.first.timed_effects, *more),
        )
        progress.redefine(
            with_effects_made(replace(problem, timed_effects=coming), effects), effects
        )

    def withdraw(
        self,
        time: Number | None = None,
        *,
        goals: Goals = (),
        objects: Iterable[str] = (),
        timed: Timed = (),
    ) -> None:
        """Withdraws goals or constraints, timed literals, and objects with all that names them."""
        self._report("withdraw", time, _listed(goals), _listed(objects), _listed(timed))

    def _withdraw(self, goals: Goals, objects: list[str], timed: Timed) -> None:
        progress, history, names = (
            self._progress,
            self._progress.history,
            {n.lower() for n in objects},
        )
        problem = progress.world.as_it_stands()
        for name in sorted(
            names.difference(problem.objects) | names.intersection(problem.domain.constants)
        ):
            raise ValueError(f"`{name}` is no object of the problem")
        problem, goals = without_constraints(problem, list(goals))
        goal = with_other_goals(problem, (), goals).goal
        gone = timed_effects(problem, timed, progress.now)
        for _ in (each for each in gone if each not in problem.timed_effects):
            raise ValueError("a timed literal that is to be withdrawn is not among those to come")
        for event in [each for each in progress.events if names.intersection(each.step.arguments)]:
            if progress.event_of(event.number):
                progress.fail(event)
        before = progress.world.as_it_stands()
        coming = tuple(each for each in before.timed_effects if each not in gone)
        problem = replace(before, domain=problem.domain, constraints=problem.constraints)
        problem = without_objects(replace(problem, goal=goal, timed_effects=coming), names)
        left = tuple(each for each in history.first.timed_effects if each not in gone)
        history.first = replace(history.first, timed_effects=left)
        self._has_lost_goals |= not set(conjuncts(before.goal)) <= set(conjuncts(problem.goal))
        kept = set(problem.init)
        progress.redefine(problem, [Delete(a.span, a) for a in before.init if a not in kept])

    def outlook(self) -> Outlook:
        """Says whether the rest of the plan still works, and if not, what breaks."""
        progress = self._progress
        forecast, breaks = progress.forecast()
        if breaks:
            return self._broken(breaks[0])
        if progress.world.problem.is_constrained:
            checker = Checker(self._remaining())
            if broken := self._broken_constraints():
                return Outlook(
                    False, f"The constraint {broken[0]} has been broken.", unmet=(*broken,)
                )
            verdict = checker.check(Plan(tuple(self._old_steps().values())), Budget())
            if verdict.reason == "constraint":
                return Outlook(False, verdict.message, unmet=tuple(verdict.unsatisfied))
        makespan = exact_cost(max(forecast.makespan(), progress.now)) if progress.is_timed else None
        return Outlook(True, "The rest of the plan works.", makespan)

    def _broken_constraints(self) -> list[str]:
        progress = self._progress
        world = progress.world
        return world.broken_constraints(progress.now if progress.is_timed else world.since)

    def _broken(self, fault: Break) -> Outlook:
        number, kind, unmet, deadline, late_by = fault
        lacks = " and ".join(unmet[:_MOST_NAMED]) + " and more" * (len(unmet) > _MOST_NAMED)
        if not number or (event := self._progress.event_of(number)) is None:
            return Outlook(False, f"The plan no longer reaches {lacks}.", unmet=tuple(unmet))
        verb, step = "end" if kind == "end" else "start", self._shown(event)
        if deadline is None or late_by is None:
            message = f"{_name(event).capitalize()} cannot {verb}: it needs {lacks}."
            return Outlook(False, message, None, step, tuple(unmet))
        message = (
            f"{_name(event).capitalize()} is {time_text(late_by)} too late for {lacks}, which it"
            f" needs by {time_text(deadline)}."
        )
        return Outlook(
            False, message, None, step, tuple(unmet), exact_cost(deadline), exact_cost(late_by)
        )

    def _remaining(self) -> Problem:
        """Returns the task from now on. A running step that cannot end counts as failed."""
        progress = self._progress
        world, doomed = (
            progress.world.copy(),
            {each.number for each in progress.forecast()[1] if each.kind == "end"},
        )
        now, ends = (
            progress.now if progress.is_timed else world.since,
            progress.running_ends(),
        )
        for event in (each for each in progress.events if each.number in progress.begun):
            now += not progress.is_timed
            if event.kind == "instant" and not world.unmet(event.action):
                world.occur(event._replace(time=now))
            elif event.kind == "end" and event.number in doomed:
                world.occur(event._replace(time=now), world.running[event.number].undo)
                del ends[event.number]
        return world.remaining(now, ends)

    def _old_steps(self) -> dict[int, Step]:
        steps = {each.number: each.step for each in self._progress.pending()}
        if not self._progress.is_timed:
            return {number: step._replace(time=None) for number, step in steps.items()}
        return {
            number: steps[number]._replace(
                time=Fraction(start or 0), duration=Fraction(duration or 0)
            )
            for number, _, start, duration in self.pending
        }

    def replan(
        self,
        *,
        stability: float | None = None,
        time_limit: float | str | None = None,
        memory_limit: int | str | None = None,
        cancel: Signal | None = None,
    ) -> Replanning:
        """Makes the rest of the plan work again, and changes as little of it as it can.

        `stability` is what each new step costs, in the units of the metric. If it is given, a plan
        that still works is changed too where that pays.
        """
        if stability is not None and not 0 <= stability < math.inf:
            raise ValueError(f"`stability` is a number from 0 up, and not {stability!r}")
        meter = Meter(Budget(seconds(time_limit), byte_count(memory_limit), cancel))
        progress, works = self._progress, self.outlook().works
        lost = [ScheduledStep(n, str(step), None, None) for n, step in progress.lost.items()]
        if works and stability is None and not self._has_lost_goals:
            self._keep()
            return Replanning("solved", "The plan still works.", [], lost, [])
        old, shown = self._old_steps(), {each.number: each for each in self.pending}
        again = {n: s._replace(time=Fraction(progress.now)) for n, s in progress.lost.items()}
        old = {
            n: s if progress.is_timed else s._replace(time=None) for n, s in (again | old).items()
        }
        found = proposal(self._remaining(), list(old.values()), stability, meter)
        if found.steps is None and works:
            self._keep()
            return Replanning("solved", f"The plan still works. {found.message}", [], lost, [])
        if found.steps is None:
            return self._without_plan(found)
        origins, fresh = (
            matched(list(map(str, found.steps)), {n: old[n] for n in shown}),
            count(progress.numbers + 1),
        )
        steps = {
            origin or next(fresh): step for origin, step in zip(origins, found.steps, strict=True)
        }
        plain = {n: (s.action, s.arguments, s.time, s.duration) for n, s in steps.items()}
        self._report("follow", None, plain)
        added = [each for each in self.pending if each.number not in shown]
        dropped = lost + [each for number, each in shown.items() if number not in steps]
        kept = len(steps) - len(added)
        message = f"Steps kept: {kept}. Added: {len(added)}. Dropped: {len(dropped)}."
        return Replanning("solved", f"{found.message} {message}".lstrip(), added, dropped, [])

    def _without_plan(self, found: Proposal) -> Replanning:
        """Blames constraints, if no goal is lost: those that are broken, or that would be."""
        lost, message, late = found.lost, found.message, found.late
        if not lost and self._progress.world.obligations.instances:
            steps = list(self._old_steps().values())
            if late is not None:
                text = plan_text(late.plan, late.times, None, None, late.durations)
                steps = list(Checker(self._remaining()).read(Source("<plan>", text)).steps)
            if lost := self._broken_constraints() or self._progress.constraints_broken_by(steps):
                message = f"No plan was found that keeps the constraint {lost[0]}."
        return Replanning(found.status, message, [], [], lost, late)

    def _keep(self) -> None:
        self._report("follow", None, None)

    def _follow(self, steps: dict[int, tuple[Any, ...]] | None) -> None:
        self._has_lost_goals, self._progress.lost = False, {}
        if steps is not None:
            self._progress.follow({number: self._step(*each) for number, each in steps.items()})

    def history(self) -> tuple[Task, str]:
        """Returns what has happened, as a task and the text of a plan that can be validated.

        That task allows any duration, and has the failures and the observations as they came.
        """
        progress, history = self._progress, copy(self._progress.history)
        for number, (start, *_) in progress.world.running.items():
            if number > 0:
                history.add_step(
                    number,
                    start.step,
                    start.time,
                    max(progress.now, progress.stamp),
                    is_whole=False,
                )
        problem, text = history.written(progress.world.problem)
        return self._task._with(problem), text


def _number_of(step: ScheduledStep | int) -> int:
    if not isinstance(step, ScheduledStep | int):
        raise TypeError("a step is one that the execution has given, or its number")
    return step if isinstance(step, int) else step.number


def _listed(given: Any) -> list[Any]:
    """Returns a collection as a list, in an order that repeats. A lone string is one item."""
    if isinstance(given, str):
        return [given]
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)


def _name(event: Event) -> str:
    return f"step {event.number}, {event.step},"


def _unpickled(task: Task, first: list[tuple[Any, ...]], log: list[_Report]) -> Execution[Task]:
    span = task._problem.span
    execution = Execution(
        task, (Step(name, objects, span, *rest) for name, objects, *rest in first)
    )
    for name, given in log:
        getattr(execution, f"_{name}")(*given)
    execution._log = list(log)
    return execution
