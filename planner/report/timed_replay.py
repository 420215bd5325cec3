"""A temporal plan run event by event, for its page."""

from collections.abc import Sequence
from fractions import Fraction

from planner.model.definitions import Problem
from planner.model.plan import Step
from planner.report.replay import Replay
from planner.run.budget import Budget
from planner.run.numbers import Rational, time_text
from planner.validation.semantics.operators import Changes
from planner.validation.time.events import Event, TimedProblem
from planner.validation.time.happenings import Happenings
from planner.validation.verdict import Cause, Fault


class TimedReplay:
    """Has a frame in `replay` for each event before the fault, if there is one.

    `rows` has the time and the text of each event. What fails is the row after the last frame.
    """

    def __init__(self, problem: Problem, steps: Sequence[Step], fault: Fault | None) -> None:
        self.timed = timed = TimedProblem(problem, None)
        own = (e for number, step in enumerate(steps, 1) for e in timed.events_of(number, step))
        self.events = timed.in_order(own)
        self.rows: list[tuple[Rational, str]] = [(each.time, _text(each)) for each in self.events]
        self._run = Happenings(timed, self.events, Budget().poll)
        self.replay = Replay(timed.prepared, self._run.state)
        if fault is None or fault.cause is Cause.GOAL:
            self._apply_until(None, False)
        elif fault.time is not None:
            self._apply_until(fault.time, fault.cause is Cause.INVARIANT)
            self._show(fault)
        else:
            step = steps[(fault.number or 0) - 1]
            time = Fraction(step.time or 0)
            self._apply_until(time, False)
            self.rows.insert(len(self.replay.frames), (time, str(step)))

    def _apply_until(self, limit: Rational | None, inclusive: bool) -> None:
        run, replay = self._run, self.replay
        for happening in run:
            time = happening[0].event.time
            if limit is not None and (time > limit if inclusive else time >= limit):
                return
            needs = []
            for effects in happening:
                with run.lasting(effects.event.duration):
                    needs.append(replay.parts_of(effects.event.action))
            for effects, parts in zip(happening, needs, strict=True):
                changes = Changes(effects.deletes, effects.adds)
                replay.record(parts, changes, run.new_values(effects))

    def _show(self, fault: Fault) -> None:
        """Puts what fails next in the rows."""
        assert fault.time is not None
        done = len(self.replay.frames)
        own = [n for n, each in enumerate(self.events) if each.number == fault.number]
        position = next((n for n in own if self.events[n].time == fault.time and n >= done), done)
        if fault.cause is Cause.INVARIANT:
            event = self.events[own[0]]
            action = self.timed.part(event.step, "all")
            self.rows.insert(done, (fault.time, f"{time_text(fault.time)}: during {event.step}"))
        else:
            event = self.events[position]
            action = event.action
            self.rows.insert(done, self.rows.pop(position))
        with self._run.lasting(event.duration):
            self.replay.blocked = self.replay.parts_of(action)


def _text(event: Event) -> str:
    return f"{time_text(event.time)}: {event.step.action if event.kind == 'timed' else event}"
