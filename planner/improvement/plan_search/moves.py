"""The moves of the search over plans: each makes a changed copy of the current list of keys."""

from planner.grounding.task.task import Task
from planner.improvement.plan_search.decoding import Decoder
from planner.improvement.plan_search.keys import Keys
from planner.improvement.plan_search.records import Measure, Record
from planner.improvement.plan_search.routes import FAR, Routes
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter

_RELOCATE, _SWAP, _REVERSE, _EXCHANGE_TAILS, _REASSIGN, _SHIFT, _DELETE, _REFILL, KINDS = range(9)
_WHOLE_TRIP = 10**6


class Moves:
    """Proposes a `candidate`, by dropping some keys and inserting others in at most two places.

    A *segment* is a run of one agent's keys. A key that goes to another agent becomes that agent's
    key for the same fact. A goal's *chain* is the keys that serve only it, such as a pick-up. A
    move may drop the chain, and then lets the decoder build it again in the new place.

    The place for a key is the nearest of a few that are drawn at random.
    """

    def __init__(self, decoder: Decoder, measure: Measure, seed: int, meter: Meter) -> None:
        self.candidate = IntList()
        self.subgoals = 0  # that the decoder may spend on it
        self._keys: Keys = decoder.keys
        self._routes: Routes = decoder.keys.routes
        self._task: Task = decoder.keys.routes.task
        self._current: Record = decoder.current
        self._decoder, self._measure = decoder, measure
        self._random = seed % 0x7FFFFFFE + 1
        self._draws, self._subgoals = meter.tuning.neighbour_draws, meter.tuning.subgoals_of_a_move
        self._dropped_in, self._round = IntList(), 0  # the last round that dropped each position
        self._needed_in = ints(self._task.facts, 0)  # and that needed each fact
        self._stamp = 0
        self._one, self._other = IntList(), IntList()
        self._refills = IntList()  # the refill keys that have been seen

    def below(self, bound: int) -> int:
        """Returns a random number below the bound, by the generator of Park and Miller."""
        self._random = self._random * 48271 % 0x7FFFFFFF
        return self._random * bound >> 31

    def propose(self, kind: int) -> bool:
        """Makes a candidate by a move of this kind. Returns False if it has found no such move."""
        size, critical = self._current.keys.size, self._measure.critical
        self._round += 1
        while self._dropped_in.size < size:
            self._dropped_in.push(0)
        self._one.size = self._other.size = 0
        self.subgoals = self._subgoals if self.below(4) == 0 else 0
        self._decoder.work += 60 + size
        position, blocker = self.below(size), -1
        if critical.size and self.below(8) < (7 if kind in (_SHIFT, _REASSIGN) else 3):
            link = self.below(critical.size)
            for _ in range(4 if kind == _SHIFT else 0):
                link = link if self._measure.blocker.items[link] >= 0 else self.below(critical.size)
            position, blocker = (
                self._current.key_of_step(critical.items[link]),
                self._measure.blocker.items[link],
            )
        if kind == _SHIFT:
            return self._shift(position, self._current.key_of_step(blocker) if blocker >= 0 else -1)
        if kind == _REASSIGN:
            is_by_cost = self._current.cost > 0 and self.below(4) == 0
            return self._reassign(self._drawn_by_cost() if is_by_cost else position)
        if kind == _DELETE:
            return self._delete(position)
        if kind == _REFILL:
            return self._insert_refill(position)
        if self._agent_at(position) < 0:
            return False
        if kind == _REVERSE:
            return self._reverse(position, self._neighbour(position, True))
        return self._exchange(kind, position, self._neighbour(position, False))

    def _drawn_by_cost(self) -> int:
        """Returns the position of a key, with a chance in proportion to what it costs."""
        current, position = self._current, 0
        share = self.below(2**20) / 2.0**20
        while (
            position + 1 < current.keys.size
            and current.cost_before.items[position + 1] <= share * current.cost
        ):
            position += 1
        return position

    def _agent_at(self, position: int) -> int:
        return self._keys.agent.items[self._current.keys.items[position]]

    def _next_of(self, agent: int, position: int, step: int) -> int:
        """Returns where the agent's next key in one direction is, or else one past the end."""
        position += step
        while 0 <= position < self._current.keys.size and self._agent_at(position) != agent:
            position += step
        return position

    def _neighbour(self, position: int, is_own: bool) -> int:
        """Returns a position after which the key at this one would be near, or -1."""
        current, best, least = self._current, -1, FAR
        agent, first_fact = self._agent_at(position), self._task.first_fact
        key = current.keys.items[self._start_of_chain(position)]
        key = key if self._keys.agent.items[key] == agent else current.keys.items[position]
        for _ in range(1 + self.below(min(self._draws, 2 + current.keys.size // 3))):
            other = self.below(current.keys.size)
            theirs = self._agent_at(other)
            if other == position or theirs < 0 or (is_own and theirs != agent):
                continue
            place = current.place.items[other] - first_fact.items[theirs] + first_fact.items[agent]
            distance = self._approach(key, place) if place < first_fact.items[agent + 1] else FAR
            if best < 0 or distance < least:
                best, least = other, distance
            self._decoder.work += 15
        return best

    def _approach(self, key: int, place: int) -> int:
        """Returns about what a key costs, for an agent that is at this place."""
        keys, agent = self._keys, self._keys.agent.items[key]
        if keys.pivot.items[key] == agent and keys.by_pivot.length(
            keys.first_row.items[key] + place
        ):
            row = keys.first_row.items[key] + place
            return self._routes.weight.items[keys.by_pivot.items[keys.by_pivot.start[row]]]
        member = keys.members.items[keys.members.start[key]]
        return self._routes.distance(place, self._routes.needed_by(member, agent))

    def _start_of_chain(self, position: int) -> int:
        """Returns where the last earlier key is whose fact this one uses up, or else this one."""
        current, action = self._current, self._current.action.items[position]
        for other in range(position - 1 if action >= 0 else -1, max(-1, position - 30), -1):
            key = current.keys.items[other]
            fact = self._keys.fact.items[key]
            is_means = (
                fact >= 0
                and not self._keys.is_goal.items[key]
                and not self._keys.is_refill.items[key]
            )
            if is_means and self._task.precondition.contains(action, fact):
                return other
        return position

    def _exchange(self, kind: int, position: int, near: int) -> bool:
        """Puts a segment after a near key, perhaps in exchange for the segment that is there."""
        if near < 0:
            return False
        agent, theirs = self._agent_at(position), self._agent_at(near)
        length = self._length_for(kind)
        others = 0 if kind == _RELOCATE else self._length_for(kind)
        drops_chains = agent != theirs or self.below(2) == 0
        target = near + 1
        self._take(position, length, theirs, drops_chains, self._one)
        if self._dropped_in.items[near] == self._round and kind != _RELOCATE:
            return False
        if others:
            following = self._next_of(theirs, near, 1)
            if (
                following < self._current.keys.size
                and self._dropped_in.items[following] == self._round
            ):
                return False
            self._take(following, others, agent, drops_chains, self._other)
        elif self.below(2):  # before the near key, and so backwards
            target = self._next_of(theirs, self._start_of_chain(near), -1) + 1
            _turn_round(self._one)
        self._assemble(target, position)
        return True

    def _length_for(self, kind: int) -> int:
        return _WHOLE_TRIP if kind == _EXCHANGE_TAILS else 1 + self.below(2) * self.below(3)

    def _take(
        self, position: int, most: int, agent: int, drops_chains: bool, taken: IntList
    ) -> None:
        """Drops a segment, up to the next refill, and lists its keys as those of this agent."""
        current, keys, first = self._current, self._keys, position
        while most > 0 and position < current.keys.size:
            key = current.keys.items[position]
            is_boundary = keys.is_refill.items[key] and (position > first or most > 1)
            if is_boundary or (
                position > first and self._dropped_in.items[position] == self._round
            ):
                return
            self._dropped_in.items[position] = self._round
            is_goal = keys.is_goal.items[key]
            if drops_chains and is_goal and self._drop_chain(position):
                self.subgoals += self._subgoals
            key = self._for_agent(key, agent)
            if key >= 0 and (is_goal or not drops_chains or keys.is_refill.items[key]):
                taken.push(key)
            elif not is_goal:
                self.subgoals += self._subgoals
                most += 1 if most < 3 and self.below(2) else 0
            most, position = most - 1, self._next_of(self._agent_at(position), position, 1)

    def _for_agent(self, key: int, agent: int) -> int:
        """Returns the agent's key for the same fact, or else this key if it is a goal, or -1."""
        keys = self._keys
        if keys.agent.items[key] == agent:
            return key
        if not keys.is_goal.items[key]:
            return -1
        row, found, count = keys.achieving(keys.fact.items[key]), key, 0
        for k in range(keys.lists.start[row], keys.lists.start[row + 1]):
            if keys.agent.items[keys.lists.items[k]] == agent:
                count += 1
                found = keys.lists.items[k] if self.below(count) == 0 else found
        self._decoder.work += 2 * keys.lists.length(row)
        return found

    def _drop_chain(self, position: int) -> bool:
        """Drops the earlier keys that serve only this one. Returns whether there are any."""
        current, keys, has_chain = self._current, self._keys, False
        self._stamp += 1
        self._need(current.action.items[position])
        for other in range(position - 1, -1, -1):
            key = current.keys.items[other]
            fact = keys.fact.items[key]
            if fact < 0 or self._needed_in[fact] != self._stamp:
                continue
            self._needed_in[fact] = 0
            if not (keys.is_goal.items[key] or keys.is_refill.items[key] or self._is_shared(other)):
                self._dropped_in.items[other], has_chain = self._round, True
                self._need(current.action.items[other])
        self._decoder.work += 2 * position
        return has_chain

    def _need(self, action: int) -> None:
        conditions = self._task.precondition
        if action >= 0:
            for k in range(conditions.start[action], conditions.start[action + 1]):
                self._needed_in[conditions.items[k]] = self._stamp

    def _is_shared(self, position: int) -> bool:
        """Returns whether a key that stays needs the fact of this one."""
        current = self._current
        fact = self._keys.fact.items[current.keys.items[position]]
        variable = self._task.variable_of.items[fact]
        for other in range(position + 1, current.keys.size):
            action = current.action.items[other]
            self._decoder.work += 6
            if action < 0:
                continue
            if self._dropped_in.items[other] != self._round and self._task.precondition.contains(
                action, fact
            ):
                return True
            for k in range(self._task.effect.start[action], self._task.effect.start[action + 1]):
                if self._task.variable_of.items[self._task.effect.items[k]] == variable:
                    return False
        return False

    def _reverse(self, position: int, near: int) -> bool:
        """Reverses the agent's keys between two near ones, to bring those together (2-opt)."""
        if near < 0:
            return False
        agent, low, high = self._agent_at(position), min(position, near), max(position, near)
        if self.below(2):
            low += 1
        else:
            high -= 1
        drops_chains = self._start_of_chain(position) != position
        for other in range(high, low - 1, -1):
            key = self._current.keys.items[other]
            if self._agent_at(other) == agent and self._dropped_in.items[other] != self._round:
                self._dropped_in.items[other] = self._round
                self._one.push(key)
                if drops_chains and self._keys.is_goal.items[key] and self._drop_chain(other):
                    self.subgoals += self._subgoals
        self._assemble(low, 0)
        return self._one.size > 1

    def _reassign(self, position: int) -> bool:
        """Achieves a key's fact in another way, or builds its chain again, here or elsewhere."""
        keys, key = self._keys, self._current.keys.items[position]
        if keys.fact.items[key] < 0:
            return False
        row = keys.achieving(keys.fact.items[key])
        other = keys.lists.items[keys.lists.start[row] + self.below(keys.lists.length(row))]
        self._dropped_in.items[position] = self._round
        has_chain = self._drop_chain(position)
        self.subgoals = self._subgoals if has_chain or keys.agent.items[key] >= 0 else self.subgoals
        self.subgoals = max(self.subgoals, self._subgoals * self.below(2))
        self._one.push(other)
        if self.below(2):
            position = self._earliest_place(position, self.below(position + 1))
        elif has_chain and self.below(2):
            position = self.below(self._current.keys.size + 1)
        self._assemble(position, 0)
        return has_chain or other != key

    def _earliest_place(self, position: int, wanted: int) -> int:
        """Returns the place nearest to the wanted one that is after all that a key needs."""
        self._stamp += 1
        self._need(self._current.action.items[position])
        while position > wanted and (
            self._dropped_in.items[position - 1] == self._round or not self._supplies(position - 1)
        ):
            position -= 1
        return position

    def _supplies(self, position: int) -> bool:
        """Returns whether a key's step has an effect that is needed."""
        action, effects = self._current.action.items[position], self._task.effect
        self._decoder.work += 5
        if action >= 0:
            for k in range(effects.start[action], effects.start[action + 1]):
                if self._needed_in[effects.items[k]] == self._stamp:
                    return True
        return False

    def _shift(self, position: int, blocker: int) -> bool:
        """Puts a key and all that it needs before an earlier one, or that one after this."""
        size = self._current.keys.size
        if not 0 <= blocker < position:
            other = position + (1 + self.below(1 + self.below(size))) * (2 * self.below(2) - 1)
            position, blocker = min(max(position, other), size - 1), max(0, min(position, other))
        elif self.below(4) == 0:
            blocker = max(0, blocker - self.below(1 + self.below(size // 2)))
        if self.below(2):
            self._pull(position, blocker)
            self._assemble(blocker, 0)
        else:
            self._push(blocker, position)
            self._assemble(position + 1, 0)
        return position != blocker

    def _pull(self, position: int, until: int) -> None:
        """Takes a key, and the keys back to another that it depends on."""
        agent = self._agent_at(position)
        agent = -1 if agent == self._agent_at(until) else agent
        self._stamp += 1
        for other in range(position, until, -1):
            if other == position or self._supplies(other) or self._agent_at(other) == agent >= 0:
                self._dropped_in.items[other] = self._round
                self._one.push(self._current.keys.items[other])
                self._need(self._current.action.items[other])
        _turn_round(self._one)

    def _push(self, position: int, until: int) -> None:
        """Takes a key, and the keys up to another that depend on it."""
        agent, effects = self._agent_at(position), self._task.effect
        agent = -1 if agent == self._agent_at(until) else agent
        self._stamp += 1
        for other in range(position, until):
            action = self._current.action.items[other]
            if (
                other == position
                or self._is_supplied(action)
                or self._agent_at(other) == agent >= 0
            ):
                self._dropped_in.items[other] = self._round
                self._one.push(self._current.keys.items[other])
                for k in range(effects.start[max(action, 0)], effects.start[action + 1]):
                    self._needed_in[effects.items[k]] = self._stamp

    def _is_supplied(self, action: int) -> bool:
        conditions = self._task.precondition
        self._decoder.work += 5
        for k in range(conditions.start[max(action, 0)], conditions.start[action + 1]):
            if self._needed_in[conditions.items[k]] == self._stamp:
                return True
        return False

    def _delete(self, position: int) -> bool:
        """Drops the next key that achieves no goal. The decoder may replace it."""
        current = self._current
        while (
            position < current.keys.size and self._keys.is_goal.items[current.keys.items[position]]
        ):
            position += 1
        if position == current.keys.size:
            return False
        key = current.keys.items[position]
        if self._keys.is_refill.items[key] and not self._refills.includes(key):
            self._refills.push(key)
        self._dropped_in.items[position] = self._round
        if self.below(2):
            self._drop_chain(position)
        self._assemble(0, 0)
        return True

    def _insert_refill(self, position: int) -> bool:
        """Inserts a refill, and mostly drops the agent's next or last one."""
        if not self._refills.size:
            return False
        refill = self._refills.items[self.below(self._refills.size)]
        agent, step = self._keys.agent.items[refill], 2 * self.below(2) - 1
        self._one.push(refill)
        other = self._next_of(agent, position, step) if self.below(4) else -1
        while 0 <= other < self._current.keys.size:
            if self._keys.is_refill.items[self._current.keys.items[other]]:
                self._dropped_in.items[other] = self._round
                break
            other = self._next_of(agent, other, step)
        self._assemble(position, 0)
        return True

    def _assemble(self, one_at: int, other_at: int) -> None:
        """Makes the candidate: the keys that stay, with the two lists before these positions.

        It leaves out a key that had no step, if an earlier one has the same fact.
        """
        current, candidate, size = self._current, self.candidate, self._current.keys.size
        candidate.reserve(size + self._one.size + self._other.size)
        candidate.size = 0
        self._stamp += 1
        for position in range(size + 1):
            if position == one_at:
                _append(candidate, self._one)
            if position == other_at:
                _append(candidate, self._other)
            if position == size or self._dropped_in.items[position] == self._round:
                continue
            key = current.keys.items[position]
            fact = max(0, self._keys.fact.items[key])
            if current.action.items[position] >= 0 or self._needed_in[fact] != self._stamp:
                candidate.items[candidate.size] = key
                candidate.size += 1
                self._needed_in[fact] = self._stamp

    def refill_sooner(self, position: int, comparison: int, keys_back: int) -> bool:
        """Inserts a refill into the candidate, a few of the agent's keys before a failed one."""
        keys, candidate = self._keys, self.candidate
        row = keys.refilling(comparison)
        if not keys.lists.length(row):
            return False
        refill = keys.lists.items[keys.lists.start[row] + self.below(keys.lists.length(row))]
        while position > 0 and keys_back > 0:
            position -= 1
            keys_back -= keys.agent.items[candidate.items[position]] == keys.agent.items[refill]
        candidate.push(0)
        for k in range(candidate.size - 1, position, -1):
            candidate.items[k] = candidate.items[k - 1]
        candidate.items[position] = refill
        return True


def _append(items: IntList, more: IntList) -> None:
    for k in range(more.size):
        items.push(more.items[k])


def _turn_round(items: IntList) -> None:
    for k in range(items.size // 2):
        last = items.size - 1 - k
        items.items[k], items.items[last] = items.items[last], items.items[k]
