"""Collects the updates of the reachable operators, and finds which fluents a state must hold."""

from collections.abc import Iterable, Iterator

from planner.grounding.expressions.fluents import FluentUpdate
from planner.grounding.expressions.forms import Form, Linear, fluents_in
from planner.grounding.propositional.comparisons import Comparisons, Inequality
from planner.grounding.propositional.task import PropositionalTask


class NumericOperators:
    """The reachable operators that have updates.

    `parts[a]` are action a and those of its conditional effects that have any. `writers[f]` are the
    operators that update fluent f.
    """

    def __init__(self, propositional: PropositionalTask, comparisons: Comparisons) -> None:
        self.propositional = propositional
        self.comparisons = comparisons
        self.fluents = comparisons.fluents
        self.updates: dict[int, list[FluentUpdate]] = {}
        self.parts: dict[int, list[int]] = {}
        self.writers: list[list[int]] = [[] for _ in self.fluents.initial]
        operators, schemas = propositional.operators, propositional.program.schemas
        self.owner = operators.owner.tolist()
        rows, fires = operators.row.tolist(), propositional.pruning.fires
        for operator, schema in enumerate(operators.schema.tolist()):
            if schema >= 0 and schemas[schema].changes and fires[operator]:
                propositional.database.meter.spend(200)
                self.updates[operator] = self.fluents.updates[schemas[schema]][rows[operator]]
                self.parts.setdefault(self.owner[operator], []).append(operator)
                for update in self.updates[operator]:
                    self.writers[update.fluent].append(operator)

    def known_to_hold(self, operator: int) -> Iterator[Inequality]:
        """Yields the inequalities that hold whenever the operator takes place."""
        condition, inequality_of = (
            self.propositional.operators.condition,
            self.comparisons.inequality_of,
        )
        for literal in {*condition.row(operator), *condition.row(self.owner[operator])}:
            if literal >> 1 in inequality_of:
                yield inequality_of[literal >> 1]

    def achievers(self, form: Form) -> Iterator[int]:
        """Yields the operators with an update that may raise the form."""
        weights = dict(form.terms) if isinstance(form, Linear) else {}
        for fluent in set(fluents_in(form)):
            for operator in self.writers[fluent]:
                for update in self.updates[operator]:
                    step = update.fixed_step if weights else None
                    if update.fluent == fluent and (step is None or step * weights[fluent] > 0):
                        yield operator

    def fragile(self, action: int) -> Iterator[int]:
        """Yields the fluents whose updates may make the action invalid, though it applies.

        That an unconditional update is defined is already part of the precondition.
        """
        is_additive: dict[int, bool] = {}
        for operator in self.parts.get(action, ()):
            for update in self.updates[operator]:
                fluent = update.fluent
                if fluent in is_additive and not (is_additive[fluent] and update.is_additive):
                    yield fluent
                is_additive[fluent] = update.is_additive
                has_start = not update.is_additive or self.fluents.initial[fluent] is not None
                if operator != action and not (has_start and self.fluents.is_total(update.amount)):
                    yield fluent

    def mark_relevant(self, wanted: Iterable[int]) -> list[int]:
        """Extends the regression through the numbers, and returns the fluents that matter.

        Those are the `wanted` ones, the fragile ones, those in a relevant comparison, and those
        that their updates read. Each operator that updates one of them is needed.
        """
        pruning, inequalities = self.propositional.pruning, dict(self.comparisons.inequality_of)
        relevant: set[int] = set()
        new = {*wanted, *(fluent for action in self.parts for fluent in self.fragile(action))}
        while True:
            for atom in [atom for atom in inequalities if pruning.is_kept(atom)]:
                new.update(fluents_in(inequalities.pop(atom).form))
            if not (new := new - relevant):
                return sorted(relevant)
            relevant |= new
            updates: set[FluentUpdate] = set()
            for operator in {operator for fluent in new for operator in self.writers[fluent]}:
                self.propositional.database.meter.spend(200)
                pruning.require(operator)
                updates.update(each for each in self.updates[operator] if each.fluent in new)
            pruning.regress(literal for update in updates for literal in self._rates(update))
            new = {fluent for update in updates for fluent in fluents_in(update.amount)}

    def _rates(self, update: FluentUpdate) -> Iterator[int]:
        if update.is_additive and update.fixed_step is None:
            for rises in (True, False):
                yield from self.comparisons.rate_literals(update, rises) or ()
