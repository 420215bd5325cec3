"""Turns a sequential problem with constraints and preferences into one without.

A hard constraint becomes preconditions and goals. A preference becomes a cost, as Keyder and
Geffner (2009) do it: a helper step ends the plan, and one more for each preference then collects
it, or forgoes it at its weight.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product

from planner.model.actions import VIOLATION, Action, HelperAction
from planner.model.constraints import Constraint, Preference
from planner.model.definitions import Problem
from planner.model.formulas import (
    IS_VIOLATED,
    TOTAL_TIME,
    And,
    Atom,
    Effect,
    ForEach,
    Formula,
    When,
)
from planner.model.solutions import Sequential, Solution, action_of
from planner.model.traversal import function_terms
from planner.transforms.constraints.formulas import (
    NOWHERE,
    TRUE,
    Binding,
    Instances,
    all_of,
    negated,
)
from planner.transforms.constraints.monitors import (
    Compilation,
    Monitor,
    adding,
    deleting,
    helper,
    increasing,
)
from planner.transforms.transformed import Transformed

MOST_SPLITS = 2  # each doubles an action's copies


def ground_constraints(
    problem: Problem, instances: Instances
) -> Iterator[tuple[Constraint, Binding]]:
    for constraint in problem.all_constraints:
        yield from ((constraint, each) for each in instances.bindings(constraint.variables, {}))


def weighed_preferences(problem: Problem) -> list[Preference]:
    terms = function_terms(problem.metric.expression) if problem.metric else ()
    names = {term.terms for term in terms if term.function == IS_VIOLATED}
    return [each for each in problem.all_preferences if (each.name,) in names]


def compiled(
    problem: Problem,
    poll: Callable[[], None],
    weighs: bool,
    only: Iterable[tuple[Constraint, Binding]] | None = None,
    has_optional_goals: bool = False,
) -> Transformed:
    """Compiles away the hard constraints (or `only` some), and with `weighs`, the preferences.

    Otherwise it ignores the preferences, but for goals that stay true once reached. With
    `has_optional_goals`, those become choices that the search over plans can change. The initial
    state must not break a hard constraint.
    """
    instances = Instances(problem, poll)
    compiler = _Compiler(problem, instances)
    goals = []
    for constraint, binding in ground_constraints(problem, instances) if only is None else only:
        for monitor in compiler.monitors_of(constraint, binding):
            compiler.include(monitor)
            goals += [monitor.final, TRUE if compiler.is_immediate(monitor) else monitor.safe]
    if weighs and weighed_preferences(problem):
        return compiler.transformed(compiler.weighing(all_of(*goals)), True)
    compiler.index_monitors()
    actions = [*map(compiler.monitored, problem.domain.actions.values())]
    for is_settled, *choices in compiler.optional_goals() if has_optional_goals else ():
        goals.append(is_settled)
        actions += choices
    return compiler.transformed(compiler.problem(actions, goals), not weighed_preferences(problem))


def _reason(reason: str) -> str:
    return reason or "No plan reaches the goal and keeps the constraints."


class _Compiler(Compilation):
    def __init__(self, problem: Problem, instances: Instances) -> None:
        super().__init__(problem, instances)
        self._original = problem

    def transformed(self, easier: Problem, keeps_values: bool) -> Transformed:
        """Adds the way back: helper steps are dropped, and a copy becomes its action again."""
        actions = easier.domain.actions

        def real_plan(plan: Solution) -> Sequential:
            real = (s for s in plan.steps if not isinstance(actions[action_of(s)], HelperAction))
            return Sequential(list(map(self.uncopied, real)))

        return Transformed(easier, real_plan, _reason, keeps_values=keeps_values)

    def monitors_of(self, constraint: Constraint, binding: Binding) -> list[Monitor]:
        """Returns the monitors of one instance. A long invariant has one for each conjunct."""
        formulas = [self.instances.of(each, binding) for each in constraint.formulas]
        if constraint.operator == "always" and self.is_long(formulas[0]):
            return [self.monitor(constraint, [c]) for c in self.instances.conjuncts(formulas[0])]
        return [self.monitor(constraint, formulas)]

    def optional_goals(self) -> Iterator[tuple[Atom, Action, Action]]:
        """Yields a new goal for each optional one, and steps that collect it or forgo it.

        Those may come at any time, so a plan may pay for a goal that it reaches after all.
        """
        wishes = [each for each in weighed_preferences(self._original) if each.is_goal]
        if not wishes or self.plain.metric is None:
            return
        metric = self.counting(self._original.metric, (IS_VIOLATED,))
        for wish in wishes:
            for outer in self.instances.bindings(wish.variables, {}):
                parts = [
                    self.instances.of(each.formulas[0], binding)
                    for each in wish.constraints
                    for binding in self.instances.bindings(each.variables, outer)
                ]
                if (holds := all_of(*parts)) != TRUE and self.stays_true(holds):
                    self.plain = replace(self.plain, metric=metric)
                    settled = self.atom("is-settled")
                    yield (
                        settled,
                        helper(f"collect-{settled.predicate}", holds, adding(settled)),
                        helper(
                            f"forgo-{settled.predicate}",
                            negated(settled),
                            adding(settled),
                            self.paying(wish),
                        ),
                    )

    def weighing(self, hard_goal: Formula) -> Problem:
        preferences = weighed_preferences(self._original)
        metric = self.counting(self._original.metric, (IS_VIOLATED, TOTAL_TIME))
        planning = self.atom("planning")
        self.init.append(planning)
        turn = self.atom("turn")
        can_end = all_of(planning, self.plain.goal, hard_goal)
        helpers = [helper("end", can_end, deleting(planning), adding(turn))]
        for preference in (each for each in preferences if not each.action):
            for binding in self.instances.bindings(preference.variables, {}):
                if (kept := self._is_kept(preference, binding)) != TRUE:
                    following, number = self.atom("turn"), len(helpers)
                    moves_on, pays = (deleting(turn), adding(following)), self.paying(preference)
                    helpers += [
                        helper(f"collect{number}", all_of(turn, kept), *moves_on),
                        helper(
                            f"forgo{number}",
                            all_of(turn, negated(kept)),
                            *moves_on,
                            pays,
                            meaning=VIOLATION,
                        ),
                    ]
                    turn = following
        self.index_monitors()
        ticks = [increasing(self.counts[key]) for key in [(TOTAL_TIME,)] if key in self.counts]
        actions = [
            replace(
                each,
                precondition=And(NOWHERE, (planning, each.precondition)),
                effects=(*each.effects, *ticks),
            )
            for action in self._original.domain.actions.values()
            for each in self._priced(self.monitored(action), preferences)
        ]
        return replace(self.problem([*actions, *helpers], [hard_goal, turn]), metric=metric)

    def _is_kept(self, preference: Preference, outer: Binding) -> Formula:
        """Adds the monitors of one instance. Returns what holds at the end if it is kept."""
        parts = []
        for constraint in preference.constraints:
            bindings = self.instances.bindings(constraint.variables, outer)
            for safe, final, updates in (
                m for b in bindings for m in self.monitors_of(constraint, b)
            ):
                if safe != TRUE:
                    failed = self.atom("has-failed")
                    updates += ((negated(safe), adding(failed)),)
                    parts += [negated(failed), safe]
                parts.append(final)
                if updates:
                    self.include(Monitor(updates=updates))
        return all_of(*parts)

    def _priced(self, action: Action, preferences: list[Preference]) -> Iterator[Action]:
        """Yields a copy of the action for each way to keep or break its first few preferences.

        The others become conditional costs.
        """
        splits, effects = list[tuple[Formula, Effect]](), list(action.effects)
        for each in (each for each in preferences if each.action == action.name):
            visible = {variable.name: variable for variable in action.parameters + each.variables}
            holds = self.two_valued(each.constraints[0].formulas[0], tuple(visible.values()))
            if each.variables or len(splits) == MOST_SPLITS:
                pays = When(NOWHERE, negated(holds), (self.paying(each),))
                effects.append(ForEach(NOWHERE, each.variables, (pays,)))
            else:
                splits.append((holds, self.paying(each)))
        for number, truths in enumerate(product((True, False), repeat=len(splits))):
            chosen = list(zip(splits, truths, strict=True))
            conditions = [holds if truth else negated(holds) for (holds, _), truth in chosen]
            name = action.name + f"/{number}" * bool(number)
            self.copied[name] = action.name
            yield replace(
                action,
                name=name,
                precondition=And(NOWHERE, (action.precondition, *conditions)),
                effects=(*effects, *(pays for (_, pays), truth in chosen if not truth)),
            )
