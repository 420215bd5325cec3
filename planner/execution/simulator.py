"""The library's simulator for a task with time, constraints or preferences."""

import re
from collections.abc import Set
from dataclasses import replace
from fractions import Fraction

from planner.analysis.inspection.text_states import TextStates
from planner.execution.world import Underway, World
from planner.model.definitions import Problem
from planner.model.formulas import DURATION, Atom, Comparison, Formula
from planner.model.plan import Step
from planner.model.traversal import terms_read, unconstrained, with_signed_leaves
from planner.parsing.changes import words_of
from planner.support.numbers import Rational, simplest, time_text
from planner.transforms.constraints.formulas import FALSE, TRUE
from planner.validation.constraints.monitor import Memory
from planner.validation.explain.advice import Advice
from planner.validation.semantics.facts import as_pddl
from planner.validation.time.happenings import Effects

WAIT = "(:wait)"

_NUMBER = r"\d{1,100}(?:\.\d{1,100})?"
_NOW = re.compile(rf"\(:now ({_NUMBER})\)")
_RUNNING = re.compile(rf"\(:running (\([^()]+\)) ({_NUMBER}) ({_NUMBER})(?: \d+)?\)")
_MEMORY = re.compile(rf"\(:(met|broken|stopped|since ({_NUMBER})) (\(.*\))\)")
_LASTING = re.compile(rf"(.*?)\s*\[\s*({_NUMBER})\s*\]\s*")


