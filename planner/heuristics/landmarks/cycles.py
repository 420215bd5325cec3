"""Landmarks with cycles in their orderings (Büchner, Keller and Helmert 2021).

In a blocks world, those cycles are the deadlocks of Slaney and Thiébaux (2001).
"""

from collections.abc import Iterator
from functools import cache, reduce
from math import inf
from operator import and_

from planner.grounding.task.constants import DEAD_END, MAX_ESTIMATE
from planner.grounding.task.task import State, Task
from planner.heuristics.base import Heuristic
from planner.heuristics.landmarks.tokens import tokens_of
from planner.support.meter import Meter


class CyclicLandmarks(Heuristic):
    """Adds up the cheapest way of each token that must move, and the detours that cycles force.

    The first and the last move of such a token are landmarks: the *events* 2t and 2t + 1. A token
    whose place is false at an event must move before it. One whose ends all are must move after it.

    If another token moves between its two events, a token has to wait at some place, which may
    cost a *detour*. The tokens that do not wait move one after another, so their orderings have no
    cycle. So the detours cost at least as much as the lightest set of tokens that meets each cycle.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        Heuristic.__init__(self, task, meter)
        self._tokens = tokens = tokens_of(task, meter)
        self._token_at = {place: t for t, token in enumerate(tokens) for place in token.places}
        self._always = [reduce(and_, (move.excluded for move in t.moves)) for t in tokens]
        self._costs, self._later = cache(self._costs_from), cache(self._ending_after)
        self._branches = 0

    def _costs_from(self, place: int) -> tuple[float, float]:
        """Returns the cost to an end by one move or more, and what a detour adds to that."""
        own = self._token_at[place]
        token, others = self._tokens[own], self._always[:own] + self._always[own + 1 :]
        never = reduce(and_, others, -1)
        self.meter.spend(1000 * len(token.moves))
        ways = (
            c + token.to_an_end(p) for p, c in token.distances(place).items() if not never >> p & 1
        )
        direct = token.to_an_end(place)
        return direct, min(ways, default=inf) - direct

    def _ending_after(self, excluded: int) -> list[int]:
        return [t for t, token in enumerate(self._tokens) if not token.ends & ~excluded]

    def evaluate(self, state: State) -> int:
        places = {self._token_at[f]: f for f in state.facts if f in self._token_at}
        successors = self._orderings(places)
        costs = {event >> 1: self._costs(places[event >> 1]) for event in successors}
        self.meter.spend(2000 + 4000 * len(successors))
        total = sum(direct for direct, _ in costs.values())
        if total < inf:
            detours = {token: detour for token, (_, detour) in costs.items() if detour}
            total += self._cheapest_detours(_precedences(successors, detours), detours)
        return DEAD_END if total == inf else min(int(total), MAX_ESTIMATE)

    def _orderings(self, places: dict[int, int]) -> dict[int, list[int]]:
        """Returns each event that must happen, with those that must come directly after it."""
        tokens, now = self._tokens, sum(1 << place for place in places.values())
        moving = [t for t, place in places.items() if not tokens[t].ends >> place & 1]
        successors: dict[int, list[int]] = {}

        def require(token: int) -> None:
            if 2 * token not in successors:
                successors[2 * token], successors[2 * token + 1] = [2 * token + 1], []
                waiting.append(token)

        waiting: list[int] = []
        for token in moving:
            require(token)
        for token in waiting:
            masks = tokens[token].before_first[places[token]], tokens[token].before_last
            for event, excluded in enumerate(masks, 2 * token):
                for other in map(self._token_at.__getitem__, _members(excluded & now)):
                    require(other)
                    successors[2 * other].append(event)
                for other in self._later(excluded):
                    require(other)
                    successors[event].append(2 * other + 1)
        return successors

    def _cheapest_detours(self, after: dict[int, int], detours: dict[int, float]) -> float:
        """Returns the weight of the lightest feedback vertex set, or less if that takes long."""
        self._branches = self.meter.tuning.cycle_branches

        @cache
        def least(tokens: int) -> float:
            self.meter.spend(1000 * tokens.bit_count())
            if not (cycle := _short_cycle(after, tokens)):
                return 0
            self._branches -= 1
            if self._branches < 0:
                return min(detours[t] for t in _members(cycle)) + least(tokens & ~cycle)
            return min(
                detours[t] + least(_trimmed(after, tokens ^ 1 << t)) for t in _members(cycle)
            )

        loops = [token for token, later in after.items() if later >> token & 1]
        others = sum(1 << token for token in after.keys() - loops)
        return sum(detours[token] for token in loops) + least(_trimmed(after, others))


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (member := bits.bit_length() - 1)
        bits ^= 1 << member


def _precedences(successors: dict[int, list[int]], tokens: dict[int, float]) -> dict[int, int]:
    """Returns for each of these tokens those whose last move comes after its first.

    A token is among its own only if another's event lies between its two.
    """
    lasts: dict[int, int] = {}  # for each event, the tokens whose last move it is or precedes
    for root in successors:
        stack = [root]
        while stack:
            event = stack[-1]
            if event not in lasts:
                lasts[event] = (event & 1) << (event >> 1)
                stack += [each for each in successors[event] if each not in lasts]
            else:
                for each in successors[stack.pop()]:
                    lasts[event] |= lasts[each]
    after = dict.fromkeys(tokens, 0)
    for token in tokens:
        for event in successors[2 * token][1:] + successors[2 * token + 1]:
            after[token] |= lasts[event]
    return after


def _trimmed(after: dict[int, int], tokens: int) -> int:
    """Leaves out tokens that are on no cycle, since none comes before them or none after."""
    while True:
        kept, reached = 0, 0
        for token in _members(tokens):
            kept |= bool(after[token] & tokens) << token
            reached |= after[token]
        if kept & reached == tokens:
            return tokens
        tokens = kept & reached


def _short_cycle(after: dict[int, int], tokens: int) -> int:
    """Returns the tokens of a shortest cycle, or 0 if there is none."""
    best = 0
    for start in _members(tokens):
        paths, seen = [(start, 1 << start)], 1 << start
        for token, path in paths:
            if best and path.bit_count() >= best.bit_count():
                break
            if after[token] >> start & 1:
                best = path
                break
            paths += [(each, path | 1 << each) for each in _members(after[token] & tokens & ~seen)]
            seen |= after[token]
        if best.bit_count() == 2:
            break
    return best
