"""Learns from dead ends. Each becomes a further precondition of the steps that could lead into it.

No policy takes a step against such a precondition. So the heuristic sees what was learnt, and a
state without a plan in the stricter task has no policy.
"""

from collections.abc import Collection, Iterator
from functools import cached_property

from planner.grounding.task.assembly import with_clauses
from planner.search.context import SearchContext
from planner.solvers.policies.outcomes import Facts, Outcomes, Step
from planner.solvers.policies.questions import DeadEnds, ShortPlans
from planner.support.meter import Meter

Clause = frozenset[int]  # one of these facts must hold


class StricterTask(SearchContext):
    @cached_property
    def short_plans(self) -> ShortPlans:
        return ShortPlans(self)

    @cached_property
    def dead_ends(self) -> DeadEnds:
        return DeadEnds(self.task, self.meter)


class Safety:
    """`fatal` is the outcome that last led into a dead end, with the state before it."""

    def __init__(self, outcomes: Outcomes, meter: Meter) -> None:
        self._outcomes, self._meter, task = outcomes, meter, outcomes.task
        self._clauses: dict[Step, list[Clause]] = {}
        self._groups_of = task.mutex_groups.transposed(task.facts)
        self._context: StricterTask | None = StricterTask(task, meter)
        self.fatal: tuple[int, Facts] | None = None

    @property
    def context(self) -> StricterTask:
        """The task with all that has been learnt."""
        if self._context is None:
            clauses = {action: own for step, own in self._clauses.items() for action in step}
            self._meter.spend(200 * self._outcomes.task.actions)
            self._context = StricterTask(with_clauses(self._outcomes.task, clauses), self._meter)
        return self._context

    def allows(self, step: Step, state: Facts) -> bool:
        return not any(clause.isdisjoint(state) for clause in self._clauses.get(step, ()))

    def require(self, step: Step, clause: Clause) -> None:
        known = self._clauses.setdefault(step, [])
        if not any(each <= clause for each in known):
            known[:] = [*(each for each in known if not clause < each), clause]
            self._context = None

    def learn(self, action: int, before: Facts, vital: Collection[int] | None) -> None:
        """Rules out a step whose outcome is a dead end. `vital` facts, if known, say why it is."""
        outcomes, step = self._outcomes, self._outcomes.step_of(action)
        self.fatal = action, before
        by_variable: dict[int, set[int]] = {}
        for fact in vital or ():
            by_variable.setdefault(outcomes.variable_of[fact], set()).add(fact)
        for each in outcomes.uncertain if vital is not None else ():
            for clause in self._clauses_against(each, by_variable):
                self.require(each, clause)
        if self.allows(step, before):
            every = (fact for v in range(len(before)) for fact in outcomes.facts_of(v))
            self.require(step, frozenset(every).difference(before))

    def _clauses_against(self, step: Step, vital: dict[int, set[int]]) -> Iterator[Clause]:
        """Yields, for each outcome that may lose a vital fact, what could make up for that."""
        outcomes, variable_of = self._outcomes, self._outcomes.variable_of
        needed = {variable_of[fact]: fact for fact in outcomes.task.precondition.row(step[0])}
        for action in step:
            self._meter.spend(3000)
            sure = {variable_of[fact]: fact for fact in outcomes.task.effect.row(action)}
            conditional = outcomes.conditional(action)
            written = {*sure, *(variable_of[f] for _, facts in conditional for f in facts)}
            if written.isdisjoint(vital) or any(
                f in vital.get(v, ()) for v, f in (needed | sure).items()
            ):
                continue
            clause = {
                f for v, facts in vital.items() if v not in sure and v not in needed for f in facts
            }
            self._meter.spend(300 * len(clause))
            for condition, facts in conditional:
                if any(fact in vital.get(variable_of[fact], ()) for fact in facts):
                    clause.add(condition[0])
            if all(variable_of[fact] < outcomes.task.basic_variables for fact in clause):
                yield self._beside(clause, list(needed.values()))

    def _beside(self, facts: set[int], precondition: list[int]) -> Clause:
        """Leaves out the facts that cannot hold together with a precondition."""
        groups = self._outcomes.task.mutex_groups
        for fact in precondition:
            for group in self._groups_of.row(fact):
                facts.difference_update(each for each in groups.row(group) if each != fact)
        return frozenset(facts)
