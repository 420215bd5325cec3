"""Searches greedily for a sequence of steps that can be scheduled."""

from typing import Any

from planner.grounding.task.constants import DEAD_END, MAX_COST
from planner.heuristics.relaxation.hff import HFF
from planner.search.base import Search
from planner.search.context import SearchContext
from planner.solvers.time.arrivals import Arrivals
from planner.solvers.time.constants import END, FOREVER, GUARD, START
from planner.solvers.time.network import TemporalNetwork
from planner.solvers.time.step_table import StepTable
from planner.support.containers.arrays import IntList, LongList, ints
from planner.support.containers.open_list import Alternation

_ALL, _PREFERRED = 0, 1
_FITS, _FAILS, _NEEDS_TIE = 0, 1, 2
_DEEPEST = 2**30
_NO_BOUND = float("inf")


class TimedSearch(Search):
    """Runs lazy greedy search, and tries the preferred steps in the order of their earliest times.

    A node stands for a path, since two paths to one state can leave different slack. The network
    holds the path to the latest node. A state is expanded again only if it is reached with a better
    score, which measures the time used.

    With `is_complete`, the edges that this rule drops are postponed until no others are left. So
    are those that break an invariant, since a simultaneous step may restore it. A postponed edge is
    dropped only if another node has the same state and a network that dominates its own. The search
    is still finite.

    With `lists_paths`, it drops no path, continues past the goal, and prefers short paths. That is
    for a relaxed task, in which one path to a state may be a real plan though another is not.

    `guide` is the heuristic, or None for plain h_FF. `oracle` prunes the nodes that must miss a
    deadline, or whose value by `valuation` cannot be below `bound`.
    A `banned` step is not taken.
    """

    def __init__(self, context: SearchContext, table: StepTable, valuation: Any, seed: int) -> None:
        Search.__init__(self, context)
        self.network = TemporalNetwork(table, context.meter)
        self.goals = context.task.goal
        self.guide: Arrivals | None = None
        self.oracle: Arrivals | None = None
        self.bound = self.value = _NO_BOUND
        self.banned = -1
        self.goes_deep = self.is_complete = self.may_tie = self.trusts_oracle = False
        self.has_refused_overlap = self.has_lacked_time = self.lists_paths = False
        self._table = table
        self._valuation = valuation
        weights: tuple[float, float, float] = valuation.lower_bound
        self._time_weight, self._cost_weight, self._least_value = weights
        self._hff = context.hff
        self._simulator = context.simulator
        self._random = seed % 0x7FFFFFFF
        self._boost = context.meter.tuning.preferred_boost
        self._round = self._step_cost = 0
        self._is_tied = False
        self._has_fit = ints(context.task.actions, 0)
        self._overruns: dict[int, tuple[int, int]] = {}
        self._seen_in, self._best_score = IntList(), LongList()  # for each state
        self._state_of, self._depth, self._ties = IntList(), IntList(), IntList()  # for each node
        self._least, self._most, self._cost = LongList(), LongList(), LongList()
        self._path, self._checkpoints = IntList(), LongList()  # the nodes that the network holds
        self._way = IntList()
        self._edge_parent, self._edge_step = IntList(), IntList()
        self._empty = self.network.checkpoint()

    def restart(self, prefix: list[int], expands: bool = True) -> None:
        """Forgets the search so far, and begins after the steps of the prefix that can be taken."""
        self._round += 1
        self.finished, self.plan, self.goal_node = False, None, -1
        self.parent.size = self.action.size = self._state_of.size = self._depth.size = 0
        self._ties.size = self._least.size = self._most.size = self._cost.size = 0
        self._path.size = self._checkpoints.size = self._edge_parent.size = self._edge_step.size = 0
        self._queues = Alternation(2, self.meter)
        self._last_resort: list[tuple[int, int]] = []
        self._profiles: dict[int, list[dict[tuple[int, int], int]]] = {}
        self._best_h = DEAD_END
        self._time = LongList()
        self.network.undo(self._empty)
        self._simulator.start(self.state)
        node = self._add_node(-1, -1)
        for step in prefix:
            if (
                self._simulator.applies(self.state, step)
                and self._take_or_wait(step, self.may_tie) == _FITS
            ):
                node = self._add_node(self._last_node(), step)
        self.meter.spend(5000 + 30 * len(prefix))
        self._state_of.items[node] = self.states.insert(self.state)
        self._is_new(self._state_of.items[node])
        if (not self._reaches_goal(node) or self.lists_paths) and expands:
            self._expand(node, self.is_complete and not self.trusts_oracle)

    def resume(self) -> None:
        """Lets the search go on, past the plan that it has found."""
        self.finished, self.plan = False, None

    def ties(self) -> list[int]:
        """Returns for each step so far whether it comes at the same time as the next."""
        ties = self._ties.tolist()
        return [ties[node] for node in self._path.tolist()[1:]]

    def times(self) -> list[int]:
        """Returns for each step so far about when it ends."""
        times = self._time.tolist()
        return [times[node] for node in self._path.tolist()[1:]]

    def nearest_misfit(self) -> tuple[int, int, int] | None:
        """Finds the step that came closest to fitting inside a running action, but never did.

        Returns the missing time, the block of the running action, and the step.
        """
        has_fit = list(self._has_fit)
        misfits = [(*pair, step) for step, pair in self._overruns.items() if not has_fit[step]]
        return min(misfits, default=None)

    def step(self) -> None:
        edge = self._queues.pop()
        if edge >= 0:
            parent = self._edge_parent.items[edge]
            self._edge_parent.items[edge] = -1
            if parent >= 0:
                self._visit(parent, self._edge_step.items[edge], False)
        elif self._last_resort:
            parent, step = self._last_resort.pop()
            self._visit(parent, step, True)
        else:
            self.finished = True

    def _visit(self, parent: int, step: int, is_last_resort: bool) -> None:
        assert self._state_of.items[parent] >= 0
        self._go_to(parent)
        self.states.load(self._state_of.items[parent], self.state)
        self.meter.spend(50 + len(self.state.facts))
        self.meter.generated += 1
        outcome = self._take_or_wait(step, self.may_tie and is_last_resort)
        cost = self._cost_after(self._last_node())
        if outcome == _NEEDS_TIE and self.may_tie:
            self._postpone(parent, step)
        if outcome != _FITS or self._least_value_at(self.network.makespan(), cost) >= self.bound:
            return
        number = self.states.insert(self.state)
        if not (self._is_undominated(number, cost) if is_last_resort else self._is_new(number)):
            if not is_last_resort and (self.network.sources.size > 1 or self._minds_time()):
                self._postpone(parent, step)
            return
        node = self._add_node(self._last_node(), step)
        self._state_of.items[node] = number
        if not self._reaches_goal(node) or self.lists_paths:
            self._expand(node, is_last_resort)

    def _postpone(self, parent: int, step: int) -> None:
        if self.is_complete:
            self._last_resort.append((parent, step))

    def _expanded_above(self, node: int) -> int:
        """Returns the node that a step was tried in, before any timed steps that it waited for."""
        node = self.parent.items[node]
        while self._state_of.items[node] < 0:
            node = self.parent.items[node]
        return node

    def _last_node(self) -> int:
        return self._path.items[self._path.size - 1]

    def _cost_after(self, node: int) -> int:
        """Returns the cost after the step that has just been taken from a node."""
        return min(self._cost.items[node] + self._step_cost, MAX_COST)

    def _take_or_wait(self, step: int, may_tie: bool) -> int:
        """Takes a step. If it misses a time window, first takes timed steps until it fits.

        If it fits no window and deadlines are ignored, it uses the one that it misses by the least.
        """
        network, outcome = self.network, self._take(step, may_tie, False)
        if outcome != _FAILS or network.missed_by == 0:
            return outcome
        first = best = self._path.size
        least, slot = network.missed_by, network.missed_slot
        self.child.copy_from(self.state)
        while self._take_timed_step(slot):
            if self._simulator.applies(self.state, step):
                if self._take(step, may_tie, False) == _FITS:
                    return _FITS
                if network.missed_by == 0:
                    break
                if network.missed_by < least:
                    best, least = self._path.size, network.missed_by
                slot = network.missed_slot
        self._go_to(self._path.items[(first if network.minds_deadlines else best) - 1])
        self.state.copy_from(self.child)
        for depth in range(first, self._path.size):
            self._simulator.apply(self.state, self.action.items[self._path.items[depth]])
        return _FAILS if network.minds_deadlines else self._take(step, may_tie, True)

    def _take_timed_step(self, slot: int) -> bool:
        """Takes the next timed step on the atom or fluent of a slot, if there is one."""
        steps = self._table.timed_steps.get(slot, [])
        self.meter.spend(3 * len(steps))
        for step in steps:
            if self._simulator.applies(self.state, step):
                if self._take(step, False, True) != _FITS:
                    return False
                self._add_node(self._last_node(), step)
                return True
        return False

    def _take(self, step: int, may_tie: bool, may_be_late: bool) -> int:
        """Applies a step to the state and the network. If it does not fit, neither changes."""
        table, network = self._table, self.network
        network.missed_by = 0
        if table.kind[step] == START and network.source_of(table.instance[step]) >= 0:
            self.has_refused_overlap = True
            return _FAILS
        if table.kind[step] == GUARD or step == self.banned:
            return _FAILS
        if not table.load_duration(self.state, step):
            self.has_lacked_time = True
            return _FAILS
        self._step_cost = self._simulator.cost_in(self.state, step) if self._cost_weight else 0
        self._simulator.apply(self.state, step)
        self._is_tied = not self._invariants_hold(step)
        checkpoint, outcome = network.checkpoint(), _NEEDS_TIE
        if may_tie or not self._is_tied:
            fits = network.append(step, table.shortest, table.longest, self._is_tied)
            if fits and (may_be_late or network.missed_by == 0):
                self._step_cost = self._step_cost if network.minds_deadlines else network.missed_by
                self._has_fit[step] = 1
                return _FITS
            outcome, self.has_lacked_time = _FAILS, True
            if network.overrun > 0 and self.is_complete:
                overrun = network.overrun, network.overrun_block
                self._overruns[step] = min(overrun, self._overruns.get(step, overrun))
        network.undo(checkpoint)
        self._simulator.undo(self.state)
        return outcome

    def _invariants_hold(self, step: int) -> bool:
        """Tests the invariants in the state after a step that the network does not have yet."""
        table, sources = self._table, self.network.sources
        ending = table.instance[step] if table.kind[step] == END else -1
        for k in range(1, sources.size):
            instance = self.network.owner(sources.items[k])
            if instance >= 0 and instance != ending and not self._invariant_holds(instance):
                return False
        return table.kind[step] != START or self._invariant_holds(table.instance[step])

    def _invariant_holds(self, instance: int) -> bool:
        guards = self._table.guards
        for k in range(guards.start[instance], guards.start[instance + 1]):
            if self._simulator.applies(self.state, guards.items[k]):
                return True
        return not self._table.is_guarded.items[instance]

    def _add_node(self, parent: int, step: int) -> int:
        """Records the step that has just been taken."""
        self.parent.push(parent)
        self.action.push(step)
        self._state_of.push(-1)
        self._depth.push(self._path.size)
        self._ties.push(parent >= 0 and self._is_tied)
        self._time.push(self.network.last_time)
        self._least.push(self._table.shortest)
        self._most.push(self._table.longest)
        self._cost.push(self._cost_after(parent) if parent >= 0 else 0)
        self._path.push(self.parent.size - 1)
        self._checkpoints.push(self.network.checkpoint())
        return self.parent.size - 1

    def _go_to(self, node: int) -> None:
        """Makes the network hold the path to a node."""
        path, way = self._path, self._way
        while self._depth.items[node] >= path.size or path.items[self._depth.items[node]] != node:
            way.push(node)
            node = self.parent.items[node]
        path.size = self._checkpoints.size = self._depth.items[node] + 1
        self.network.undo(self._checkpoints.items[path.size - 1])
        while way.size:
            node = way.pop()
            least, most = self._least.items[node], self._most.items[node]
            self.network.append(self.action.items[node], least, most, self._ties.items[node] != 0)
            path.push(node)
            self._checkpoints.push(self.network.checkpoint())

    def _minds_time(self) -> bool:
        return self._table.timed_at.size > 0 or self.bound < _NO_BOUND

    def _least_value_at(self, makespan: int, cost: int) -> float:
        return self._least_value + self._time_weight * makespan + self._cost_weight * cost

    def _is_new(self, number: int) -> bool:
        """Returns whether a state has not been reached in this round with so good a score."""
        while self._seen_in.size <= number:
            self._seen_in.push(0)
            self._best_score.push(0)
        if self.lists_paths:
            return True
        score = self.network.used + (self.network.makespan() if self._minds_time() else 0)
        if self._seen_in.items[number] == self._round and self._best_score.items[number] <= score:
            return False
        self._seen_in.items[number], self._best_score.items[number] = self._round, score
        return True

    def _is_undominated(self, number: int, cost: int) -> bool:
        profile = self.network.profile(self._minds_time())
        profile[0, -1] = cost if self.bound < _NO_BOUND else 0
        known = self._profiles.setdefault(number, [])
        self.meter.spend(200 * len(known))
        for old in known:
            if _dominates(old, profile):
                return False
        known.append(profile)
        return True

    def _reaches_goal(self, node: int) -> bool:
        if not self.task.has_all(self.state, self.goals):
            return False
        self.value = self._valuation.of(self.network, self._cost.items[node], self.state)
        if self.value < self.bound:
            self.succeed(node)
        return self.finished

    def _expand(self, node: int, is_last_resort: bool) -> None:
        hff, guide, oracle = self._hff, self.guide, self.oracle
        self.meter.evaluated += 1
        h = 0
        if oracle is not None and (self.trusts_oracle or not is_last_resort):
            h = oracle.evaluate(self.state, self.network, self.goals, self.banned)
            least = self._least_value_at(oracle.makespan, self._cost.items[node])
            if h == DEAD_END or least >= self.bound:
                self.has_lacked_time = True
                if self.is_complete and not self.trusts_oracle:
                    self._postpone(self._expanded_above(node), self.action.items[node])
                return
        if guide is None or is_last_resort:
            h = hff.evaluate_for(self.state, self.goals, None)
        else:
            hff = guide.hff
            if guide is not oracle:
                h = guide.evaluate(self.state, self.network, self.goals, self.banned)
        if h != DEAD_END:
            self.begin_expansion(node)
            self._enqueue(node, h + self._depth.items[node] * self.lists_paths, hff)

    def _enqueue(self, node: int, h: int, hff: HFF) -> None:
        by_time = []
        for k in range(self.applicable.size):
            step = self.applicable.items[k]
            if hff.in_plan[step] and self._table.kind[step] != GUARD:
                time = self.network.earliest(step)
            elif hff is self._hff or (time := self._time_as_stand_in(step, hff)) == FOREVER:
                continue
            self._random = self._random * 48271 % 0x7FFFFFFF
            by_time.append((time, self._random, step))
        by_time.sort()
        begin = self._edge_step.size
        for _, _, step in by_time:
            self._edge_step.push(step)
        middle = self._edge_step.size
        for k in range(self.applicable.size):
            if not hff.in_plan[self.applicable.items[k]]:
                self._edge_step.push(self.applicable.items[k])
        while self._edge_parent.size < self._edge_step.size:
            self._edge_parent.push(node)
        minor = _DEEPEST - self._depth.items[node] if self.goes_deep else 0
        self._queues.queue(_ALL).push_range(h, minor, begin, self._edge_step.size)
        self._queues.queue(_PREFERRED).push_range(h, minor, begin, middle)
        self._queues.boost(_PREFERRED, self._boost if h < self._best_h else 0)
        self._best_h = min(self._best_h, h)
        self.meter.spend(100 + 8 * self.applicable.size + 150 * len(by_time))

    def _time_as_stand_in(self, step: int, hff: HFF) -> int:
        """Returns a time for a step that achieves a fact sooner than the relaxed plan's own step.

        The relaxed plan cannot see that an agent is busy, if no fact says so. The time is the
        step's start plus how much longer it takes than the planned one. Any other step gets
        FOREVER.
        """
        effects, table, exploration = self.task.effect, self._table, hff.exploration
        for k in range(effects.start[step], effects.start[step + 1]):
            if hff.is_wanted[effects.items[k]]:
                planned = exploration.graph.edge_action.items[
                    exploration.supporter[effects.items[k]]
                ]
                if planned >= 0 and self._simulator.applies(self.state, planned):
                    self.meter.spend(100)
                    time = self.network.earliest(step) + table.least[step] - table.least[planned]
                    if time < self.network.earliest(planned):
                        return time
        return FOREVER


def _dominates(old: dict[tuple[int, int], int], young: dict[tuple[int, int], int]) -> bool:
    for key, value in old.items():
        if key not in young or young[key] < value:
            return False
    return True
