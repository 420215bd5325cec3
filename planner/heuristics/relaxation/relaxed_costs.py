"""Computes relaxed costs of literals in plain Python, for explanations and small tasks."""

import heapq
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from typing import NamedTuple

from planner.support.meter import Meter


class RelaxedRule(NamedTuple):
    preconditions: Collection[int]
    effects: Collection[int]
    cost: int


class RelaxedCosts:
    """A generalised Dijkstra search. With unit costs and `max`, a literal's cost is its layer."""

    def __init__(self, rules: Sequence[RelaxedRule], meter: Meter) -> None:
        self._rules = rules
        self._meter = meter
        self._readers: dict[int, list[int]] = {}
        for number, rule in enumerate(rules):
            for literal in rule.preconditions:
                self._readers.setdefault(literal, []).append(number)

    def starting_from(
        self,
        literals: Iterable[int],
        combine: Callable[[list[int]], int],
        avoided: Container[int] = (),
    ) -> dict[int, int]:
        """Returns the cost of each literal that can be reached without the `avoided` ones."""
        unmet = [len(rule.preconditions) for rule in self._rules]
        queue = [(0, literal) for literal in literals]
        queue += [
            (rule.cost, effect)
            for rule in self._rules
            if not rule.preconditions
            for effect in rule.effects
        ]
        heapq.heapify(queue)
        self._meter.spend(20 * len(unmet))
        cost: dict[int, int] = {}
        while queue:
            least, literal = heapq.heappop(queue)
            if literal in cost or (least and literal in avoided):
                continue
            cost[literal] = least
            readers = self._readers.get(literal, ())
            self._meter.spend(200 + 100 * len(readers))
            for number in readers:
                unmet[number] -= 1
                if not unmet[number]:
                    preconditions, effects, own = self._rules[number]
                    total = own + combine([cost[each] for each in preconditions])
                    for effect in effects:
                        if effect not in cost:
                            heapq.heappush(queue, (total, effect))
        return cost
