"""Partial-order planning with causal links, as in SNLP (McAllester and Rosenblitt 1991)."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from planner.grounding.task.strips import StripsTask, holds, mutex_pair
from planner.model.solutions import GaveUp
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream

_START, _FINISH = 0, 1


class Link(NamedTuple):
    """A causal link: `producer` gives a literal to `consumer`, and no step between undoes it."""

    producer: int
    literal: int
    consumer: int


class PartialPlan(NamedTuple):
    """Steps 0 and 1 are Start and Finish. `later[s]` has a bit for each step that comes after s.

    `open` has each precondition with no link yet, and its step. `story` has the refinements.
    """

    actions: tuple[int, ...]
    later: tuple[int, ...]
    links: tuple[Link, ...]
    open: tuple[tuple[int, int], ...]
    story: tuple[str, ...]

    def precedes(self, one: int, other: int) -> bool:
        return bool(self.later[one] >> other & 1)

    def ordered(self, one: int, other: int) -> "PartialPlan | None":
        """Returns the plan with one step before the other, or None if that makes a cycle."""
        if one == other or self.precedes(other, one):
            return None
        after = self.later[other] | 1 << other
        later = (
            bits | after if s == one or bits >> one & 1 else bits
            for s, bits in enumerate(self.later)
        )
        return self._replace(later=tuple(later))


class PartialOrder:
    """Refines the partial plan with the fewest steps and open conditions, until one has no flaw.

    A flaw is a threat to a link, or else the open condition with the fewest ways to meet it.
    Partial plans are endless, so it gives up after a fixed number.
    """

    def __init__(self, context: SearchContext, strips: StripsTask) -> None:
        self._strips, self._meter, self._action_name = (
            strips,
            context.meter,
            context.task.action_name,
        )
        usable = [not mutex_pair(set(a.preconditions), strips.groups_of) for a in strips.actions]
        self._achievers = [[a for a in actions if usable[a]] for actions in strips.achievers]

    def run(self) -> Stream:
        wanted = tuple((literal, _FINISH) for literal in self._strips.goal)
        queue, numbers = (
            [(0, 0, PartialPlan((-1, -1), (1 << _FINISH, 0), (), wanted, ()))],
            count(1),
        )
        for _ in range(self._meter.tuning.most_partial_plans):
            if not queue:
                yield SearchResult(
                    None, reason="Every partial plan has a flaw that cannot be mended."
                )
                return
            plan = heapq.heappop(queue)[2]
            self._meter.expanded += 1
            self._meter.spend(2000 + 100 * len(plan.actions) * len(plan.links))
            if (refinements := self._refinements(plan)) is None:
                yield SearchResult(self._finished(plan))
                return
            for each in refinements:
                self._meter.generated += 1
                unmet = sum(not any(self._producers(each, *need)) for need in each.open)
                heapq.heappush(queue, (len(each.actions) + unmet, -next(numbers), each))
            yield None
        most = self._meter.tuning.most_partial_plans
        raise GaveUp(f"Partial-order planning gave up after {most:,} partial plans.")

    def _gives(self, plan: PartialPlan, step: int, literal: int) -> bool:
        if step in (_START, _FINISH):
            return step == _START and holds(literal, self._strips.initial)
        return literal in self._strips.actions[plan.actions[step]].effects

    def _producers(self, plan: PartialPlan, literal: int, consumer: int) -> Iterator[bool]:
        """Yields for each step whether it could give the literal to the consumer."""
        for step in range(len(plan.actions)):
            yield (
                step != consumer
                and self._gives(plan, step, literal)
                and not plan.precedes(consumer, step)
            )

    def _refinements(self, plan: PartialPlan) -> list[PartialPlan] | None:
        """Returns the ways to mend one flaw, or None if the plan has none."""
        for link in plan.links:
            for step in range(2, len(plan.actions)):
                is_outside = plan.precedes(step, link.producer) or plan.precedes(
                    link.consumer, step
                )
                if (
                    step != link.consumer
                    and self._gives(plan, step, link.literal ^ 1)
                    and not is_outside
                ):
                    return list(self._resolved(plan, link, step))
        if not plan.open:
            return None
        need = min(
            plan.open, key=lambda n: sum(self._producers(plan, *n)) + len(self._achievers[n[0]])
        )
        return list(
            self._supported(plan._replace(open=tuple(n for n in plan.open if n != need)), *need)
        )

    def _resolved(self, plan: PartialPlan, link: Link, threat: int) -> Iterator[PartialPlan]:
        for way, pair in (
            ("Demote", (threat, link.producer)),
            ("Promote", (link.consumer, threat)),
        ):
            if (ordered := plan.ordered(*pair)) is not None:
                if self._meter.trace.is_on:
                    name, order = (
                        self._name(plan, threat),
                        " < ".join(self._name(plan, s) for s in pair),
                    )
                    line = f"Threat: {name} undoes {self._link_text(plan, link)}. {way} it: {order}"
                    ordered = ordered._replace(story=(*plan.story, line))
                yield ordered

    def _supported(self, plan: PartialPlan, literal: int, consumer: int) -> Iterator[PartialPlan]:
        step = len(plan.actions)
        for action in reversed(self._achievers[literal]):
            needs = tuple(
                (each, step) for each in dict.fromkeys(self._strips.actions[action].preconditions)
            )
            later = (plan.later[_START] | 1 << step, *plan.later[1:], 1 << _FINISH)
            larger = plan._replace(
                actions=(*plan.actions, action), later=later, open=plan.open + needs
            )
            yield self._linked(larger, Link(step, literal, consumer), "Add a step")
        for producer, fits in enumerate(self._producers(plan, literal, consumer)):
            if fits:
                yield self._linked(plan, Link(producer, literal, consumer), "Link")

    def _linked(self, plan: PartialPlan, link: Link, verb: str) -> PartialPlan:
        ordered = plan.ordered(link.producer, link.consumer)
        assert ordered is not None
        line = [f"{verb}: {self._link_text(plan, link)}"] if self._meter.trace.is_on else []
        return ordered._replace(links=(*plan.links, link), story=(*plan.story, *line))

    def _name(self, plan: PartialPlan, step: int) -> str:
        if step in (_START, _FINISH):
            return ("Start", "Finish")[step]
        return f"{step - 1}:{self._action_name(plan.actions[step])}"

    def _link_text(self, plan: PartialPlan, link: Link) -> str:
        literal = self._strips.literal_name(link.literal)
        return f"{self._name(plan, link.producer)} --{literal}--> {self._name(plan, link.consumer)}"

    def _finished(self, plan: PartialPlan) -> list[int]:
        """Traces how the plan came about, and returns one order of its steps."""
        steps = sorted(range(2, len(plan.actions)), key=lambda step: -plan.later[step].bit_count())
        trace = self._meter.trace
        if trace.is_on:
            trace.line(
                f"Of {self._meter.expanded:,} partial plans, these refinements lead"
                " to one with no flaw:"
            )
            trace.lines(f"{number}. {line}" for number, line in enumerate(plan.story, 1))
            for step in steps:
                after = [s for s in steps if plan.precedes(step, s)]
                next_ones = [s for s in after if not any(plan.precedes(t, s) for t in after)]
                names = ", ".join(self._name(plan, each) for each in next_ones or [_FINISH])
                trace.line(f"Order: {self._name(plan, step)} < {names}")
        return [plan.actions[step] for step in steps]
