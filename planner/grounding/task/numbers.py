"""The numeric part of a ground task: its comparisons and its updates, over integers."""

from typing import Any

from planner.grounding.task.constants import ALWAYS, MAX_COST, MAX_NUMBER, UNDEFINED, NumberOverflow
from planner.grounding.task.task import State, Task
from planner.support.containers.arrays import IntList, LongList, Rows, ints, longs
from planner.support.meter import Meter

_COST = -1  # in place of the slot of an update


class Numbers:
    """Evaluates comparisons and updates. A *slot* is the position of a fluent in a state.

    A *form* is a constant plus weighted slots. Comparison c holds if form c is at least 0, and the
    other forms are the amounts of updates. A form that is not linear in integers only lists its
    slots, and `exact` works it out in Python. No value is ever beyond plus or minus `_limit`, which
    is so low that no form can overflow.

    The updates of action a are numbered from `first_update[a]` up to `first_update[a + 1]`. Each
    has a condition, and a fact each for when it raises and lowers its fluent, or ALWAYS or NEVER.
    An action `is_steady` if all its updates add a constant, under no condition.
    """

    def __init__(self, task: Task, exact: Any, meter: Meter) -> None:
        self.exact = exact
        self.has_varying_costs = False
        self._task = task
        self._meter = meter
        self.initial = LongList()
        self._is_boxed = IntList()
        self._lowest, self._highest = LongList(), LongList()  # an update stops at these
        self._limit = MAX_NUMBER

        self.slots = Rows()  # for each form
        self.weight = LongList()  # beside `slots`
        self.constant = LongList()
        self.is_linear = IntList()
        self.fact_of = IntList()  # for each comparison
        self.comparison_of = ints(task.facts, -1)

        self.first_update = IntList([0])
        self.target = IntList()
        self.is_additive = IntList()
        self.amount = IntList()
        self.condition = Rows()
        self.raises_if = IntList()
        self.lowers_if = IntList()
        self.is_steady = IntList()
        self._is_exact = IntList()  # whether the action has a form that is not linear
        self._may_fail = IntList()

    def add_fluent(self, stored: int, is_boxed: bool) -> None:
        if stored != UNDEFINED and abs(stored) > MAX_NUMBER:
            raise NumberOverflow
        self.initial.push(stored)
        self._is_boxed.push(is_boxed)
        self._lowest.push(-4 * MAX_NUMBER)
        self._highest.push(4 * MAX_NUMBER)

    def saturate(self, slot: int, lowest: int | None, highest: int | None) -> None:
        """Makes updates stop at the ends of this range, past which all values behave alike."""
        if lowest is not None and abs(lowest) < MAX_NUMBER:
            self._lowest.items[slot] = lowest
        if highest is not None and abs(highest) < MAX_NUMBER:
            self._highest.items[slot] = highest

    def add_form(self, terms: list[tuple[int, int]], constant: int, is_linear: bool) -> int:
        for slot, weight in terms:
            self.slots.push(slot)
            self.weight.push(weight)
        self.slots.end_row()
        self.constant.push(constant)
        self.is_linear.push(is_linear)
        self._limit = min(self._limit, MAX_NUMBER // max(1, sum([abs(w) for _, w in terms])))
        return self.slots.count - 1

    def add_comparison(self, fact: int) -> None:
        """Makes the last form a comparison. Comparisons come before all other forms."""
        self.comparison_of[fact] = self.fact_of.size
        self.fact_of.push(fact)

    def add_update(
        self, slot: int, is_additive: bool, form: int, facts: list[int], raises: int, lowers: int
    ) -> None:
        self.target.push(slot)
        self.is_additive.push(is_additive)
        self.amount.push(form)
        self.raises_if.push(raises)
        self.lowers_if.push(lowers)
        for fact in facts:
            self.condition.push(fact)
        self.condition.end_row()

    def add_cost(self, form: int, facts: list[int]) -> None:
        """Adds to the cost of the current action an amount that depends on the state."""
        self.has_varying_costs = True
        self.add_update(_COST, True, form, facts, ALWAYS, ALWAYS)

    def end_action(self, may_fail: bool) -> None:
        is_exact, is_steady = 0, 1
        for update in range(self.first_update.items[self.is_steady.size], self.target.size):
            form = self.amount.items[update]
            if self.target.items[update] != _COST:
                is_exact |= 1 - self.is_linear.items[form]
                varies = self.slots.length(form) + self.condition.length(update)
                is_steady &= self.is_additive.items[update] if not varies else 0
        self.first_update.push(self.target.size)
        self.is_steady.push(is_steady & (1 - is_exact))
        self._is_exact.push(is_exact)
        self._may_fail.push(1 if may_fail or is_exact else 0)

    def finish(self) -> None:
        self._task.fluents = self.initial.size
        self.changed = IntList()
        self.after = longs(self.initial.size, 0)
        self._written_at = longs(self.initial.size, 0)
        self._is_assigned = ints(self.initial.size, 0)
        self._clock = 0
        for slot in range(self.initial.size):
            if self.initial.items[slot] != UNDEFINED:
                self._check(slot, self.initial.items[slot])

    def value(self, state: State, form: int) -> int:
        """Returns the value of a linear form, or UNDEFINED."""
        total = self.constant.items[form]
        for k in range(self.slots.start[form], self.slots.start[form + 1]):
            stored = state.values[self.slots.items[k]]
            if stored == UNDEFINED:
                return UNDEFINED
            total += self.weight.items[k] * stored
        return total

    def slack(self, state: State, comparison: int) -> float:
        """Returns how far a comparison is from failing. It holds just if that is 0 or more.

        For the sake of estimates, a fluent with no value counts as 0, but the result is negative.
        """
        if not self.is_linear.items[comparison]:
            return self.exact.slack(state, comparison)  # type: ignore[no-any-return]
        total, highest = self.constant.items[comparison], 4 * MAX_NUMBER
        for k in range(self.slots.start[comparison], self.slots.start[comparison + 1]):
            stored = state.values[self.slots.items[k]]
            if stored == UNDEFINED:
                highest = -1
            else:
                total += self.weight.items[k] * stored
        return min(total, highest)

    def level(self, state: State, slot: int) -> float:
        """Returns a number that rises and falls with the fluent."""
        if self._is_boxed.items[slot]:
            return self.exact.level(state, slot)  # type: ignore[no-any-return]
        return state.values[slot]

    def useful_directions(self) -> list[int]:
        """Returns 2s + 1 for each slot s whose rise can help, and 2s for each whose fall can."""
        directions = set()
        for form in range(self.slots.count):
            is_monotone = form < self.fact_of.size and self.is_linear.items[form]
            for k in range(self.slots.start[form], self.slots.start[form + 1]):
                if self.weight.items[k] > 0 or not is_monotone:
                    directions.add(2 * self.slots.items[k] + 1)
                if self.weight.items[k] < 0 or not is_monotone:
                    directions.add(2 * self.slots.items[k])
        return sorted(directions)

    def initial_values(self) -> list[int]:
        return self.initial.tolist()

    def counters(self) -> dict[int, dict[int, int]]:
        """Returns the slots that only ever change by fixed steps, with the step of each action."""
        steps: dict[int, dict[int, int]] = {}
        for slot in range(self.initial.size):
            if self.initial.items[slot] != UNDEFINED and not self._is_boxed.items[slot]:
                steps[slot] = {}
        for action in range(self.is_steady.size):
            for update in range(
                self.first_update.items[action], self.first_update.items[action + 1]
            ):
                slot, form = self.target.items[update], self.amount.items[update]
                varies = self.slots.length(form) + self.condition.length(update)
                if varies or not (self.is_additive.items[update] and self.is_linear.items[form]):
                    steps.pop(slot, None)
                elif slot in steps:
                    steps[slot][action] = steps[slot].get(action, 0) + self.constant.items[form]
        return steps

    def linear_comparisons(self) -> dict[int, tuple[dict[int, int], int]]:
        """Returns the weights by slot and the constant of each linear comparison, by its fact."""
        forms = {}
        for form in range(self.fact_of.size):
            if self.is_linear.items[form]:
                constant, terms = self.form(form)
                forms[self.fact_of.items[form]] = dict(terms), constant
        return forms

    def slots_of(self, fact: int) -> list[int]:
        """Returns the slots of a comparison, by its true or its false fact. Others have none."""
        last = self._task.first_fact.items[self._task.variable_of.items[fact] + 1] - 1
        return self.slots.row(self.comparison_of[last]) if self.comparison_of[last] >= 0 else []

    def form(self, form: int) -> tuple[int, tuple[tuple[int, int], ...]]:
        """Returns the constant and the (slot, weight) pairs of a form."""
        terms = []
        for k in range(self.slots.start[form], self.slots.start[form + 1]):
            terms.append((self.slots.items[k], self.weight.items[k]))
        return self.constant.items[form], tuple(terms)

    def updates_of(self, action: int) -> list[tuple[int, int, int]]:
        """Returns the slot of each update, whether it is additive, and the form of its amount."""
        updates = []
        for k in range(self.first_update.items[action], self.first_update.items[action + 1]):
            updates.append((self.target.items[k], self.is_additive.items[k], self.amount.items[k]))
        return updates

    def ranges(self) -> list[tuple[int, int]] | None:
        """Returns where each slot saturates, or None unless all is linear in integers."""
        if self._is_boxed.includes(1) or self.is_linear.includes(0):
            return None
        return list(zip(self._lowest.tolist(), self._highest.tolist(), strict=True))

    def has_conditional_updates(self) -> bool:
        return self.condition.size > 0

    def has_exact_updates(self) -> bool:
        """Returns whether some update is not linear in integers."""
        return self._is_exact.includes(1)

    def weight_of(self, form: int, slot: int) -> int:
        for k in range(self.slots.start[form], self.slots.start[form + 1]):
            if self.slots.items[k] == slot:
                return self.weight.items[k]
        return 0

    def steady_gain(self, action: int, comparison: int) -> float:
        """Returns what a steady action adds to the slack of a linear comparison."""
        gain = 0.0
        for update in range(self.first_update.items[action], self.first_update.items[action + 1]):
            weight = self.weight_of(comparison, self.target.items[update])
            gain += weight * self.constant.items[self.amount.items[update]]
        return gain

    def steady_effect(self, action: int) -> tuple[tuple[int, int], ...]:
        """Returns the (slot, amount) pairs of an action that does nothing else, or else ()."""
        task = self._task
        has_conditional = (
            task.first_conditional.items[action + 1] - task.first_conditional.items[action]
        )
        if task.effect.length(action) or has_conditional or not self.is_steady.items[action]:
            return ()
        pairs = []
        for update in range(self.first_update.items[action], self.first_update.items[action + 1]):
            if self.target.items[update] != _COST:
                amount = self.constant.items[self.amount.items[update]]
                pairs.append((self.target.items[update], amount))
        return tuple(sorted(pairs))

    def allows(self, state: State, action: int) -> bool:
        """Returns whether the updates of an action whose precondition holds can all be made."""
        return not self._may_fail.items[action] or self.prepare(state, action, -1)

    def prepare(self, state: State, action: int, forced: int) -> bool:
        """Works out the updates of an action, and returns False if they cannot all be made.

        Afterwards `changed` has the slots, and `after` their new values. The update `forced` is
        made even if its condition fails.
        """
        self.changed.size = 0
        if self._is_exact.items[action]:
            return self._prepare_exactly(state, action, forced)
        self._clock += 1
        for update in range(self.first_update.items[action], self.first_update.items[action + 1]):
            slot, is_additive = self.target.items[update], self.is_additive.items[update]
            if slot == _COST or not self._takes_place(state, update, forced):
                continue
            amount = self.value(state, self.amount.items[update])
            if self._written_at[slot] != self._clock:
                self._written_at[slot], self._is_assigned[slot] = self._clock, 1 - is_additive
                self.after[slot] = state.values[slot] if is_additive else 0
                self.changed.push(slot)
            elif self._is_assigned[slot] or not is_additive:
                return False
            if amount == UNDEFINED or self.after[slot] == UNDEFINED:
                return False
            self.after[slot] = self._saturated(slot, self.after[slot] + amount)
            self._check(slot, self.after[slot])
        return True

    def exchange(self, state: State) -> None:
        """Puts the prepared values into the state, and nothing else. A second call undoes it."""
        for k in range(self.changed.size):
            slot = self.changed.items[k]
            state.values[slot], self.after[slot] = self.after[slot], state.values[slot]

    def cost_in(self, state: State, action: int) -> int:
        """Returns the whole cost of an action in a state in which it applies."""
        cost = self._task.cost.items[action]
        for update in range(self.first_update.items[action], self.first_update.items[action + 1]):
            if self.target.items[update] == _COST and self._takes_place(state, update, -1):
                cost = min(cost + self.value(state, self.amount.items[update]), MAX_COST + 1)
        return cost

    def _takes_place(self, state: State, update: int, forced: int) -> bool:
        return update == forced or self._task.satisfies(state, self.condition, update)

    def _saturated(self, slot: int, stored: int) -> int:
        return max(self._lowest.items[slot], min(stored, self._highest.items[slot]))

    def _check(self, slot: int, stored: int) -> None:
        if (stored > self._limit or stored < -self._limit) and not self._is_boxed.items[slot]:
            raise NumberOverflow

    def _prepare_exactly(self, state: State, action: int, forced: int) -> bool:
        active = []
        for update in range(self.first_update.items[action], self.first_update.items[action + 1]):
            if self._takes_place(state, update, forced):
                active.append(update)
        results = self.exact.results(state, active)
        if results is None:
            return False
        for slot, stored in results.items():
            if abs(stored) > MAX_NUMBER:
                raise NumberOverflow
            self._check(slot, stored)
            self.after[slot] = self._saturated(slot, stored)
            self.changed.push(slot)
        return True