class TimedStates:
    """Simulates a problem on states of text, as `TextStates` does, with a few further entries.

    Those are the time, as in "(:now 5)", each running step with its start and its end, and what a
    constraint remembers. A durative action only starts. "(:wait)" goes on to the next end or timed
    literal. Events follow each other at once, with no gap.
    """

    def __init__(self, problem: Problem) -> None:
        self._world = World(problem)
        self._is_timed, self._durative = problem.is_temporal, problem.domain.durative_actions
        self._has_clock = self._is_timed or any(
            i.ground.times for i in self._world.obligations.instances
        )
        self._atoms = TextStates(
            _without_durations(unconstrained(self._world.timed.prepared.problem))
        )
        while self._world.coming and self._world.coming[0].time <= self._world.since:
            self._world.occur(self._world.coming[0])
        self.initial = self._written(self._world)

    def applicable(self, entries: Set[str]) -> list[str]:
        world, actions = self.read(entries), []
        names = [*self._world.problem.domain.actions, *self._durative]
        for instance in self._atoms.simulation.permitted(world.state, names):
            if not self._obstacles(world.copy(), as_pddl(instance), None):
                actions.append(as_pddl(instance))
        return actions + [WAIT] * (not self._obstacles(world, WAIT, None))

    def apply(self, entries: Set[str], action: str) -> frozenset[str]:
        world, lasting = self.read(entries), _LASTING.fullmatch(action)
        text, duration = (lasting[1], _number(lasting[2])) if lasting else (action, None)
        name, *objects = words_of(text)
        prepared = world.timed.prepared
        if (text := as_pddl((name, *objects))) != WAIT and not prepared.ground_action(
            name, tuple(objects)
        ):
            raise ValueError(
                f"{action} is malformed: {Advice(prepared).for_malformed(name, tuple(objects))}"
            )
        if obstacles := self._obstacles(world, text, duration):
            raise ValueError(f"{action} cannot be applied: it needs {' and '.join(obstacles)}")
        return self._written(world)

    def is_goal(self, entries: Set[str]) -> bool:
        if (world := self.read(entries)).running:
            return False
        while world.coming:
            world.occur(world.coming[0])
        is_met = world.obligations.are_met(world.memories, world.state, world.since)
        return is_met and world.timed.prepared.goal.holds(world.state)

    def _obstacles(self, world: World, action: str, duration: Rational | None) -> list[str]:
        """Applies an action to a world. If it cannot, it returns what is lacking."""
        if unmet := self._wait(world) if action == WAIT else self._begin(world, action, duration):
            return unmet
        spoilt = [part for each in world.running.values() for part in each.spoilt_by]
        memories = world.obligations.after(world.memories, world.state, world.since, world.since)
        return [f"to keep {each}" for each in (*spoilt, *world.obligations.broken(memories))]

    def _begin(self, world: World, action: str, wanted: Rational | None) -> list[str]:
        name, *objects = words_of(action)
        time = world.since if self._is_timed else world.since + 1
        step, duration = Step(name, tuple(objects), world.problem.span, Fraction(time)), Fraction(0)
        if name in self._durative:
            if isinstance(fitting := world.fitting_duration(step, wanted), str):
                return [fitting]
            if wanted not in (None, fitting):
                return [f"the duration {time_text(fitting)}"]
            duration = Fraction(fitting)
        number = 1 + max(world.running, default=0)
        event = world.timed.events_of(max(1, number), step._replace(duration=duration))[0]
        if not (unmet := world.unmet(event.action, event.duration)):
            world.occur(event)
        return unmet

    def _wait(self, world: World) -> list[str]:
        """Lets the next events happen: the ends and the timed literals of one time."""
        ends = [world.timed.events_of(n, each.start.step)[1] for n, each in world.running.items()]
        if not (events := [*ends, *world.coming[:1]]):
            return ["a running step or a timed literal to wait for"]
        due = [each for each in events if each.time == min(each.time for each in events)]
        unmet = [part for each in due for part in world.unmet(each.action, each.duration)]
        for event in () if unmet else due:
            world.occur(event)
        return unmet

    def read(self, entries: Set[str]) -> World:
        world, more = self._world.copy(), {each for each in entries if each.startswith("(:")}
        world.state, world.running, memories = self._atoms.read(entries - more), {}, {}
        for entry in sorted(more):
            if now := _NOW.fullmatch(entry):
                world.since = _number(now[1])
            elif running := _RUNNING.fullmatch(entry):
                self._add_running(world, *running.groups())
            elif memory := _MEMORY.fullmatch(entry):
                memories[memory[3]] = _memory(memory[1], memory[2])
            else:
                raise ValueError(f"{entry} is not an entry of a state")
        world.memories = memories
        world.coming = [each for each in world.coming if each.time > world.since]
        return world

    def _add_running(self, world: World, action: str, start: str, end: str) -> None:
        (name, *objects), length = words_of(action), Fraction(end) - Fraction(start)
        step = Step(name, tuple(objects), world.problem.span, Fraction(start), length)
        if len(events := world.timed.events_of(len(world.running) + 1, step)) != 2:
            raise ValueError(f"{action} is no durative action of this task")
        world.running[events[0].number] = Underway(events[0], Effects(0, events[1], {}, {}, []))

    def remaining(self, entries: Set[str]) -> Problem:
        """Returns the task that goes on from a state."""
        world = self.read(entries)
        ends = {n: each.start.time + each.start.duration for n, each in world.running.items()}
        return world.remaining(world.since, ends)

    def _written(self, world: World) -> frozenset[str]:
        more = {f"(:now {time_text(world.since * self._has_clock)})"}
        for start, *_ in world.running.values():
            times = " ".join(map(time_text, (start.time, start.time + start.duration)))
            entry = f"(:running {start.step} {times}"
            more.add(entry + (f" {len(more)})" if f"{entry})" in more else ")"))
        for text, memory in world.memories.items():
            more.add(f"(:{self._word_for(memory)} {text})")
        return self._atoms.written(world.state) | more

    def _word_for(self, memory: Memory | None) -> str:
        if memory is None or memory.is_met or memory.has_stopped:
            return "broken" if memory is None else "met" if memory.is_met else "stopped"
        return f"since {time_text((memory.since or 0) * self._has_clock)}"


def _without_durations(problem: Problem) -> Problem:
    """Drops the conditions on `?duration`, which has no value until a step is chosen."""

    def leaf(part: Atom | Comparison, truth: bool) -> Formula:
        is_free = isinstance(part, Comparison) and any(
            t.function == DURATION for t in terms_read(part)
        )
        return (TRUE if truth else FALSE) if is_free else part

    actions = {
        name: replace(action, precondition=with_signed_leaves(action.precondition, leaf))
        for name, action in problem.domain.actions.items()
    }
    return replace(problem, domain=replace(problem.domain, actions=actions))


def _memory(word: str, since: str | None) -> Memory | None:
    if since is not None:
        return Memory(_number(since))
    return {"met": Memory(is_met=True), "stopped": Memory(0, has_stopped=True)}.get(word)


def _number(text: str) -> Rational:
    return simplest(Fraction(text))
