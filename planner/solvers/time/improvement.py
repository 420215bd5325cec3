"""Improves a plan by large neighbourhood search: it removes a part, and plans the rest again."""

from collections.abc import Generator, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from planner.search.engines.shortening import ActionElimination
from planner.solvers.time.search import TimedSearch
from planner.solvers.time.stage import Stage, Style
from planner.support.containers.arrays import IntList

STYLES = (
    Style(knows_time=True, waits_for_readers=True, per_step=30),
    Style(knows_time=True, adds_up=True, waits_for_readers=True, per_step=30),
    Style(knows_time=True, adds_up=True, per_step=100, goes_deep=True),
    Style(),
)
ROUNDING = 1e-12  # values that differ by less than this share are the same


class Candidate(NamedTuple):
    """A plan of a stage, with about when each step ends and whether it is tied to the next."""

    value: float
    plan: list[int]
    ends: list[int]
    ties: list[int]

    @property
    def rank(self) -> tuple[float, float]:
        """Orders plans by value, and then prefers the one whose steps end earlier."""
        return self.value, sum(float(end) ** 2 for end in self.ends)


def followed(search: TimedSearch, plan: list[int]) -> Candidate | None:
    """Schedules those steps of a plan that can be taken. Returns them if they reach the goal."""
    search.bound = float("inf")
    search.restart(plan, False)
    if search.plan is None:
        return None
    return Candidate(search.value, search.plan, search.times(), search.ties())


