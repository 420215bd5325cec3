"""Decoupled A* (Gnad and Hoffmann 2018)."""

from typing import TYPE_CHECKING

from planner.grounding.task.constants import DEAD_END, CostOverflow
from planner.grounding.task.task import State
from planner.heuristics.relaxation.lmcut import LandmarkCut
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.support.containers.arrays import IntList, LongList, Rows, ints
from planner.support.containers.open_list import OpenList

if TYPE_CHECKING:
    from planner.search.decoupled.factoring import Factoring

_UNREACHED = 2**29
_DEAREST = 2**24  # what the heuristic pays for a leaf state that has not been reached


class Prices:
    """Has the `price` of each leaf state: the cheapest way to it beside one path of the centre.

    A state got its price by the leaf `action` from its `source`. With the action -1, the source is
    the state that it was before the centre's last step.
    """

    def __init__(self, factoring: "Factoring", context: SearchContext) -> None:
        self._task, self._meter = context.task, context.meter
        self.first_state, self._moves = factoring.first_state, factoring.moves
        self._touched, self._images = factoring.touched, factoring.images
        self._conditions = factoring.centre_precondition
        self.size, self.leaves = factoring.facts.count, self.first_state.size - 1
        self.price, self._before = ints(self.size, _UNREACHED), ints(self.size, 0)
        self.action, self.source = ints(self.size, -1), ints(self.size, -1)
        self._waiting, self._is_waiting = IntList(), ints(self.size, 0)

    def load(self, store: IntList, first: int) -> None:
        for state in range(self.size):
            self.price[state] = store.items[first + state]
            self.action[state], self.source[state] = -1, state

    def follow(self, step: int) -> bool:
        """Takes the leaves through a centre action. Returns False if one lacks its precondition."""
        touched, images = self._touched, self._images
        for k in range(touched.start[step], touched.start[step + 1]):
            begin, is_possible = self.first_state.items[touched.items[k]], False
            for state in range(begin, begin + images.length(k)):
                self._before[state], self.price[state] = self.price[state], _UNREACHED
            for state in range(begin, begin + images.length(k)):
                image = images.items[images.start[k] + state - begin]
                if image >= 0 and self._before[state] < self.price[image]:
                    self.price[image], self.source[image] = self._before[state], state
                    is_possible = True
            if not is_possible:
                return False
        return True

    def close(self, centre: State) -> None:
        """Lets the leaves take all the actions that the centre's state allows."""
        moves, waiting, work = self._moves, self._waiting, self.size
        waiting.size = position = 0
        for state in range(self.size):
            if self.price[state] < _UNREACHED:
                self._wake(state)
        while position < waiting.size:
            state = waiting.items[position]
            position, self._is_waiting[state] = position + 1, 0
            work += 2 * moves.length(state)
            for k in range(moves.start[state], moves.start[state + 1], 2):
                action, target = moves.items[k], moves.items[k + 1]
                price = self.price[state] + self._task.cost.items[action]
                if price >= _UNREACHED:
                    raise CostOverflow("a price has passed 2^29")
                if price < self.price[target] and self._task.satisfies(
                    centre, self._conditions, action
                ):
                    self.price[target], self.action[target], self.source[target] = (
                        price,
                        action,
                        state,
                    )
                    self._wake(target)
        self._meter.spend(work)

    def _wake(self, state: int) -> None:
        if not self._is_waiting[state]:
            self._is_waiting[state] = 1
            self._waiting.push(state)

    def cheapest(self, leaf: int, allowed: IntList | None) -> int:
        """Returns the cheapest state of a leaf that is reached and `allowed`, or -1."""
        best, least = -1, _UNREACHED
        for state in range(self.first_state.items[leaf], self.first_state.items[leaf + 1]):
            if self.price[state] < least and (allowed is None or allowed.items[state]):
                best, least = state, self.price[state]
        return best

    def normalise(self) -> int:
        """Makes the least price in each leaf 0, and returns what that has taken off in all."""
        total = 0
        for leaf in range(self.leaves):
            least = self.price[self.cheapest(leaf, None)]
            total += least
            for state in range(self.first_state.items[leaf], self.first_state.items[leaf + 1]):
                self.price[state] -= least if self.price[state] < _UNREACHED else 0
        return total


