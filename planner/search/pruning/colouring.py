"""Colour refinement: facts get the same colour only while they play the same part in a task."""

from typing import TypeAlias

from planner.grounding.task.task import Task
from planner.support.containers.arrays import Ints, Rows, longs
from planner.support.meter import Meter

Colours: TypeAlias = Ints  # for each fact

_MULTIPLIER = 0x9E3779B97F4A7C15
_LOW_62 = 0x3FFFFFFFFFFFFFFF


def _mix(one: int, other: int) -> int:
    code = (one * _MULTIPLIER + other + 1) & _LOW_62
    code = (code ^ code >> 31) * _MULTIPLIER & _LOW_62
    return code ^ code >> 29


class Refiner:
    """Refines colourings of the facts until they are stable.

    A colour is a hash of the fact's last colour and of those of its variable and its actions. It
    does not depend on how facts are numbered, so two colourings can be compared.
    """

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._around = longs(task.facts, 0)

    def initial(self) -> Colours:
        task = self._task
        colours = longs(task.facts, 0)
        for k in range(task.goal.size):
            colours[task.goal.items[k]] = 1
        mentioned = {*task.precondition.tolist(), *task.effect.tolist()}
        for fact in range(task.facts):
            if fact not in mentioned:  # moving such a fact alone would gain nothing
                colours[fact] += 2 + 2 * (
                    fact - task.first_fact.items[task.variable_of.items[fact]]
                )
        self._refine(colours)
        return colours

    def fixing(self, colours: Colours, fact: int) -> Colours:
        """Returns a finer colouring, in which one fact has a colour of its own."""
        finer = longs(len(colours), 0)
        finer[:] = colours
        finer[fact] = _mix(finer[fact], 1)
        self._refine(finer)
        return finer

    def _refine(self, colours: Colours) -> None:
        distinct = 0
        while (now := len({colours[fact] for fact in range(len(colours))})) > distinct:
            distinct = now
            self._meter.spend(30 * len(colours))
            self._recolour(colours)

    def _recolour(self, colours: Colours) -> None:
        task = self._task
        for variable in range(task.variables):
            begin, end = task.first_fact.items[variable], task.first_fact.items[variable + 1]
            colour = 0
            for fact in range(begin, end):
                colour = (colour + _mix(colours[fact], 2)) & _LOW_62
            for fact in range(begin, end):
                self._around[fact] = colour
        for action in range(task.actions):
            colour = _mix(task.cost.items[action], self._sum(colours, task.precondition, action))
            colour = _mix(colour, self._sum(colours, task.effect, action))
            self._spread(_mix(colour, 3), task.precondition, action)
            self._spread(_mix(colour, 4), task.effect, action)
        self._meter.spend(10 * task.actions + 2 * (task.precondition.size + task.effect.size))
        for fact in range(task.facts):
            colours[fact] = _mix(colours[fact], self._around[fact])

    def _sum(self, colours: Colours, facts: Rows, row: int) -> int:
        total = 0
        for k in range(facts.start[row], facts.start[row + 1]):
            total = (total + colours[facts.items[k]]) & _LOW_62
        return total

    def _spread(self, colour: int, facts: Rows, row: int) -> None:
        for k in range(facts.start[row], facts.start[row + 1]):
            self._around[facts.items[k]] = (self._around[facts.items[k]] + colour) & _LOW_62
