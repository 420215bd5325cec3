"""Finds the smallest shift in time of one step that removes a fault, by trying candidates."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from planner.support.numbers import Rational, time_text
from planner.validation.semantics.facts import Fact
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.time.events import Event, TimedProblem
from planner.validation.time.happenings import Effects, Happenings
from planner.validation.time.mutexes import Use, UseHistory, uses_of

_MOST_EVENTS_TRIED = 100_000
_FEWEST_TRIES = 4


class _Shift(NamedTuple):
    """A shift of one step. Shifts sort by size, then by the step's `rank`, then later first."""

    size: Rational
    rank: int
    is_earlier: bool
    step: int

    def __str__(self) -> str:
        way = "earlier" if self.is_earlier else "later"
        return f"step {self.step} at least {time_text(self.size)} {way}"


class ShiftFinder:
    """Looks for a shift of one of the `steps`, after which none of them has a fault on the `facts`.

    The steps after `last` are left out. They may have to move too, but that is a later fault.
    """

    def __init__(
        self,
        timed: TimedProblem,
        events: Sequence[Event],
        steps: Sequence[int],
        facts: Collection[Fact],
        last: int,
        poll: Callable[[], None],
    ) -> None:
        self._timed, self._steps, self._facts, self._poll = timed, steps, facts, poll
        self._events = [each for each in events if 0 < each.number <= last]

    def advice(self) -> str:
        """Returns a sentence, or "" if there are too many shifts to try."""
        shifts, size = (
            sorted(set(self._candidates())),
            len(self._events) + len(self._timed.timed_events),
        )
        tried = shifts[: max(_FEWEST_TRIES, _MOST_EVENTS_TRIED // size)]
        best = next(filter(self._mends, tried), None)
        if best is None:
            return "" if len(tried) < len(shifts) else "No shift of one step mends that."
        equals = [each for each in tried if each.size == best.size and each.step != best.step]
        others = [each for each in equals if self._mends(each)][:1]
        return f"Start {', or '.join(map(str, [best, *others]))}."

    def _uses(self, effects: Effects) -> list[Use]:
        uses = uses_of(effects, self._timed.read_by(effects.event, self._poll))
        return [use for use in uses if use.fact in self._facts]

    def _candidates(self) -> Iterator[_Shift]:
        """Yields the shifts that put a step's start or end at, or one gap from, a related event."""
        run = Happenings(self._timed, self._timed.in_order(self._events), self._poll)
        anchors, gap = [], self._timed.advised_gap
        for effects in (each for happening in run for each in happening):
            if effects.event.number in self._steps or self._uses(effects):
                anchors.append(effects.event)
            run.apply_if_defined(effects)
        for rank, step in enumerate(self._steps):
            own = [each.time for each in self._events if each.number == step]
            for anchor in (each.time for each in anchors if each.number != step):
                for change in (anchor - time + side for time in own for side in (-gap, 0, gap)):
                    if change and own[0] + change >= self._timed.now:
                        yield _Shift(max(change, -change), rank, change < 0, step)

    def _mends(self, shift: _Shift) -> bool:
        timed, change = self._timed, -shift.size if shift.is_earlier else shift.size
        events = [e._replace(time=e.time + change * (e.number == shift.step)) for e in self._events]
        run, history = Happenings(timed, timed.in_order(events), self._poll), UseHistory()
        running: dict[int, Event] = {}
        for happening in run:
            own = [each.event for each in happening if each.event.number in self._steps]
            if any(self._fails(run, event, event.action) for event in own):
                return False
            for effects in happening:
                uses = self._uses(effects)
                if any(
                    self._clash(earlier.event, effects.event) for earlier, _ in history.rivals(uses)
                ):
                    return False
                history.record(uses)
                run.apply_if_defined(effects)
            running |= {event.number: event for event in own}
            for start in (each for each in running.values() if each.kind == "start"):
                if self._fails(run, start, timed.part(start.step, "all")):
                    return False
        return True

    def _clash(self, earlier: Event, later: Event) -> bool:
        gap = later.time - earlier.time
        is_own = earlier.number in self._steps or later.number in self._steps
        return is_own and (gap == 0 or gap < self._timed.least_gap)

    def _fails(self, run: Happenings, event: Event, part: GroundAction) -> bool:
        written, binding = part.operator.action.precondition, part.precondition.binding
        with run.lasting(event.duration):
            unmet = unmet_parts(written, binding, run.state, self._timed.prepared.objects)
        mentioned = (self._timed.under(formula, self._poll) for formula, _ in unmet)
        return any(fact in self._facts for facts in mentioned for fact in facts)