class DecoupledSearch(Search):
    """A* that branches only on the centre's actions. A node has a centre state and `Prices`.

    It stands for all the states that have that centre, each at g plus its prices. A node is dropped
    if another has each of those at no more cost. The heuristic is LM-cut, with an action that buys
    each leaf state at its price. An entry of the open list is twice a node, plus one for its goal.
    """

    def __init__(self, context: SearchContext, factoring: "Factoring") -> None:
        Search.__init__(self, context)
        self.bound = 0
        self._factoring, self._prices = factoring, Prices(factoring, context)
        self._steps, self._is_goal, self._facts = (
            factoring.centre_actions,
            factoring.is_goal,
            factoring.facts,
        )
        self._conditions, self._effects = factoring.centre_precondition, factoring.centre_effect
        self._centre_goal = factoring.centre_goal
        self._heuristic = LandmarkCut(self.task.with_free_actions(self._facts), self.meter)
        self._open, self._store, self._g = OpenList(self.meter), IntList(), LongList()
        self._centre, self._is_dropped = IntList(), IntList()
        self._latest, self._earlier = IntList(), IntList()  # the nodes of each centre, as lists
        self.parent.size = self.action.size = 0
        self._start()
        self._add_node(-1, -1, 0)

    def _start(self) -> None:
        """Puts the initial centre into `child`, with its prices."""
        self.states.load(0, self.child)
        flags = self._factoring.is_initial.tolist()
        self._prices.load(IntList([0 if flag else _UNREACHED for flag in flags]), 0)
        self._prices.close(self.child)

    def step(self) -> None:
        if not self._open.size:
            self.finished = True
            return
        entry = self._open.pop()
        node = entry >> 1
        self.bound = max(self.bound, self._open.major)
        if entry & 1:
            self.succeed(node)
        elif not self._is_dropped.items[node]:
            self._expand(node)

    def _expand(self, node: int) -> None:
        self.meter.expanded += 1
        self.meter.spend(3 * self._steps.size)
        self.states.load(self._centre.items[node], self.state)
        for step in range(self._steps.size):
            action = self._steps.items[step]
            if self.task.satisfies(self.state, self._conditions, action):
                self.meter.spend(self._prices.size)
                self._prices.load(self._store, node * self._prices.size)
                self.child.copy_from(self.state)
                if self._take(step):
                    self._add_node(node, step, self._g.items[node] + self.task.cost.items[action])

    def _take(self, step: int) -> bool:
        """Applies a centre action to `child` and the prices, if the leaves allow it."""
        if not self._prices.follow(step):
            return False
        self._set(self._effects, self._steps.items[step])
        self._prices.close(self.child)
        return True

    def _set(self, facts: Rows, row: int) -> None:
        for k in range(facts.start[row], facts.start[row + 1]):
            self.child.facts[self.task.variable_of.items[facts.items[k]]] = facts.items[k]

    def _add_node(self, parent: int, step: int, g: int) -> None:
        prices, node = self._prices, self.parent.size
        self.meter.generated += 1
        g += prices.normalise()
        centre = self.states.insert(self.child)
        while self._latest.size <= centre:
            self._latest.push(-1)
        if self._store.size + prices.size > 0x7FFFFFFF:
            raise MemoryError("more prices than 31-bit numbers can name")
        for state in range(prices.size):
            self._store.push(prices.price[state])
        self._g.push(g)
        if self._is_dominated(node, centre):
            self._store.size -= prices.size
            self._g.size -= 1
            return
        self._earlier.push(self._latest.items[centre])
        self._latest.items[centre] = node
        self.parent.push(parent)
        self.action.push(step)
        self._centre.push(centre)
        self._is_dropped.push(0)
        self._queue_goal(node)
        h = self._estimate()
        if h != DEAD_END:
            self._open.push(g + h, h + 1, 2 * node)

    def _is_dominated(self, node: int, centre: int) -> bool:
        """Compares a new node with those of its centre, and drops the ones that it dominates."""
        other, later = self._latest.items[centre], -1
        while other >= 0:
            if self._dominates(other, node):
                return True
            if not self._dominates(node, other):
                later = other
            else:
                self._is_dropped.items[other] = 1
                if later < 0:
                    self._latest.items[centre] = self._earlier.items[other]
                else:
                    self._earlier.items[later] = self._earlier.items[other]
            other = self._earlier.items[other]
        return False

    def _dominates(self, one: int, other: int) -> bool:
        store, first, size = self._store, self._prices.first_state, self._prices.size
        margin, leaf = self._g.items[other] - self._g.items[one], 0
        while margin >= 0 and leaf < self._prices.leaves:
            worst = 0  # it is no less, since some state of the other costs 0
            for state in range(first.items[leaf], first.items[leaf + 1]):
                own, rival = store.items[one * size + state], store.items[other * size + state]
                if own == _UNREACHED and rival < _UNREACHED:
                    margin = -1
                worst = max(worst, own - rival)
            margin, leaf = margin - worst, leaf + 1
        self.meter.spend(5 + first.items[leaf])
        return margin >= 0

    def _queue_goal(self, node: int) -> None:
        if not self.task.has_all(self.child, self._centre_goal):
            return
        cost = self._g.items[node]
        for leaf in range(self._prices.leaves):
            state = self._prices.cheapest(leaf, self._is_goal)
            if state < 0:
                return
            cost += self._prices.price[state]
        self._open.push(cost, 0, 2 * node + 1)

    def _estimate(self) -> int:
        """Runs LM-cut from the cheapest state of each leaf. That spoils `child`."""
        prices = self._prices
        self.meter.evaluated += 1
        for leaf in range(prices.leaves):
            self._set(self._facts, prices.cheapest(leaf, None))
        for state in range(prices.size):
            self._heuristic.set_cost(self.task.actions + state, min(prices.price[state], _DEAREST))
        return self._heuristic.evaluate(self.child)

    def path_to(self, node: int) -> list[int]:
        """Follows the centre's path again, and then each leaf backwards from its goal."""
        prices, steps = self._prices, Search.path_to(self, node)
        self._start()
        layers = [(list(prices.action), list(prices.source))]
        for step in steps:
            prices.load(IntList(prices.price), 0)
            self._take(step)
            layers.append((list(prices.action), list(prices.source)))
        ends = [prices.cheapest(leaf, self._is_goal) for leaf in range(prices.leaves)]
        backwards = []
        while layers:
            actions, sources = layers.pop()
            for leaf, state in enumerate(ends):
                while actions[state] >= 0:
                    backwards.append(actions[state])
                    state = sources[state]
                ends[leaf] = sources[state]
            if steps:
                step = steps.pop()
                backwards.append(self._steps.items[step])
        backwards.reverse()
        return backwards
