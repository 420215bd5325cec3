"""The complete search of a partly observed task. It lists the states of each belief."""

from collections.abc import Generator, Iterator
from itertools import islice

from planner.model.plan import PolicyNode
from planner.model.policies import Described, laid_out
from planner.model.solutions import GaveUp, Unsolvable
from planner.solvers.beliefs.beliefs import Beliefs
from planner.solvers.beliefs.steps import Literals, Step, Steps
from planner.solvers.policies.exhaustive import winning_moves
from planner.support.circuits import TRUE
from planner.support.meter import Meter

_State = tuple[int, ...]  # TRUE or FALSE for each atom
_Listed = frozenset[_State]


def listed_policy(
    steps: Steps, beliefs: Beliefs, allows_loops: bool, meter: Meter
) -> Generator[None, None, list[PolicyNode]]:
    """Returns a policy, or raises Unsolvable. One with loops may still fail for some states."""
    most, inputs = meter.tuning.most_starts_listed, [beliefs.inputs[atom] for atom in beliefs.open]
    cases = islice(beliefs.circuit.all_values(inputs), most + 1)
    start = frozenset(tuple(case.get(v, v) for v in beliefs.start.values) for case in cases)
    if len(start) > most:
        raise GaveUp(f"No policy was found, and there are over {most:,} starts to try all.")

    def failures(literals: Literals, belief: _Listed) -> Iterator[bool]:
        return (beliefs.holds(literals, state.__getitem__) != TRUE for state in belief)

    def moves(belief: _Listed) -> Iterator[tuple[Step, list[_Listed]]]:
        meter.expanded += 1
        for step in steps.steps:
            meter.spend(3000)
            if not any(failures(step.precondition, belief)):
                groups: dict[_State, set[_State]] = {}
                for state, outcome in ((s, o) for s in belief for o in step.outcomes):
                    meter.spend(10_000)
                    new = beliefs.changes(outcome, state.__getitem__)
                    after = tuple(map(new.get, range(len(state)), state))
                    groups.setdefault(tuple(after[a] for a in step.observed), set()).add(after)
                yield step, [frozenset(groups[seen]) for seen in sorted(groups, reverse=True)]

    def estimate(belief: _Listed) -> int:
        return sum(any(failures([literal], belief)) for literal in steps.goal)

    if (won := (yield from winning_moves(start, moves, estimate, allows_loops, meter))) is None:
        raise Unsolvable("Whatever is done and sensed, some start or outcome misses the goal.")

    def describe(belief: _Listed) -> Described[_Listed]:
        if (move := won[belief]) is None:
            return None
        step, targets = move
        seen = [[2 * a + (min(each)[a] != TRUE) for a in step.observed] for each in targets[:-1]]
        return step.name, list(zip([*map(steps.texts, seen), []], targets, strict=True))

    return laid_out(start, describe)
