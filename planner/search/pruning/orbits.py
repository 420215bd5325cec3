"""Searches one state for each orbit of symmetric states (Domshlak, Katz and Shleyfman 2015)."""

from planner.grounding.task.task import State
from planner.search.base import Pruning
from planner.search.context import SearchContext
from planner.search.pruning.automorphisms import Permutation
from planner.support.containers.arrays import IntList, Rows, ints, longs


class Orbits(Pruning):
    """Maps a state to a canonical symmetric one.

    It applies generators for as long as one makes the state lexicographically smaller. Symmetric
    states usually end up the same, but not always.

    Row g of `_targets` has the variables that generator g changes, in order. `_sources` runs
    parallel to it, with the variable that each gets its fact from. `_slots` and `_slot_sources` do
    the same for fluents.
    """

    def __init__(self, context: SearchContext, generators: list[Permutation]) -> None:
        Pruning.__init__(self, merges_states=True)
        self._context = context
        self._meter = context.meter
        self._generators = generators
        self._facts = facts = context.task.facts
        variable_of = context.task.variable_of.tolist()
        source_of = [
            {variable_of[new]: variable_of[old] for old, new in g.items() if old < facts}
            for g in generators
        ]
        moves = [
            sorted([(b - facts, a - facts) for a, b in g.items() if a >= facts]) for g in generators
        ]
        self._slots = Rows([[move[0] for move in each] for each in moves])
        self._slot_sources = IntList([move[1] for each in moves for move in each])
        self._moved_values = longs(context.task.fluents, 0)
        self._targets = Rows([sorted(sources) for sources in source_of])
        self._sources = IntList([sources[v] for sources in source_of for v in sorted(sources)])
        self._image = IntList([g.get(fact, fact) for g in generators for fact in range(facts)])
        self._moved = ints(context.task.variables, 0)
        self._applied = IntList()

    def canonicalise(self, state: State) -> None:
        generators = self._targets.count
        self._applied.size = 0
        generator = idle = work = 0
        while idle < generators:
            if self._lowers(generator, state):
                self._apply(generator, state)
                idle = 0
                work += 10 + 2 * self._targets.length(generator)
            else:
                idle += 1
                generator = generator + 1 if generator + 1 < generators else 0
                work += 8
        self._meter.spend(work)

    def _lowers(self, generator: int, state: State) -> bool:
        first = generator * self._facts
        for k in range(self._targets.start[generator], self._targets.start[generator + 1]):
            fact = self._image.items[first + state.facts[self._sources.items[k]]]
            if fact != state.facts[self._targets.items[k]]:
                return fact < state.facts[self._targets.items[k]]
        for k in range(self._slots.start[generator], self._slots.start[generator + 1]):
            value = state.values[self._slot_sources.items[k]]
            if value != state.values[self._slots.items[k]]:
                return value < state.values[self._slots.items[k]]
        return False

    def _apply(self, generator: int, state: State) -> None:
        first = generator * self._facts
        begin, end = self._targets.start[generator], self._targets.start[generator + 1]
        for k in range(begin, end):
            self._moved[k - begin] = self._image.items[first + state.facts[self._sources.items[k]]]
        for k in range(begin, end):
            state.facts[self._targets.items[k]] = self._moved[k - begin]
        begin, end = self._slots.start[generator], self._slots.start[generator + 1]
        for k in range(begin, end):
            self._moved_values[k - begin] = state.values[self._slot_sources.items[k]]
        for k in range(begin, end):
            state.values[self._slots.items[k]] = self._moved_values[k - begin]
        self._applied.push(generator)

    def real_plan(self, path: list[int]) -> list[int]:
        """Returns the real plan for a path whose states were each replaced by their canonical ones.

        `real[f]` is the fact of the real state that fact f of the canonical state stands for.
        """
        context = self._context
        canonical, state = context.initial_state(), context.initial_state()
        real = list(range(self._facts + context.task.fluents))
        plan = []
        for action in path:
            context.simulator.apply(canonical, action)
            values = [
                pair[1] for pair in sorted(zip(real[self._facts :], canonical.values, strict=True))
            ]
            plan.append(
                self._cheapest_step(state, {real[fact] for fact in canonical.facts}, values)
            )
            self.canonicalise(canonical)
            for generator in self._applied.tolist():
                moves = self._generators[generator].items()
                for fact, meaning in [(new, real[old]) for old, new in moves]:
                    real[fact] = meaning
        return plan

    def _cheapest_step(self, state: State, target: set[int], values: list[int]) -> int:
        """Applies the cheapest action that leads to the `target` state, and returns it."""
        context, applicable = self._context, IntList()
        context.successors.collect(state, applicable)
        for action in sorted(applicable.tolist(), key=context.task.cost.items.__getitem__):
            context.simulator.apply(state, action)
            if target.issuperset(state.facts) and list(state.values) == values:
                return action
            context.simulator.undo(state)
        raise RuntimeError("a symmetry has no action for a step")