class Improver:
    """Improves the plans of one stage. If `minds_deadlines` is false, it reduces lateness."""

    def __init__(self, stage: Stage, seed: int, minds_deadlines: bool = True) -> None:
        self._stage, self._meter = stage, stage.meter
        self._tuning = stage.meter.tuning
        self._random = Random(seed)
        self._minds_deadlines = minds_deadlines
        self.search = self._new_search()

    def _new_search(self) -> TimedSearch:
        search = self._stage.new_search(self._random.randrange(1, 2**30))
        search.network.minds_deadlines = self._minds_deadlines
        return search

    def tidied(self, plan: list[int]) -> Candidate | None:
        """Returns a plan with its schedule, and without its needless steps if that is no worse."""
        whole, shorter = followed(self.search, plan), self._needed(plan, None)
        other = followed(self.search, shorter) if len(shorter) < len(plan) else None
        return min(filter(None, (other, whole)), key=lambda each: each.value, default=None)

    def _needed(self, plan: list[int], goals: list[int] | None) -> list[int]:
        elimination = ActionElimination(self._stage.context, plan)
        if goals is not None:
            elimination.goals = IntList(goals)
        elimination.advance(self._tuning.elimination_work)
        assert elimination.plan is not None
        return elimination.plan

    def improving(self, best: Candidate) -> Iterator[Candidate | None]:
        """Yields ever better plans, and None between slices of work. It never ends.

        It first tries each style from scratch, and then repairs the plan again and again.
        """
        current, random = best, self._random
        ways = self._early_part, self._without_goals, self._without_object, self._reordered
        for attempt in count():
            if (attempt + 1) % self._tuning.rounds_for_one_search == 0:
                self.search = self._new_search()  # the old one holds every state that it has seen
            if attempt < len(STYLES) or not current.plan:
                yield from self._complete([], STYLES[attempt % len(STYLES)], current, False)
            else:
                prefix = random.choices(ways, self._tuning.weights_of_removals)[0](current)
                prefix = self._with_a_ban(current, prefix)
                prunes = self._minds_deadlines and random.random() < self._tuning.share_that_prunes
                yield from self._complete(prefix, random.choice(STYLES), current, prunes)
            self.search.banned = -1
            found = self.tidied(self.search.plan) if self.search.plan is not None else None
            if found is not None and found.rank <= current.rank:
                current = found
            if found is not None and (found.value, len(found.plan)) < (best.value, len(best.plan)):
                yield (best := found)
            yield None

    def _with_a_ban(self, candidate: Candidate, prefix: list[int]) -> list[int]:
        """May ban a step that has a cost, such as giving up a goal, and returns the prefix to use.

        The search ignores costs, so it would otherwise take that step again.
        """
        cost, durations, random = (
            self._stage.context.task.cost.items,
            self._stage.durations,
            self._random,
        )
        paying = (
            [step for step in candidate.plan if cost[step]]
            if self._stage.valuation.lower_bound[1]
            else []
        )
        if not paying or random.random() > self._tuning.share_with_a_ban:
            return prefix
        [self.search.banned] = random.choices(paying, [cost[step] for step in paying])
        return random.choice(
            [prefix, candidate.plan, [step for step in paying if not durations[step]]]
        )

    def _complete(
        self, prefix: list[int], style: Style, old: Candidate, prunes: bool
    ) -> Iterator[None]:
        """Searches briefly from a prefix. With `prunes`, it accepts no plan worse than `old`."""
        search, meter, tuning = self.search, self._meter, self._tuning
        self._stage.steer(search, style, prunes)
        search.bound = old.value + ROUNDING * abs(old.value) if prunes else float("inf")
        if not self._minds_deadlines and self._random.random() < self._tuning.share_by_deadline:
            prefix = yield from self._by_deadlines(prefix)
        search.restart(prefix)
        missing = max(0, len(old.plan) - len(search.times()))
        evaluations, work = tuning.repair_evaluations * (10 + missing), tuning.timed_attempt_work
        while evaluations > 0 and work > 0 and not search.finished:
            evaluations, work = evaluations + meter.evaluated, work + meter.work
            search.advance(tuning.slice_work // 10)
            evaluations, work = evaluations - meter.evaluated, work - meter.work
            yield None

    def _by_deadlines(self, prefix: list[int]) -> Generator[None, None, list[int]]:
        """Extends a prefix by one goal at a time, about in the order of their deadlines."""
        search, task, deadlines = self.search, self._stage.context.task, self._stage.goal_deadlines
        noise = self._random.choice(self._tuning.noise_on_deadlines)
        order = sorted(deadlines, key=lambda g: deadlines[g] * self._random.uniform(1, 1 + noise))
        for reached in range(1, len(order) + 1):
            search.goals = IntList(order[:reached])
            search.restart(prefix)
            search.advance(self._tuning.slice_work)
            search.goals = task.goal
            if search.plan is None:
                break
            prefix = search.plan
            yield None
        return prefix

    def _early_part(self, candidate: Candidate) -> list[int]:
        limit = self._random.choice(candidate.ends)
        return [
            step for step, end in zip(candidate.plan, candidate.ends, strict=True) if end < limit
        ]

    def _late_position(self, candidate: Candidate) -> int:
        """Returns the position of a step, and more likely that of a late one."""
        positions = self._random.choices(
            range(len(candidate.plan)), k=self._random.choice((1, 3, 30))
        )
        return max(positions, key=candidate.ends.__getitem__)

    def _without_goals(self, candidate: Candidate) -> list[int]:
        """Drops a few goals, and the steps that only they need."""
        task, goals = self._stage.context.task, set(self._stage.context.task.goal.tolist())
        reached = {
            goal: end
            for step, end in zip(candidate.plan, candidate.ends, strict=True)
            for goal in goals.intersection(task.effect.row(step))
            if task.is_atom.items[goal]
        }
        for _ in range(self._random.choice((1, 1, 2, 3, 5)) if reached else 0):
            some = self._random.choices(list(reached), k=self._random.choice((1, 3, 30)))
            goals.discard(max(some, key=reached.__getitem__))
        return (
            self._needed(candidate.plan, sorted(goals)) if reached else self._early_part(candidate)
        )

    def _without_object(self, candidate: Candidate) -> list[int]:
        """Drops the later steps that have some object, and those that then serve no goal."""
        steps, context = self._stage.timing.steps, self._stage.context
        objects = steps[candidate.plan[self._late_position(candidate)]][2]
        chosen = self._random.choice(objects) if objects else -1
        using = [n for n, step in enumerate(candidate.plan) if chosen in steps[step][2]]
        dropped = set(using[self._random.randrange(len(using)) :] if using else ())
        state, kept = context.initial_state(), []
        for position, step in enumerate(candidate.plan):
            if position not in dropped and context.simulator.applies(state, step):
                context.simulator.apply(state, step)
                kept.append(step)
        self._meter.spend(300 * len(candidate.plan))
        return self._needed(kept, sorted(set(state.facts).intersection(context.task.goal.tolist())))

    def _reordered(self, candidate: Candidate) -> list[int]:
        """Moves a step to an earlier place, or to the end."""
        plan, position = candidate.plan.copy(), self._late_position(candidate)
        if self._random.random() < 0.5:
            plan.insert(self._random.randrange(position + 1), plan.pop(position))
        else:
            plan.append(plan.pop(self._random.randrange(len(plan))))
        return plan
