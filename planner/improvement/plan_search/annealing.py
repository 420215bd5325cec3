"""Simulated annealing over lists of keys (Kirkpatrick, Gelatt and Vecchi 1983)."""

from array import array
from math import inf, log

from planner.grounding.task.task import State
from planner.improvement.plan_search.decoding import Decoder
from planner.improvement.plan_search.keys import Keys
from planner.improvement.plan_search.moves import KINDS, Moves
from planner.improvement.plan_search.records import Measure
from planner.support.containers.arrays import IntList, ints
from planner.support.meter import Meter

_LEVELS = 1024  # of the table of logarithms
_TINY = 1e-9


class Annealing:
    """Takes a worse plan with a chance that falls with the `temperature`, and keeps the best.

    `best_steps` is the best valid plan so far, or while there is none, the late one of least
    energy. `best_starts` has the times of its steps. The work is shared among the kinds of move by
    how often each has lately changed the energy.
    """

    def __init__(self, keys: Keys, measure: Measure, start: State, seed: int, meter: Meter) -> None:
        self.decoder = Decoder(keys, measure, start, meter)
        self.measure, self._meter = measure, meter
        self.moves = Moves(self.decoder, measure, seed, meter)
        self.temperature, self.energy, self.best_value = 0.0, inf, inf
        self.best_steps: list[int] = []
        self.best_starts: list[int] = []
        self.lowest_keys: list[int] = []  # those with the least energy so far
        self.lowest_energy = inf
        self._allowance = array("d", [-log((level + 0.5) / _LEVELS) for level in range(_LEVELS)])
        self._spent, self._gains = array("d", [0] * KINDS), array("d", [0] * KINDS)
        self._turns, self._share = array("d", [0] * KINDS), array("d", [1] * KINDS)
        self._has_applied = ints(KINDS, 0)
        self._least_share = meter.tuning.least_share_of_a_move

    def load(self, keys: list[int], subgoals: int) -> bool:
        """Makes these keys the current plan, if they give one."""
        self.moves.candidate, self.moves.subgoals = IntList(keys), subgoals
        is_plan = self._try(inf, False)
        self._charge()
        return is_plan

    def energy_of(self, keys: list[int], subgoals: int) -> float:
        """Returns the energy of these keys, which is infinite if they give no plan."""
        self.moves.candidate, self.moves.subgoals = IntList(keys), subgoals
        energy = self._energy(inf, False)
        self._charge()
        return energy

    def advance(self, work: int) -> None:
        """Tries moves for about this much work."""
        until, is_timed = self._meter.work + work, self.measure.is_timed
        while self._meter.work < until and self.decoder.current.keys.size:
            kind, before = self._next_kind(), self.energy
            if self.moves.propose(kind):
                self._has_applied[kind] = 1
                self._meter.generated += 1
                limit = before + self.temperature * self._allowance[self.moves.below(_LEVELS)]
                if self._try(limit + _TINY * abs(limit), not is_timed):
                    change = abs(self.energy - before)
                    self._gains[kind] += min(1.0, change / (self.temperature + _TINY))
            self._spent[kind] += self.decoder.work
            self._turns[kind] += self.decoder.work / self._share[kind]
            self._charge()
        self._share_out()

    def _share_out(self) -> None:
        """Sets the shares of the kinds of move. One that has never applied gets next to none."""
        rates = [self._gains[kind] / (self._spent[kind] + 1) for kind in range(KINDS)]
        for kind in range(KINDS):
            least = self._least_share if self._has_applied[kind] else self._least_share**2
            self._share[kind] = max(least, rates[kind] / max(rates) if any(rates) else 0)
            self._spent[kind] *= 0.95
            self._gains[kind] *= 0.95
            self._turns[kind] = 0

    def _next_kind(self) -> int:
        best = 0
        for kind in range(1, len(self._turns)):
            if self._turns[kind] < self._turns[best]:
                best = kind
        return best

    def _charge(self) -> None:
        work, self.decoder.work = self.decoder.work + self.measure.work, 0
        self.measure.work = 0
        self._meter.spend(work)

    def _try(self, limit: float, may_rejoin: bool) -> bool:
        """Makes the candidate the current plan, if its energy is within the limit."""
        energy = self._energy(limit, may_rejoin)
        if energy <= limit and may_rejoin:
            energy = self._energy(limit, False)
        if energy > limit or energy == inf:
            return False
        self.decoder.commit()
        self.measure.accept(self.decoder.current)
        self.energy = energy
        self._note_records()
        return True

    def _note_records(self) -> None:
        current, measure = self.decoder.current, self.measure
        if not measure.wants_goals:
            return
        is_best = measure.value < self.best_value - _TINY * abs(measure.value)
        if self.energy < self.lowest_energy:
            self.lowest_energy, self.lowest_keys = self.energy, current.keys.tolist()
            is_best = is_best or self.best_value == inf
        if is_best:
            self.best_value, self.best_steps = measure.value, current.steps.tolist()
            if measure.is_timed:
                self.best_starts = [measure.start_of(k) for k in range(current.steps.size)]
            self.decoder.work += 10 * current.steps.size

    def _energy(self, limit: float, may_rejoin: bool) -> float:
        """Decodes and measures the candidate. If a number runs out too far from a refill, it takes
        one sooner.
        """
        decoder, moves = self.decoder, self.moves
        for keys_back in range(1, 5):
            decoder.subgoals = moves.subgoals
            if decoder.decode(moves.candidate, may_rejoin):
                energy = self.measure.of(decoder.current, decoder.trial, decoder.cost, limit)
                decoder.work += self.measure.work
                self.measure.work = 0
                return energy
            if decoder.lacking < 0 or (keys_back > 2 and limit < inf):
                break
            if not moves.refill_sooner(decoder.failed_at, decoder.lacking, keys_back):
                break
        return inf
