"""Finds a conformant plan or a contingent policy, by classical plans for samples of a belief."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from typing import NoReturn

from planner.grounding.propositional.task import PropositionalTask
from planner.model.plan import PolicyNode
from planner.model.policies import Described, laid_out
from planner.model.solutions import GaveUp, Policy, Unsolvable
from planner.solvers.beliefs.beliefs import Belief, Beliefs
from planner.solvers.beliefs.listing import listed_policy
from planner.solvers.beliefs.parts import Part, Parts
from planner.solvers.beliefs.samples import Sample, SampleTask
from planner.solvers.beliefs.steps import Step, Steps
from planner.solvers.job import Job
from planner.solvers.policies.sub_plans import sub_plan
from planner.support.circuits import TRUE
from planner.support.records import NamedTuple

_SAMPLES_SHOWN = 3


class _DeadEnd(Exception):
    """No plan works for these `samples`. The first is of the `world` that was taken to be true."""

    def __init__(self, world: Sequence[int], samples: list[Sample]) -> None:
        self.world, self.samples = world, samples


class _Stretch(NamedTuple):
    """Steps with the belief before each, up to a finished part or to an observation that tells.

    After that, each of the `branches` is open, and `rest` is a guess at how to go on.
    """

    path: list[tuple[Belief, Step]]
    end: Part | None
    branches: Sequence[tuple[list[int], Belief]] = ()
    rest: Sequence[Step] = ()


class _Unfinished(NamedTuple):
    """A stretch from a belief, with the parts of the branches that are `done`.

    A loop back to it leads to the `stand_in`, since its own part does not exist yet.
    """

    start: Belief
    stretch: _Stretch
    done: list[Part]
    stand_in: Part


class BeliefSearch:
    """Plans for a few states of a belief. A state in which that plan fails joins them.

    It commits to a plan up to its first observation that tells something, and then plans for each
    branch. If a branch has no plan, it goes back to the last belief from which that branch's world
    has one. If that goes on for long, a complete search takes over.
    """

    def __init__(self, job: Job, propositional: PropositionalTask) -> None:
        self._job, self._meter, self._steps = job, job.meter, Steps(job.problem, propositional)
        self._beliefs = Beliefs(job.problem, self._steps, job.meter.budget)
        self._parts = Parts(self._beliefs, self._steps.goal, job.meter)
        self._open = [self._beliefs.inputs[atom] for atom in self._beliefs.open]
        self._may_retry = self._steps.has_sensing and self._steps.has_outcomes
        self._allows_loops = self._may_retry and not job.request.strong
        self._loops: dict[Part, Part] = {}  # for each stand-in, the part at the head of its loop
        self._sensors: dict[int, list[Step]] = {}  # steps without effects, by what they sense
        for step in self._steps.steps:
            for atom in () if step.writes else step.observed:
                self._sensors.setdefault(atom, []).append(step)

    def policy(self) -> Generator[None, None, list[PolicyNode]]:
        """Returns a policy, or raises Unsolvable or GaveUp."""
        steps = self._steps
        if all(step.writes.isdisjoint(step.observed) for step in steps.steps):
            with suppress(GaveUp):
                nodes = laid_out((yield from self._root()), self._described)
                if not self._loops or self._job.value_of(Policy(nodes)) is not None:
                    return nodes
        nodes = yield from listed_policy(steps, self._beliefs, self._allows_loops, self._meter)
        if self._job.value_of(Policy(nodes)) is None:
            raise GaveUp("A policy may exist, but the one that was found can loop for ever.")
        return nodes

    def _described(self, part: Part) -> Described[Part]:
        if part.step is None:
            return None
        edges = [(self._steps.texts(seen), self._loops.get(to, to)) for seen, to in part.branches]
        return part.step.name, [*edges[:-1], ([], edges[-1][1])]

    def _root(self) -> Generator[None, None, Part]:
        """Finishes the branches depth-first, so that each can reuse the parts of those before.

        A branch that comes back to a belief above it closes a loop. Only the checker can tell
        whether that loop makes progress.
        """
        stack, setbacks = list[_Unfinished](), 0
        belief = self._beliefs.start
        guess: Sequence[Step] = ()
        world: Sequence[int] = ()  # of the last dead end, while it goes back
        while True:
            if not stack or len(stack[-1].done) < len(stack[-1].stretch.branches):
                if stack and not world:
                    _, parent, done, _ = stack[-1]
                    (_, belief), guess = parent.branches[len(done)], parent.rest
                    heads = [each.stand_in for each in stack if each.start.values == belief.values]
                    if heads and self._allows_loops:
                        done.append(heads[0])
                        continue
                too_deep = self._steps.has_outcomes and len(stack) > self._meter.tuning.most_retries
                if too_deep or setbacks > self._meter.tuning.most_setbacks:
                    raise GaveUp("The branches do not end.")
                try:
                    stretch = yield from self._stretch(belief, guess, world)
                    stack.append(_Unfinished(belief, stretch, [], Part(None, ())))
                    world = ()
                except _DeadEnd as end:
                    if not stack:
                        self._refute(end.samples)
                    setbacks += not world
                    belief, guess, world = stack.pop().start, (), end.world
                continue
            _, stretch, done, stand_in = stack[-1]
            ends = [(seen, part) for (seen, _), part in zip(stretch.branches, done, strict=True)]
            ends = ends if stretch.end is None else [([], stretch.end)]
            for before, step in reversed(stretch.path):
                ends = [([], self._parts.add(before, step, ends))]
            stack.pop()
            if self._allows_loops:
                self._loops[stand_in] = ends[0][1]
            if not stack:
                return ends[0][1]
            stack[-1].done.append(ends[0][1])

    def _refute(self, samples: list[Sample]) -> NoReturn:
        """Ends the search, since some starts have no plan. With retries, that proves nothing."""
        if self._may_retry:
            raise GaveUp("A policy would need a loop.")
        raise Unsolvable(self._why_none(samples))

    def _stretch(
        self, belief: Belief, plan: Sequence[Step], world: Sequence[int]
    ) -> Generator[None, None, _Stretch]:
        """Tries the plan first. It takes the `world` to be true, if one is given."""
        samples, liked = list[Sample](), list[int]()
        while not isinstance(result := self._followed(belief, plan, liked), _Stretch):
            if not samples:
                world = world or self._beliefs.extreme(belief.given, self._open)
                samples.append(Sample(self._beliefs.sampled(world, belief.values), {}))
            elif result in samples:
                raise GaveUp("No sample has the outcomes that make the plan fail.")
            else:
                samples.append(result)
            liked = self._liked(world, len(samples))
            sampled = SampleTask(self._steps, samples, self._may_retry)
            if (actions := (yield from sub_plan(sampled.task, self._meter))) is None:
                raise _DeadEnd(world, samples)
            plan = [sampled.steps[action] for action in actions]
            self._meter.trace.line(f"Samples: {len(samples)}. Steps of their plan: {len(plan)}.")
        return result

    def _liked(self, world: Sequence[int], samples: int) -> list[int]:
        """Returns what the next counterexample should have, as far as it can.

        With sensing it stays near the world, so that only an observation which matters refutes it.
        Without, it takes each extreme in turn, since a plan for both tends to fit all.
        """
        if self._steps.has_sensing:
            return list(world[len(world) - len(self._open) :])
        return self._open[:: -1 if samples % 2 else 1]

    def _followed(self, start: Belief, plan: Sequence[Step], liked: list[int]) -> _Stretch | Sample:
        """Follows a plan as far as it needs no branch. If it may fail, it returns how."""
        beliefs, belief = self._beliefs, start
        path, choices = list[tuple[Belief, Step]](), dict[str, list[int]]()
        for position, step in enumerate([*plan, None]):
            if (part := self._parts.find(belief)) is not None:
                return _Stretch(path, part)
            condition = self._steps.goal if step is None else step.precondition
            if beliefs.may_fail(
                belief, holds := beliefs.holds(condition, belief.values.__getitem__)
            ):
                if step is not None and (look := self._look([k >> 1 for k in condition], belief)):
                    return _Stretch([*path, (belief, look[0])], None, look[1], plan[position:])
                case = beliefs.extreme([*belief.given, -holds], liked)
                return self._counterexample(start, case, choices)
            if step is None:
                break
            after, taken = beliefs.after(belief, step)
            choices |= {step.name: taken} if len(taken) > 1 else {}
            if len(branches := list(beliefs.observing(after, step.observed))) > 1:
                return _Stretch([*path, (belief, step)], None, branches, plan[position + 1 :])
            path += [(belief, step)] * bool(step.writes)
            belief = after
            if len(taken) > 1 and (look := self._look(sorted(step.writes), belief)):
                return _Stretch([*path, (belief, look[0])], None, look[1], plan[position + 1 :])
        return _Stretch(path, self._parts.add(belief, None, ()))

    def _look(
        self, atoms: list[int], belief: Belief
    ) -> tuple[Step, list[tuple[list[int], Belief]]] | None:
        """Returns a step that only senses one of these atoms, which is unknown, and its branches.

        To sense just before a need, or just after an outcome, lets the branches meet again soon.
        """
        beliefs = self._beliefs
        for look in (each for atom in atoms for each in self._sensors.get(atom, ())):
            applies = beliefs.holds(look.precondition, belief.values.__getitem__)
            is_known = not beliefs.may_fail(belief, applies)
            if is_known and len(branches := list(beliefs.observing(belief, look.observed))) > 1:
                return look, branches
        return None

    def _counterexample(
        self, start: Belief, assumed: list[int], choices: dict[str, list[int]]
    ) -> Sample:
        signals = [signal for taken in choices.values() for signal in taken]
        values = self._beliefs.sampled(assumed, [*signals, *start.values])
        is_taken = dict(zip(signals, values, strict=False))
        outcomes = {
            name: [is_taken[s] for s in taken].index(TRUE) for name, taken in choices.items()
        }
        return Sample(values[len(signals) :], outcomes)

    def _why_none(self, samples: list[Sample]) -> str:
        def told(sample: Sample) -> Iterator[str]:
            true = [self._steps.names[a] for a in self._beliefs.open if sample.values[a] == TRUE]
            yield f"with {' '.join(true) or 'no open atom'} true"
            yield from (f"outcome {k + 1} of {name}" for name, k in sample.outcomes.items())

        lines = [f"  {', and '.join(told(each))}" for each in samples[-_SAMPLES_SHOWN:]]
        lines += [f"  and {len(samples) - len(lines)} more"] * (len(samples) > len(lines))
        opening = (
            "None works for this start:"
            if len(samples) == 1
            else "None works for all these starts:"
        )
        return "\n".join([opening, *lines])
