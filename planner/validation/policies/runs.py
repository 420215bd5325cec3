"""Follows every run of a policy from some starts.

Two states count as one if they agree on the *live* atoms: those that the rest of the policy may
read before it sets them. So a trail of choices that no longer matter costs nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from planner.support.budget import Budget
from planner.support.containers.graphs import is_cyclic, reachable, strong_components
from planner.support.records import NamedTuple
from planner.validation.policies.ground import Change, Test, union


class Node(NamedTuple):
    """An instruction. The first of its `jumps` whose test holds after the change is taken.

    The last node of a policy stands for `stop`. Its precondition is the goal, and it has no jump.
    """

    precondition: Test
    change: Change
    jumps: list[tuple[Test, int]]
    cost: Fraction = Fraction(0)

    def after(self, state: int) -> int:
        return next(target for test, target in self.jumps if test.holds(state))


def live_atoms(nodes: Sequence[Node]) -> list[int]:
    """Returns the atoms that are live before each node."""
    live = [node.precondition.reads | node.change.reads for node in nodes]
    kept = [~node.change.overwrites for node in nodes]
    sources = defaultdict[int, list[int]](list)
    for number, node in enumerate(nodes):
        live[number] |= union(test.reads for test, _ in node.jumps) & kept[number]
        for _, target in node.jumps:
            sources[target].append(number)
    waiting = dict.fromkeys(range(len(nodes)))
    while waiting:
        target, _ = waiting.popitem()
        for source in sources[target]:
            if new := live[target] & kept[source] & ~live[source]:
                live[source] |= new
                waiting[source] = None
    return live


class Run(NamedTuple):
    """A start, and each node that was left with what it deleted and added. `end` comes next."""

    start: int
    steps: list[tuple[int, int, int]]
    end: int


class Runs:
    """The graph of all *situations*: pairs of a node and a state of its live atoms."""

    def __init__(self, nodes: Sequence[Node], live: Sequence[int], budget: Budget) -> None:
        self._nodes, self._live, self._budget = nodes, live, budget
        self._numbers: dict[tuple[int, int], int] = {}
        self._situations: list[tuple[int, int]] = []
        self._origins: list[tuple[int, int, int]] = []  # the last one or -1, deletes and adds
        self._next: dict[int, dict[int, Fraction | None]] = {}

    def _number(self, node: int, state: int, origin: tuple[int, int, int]) -> int:
        key = node, state & self._live[node]
        if (number := self._numbers.setdefault(key, len(self._numbers))) == len(self._situations):
            self._situations.append(key)
            self._origins.append(origin)
        return number

    def failure(self, starts: Iterable[int]) -> Run | None:
        """Explores breadth-first, and returns a run to a node whose precondition fails."""
        for start in starts:
            self._number(0, start, (-1, 0, start))
            while (number := len(self._next)) < len(self._situations):
                self._budget.poll()
                place, state = self._situations[number]
                if not self._nodes[place].precondition.holds(state):
                    return self._run_to(number)
                self._next[number] = self._successors(number, self._nodes[place], state)
        return None

    def _successors(self, number: int, node: Node, state: int) -> dict[int, Fraction | None]:
        found: dict[int, Fraction | None] = {}
        outcomes = node.change.outcomes(state, self._budget) if node.jumps else {}
        for (deletes, adds), chance in outcomes.items():
            after = state & ~deletes | adds
            target = self._number(node.after(after), after, (number, deletes, adds))
            before = found.get(target, Fraction(0))
            found[target] = None if before is None or chance is None else before + chance
        return found

    def _run_to(self, number: int) -> Run:
        steps, end = [], self._situations[number][0]
        while (origin := self._origins[number])[0] >= 0:
            number = origin[0]
            steps.append((self._situations[number][0], *origin[1:]))
        return Run(origin[2], steps[::-1], end)

    def any_run(self, start: int) -> Run:
        """Returns a run to the end of a valid policy: a shortest, if any has been explored."""
        for number, (place, _) in enumerate(self._situations):
            if not self._nodes[place].jumps:
                return self._run_to(number)
        steps, place, state = [], 0, start
        while (node := self._nodes[place]).jumps:
            deletes, adds = next(iter(node.change.outcomes(state, self._budget)))
            steps.append((place, deletes, adds))
            place = node.after(state := state & ~deletes | adds)
        return Run(start, steps, place)

    def loops(self) -> Iterator[tuple[Run, bool]]:
        """Yields a run into each loop, and whether it has a way out. Those without go first."""
        components = strong_components(self._next)
        found = [each for each in components if is_cyclic(each, self._next)]
        for has_exit in (False, True):
            for members in map(set, found):
                if has_exit == any(self._next[each].keys() - members for each in members):
                    yield self._run_to(min(members)), has_exit

    def expected_cost(self) -> float | None:
        """Solves the Markov chain of the first start, or returns None if a chance is not given.

        It eliminates one situation after another, by passing its edges on to those before it.
        """
        edges, sources = dict[int, dict[int, float]](), defaultdict[int, set[int]](set)
        for number in reachable([0], self._next):
            chances = self._next[number].items()
            edges[number] = {to: float(chance) for to, chance in chances if chance is not None}
            if len(edges[number]) < len(chances):
                return None
            for target in edges[number]:
                sources[target].add(number)
        costs = {each: float(self._nodes[self._situations[each][0]].cost) for each in edges}
        ends = [each for each, own in edges.items() if not own]
        for number in sorted(edges.keys() - ends, reverse=True):
            own = edges.pop(number)
            own.pop(number, None)
            leaves = sum(own.values())
            costs[number] /= leaves
            for source in sources[number] & edges.keys():
                self._budget.poll()
                chance = edges[source].pop(number)
                costs[source] += chance * costs[number]
                for target, onward in own.items():
                    edges[source][target] = edges[source].get(target, 0) + chance * onward / leaves
                    sources[target].add(source)
        return costs[0]
