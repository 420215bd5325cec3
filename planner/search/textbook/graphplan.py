"""Graphplan (Blum and Furst 1997). Sets of literals and of actions are the bits of integers."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from planner.grounding.task.strips import StripsTask, holds
from planner.search.context import SearchContext
from planner.search.streams import SearchResult, Stream
from planner.support.trace import listed

_MOST_PAIRS_SHOWN = 12


def _bits(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (lowest := bits & -bits).bit_length() - 1
        bits ^= lowest


def _union(sets: list[int] | dict[int, int], members: int) -> int:
    united = 0
    for member in _members(members):
        united |= sets[member]
    return united


class Layer(NamedTuple):
    """The literals or the actions of one level, and for each those that are mutex with it."""

    members: int
    mutexes: dict[int, int]

    def allows(self, wanted: int) -> bool:
        return not wanted & ~self.members and not wanted & _union(self.mutexes, wanted)


class Graphplan:
    """Grows the planning graph until a plan can be extracted from it backwards.

    Literal l has the no-op with the number l, and action a has the number `_literals + a`. A
    negative literal is in the graph only if some condition needs it. There is no plan once the
    graph has levelled off and another round learns no new no-good at the level where it did so.
    """

    def __init__(self, context: SearchContext, strips: StripsTask) -> None:
        self._strips, self._meter, self._action_name = (
            strips,
            context.meter,
            context.task.action_name,
        )
        self._literals = literals = 2 * strips.atoms
        needed = _bits([*strips.goal, *(each for a in strips.actions for each in a.preconditions)])
        used = needed | _bits(range(0, literals, 2))
        no_ops = [1 << literal for literal in range(literals)]
        self._needs = no_ops + [_bits(action.preconditions) for action in strips.actions]
        self._gives = no_ops + [_bits(action.effects) & used for action in strips.actions]
        self._undoes = [0] * literals + [_bits(e ^ 1 for e in a.effects) for a in strips.actions]
        self._needers, self._givers, self._undoers = (
            self._inverse(t) for t in (self._needs, self._gives, self._undoes)
        )
        start = _bits(each for each in _members(used) if holds(each, strips.initial))
        self._facts = [Layer(start, dict.fromkeys(_members(start), 0))]
        self._steps: list[Layer] = []
        self._no_goods: list[set[int]] = [set()]

    def _inverse(self, table: list[int]) -> list[int]:
        inverse = [0] * self._literals
        for action, literals in enumerate(table):
            self._meter.spend(100 + action // 50)
            for literal in _members(literals):
                inverse[literal] |= 1 << action
        return inverse

    def run(self) -> Stream:
        goal, trace, levelled, learned = _bits(self._strips.goal), self._meter.trace, None, -1
        self._show_facts()
        while True:
            if self._facts[-1].allows(goal):
                trace.line("The goals are there with no mutex, so the backward search begins.")
                if (steps := self._extract(goal)) is not None:
                    yield SearchResult(
                        [
                            a - self._literals
                            for s in steps
                            for a in _members(s)
                            if a >= self._literals
                        ]
                    )
                    return
            if levelled is not None:
                if learned == len(self._no_goods[levelled]):
                    yield SearchResult(
                        None,
                        reason=(
                            f"The planning graph levels off at level {levelled}, and holds no plan."
                        ),
                    )
                    return
                learned = len(self._no_goods[levelled])
            self._grow()
            if levelled is None and self._facts[-1] == self._facts[-2]:
                levelled = len(self._steps) - 1
            yield None

    def _grow(self) -> None:
        """Adds a level. Two actions are mutex if one undoes what the other needs or gives, or if
        their needs are mutex. Two literals are if all the ways to give them are.
        """
        facts, mutexes = self._facts[-1], {}
        actions = _bits(a for a, needs in enumerate(self._needs) if facts.allows(needs))
        for action in _members(actions):
            needs, undoes = self._needs[action], self._undoes[action]
            clashes = _union(self._needers, undoes | _union(facts.mutexes, needs))
            clashes |= _union(self._givers, undoes) | _union(
                self._undoers, needs | self._gives[action]
            )
            mutexes[action] = clashes & actions & ~(1 << action)
            self._meter.spend(1000 + self._literals * (20 + len(self._needs) // 500))
        literals, opposed = _union(self._gives, actions), {}
        for literal in _members(literals):
            against_all = actions
            for action in _members(self._givers[literal] & actions):
                against_all &= mutexes[action]
            self._meter.spend(self._literals * (50 + len(self._needs) // 500))
            opposed[literal] = _bits(
                x for x in _members(literals) if not self._givers[x] & actions & ~against_all
            )
        self._steps.append(Layer(actions, mutexes))
        self._facts.append(Layer(literals, opposed))
        self._no_goods.append(set())
        self._show_actions()
        self._show_facts()

    def _extract(self, goal: int) -> list[int] | None:
        """Returns the actions of each level, by depth-first search from the last level down."""
        level, trace = len(self._steps), self._meter.trace
        stack, chosen = [(goal, self._covers(goal, level))] if level else [], list[int]()
        while stack:
            wanted, covers = stack[-1]
            level = len(self._steps) - len(stack) + 1
            del chosen[len(stack) - 1 :]
            if (actions := next(covers, None)) is None:
                self._no_goods[level].add(wanted)
                self._meter.expanded += 1
                if trace.is_on:
                    trace.line(f"  Level {level}: {self._literal_names(wanted)} is a no-good")
                stack.pop()
                continue
            chosen.append(actions)
            if trace.is_on:
                names = [
                    self._action_name(a - self._literals)
                    for a in _members(actions)
                    if a >= self._literals
                ]
                trace.line(
                    f"  Level {level}: {self._literal_names(wanted)} by"
                    f" {' '.join(names) or 'no-ops'}"
                )
            if level == 1:
                return chosen[::-1]
            if (needs := _union(self._needs, actions)) not in self._no_goods[level - 1]:
                stack.append((needs, self._covers(needs, level - 1)))
        return None if self._steps else []

    def _covers(self, wanted: int, level: int) -> Iterator[int]:
        """Yields each set of actions with no mutex that gives the literals. No-ops go first."""
        layer = self._steps[level - 1]
        waiting = [(wanted, 0, layer.members)]
        while waiting:
            left, chosen, allowed = waiting.pop()
            self._meter.spend(500)
            if not left:
                yield chosen
                continue
            scarcest = min(
                (self._givers[each] & allowed for each in _members(left)), key=int.bit_count
            )
            waiting += [
                (left & ~self._gives[a], chosen | 1 << a, allowed & ~layer.mutexes[a])
                for a in reversed(list(_members(scarcest)))
            ]

    def _literal_names(self, literals: int) -> str:
        return listed(sorted(self._strips.names(_members(literals))))

    def _show_facts(self) -> None:
        if self._meter.trace.is_on:
            layer = self._facts[-1]
            self._meter.trace.line(
                f"Facts {len(self._steps)}: {self._literal_names(layer.members)}"
            )
            self._show_mutexes(layer, layer.members, self._strips.literal_name)

    def _show_actions(self) -> None:
        if self._meter.trace.is_on:
            layer, first = self._steps[-1], self._literals
            real = layer.members >> first << first
            names = sorted(self._action_name(each - first) for each in _members(real))
            self._meter.trace.line(f"Actions {len(self._steps)}: {listed(names)}, and the no-ops")
            self._show_mutexes(layer, real, lambda each: self._action_name(each - first))

    def _show_mutexes(self, layer: Layer, among: int, name: Callable[[int], str]) -> None:
        pairs = [
            (a, b) for a in _members(among) for b in _members(layer.mutexes[a] & among) if a < b
        ]
        shown = [f"{name(a)}/{name(b)}" for a, b in pairs[:_MOST_PAIRS_SHOWN]]
        more = [f"and {len(pairs) - len(shown):,} more"] * (len(pairs) > len(shown))
        self._meter.trace.line(f"  mutex: {listed(shown + more, ', ')}")
