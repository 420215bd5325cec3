"""Random tasks, grounded and paired state by state with the naive reference."""

from functools import cache

import planner
from planner.grounding.grounder import ground
from planner.grounding.propositional.task import PropositionalTask
from planner.grounding.task.registry import StateRegistry
from planner.grounding.task.successors import SuccessorGenerator
from planner.grounding.task.task import State
from planner.model.solutions import Unsolvable
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter
from planner.support.tuning import Tuning
from tests.support.paths import seeds
from tests.support.random_tasks import random_task
from tests.support.reference import Reference
from tests.support.symmetric_tasks import symmetric_task

FRAGMENTS = {
    "strips": {},
    "costs": {"negation": True, "costs": True},
    "adl": {"adl": True, "costs": True},
    "derived": {"adl": True, "derived": True},
}
SEEDS = seeds(24)

# The portfolios get no head start, so that even a tiny task meets h2 and the symmetries.
AT_ONCE = Tuning(
    work_before_h2=0,
    h2_most_kept=2,
    optimal_head_start=0,
    head_start_per_h2_cell=0,
    head_start_per_action=0,
)


def solve_with(tuning, problem, **options):
    return Run(choose(**options), Meter(Budget(), tuning=tuning)).solve(lambda _: (problem, ()))


class Sample:
    def __init__(self, texts):
        self.texts = texts
        self.loaded = planner.load(*self.texts)
        self.problem = self.loaded._problem
        self.reference = Reference(self.problem)
        self.graph = self.reference.reachable()
        self.distances = self.reference.distances()
        self.optimum = self.distances[self.reference.initial]

    def ground(self, **options):
        """The ground task, or None if grounding proves it unsolvable."""
        try:
            return ground(PropositionalTask(self.problem, Meter(Budget())), **options)
        except Unsolvable:
            return None

    def walk(self, task):
        """Each reachable (reference state, node, unpacked state, {action name: (action, node)})."""
        meter = Meter(Budget())
        states, generator = StateRegistry(task, meter), SuccessorGenerator(task, meter)
        applicable = IntList()
        pairs = [(self.reference.initial, 0)]
        seen = set(pairs)
        for lifted, node in pairs:
            state = State(task)
            states.load(node, state)
            generator.collect(state, applicable)
            moves = {
                task.action_name(action): (action, states.successor(node, state, action))
                for action in applicable.tolist()
            }
            yield lifted, node, state, moves
            for name, _, after in self.graph[lifted]:
                if name in moves and (pair := (after, moves[name][1])) not in seen:
                    seen.add(pair)
                    pairs.append(pair)


@cache
def samples(fragment):
    if fragment == "symmetric":
        return [Sample(symmetric_task(seed)) for seed in SEEDS]
    return [Sample(random_task(seed, **FRAGMENTS[fragment])) for seed in SEEDS]


def grounded(fragment, **options):
    """The samples that survive grounding, each with its task. Most do."""
    pairs = [(sample, sample.ground(**options)) for sample in samples(fragment)]
    pairs = [(sample, task) for sample, task in pairs if task is not None]
    assert len(pairs) > len(SEEDS) / 3
    return pairs


def supported(features, **options):
    """The grounded samples of every fragment whose tasks have only these features."""
    pairs = [pair for each in (*FRAGMENTS, "symmetric") for pair in grounded(each, **options)]
    return [(sample, task) for sample, task in pairs if task.features <= features]


def ground_text(domain, problem):
    return ground(PropositionalTask(planner.load(domain, problem)._problem, Meter(Budget())))
