"""Runs a plan on the lifted model. The task is never grounded."""

from collections.abc import Callable, Iterator, Sequence
from operator import contains

from planner.model.definitions import Problem
from planner.model.plan import Plan, Step
from planner.run.budget import Budget
from planner.run.results import ValidationResult, exact_cost
from planner.validation.explanation import Explainer, counted, why_malformed
from planner.validation.facts import as_pddl, ground
from planner.validation.interference import interference
from planner.validation.operators import simplest
from planner.validation.unmet import conjuncts, substitute, unmet_parts
from planner.validation.verdict import Cause, Fault, Instance, Transition, Verdict, heading
from planner.validation.world import World

Observer = Callable[[Transition], None]


class Checker:
    """Judges plans for one problem. It can be used again and again, and by several threads."""

    def __init__(self, problem: Problem) -> None:
        self._world = World(problem)

    def check(self, plan: Plan, budget: Budget) -> ValidationResult:
        return self.examine(plan, budget).result

    def examine(self, plan: Plan, budget: Budget, observer: Observer | None = None) -> Verdict:
        """Like `check`, with the details. The observer sees each step that is applied."""
        run = _Run(self._world, plan.steps, budget, observer)
        fault = run.execute()
        if fault is None:
            result = ValidationResult(
                status="valid",
                cost=exact_cost(run.cost),
                makespan=run.makespan,
                unsatisfied=[],
                message=f"The plan reaches the goal in {counted(len(plan.steps), 'step')}.",
                diagnostics=plan.warnings,
            )
        else:
            result = ValidationResult(
                status="invalid",
                failed_step=fault.number,
                unsatisfied=[str(unmet.formula) for unmet in fault.unmet],
                message=fault.message,
                diagnostics=plan.warnings,
            )
        return Verdict(result, fault, run.state)


def _parallel_steps(steps: Sequence[Step]) -> Iterator[range]:
    """The positions of the actions of each parallel step."""
    start = 0
    for end, step in enumerate(steps, 1):
        if step.time is None or end == len(steps) or steps[end].time != step.time:
            yield range(start, end)
            start = end


class _Run:
    """One execution of one plan. Its methods return a Fault where the plan goes wrong."""

    def __init__(
        self, world: World, steps: Sequence[Step], budget: Budget, observer: Observer | None
    ) -> None:
        self._world = world
        self._steps = steps
        self._observer = observer
        self.state = world.start(budget.poll)
        self.cost = simplest(world.problem.initial_cost)
        self.makespan = 0

    def execute(self) -> Fault | None:
        for positions in _parallel_steps(self._steps):
            group = []
            for position in positions:
                self.state.poll()
                instance = self._instance(position)
                if instance is None:
                    return self._malformed(position)
                if not instance.operator.precondition.holds(self.state, instance.binding):
                    return self._inapplicable(instance, positions)
                if fault := self._pay_for(instance):
                    return fault
                group.append(instance)
            if len(group) > 1 and (fault := interference(group, self.state, self._world.objects)):
                return fault
            # Without interference, one after the other is the same as all at once.
            for instance in group:
                self._apply(instance)
            self.makespan += 1
        return None if self._world.goal.holds(self.state, {}) else self._goal_missed()

    def _instance(self, position: int) -> Instance | None:
        step = self._steps[position]
        operator = self._world.operator(step.action)
        if (
            operator is None
            or len(step.arguments) != len(operator.parameters)
            or not all(map(contains, operator.ranges, step.arguments))
        ):
            return None
        binding = dict(zip(operator.parameters, step.arguments, strict=True))
        return Instance(position + 1, step, operator, binding)

    def _pay_for(self, instance: Instance) -> Fault | None:
        if not self._world.problem.minimises_cost:
            self.cost += 1
            return None
        number, step, operator, binding = instance
        self.cost += operator.fixed_cost
        for pattern in operator.cost_terms:
            term = ground(pattern, binding)
            if term not in self._world.values:
                message = (
                    f"{heading(number, step)} cannot be applied: its cost needs "
                    f"{as_pddl(term)}, to which the problem gives no value."
                )
                return Fault(Cause.MISSING_COST, number, message)
            self.cost += self._world.values[term]
        return None

    def _apply(self, instance: Instance) -> None:
        number, step, operator, binding = instance
        deletes, adds = operator.changes(self.state, binding)
        if self._observer is not None:
            needs = conjuncts(substitute(operator.action.precondition, binding))
            before = self.state.fluent.facts
            removed = [fact for fact in deletes if fact in before and fact not in adds]
            added = [fact for fact in adds if fact not in before]
            self._observer(Transition(number, step, needs, removed, added))
        self.state.apply(deletes, adds, number)

    def _malformed(self, position: int) -> Fault:
        number, step = position + 1, self._steps[position]
        reason = why_malformed(self._world, step)
        stop = "" if reason.endswith("?") else "."
        message = f"{heading(number, step)} is malformed: {reason}{stop}"
        return Fault(Cause.MALFORMED_STEP, number, message)

    def _inapplicable(self, instance: Instance, positions: range) -> Fault:
        number, step, operator, binding = instance
        unmet = unmet_parts(operator.action.precondition, binding, self.state, self._world.objects)
        others = (self._instance(position) for position in positions if position != number - 1)
        done = self._steps[: positions.start]
        lines = Explainer(self._world, done, self.state, filter(None, others)).lines(unmet)
        message = "\n".join([f"{heading(number, step)} cannot be applied:", *lines])
        return Fault(Cause.PRECONDITION, number, message, unmet)

    def _goal_missed(self) -> Fault:
        unmet = unmet_parts(self._world.problem.goal, {}, self.state, self._world.objects)
        when = (
            f"after step {len(self._steps)}, the last"
            if self._steps
            else "at the start, and the plan has no steps"
        )
        lines = Explainer(self._world, self._steps, self.state).lines(unmet)
        message = "\n".join([f"The goal does not hold {when}:", *lines])
        return Fault(Cause.GOAL, None, message, unmet)
