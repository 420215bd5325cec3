"""Finds the events of a temporal plan that interfere, by the rule of Fox and Long (2003).

Two events are mutex if one changes an atom or a value that the other mentions, if one adds what the
other deletes, or if both update a fluent and not just by increases and decreases.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planner.model.traversal import ADDITIVE
from planner.validation.semantics.arithmetic import as_change
from planner.validation.semantics.facts import Fact
from planner.validation.time.events import Event
from planner.validation.time.happenings import Effects

READS, ADDS, DELETES, INCREASES, SETS = "reads", "adds", "deletes", "adjusts", "sets"
RIVALS = {
    READS: (ADDS, DELETES, INCREASES, SETS),
    ADDS: (READS, DELETES),
    DELETES: (READS, ADDS),
    INCREASES: (READS, SETS),
    SETS: (READS, INCREASES, SETS),
}


class Use(NamedTuple):
    """What an event does with an atom, or with a value in the form of `as_change`."""

    event: Event
    verb: str
    fact: Fact


def uses_of(effects: Effects, read: Iterable[Fact]) -> list[Use]:
    event = effects.event
    uses = [Use(event, READS, fact) for fact in read]
    uses += [Use(event, DELETES, fact) for fact in effects.deletes]
    uses += [Use(event, ADDS, fact) for fact in effects.adds]
    for each in effects.updates:
        verb = INCREASES if each.update.operation in ADDITIVE else SETS
        uses.append(Use(event, verb, as_change(each.fluent)))
    return uses


class UseHistory:
    """The last use of each kind of each fact, by a step and by a timed literal."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, Fact, bool], Use] = {}

    def rivals(self, uses: Iterable[Use]) -> Iterator[tuple[Use, Use]]:
        """Yields earlier uses that are mutex with these, each with the use that it is mutex with.

        Two timed literals are never rivals, since no plan could move them.
        """
        for use in uses:
            for verb in RIVALS[use.verb]:
                for by_step in (True, False) if use.event.number else (True,):
                    if earlier := self._last.get((verb, use.fact, by_step)):
                        yield earlier, use

    def record(self, uses: Iterable[Use]) -> None:
        for use in uses:
            self._last[use.verb, use.fact, use.event.number != 0] = use
