"""Projections of a task onto a few of its variables (Edelkamp 2001)."""

from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList, Ints, Rows, grouped, ints
from planner.support.containers.bitsets import BitSets
from planner.support.containers.tables import TupleTable
from planner.support.meter import Meter


class Projection:
    """Stores an abstract transition system explicitly.

    A state's number is the sum of each variable's value times its multiplier. The `actions` that
    change the pattern are grouped into *labels*: those of one label act alike on the pattern. Row t
    of `sources` has the states with a transition into t, and `label` has the label of each entry.
    Self-loops are left out, and `loops` flags the labels that have one.

    A Cartesian abstraction has no pattern, and finds a state's number in a decision `tree`. A node
    is a variable and an offset: the child for a fact is at offset + fact. The leaf of state s is
    ~s.
    """

    def __init__(self, pattern: tuple[int, ...]) -> None:
        self.pattern = IntList(pattern)
        self.multiplier = IntList()
        self.states = 1
        self.goals = IntList()
        self.actions, self.label_of, self.loops = IntList(), IntList(), IntList()
        self.sources, self.label = Rows(), ints(0, 0)
        self.tree = IntList()

    def define(
        self, states: int, tree: IntList, source: IntList, action: IntList, end: IntList
    ) -> None:
        """Takes the transitions of a Cartesian abstraction. State 0 is its goal."""
        self.states, self.tree = states, tree
        self.goals.push(0)
        self.actions = IntList(sorted(set(action.tolist())))
        label_of = ints(self.actions.items[self.actions.size - 1] + 1 if action.size else 0, 0)
        for label in range(self.actions.size):
            label_of[self.actions.items[label]] = label
            self.label_of.push(label)
            self.loops.push(1)
        for k in range(action.size):
            action.items[k] = label_of[action.items[k]]
        self.connect(source, action, end)

    def connect(self, source: IntList, label: IntList, end: IntList) -> None:
        self.sources = incoming = grouped(end, self.states)
        self.label = ints(incoming.size, 0)
        for k in range(incoming.size):
            self.label[k] = label.items[incoming.items[k]]
            incoming.items[k] = source.items[incoming.items[k]]

    def leaf(self, state: State) -> int:
        tree, node = self.tree, 0
        while node >= 0:
            node = tree.items[tree.items[node + 1] + state.facts[tree.items[node]]]
        return ~node

    def number(self, values: State, state: State) -> int:
        if self.tree.size:
            return self.leaf(state)
        number = 0
        for k in range(self.pattern.size):
            number += values.facts[self.pattern.items[k]] * self.multiplier.items[k]
        return number


