"""Judges a policy: every run must be able to go on, and be able to stop in a goal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from planner.model.formulas import Atom, conjuncts
from planner.model.plan import Plan
from planner.model.policies import instructions_of
from planner.model.traversal import nested, substitute
from planner.model.uncertainty import OneOf, SensingAction
from planner.model.validation_results import ValidationResult
from planner.support.budget import Budget
from planner.support.containers.graphs import is_cyclic, reachable, strong_components
from planner.support.numbers import exact_cost
from planner.validation.execution import Observer, malformed_step, missing_cost
from planner.validation.explain.advice import Advice
from planner.validation.policies.ground import ALWAYS, Change, Grounder, joined
from planner.validation.policies.runs import Node, Run, Runs, live_atoms
from planner.validation.policies.starts import Starts
from planner.validation.semantics.facts import Fact, as_pddl, as_tuple, ground
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.unmet import unmet_parts
from planner.validation.verdict import (
    Cause,
    Fault,
    Transition,
    Verdict,
    counted,
    heading,
    invalid_result,
)

_NO_CHANGE = Change(0, 0, [], [])
_STEPS_SHOWN = 30  # of a failing run


class PolicyCheck:
    """One check of one policy. With `strong`, no run may come back to where it has been."""

    def __init__(
        self,
        prepared: PreparedProblem,
        advice: Advice,
        plan: Plan,
        budget: Budget,
        observer: Observer | None = None,
    ) -> None:
        self._prepared, self._advice, self._plan, self._budget = prepared, advice, plan, budget
        self._problem, self.grounder = prepared.problem, Grounder(prepared, budget)
        self._program, self._observer = instructions_of(plan), observer
        self._nodes: list[Node] = []

    def verdict(self, strong: bool) -> Verdict:
        if fault := next(self._malformed(), None):
            return self._invalid(fault, 0, self._prepared.start(self._budget.poll))
        self._nodes = nodes = self.grounded()
        runs = Runs(nodes, live := live_atoms(nodes), self._budget)
        some_start, starts = self._starts(live)
        if failed := runs.failure(starts):
            return self._failed(failed)
        loop, has_exit = next(runs.loops(), (None, True))
        if loop is not None and (strong or not has_exit):
            return self._looped(loop, has_exit)
        cost = self._problem.initial_cost + sum(node.cost for node in nodes)
        expected = runs.expected_cost() if self._has_chances() else None
        goals, steps = len(set(conjuncts(self._problem.goal))), len(self._plan.steps)
        subject = "The plan" if self._plan.program is None else "The policy"
        how = "always reaches the goal" if loop is None else "reaches the goal, with retries"
        result = ValidationResult(
            status="valid",
            cost=exact_cost(cost),
            unsatisfied=[],
            message=f"{subject} of {counted(steps, 'step')} {how}.",
            diagnostics=self._plan.warnings,
            steps=steps,
            valid_steps=steps,
            goals_met=goals,
            goals_total=goals,
            guarantee="strong" if loop is None else "strong-cyclic",
            expected_cost=expected and round(expected + float(self._problem.initial_cost), 6),
        )
        return Verdict(result, None, self._told(runs.any_run(some_start))[2], value=cost)

    def _has_chances(self) -> bool:
        effects = nested(
            e for action in self._problem.domain.actions.values() for e in action.effects
        )
        choices = [each for each in effects if isinstance(each, OneOf)]
        has_chances = any(each.branches[0].chance is not None for each in choices)
        return has_chances and not self._problem.doubts

    def _malformed(self) -> Iterator[Fault]:
        """Yields the faults that show without a run."""
        for number, step in enumerate(self._plan.steps, 1):
            action = self._prepared.ground_action(step.action, step.arguments)
            if action is None:
                yield malformed_step(number, step, self._advice)
            elif isinstance(action.cost, tuple):
                yield missing_cost(number, step, action.cost)
        problem = self._problem
        for atom in (a for each in self._program for j in each.jumps for a, _ in j.literals):
            declared = problem.domain.predicates.get(atom.predicate)
            is_known = declared is not None and len(declared.parameters) == len(atom.terms)
            if not (is_known and all(term in problem.objects for term in atom.terms)):
                message = f"The test on line {atom.span.line} is malformed: {atom} is no atom"
                yield Fault(Cause.MALFORMED_STEP, None, f"{message} of this task.")
        for atom in self._unseen_tests() if problem.is_partly_observed else ():
            message = f"Line {atom.span.line} tests {atom}, which the step before does not observe."
            yield Fault(Cause.MALFORMED_STEP, None, message)

    def _unseen_tests(self) -> Iterator[Atom]:
        """Yields each tested atom that some step just before the test has not observed."""
        program = self._program
        bare = {
            n: [
                j.target
                for j in each.jumps
                if j.target is not None and program[j.target].step is None
            ]
            for n, each in enumerate(program)
        }
        for number, instruction in enumerate(program):
            if instruction.step is not None or number == 0:
                seen = self._observed_by(instruction.step)
                jumps = (
                    jump for n in sorted(reachable([number], bare)) for jump in program[n].jumps
                )
                yield from (
                    a for jump in jumps for a, _ in jump.literals if as_tuple(a) not in seen
                )

    def _observed_by(self, step: int | None) -> set[Fact]:
        if step is None:
            return set()
        name, arguments, *_ = self._plan.steps[step]
        action = self._problem.domain.actions[name]
        binding = {
            each.name: value for each, value in zip(action.parameters, arguments, strict=True)
        }
        atoms = action.observed if isinstance(action, SensingAction) else ()
        return {ground(as_tuple(atom), binding) for atom in atoms}

    def _action(self, step: int) -> GroundAction:
        action = self._prepared.ground_action(*self._plan.steps[step][:2])
        assert action is not None
        return action

    def grounded(self) -> list[Node]:
        grounder, stop, nodes = self.grounder, len(self._program), []
        steps: dict[object, Node] = {None: Node(ALWAYS, _NO_CHANGE, [])}
        for number, jumps in self._program:
            self._budget.poll()
            key = None if number is None else self._plan.steps[number][:2]
            if key not in steps:
                action = self._action(number or 0)
                schema, binding = action.operator.action, action.precondition.binding
                assert not isinstance(action.cost, tuple)
                precondition = grounder.test(schema.precondition, binding)
                change = grounder.change(schema.effects, binding)
                steps[key] = Node(precondition, change, [], Fraction(action.cost))
            tests = [[grounder.test(a, {}, truth) for a, truth in each.literals] for each in jumps]
            targets = [stop if each.target is None else each.target for each in jumps]
            edges = [(joined(t, True), target) for t, target in zip(tests, targets, strict=True)]
            nodes.append(steps[key]._replace(jumps=edges[: [*map(bool, tests)].index(False) + 1]))
        return [*nodes, Node(grounder.test(self._problem.goal, {}), _NO_CHANGE, [])]

    def _starts(self, live: list[int]) -> tuple[int, Iterable[int]]:
        """Returns some start, and those to explore. Without a loop, SAT finds any that fails."""
        if not self._problem.doubts:
            return (start := self.grounder.known_start()), [start]
        starts = Starts(self._problem, self.grounder, self._budget)
        targets = {n: [to for _, to in node.jumps] for n, node in enumerate(self._nodes)}
        components = strong_components({n: targets[n] for n in sorted(reachable([0], targets))})
        if any(is_cyclic(each, targets) for each in components):
            return starts.one, starts.all()
        failing = starts.failing(self._nodes, [each[0] for each in reversed(components)], live)
        return starts.one, [] if failing is None else [failing]

    def _told(self, run: Run) -> tuple[list[str], int, CheckerState]:
        """Returns the lines that tell a run, the number of its steps, and its last state."""
        facts, state, lines = self.grounder.facts, run.start, []
        for place, deletes, adds in run.steps:
            is_chosen = len(self._nodes[place].change.outcomes(state, self._budget)) > 1
            before, state = state, state & ~deletes | adds
            if (number := self._program[place].step) is not None:
                step, added, removed = (
                    self._plan.steps[number],
                    facts(state & ~before),
                    facts(before & ~state),
                )
                changes = " ".join(
                    [*map(as_pddl, added), *(f"(not {as_pddl(f)})" for f in removed)]
                )
                outcome = f" gives {changes}" if changes else " changes nothing"
                lines.append(f"  {step}{outcome * is_chosen}")
                if self._observer is not None:
                    action = self._action(number)
                    needs = substitute(
                        action.operator.action.precondition, action.precondition.binding
                    )
                    self._observer(
                        Transition(
                            number + 1, str(step), len(lines), conjuncts(needs), removed, added, {}
                        )
                    )
        applied = len(lines)
        if applied > _STEPS_SHOWN:
            lines[: 1 - _STEPS_SHOWN] = [f"  {applied + 1 - _STEPS_SHOWN} steps, and then"]
        if self._problem.doubts:
            true = " ".join(map(as_pddl, facts(run.start & self.grounder.open))) or "none"
            lines.insert(0, f"  Of the open atoms, these are true at the start: {true}")
        true_now = [*(self.grounder.listed - self.grounder.bit.keys()), *facts(state)]
        init = tuple(Atom(self._problem.span, fact[0], fact[1:]) for fact in sorted(true_now))
        end = PreparedProblem(replace(self._problem, init=init), self._prepared)
        return (
            ["It happens in this run:", *lines] * bool(lines),
            applied,
            end.start(self._budget.poll),
        )

    def _failed(self, run: Run) -> Verdict:
        lines, applied, state = self._told(run)
        index = self._program[run.end].step if run.end < len(self._program) else None
        if index is None:
            cause, opening = Cause.GOAL, "The goal may not hold at the end:"
            unmet = unmet_parts(self._problem.goal, {}, state, self._prepared.objects)
        else:
            step = self._plan.steps[index]
            action = self._action(index)
            cause, opening = Cause.PRECONDITION, f"{heading(index + 1, step)} may not apply:"
            precondition, binding = action.operator.action.precondition, action.precondition.binding
            unmet = unmet_parts(precondition, binding, state, self._prepared.objects)
        message = "\n".join([opening, *(f"  {each.formula} is false" for each in unmet), *lines])
        number = None if index is None else index + 1
        return self._invalid(Fault(cause, number, message, unmet), applied, state)

    def _looped(self, run: Run, has_exit: bool) -> Verdict:
        lines, applied, state = self._told(run)
        index = self._program[run.end].step
        subject = "A jump" if index is None else heading(index + 1, self._plan.steps[index])
        loop = "a loop, so the policy is not strong" if has_exit else "a loop with no way out"
        message = "\n".join([f"{subject} may begin {loop}.", *lines])
        fault = Fault(Cause.LOOP, None if index is None else index + 1, message)
        return self._invalid(fault, applied, state)

    def _invalid(self, fault: Fault, applied: int, state: CheckerState) -> Verdict:
        goals = self._prepared.goal_parts
        return Verdict(invalid_result(goals, self._plan, fault, applied, state), fault, state)
