"""Turns a list of keys into a plan, by adding the steps that connect them."""

from planner.grounding.task.numbers import Numbers
from planner.grounding.task.task import State, Task
from planner.improvement.plan_search.keys import Keys
from planner.improvement.plan_search.records import Measure, Record
from planner.improvement.plan_search.routes import FAR, Routes
from planner.support.containers.arrays import IntList, Rows, grouped, ints, longs
from planner.support.meter import Meter

_HASH_MASK, _VALUE_MASK = 2**61 - 1, 2**30 - 1
_UNMET = 2**42  # the score of a condition that no move can meet: more than any way of a vehicle
_MOST_REFILLS = 3  # in a row, for one key


class Decoder:
    """Holds the `current` plan, and decodes a changed list of keys into the `trial` one.

    For each key it picks the member that is nearest, and moves the vehicles to where that needs
    them. If a number runs short, it first takes a refill. While it has `subgoals` to spend, it also
    achieves any other missing condition, by means-ends analysis. Each refill and each such subgoal
    becomes a key of the result. A key whose fact holds already gets no step.

    It keeps one state, and a log of the changes that each plan makes to it. So it starts at the
    first key that differs. Where costs add up, it stops once it is back in a state of the current
    plan.
    """

    def __init__(self, keys: Keys, measure: Measure, state: State, meter: Meter) -> None:
        self.keys, self.current, self.trial = keys, Record(), Record()
        self.subgoals = 0
        self.cost = 0  # of the whole trial plan
        self.failed_at = self.lacking = -1  # the key that failed, and the comparison that it lacked
        self.work = 0
        self._routes: Routes = keys.routes
        self._task: Task = keys.routes.task
        self._numbers: Numbers | None = self._task.numbers
        self._measure, self._state, self._meter = measure, state, meter
        self._axioms_of = grouped(self._task.axiom_head, self._task.facts)
        cells = self._task.variables + self._task.fluents
        self._code = longs(cells, 0)
        for cell in range(cells):
            self._code[cell] = _scrambled(cell)
        self._is_pursued = ints(self._task.facts, 0)
        self._position = 0  # the state is that of the current plan, before this key
        self._hash = 0
        self._effects = IntList()
        self._missing = -1
        self._score = 0

    def decode(self, wanted: IntList, may_rejoin: bool) -> bool:
        """Returns whether the keys give a plan. `trial` then has it, from key `trial.offset` on."""
        current, first = self.current, 0
        shared = min(wanted.size, current.keys.size)
        while first < shared and wanted.items[first] == current.keys.items[first]:
            first += 1
        shift, same_from = current.keys.size - wanted.size, wanted.size
        while (
            may_rejoin
            and same_from > max(first, first - shift)
            and (wanted.items[same_from - 1] == current.keys.items[same_from - 1 + shift])
        ):
            same_from -= 1
        self._seek(first)
        self.trial.begin(first, current.cost_before.items[first], current.hash_before.items[first])
        self.cost, self._hash = current.cost_before.items[first], current.hash_before.items[first]
        self.work += 20 + wanted.size
        is_plan = self._follow(wanted, first, same_from if may_rejoin else wanted.size + 1, shift)
        self._take_back(0)
        return is_plan

    def _follow(self, wanted: IntList, first: int, same_from: int, shift: int) -> bool:
        current = self.current
        for position in range(first, wanted.size):
            if position >= same_from and self._hash == current.hash_before.items[position + shift]:
                self.cost += current.cost - current.cost_before.items[position + shift]
                return True
            key = wanted.items[position]
            if not self._perform(key, _MOST_REFILLS) and not self.keys.is_refill.items[key]:
                self.failed_at = position
                return False
        self.failed_at = wanted.size
        return self._finish()

    def _finish(self) -> bool:
        """Achieves the goals that are left, such as a vehicle's way home."""
        if not self._measure.wants_goals:
            return True
        task = self._task
        self.subgoals += task.goal.size
        self.work += task.goal.size
        is_met = True
        for k in range(task.goal.size):
            goal = task.goal.items[k]
            if not self._holds(goal):
                is_met = False
                if task.variable_of.items[goal] >= task.basic_variables or not self._achieve(
                    goal, -1
                ):
                    return False
        return is_met or self._all_hold(task.goal, 0, task.goal.size)

    def commit(self) -> None:
        """Makes the trial plan the current one. It must have been decoded to its end."""
        self.current.continue_with(self.trial, self.cost)

    def _seek(self, position: int) -> None:
        current = self.current
        here, there = (
            current.first_change.items[self._position],
            current.first_change.items[position],
        )
        for k in range(here, there):
            self._write(current.cell.items[k], current.after.items[k])
        for k in range(here - 1, there - 1, -1):
            self._write(current.cell.items[k], current.before.items[k])
        self.work += abs(here - there)
        self._position = position

    def _write(self, cell: int, value: int) -> None:
        if cell < self._task.variables:
            self._state.facts[cell] = value
        else:
            self._state.values[cell - self._task.variables] = value

    def _set(self, cell: int, old: int, value: int) -> None:
        if old != value:
            self.trial.log(cell, old, value)
            self._write(cell, value)
            self._rehash(cell, old, value)

    def _rehash(self, cell: int, old: int, value: int) -> None:
        change = self._code[cell] * ((value & _VALUE_MASK) - (old & _VALUE_MASK))
        self._hash = (self._hash + change) & _HASH_MASK

    def _take_back(self, changes: int) -> None:
        """Undoes the trial's changes after so many."""
        trial = self.trial
        for k in range(trial.cell.size - 1, changes - 1, -1):
            self._write(trial.cell.items[k], trial.before.items[k])

    def _perform(self, key: int, refills: int) -> bool:
        """Carries out a key. If it fails, the steps after the last finished key are taken back."""
        keys, trial = self.keys, self.trial
        fact, agent = keys.fact.items[key], keys.agent.items[key]
        self.lacking = -1
        while fact < 0 or not self._holds(fact):
            action = self._choose(key)
            if action < 0:
                return False
            if self._missing >= 0:
                if not self._achieve(self._missing, agent):
                    return False
            elif self._go_and_apply(action):
                self._note(key, action)
                return True
            else:
                self._take_back(trial.first_change.items[trial.keys.size])
                trial.drop_pending()
                self.cost = trial.cost_before.items[trial.keys.size]
                self._hash = trial.hash_before.items[trial.keys.size]
                refills -= 1
                if self.lacking < 0 or refills < 0 or not self._refill(self.lacking):
                    return False
        if keys.is_goal.items[key]:
            self._note(key, -1)
        return True

    def _note(self, key: int, action: int) -> None:
        agent = self.keys.agent.items[key]
        place = self._state.facts[agent] if agent >= 0 else -1
        self.trial.add_key(key, action, place, self.cost, self._hash)

    def _choose(self, key: int) -> int:
        """Returns the best member or -1, and sets its `_score` and its `_missing` condition."""
        keys, best = self.keys, -1
        pivot = keys.pivot.items[key]
        if pivot >= 0:
            best = self._best_of(
                keys.by_pivot, keys.first_row.items[key] + self._state.facts[pivot]
            )
            is_stuck = not self.subgoals or pivot == keys.agent.items[key]
            if best >= 0 or (is_stuck and not self._routes.is_vehicle[pivot]):
                return best
        return self._best_of(keys.members, key)

    def _best_of(self, rows: Rows, row: int) -> int:
        task, state, routes = self._task, self._state, self._routes
        best, least, lacked = -1, FAR, -1
        for i in range(rows.start[row], rows.start[row + 1]):
            action = rows.items[i]
            score, missing = routes.weight.items[action], -1
            for k in range(task.precondition.start[action], task.precondition.start[action + 1]):
                fact = task.precondition.items[k]
                variable = task.variable_of.items[fact]
                if variable >= task.basic_variables or state.facts[variable] == fact:
                    continue
                if (
                    routes.is_vehicle[variable]
                    and routes.distance(state.facts[variable], fact) < FAR
                ):
                    score += routes.distance(state.facts[variable], fact)
                elif self.subgoals and not self._is_pursued[fact]:
                    score += _UNMET + (
                        0
                        if routes.is_vehicle[variable]
                        else routes.distance(state.facts[variable], fact)
                    )
                    missing = fact if missing < 0 else missing
                else:
                    score = FAR
                    break
            if score < least:
                best, least, lacked = action, score, missing
        self.work += 4 + 8 * rows.length(row)
        self._score, self._missing = least, lacked
        return best

    def _achieve(self, fact: int, agent: int) -> bool:
        """Achieves a fact by a vehicle's moves, or else by its best key, preferring this agent."""
        keys, variable = self.keys, self._task.variable_of.items[fact]
        if (
            self._routes.is_vehicle[variable]
            and self._routes.distance(self._state.facts[variable], fact) < FAR
        ):
            return self._travel(fact)
        if not self.subgoals:
            return False
        row, best, least = keys.achieving(fact), -1, FAR
        self._is_pursued[fact] = 1
        for k in range(keys.lists.start[row], keys.lists.start[row + 1]):
            key = keys.lists.items[k]
            if self._choose(key) >= 0:
                score = self._score + (0 if keys.agent.items[key] == agent else _UNMET // 2)
                if score < least:
                    best, least = key, score
        self.subgoals -= 1
        is_done = best >= 0 and self._perform(best, _MOST_REFILLS)
        self._is_pursued[fact] = 0
        return is_done

    def _refill(self, comparison: int) -> bool:
        """Takes the nearest refill for a comparison."""
        keys, subgoals, self.subgoals = self.keys, self.subgoals, 0
        row, best, least = keys.refilling(comparison), -1, FAR
        for k in range(keys.lists.start[row], keys.lists.start[row + 1]):
            if self._choose(keys.lists.items[k]) >= 0 and self._score < least:
                best, least = keys.lists.items[k], self._score
        is_done = best >= 0 and self._perform(best, 0)
        self.subgoals, self.lacking = subgoals, comparison
        return is_done

    def _go_and_apply(self, action: int) -> bool:
        conditions, task = self._task.precondition, self._task
        for k in range(conditions.start[action], conditions.start[action + 1]):
            fact = conditions.items[k]
            if task.variable_of.items[fact] < task.basic_variables and not self._travel(fact):
                return False
        return self._apply(action)

    def _travel(self, place: int) -> bool:
        variable = self._task.variable_of.items[place]
        while self._state.facts[variable] != place:
            move = self._routes.first_move(self._state.facts[variable], place)
            if move < 0 or not (self._apply(move) or self._apply_twin(move)):
                return False
        return True

    def _apply_twin(self, move: int) -> bool:
        """Applies another move to the same fact, such as one with another driver."""
        routes, target, lacking = self._routes, self._routes.moved_to[move], self.lacking
        variable = self._task.variable_of.items[target]
        for k in range(routes.achievers.start[target], routes.achievers.start[target + 1]):
            other = routes.achievers.items[k]
            is_twin = routes.needed_by(other, variable) == self._state.facts[variable]
            if (
                is_twin
                and other != move
                and routes.moved_to[other] == target
                and self._apply(other)
            ):
                return True
        self.work += 3 * routes.achievers.length(target)
        self.lacking = lacking
        return False

    def _apply(self, action: int) -> bool:
        """Applies an action if it can. If a comparison stops it, `lacking` is set to that."""
        task, state, numbers = self._task, self._state, self._numbers
        begin, end = task.precondition.start[action], task.precondition.start[action + 1]
        self.work += 20 + 2 * (end - begin)
        for k in range(begin, end):
            fact = task.precondition.items[k]
            if not self._holds(fact):
                self.lacking = -1 if numbers is None else numbers.comparison_of[fact]
                return False
        duration = self._measure.duration(state, action) if self._measure.is_timed else 0
        if duration < 0 or (numbers is not None and not numbers.prepare(state, action, -1)):
            return False
        self.cost += task.cost.items[action] if numbers is None else numbers.cost_in(state, action)
        self.trial.add_step(action, duration)
        self._effects.size = 0
        if task.conditional_effect.count:
            self._find_conditional_effects(action)
        self._take_effects(task.effect, action)
        for k in range(self._effects.size):
            self._take_effects(task.conditional_effect, self._effects.items[k])
        if numbers is not None:
            for k in range(numbers.changed.size):
                slot = numbers.changed.items[k]
                self._set(task.variables + slot, state.values[slot], numbers.after[slot])
        return True

    def _find_conditional_effects(self, action: int) -> None:
        first, conditions = self._task.first_conditional, self._task.conditional_condition
        for effect in range(first.items[action], first.items[action + 1]):
            self.work += 5
            if self._all_hold(conditions, conditions.start[effect], conditions.start[effect + 1]):
                self._effects.push(effect)

    def _take_effects(self, effects: Rows, row: int) -> None:
        for k in range(effects.start[row], effects.start[row + 1]):
            variable = self._task.variable_of.items[effects.items[k]]
            self._set(variable, self._state.facts[variable], effects.items[k])

    def _holds(self, fact: int) -> bool:
        variable = self._task.variable_of.items[fact]
        if variable < self._task.basic_variables:
            return self._state.facts[variable] == fact
        return self._is_derived(fact)

    def _is_derived(self, fact: int) -> bool:
        """Works out a derived fact on demand, since the state does not keep it."""
        task, variable = self._task, self._task.variable_of.items[fact]
        head = task.first_fact.items[variable] + 1
        if self._numbers is not None and self._numbers.comparison_of[head] >= 0:
            slack = self._numbers.slack(self._state, self._numbers.comparison_of[head])
            return (slack >= 0) == (fact == head)
        for k in range(self._axioms_of.start[head], self._axioms_of.start[head + 1]):
            axiom, body = self._axioms_of.items[k], task.axiom_body
            self.work += 5
            if self._all_hold(body, body.start[axiom], body.start[axiom + 1]):
                return fact == head
        return fact != head

    def _all_hold(self, facts: IntList, begin: int, end: int) -> bool:
        for k in range(begin, end):
            if not self._holds(facts.items[k]):
                return False
        return True


def _scrambled(number: int) -> int:
    """Returns a code below 2^31 that has no linear relation to those of other numbers."""
    for _ in range(3):
        number = (number * number + 0x3779B97F) % 0x7FFFFFFF
    return number