class Projector:
    """Builds projections. A pattern may have any variable that is not derived.

    The facts of a variable that no action or goal mentions share one value. Within a pattern, a
    condition or an effect is one *code*: a digit for each variable, 0 or its value plus one. A
    conditional effect whose condition goes beyond the pattern may happen or not.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._value = ints(task.facts, 0)
        self.domain_size = ints(task.variables, 0)
        self._place = ints(task.variables, 0)  # of its digit, or 0 outside the pattern
        self._compatible: BitSets | None = task.compatible
        self._needs = task.implied if task.implied.count else task.precondition
        self._fact = ints(task.facts, -1)  # for each variable's values, unless several share it
        self._step = ints(task.variables, 0)  # its multiplier
        self._effects, self._outcomes = IntList(), IntList()
        self._is_listed = ints(task.actions, 0)
        self._goal = Rows([task.goal.tolist()])
        self._source, self._target, self._label = IntList(), IntList(), IntList()
        self._number_values()
        self._find_changers()

    def _number_values(self) -> None:
        task = self._task
        mentioned = ints(task.facts, 0)
        for facts in (
            task.goal,
            task.precondition,
            task.effect,
            task.conditional_condition,
            task.conditional_effect,
        ):
            for k in range(facts.size):
                mentioned[facts.items[k]] = 1
        for variable in range(task.variables):
            shared = -1
            for fact in range(task.first_fact.items[variable], task.first_fact.items[variable + 1]):
                if mentioned[fact] or shared < 0:
                    self._value[fact] = self.domain_size[variable]
                    self._fact[task.first_fact.items[variable] + self._value[fact]] = fact
                    self.domain_size[variable] += 1
                    shared = shared if mentioned[fact] else self._value[fact]
                else:
                    self._value[fact] = shared
                    self._fact[task.first_fact.items[variable] + shared] = -1

    def _find_changers(self) -> None:
        task, changed = self._task, Rows()
        for action in range(task.actions):
            self._meter.spend(20)
            if task.is_consistent(task.precondition, action):
                for k in range(task.effect.start[action], task.effect.start[action + 1]):
                    changed.push(task.variable_of.items[task.effect.items[k]])
                effects, first = task.conditional_effect, task.first_conditional
                for k in range(
                    effects.start[first.items[action]], effects.start[first.items[action + 1]]
                ):
                    changed.push(task.variable_of.items[effects.items[k]])
            changed.end_set()
        self.changers = changed.transposed(task.variables)

    def abstract(self, state: State, values: State) -> None:
        """Writes into `values` the value of each variable in `state`."""
        for variable in range(len(state.facts)):
            values.facts[variable] = self._value[state.facts[variable]]

    def project(self, pattern: tuple[int, ...], most: int) -> Projection | None:
        """Returns the projection onto a pattern, or None if it would be too large.

        It may have `most` transitions, and a quarter as many states.
        """
        projection = Projection(pattern)
        codes = 1
        for variable in pattern:
            projection.multiplier.push(projection.states)
            projection.states *= self.domain_size[variable]
            codes *= self.domain_size[variable] + 1
            if 4 * projection.states > most or codes > 0x7FFFFFFF:
                return None
        place = 1
        for k in range(projection.pattern.size):
            variable = projection.pattern.items[k]
            self._place[variable], self._step[variable] = place, projection.multiplier.items[k]
            place *= self.domain_size[variable] + 1
        is_built = self._build(projection, most)
        for variable in pattern:
            self._place[variable] = 0
        return projection if is_built else None

    def _build(self, projection: Projection, most: int) -> bool:
        labels = self._group_actions(projection)
        if self._count_transitions(projection, labels) > most:
            return False
        self._source.size = self._target.size = self._label.size = 0
        self._multiply_out(projection, self._code(self._goal, 0), 0)
        for k in range(self._source.size):
            projection.goals.push(self._source.items[k])
        return self._add_transitions(projection, labels, most)

    def _group_actions(self, projection: Projection) -> TupleTable:
        """Groups the actions under labels.

        A label is a pair of codes: a precondition and an effect. An action with a conditional
        effect on the pattern has a label of its own, whose third part is the action plus one.
        """
        labels, changers = TupleTable(3, self._meter), self.changers
        for i in range(projection.pattern.size):
            variable = projection.pattern.items[i]
            for k in range(changers.start[variable], changers.start[variable + 1]):
                action = changers.items[k]
                if not self._is_listed[action]:
                    self._is_listed[action] = 1
                    labels.key[0] = self._code(self._needs, action)
                    labels.key[1] = self._code(self._task.effect, action)
                    self._find_effects(action)
                    labels.key[2] = action + 1 if self._effects.size else 0
                    projection.actions.push(action)
                    projection.label_of.push(labels.intern())
        for k in range(projection.actions.size):
            self._is_listed[projection.actions.items[k]] = 0
        self._meter.spend(
            5000
            + (15 + 2 * self._needs.size // max(1, self._needs.count)) * projection.actions.size
        )
        return labels

    def _find_effects(self, action: int) -> None:
        """Lists an action's conditional effects on the pattern."""
        task, first = self._task, self._task.first_conditional
        self._effects.size = 0
        for effect in range(first.items[action], first.items[action + 1]):
            self._meter.spend(10)
            if self._code(task.conditional_effect, effect):
                self._effects.push(effect)

    def _code(self, facts: Rows, row: int) -> int:
        code = 0
        for k in range(facts.start[row], facts.start[row + 1]):
            fact = facts.items[k]
            code += self._place[self._task.variable_of.items[fact]] * (self._value[fact] + 1)
        return code

    def _count_transitions(self, projection: Projection, labels: TupleTable) -> int:
        total = 0
        for label in range(labels.count):
            condition, count = labels.items[3 * label], 1
            for k in range(projection.pattern.size):
                size = self.domain_size[projection.pattern.items[k]]
                count *= 1 if condition % (size + 1) else size
                condition //= size + 1
            if labels.items[3 * label + 2]:
                self._find_effects(labels.items[3 * label + 2] - 1)
                count *= 1 + self._effects.size // 4
            total += count
        return total

    def _multiply_out(self, projection: Projection, condition: int, effect: int) -> None:
        """Pushes a source and a target for each state that meets the condition."""
        source, target = self._source, self._target
        first = source.size
        source.push(0)
        target.push(0)
        for i in range(projection.pattern.size):
            size, step = (
                self.domain_size[projection.pattern.items[i]],
                projection.multiplier.items[i],
            )
            before, after = condition % (size + 1) - 1, effect % (size + 1) - 1
            condition //= size + 1
            effect //= size + 1
            end = source.size
            for value in range(1, size if before < 0 else 0):
                for k in range(first, end):
                    source.push(source.items[k] + value * step)
                    target.push(target.items[k] + (value if after < 0 else after) * step)
            before = max(before, 0)
            for k in range(first, end):
                source.items[k] += before * step
                target.items[k] += (before if after < 0 else after) * step

    def _add_transitions(self, projection: Projection, labels: TupleTable, most: int) -> bool:
        source, target = self._source, self._target
        source.size = target.size = 0
        is_spurious = self._spurious_states(projection)
        for label in range(labels.count):
            first = source.size
            self._multiply_out(projection, labels.items[3 * label], labels.items[3 * label + 1])
            if labels.items[3 * label + 2]:
                self._find_effects(labels.items[3 * label + 2] - 1)
                for k in range(first, source.size):
                    self._branch(k)
                    if source.size > most:
                        return False
            projection.loops.push(0)
            for k in range(first, source.size):
                self._label.push(label)
                if is_spurious[source.items[k]] or is_spurious[target.items[k]]:
                    target.items[k] = -1
                elif source.items[k] == target.items[k]:
                    projection.loops.items[label] = 1
                    target.items[k] = -1
        self._meter.spend(40 * labels.count + 15 * source.size + 5 * projection.states)
        projection.connect(source, self._label, target)
        return True

    def _spurious_states(self, projection: Projection) -> Ints:
        """Flags the states with two facts that no plan has together (Haslum et al. 2005)."""
        is_spurious, facts, compatible = (
            ints(projection.states, 0),
            self._outcomes,
            self._compatible,
        )
        if compatible is None:
            return is_spurious
        for state in range(projection.states):
            facts.size = 0
            for i in range(projection.pattern.size):
                variable = projection.pattern.items[i]
                value = state // self._step[variable] % self.domain_size[variable]
                fact = self._fact[self._task.first_fact.items[variable] + value]
                if fact >= 0:
                    for k in range(facts.size):
                        is_spurious[state] |= not compatible.has(fact, facts.items[k])
                    facts.push(fact)
        self._meter.spend(10 * projection.states * projection.pattern.size)
        return is_spurious

    def _branch(self, transition: int) -> None:
        """Adds the conditional `_effects` to a transition, with a copy for each further outcome."""
        source, outcomes, needs = (
            self._source.items[transition],
            self._outcomes,
            self._task.conditional_condition,
        )
        outcomes.size = 0
        outcomes.push(self._target.items[transition])
        for i in range(self._effects.size):
            effect, may_happen, is_certain = self._effects.items[i], True, True
            for k in range(needs.start[effect], needs.start[effect + 1]):
                if self._place[self._task.variable_of.items[needs.items[k]]]:
                    may_happen &= self._with(source, needs.items[k]) == source
                else:
                    is_certain = False
            for k in range(outcomes.size if may_happen else 0):
                after = self._after(outcomes.items[k], effect)
                if is_certain:
                    outcomes.items[k] = after
                elif not outcomes.includes(after):
                    outcomes.push(after)
            self._meter.spend(15 + outcomes.size * outcomes.size)
        self._target.items[transition] = outcomes.items[0]
        for k in range(1, outcomes.size):
            self._source.push(source)
            self._target.push(outcomes.items[k])

    def _after(self, state: int, effect: int) -> int:
        facts = self._task.conditional_effect
        for k in range(facts.start[effect], facts.start[effect + 1]):
            if self._place[self._task.variable_of.items[facts.items[k]]]:
                state = self._with(state, facts.items[k])
        return state

    def _with(self, state: int, fact: int) -> int:
        """Returns the state that differs only in having this fact."""
        variable = self._task.variable_of.items[fact]
        value = state // self._step[variable] % self.domain_size[variable]
        return state + (self._value[fact] - value) * self._step[variable]
