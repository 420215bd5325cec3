"""Records which events of a plan change each fact, and what those changes depend on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from planner.analysis.dependencies.order import positions
from planner.model.definitions import Problem
from planner.model.formulas import Forall, Formula, Update, conjuncts
from planner.model.traversal import ADDITIVE, flattened, function_terms
from planner.transforms.constraints.formulas import FALSE, Instances, all_of
from planner.validation.semantics.arithmetic import as_change, term_tuple
from planner.validation.semantics.facts import Fact, Substitution, as_tuple, ground
from planner.validation.semantics.operators import GroundAction
from planner.validation.semantics.state import CheckerState
from planner.validation.semantics.updates import GroundUpdate
from planner.validation.time.events import TimedProblem
from planner.validation.time.happenings import Effects


class Changes:
    """The effects of a plan's events from a `start`. A value is a fact in the form of `as_change`.

    `writers` has the events that may change each fact, and `adders` those that add it. In a
    schedule, events that interfere keep their order, so each has the same effects in every order.
    In a sequence, `depends_on` has the facts that decide whether or how an event changes a fact.
    """

    def __init__(
        self,
        problem: Problem,
        timed: TimedProblem,
        start: CheckerState,
        effects: Sequence[Effects],
        poll: Callable[[], None],
        most_states: int,
    ) -> None:
        self.timed, self.start, self.effects, self.poll = timed, start, effects, poll
        self.is_schedule, self.instances = problem.is_temporal, Instances(problem, poll)
        self.writers, self.adders = defaultdict[Fact, int](int), defaultdict[Fact, int](int)
        self.depends_on = defaultdict[Fact, dict[int, set[Fact]]](dict)
        self.varied_by = defaultdict[int, list[Fact]](list)
        self.states_left = most_states
        for position, each in enumerate(effects):
            poll()
            for fact in (*each.deletes, *each.adds, *(as_change(u.fluent) for u in each.updates)):
                self.writers[fact] |= 1 << position
            for fact in each.adds:
                self.adders[fact] |= 1 << position
            operator = each.event.action.operator
            if not self.is_schedule and (operator.is_conditional or operator.updates):
                for fact, read in self._varying(each.event.action):
                    self.writers[fact] |= 1 << position
                    self.varied_by[position].append(fact)
                    self.depends_on[fact].setdefault(position, set()).update(read)

    def _varying(self, action: GroundAction) -> Iterator[tuple[Fact, set[Fact]]]:
        """Yields each fact whose change depends on the state, with what it depends on."""
        changing = self.timed.prepared.changed_functions
        for effect, variables, conditions in flattened(action.operator.action.effects):
            for inner in self.instances.bindings(variables, action.precondition.binding):
                binding = dict(inner)
                if (condition := self.instances.of(all_of(*conditions), binding)) == FALSE:
                    continue
                read = set(self.facts_in(condition) if conjuncts(condition) else ())
                if isinstance(effect, Update):
                    terms = [*function_terms(effect.value)]
                    terms += [effect.target] * (effect.operation not in (*ADDITIVE, "assign"))
                    used = (term_tuple(each) for each in terms if each.function in changing)
                    read.update(as_change(ground(each, binding)) for each in used)
                    lifted = as_change(term_tuple(effect.target))
                else:
                    lifted = as_tuple(effect.atom)
                if read:
                    yield ground(lifted, binding), read

    def facts_in(self, formula: Formula) -> list[Fact]:
        return list(self.timed.under(formula, self.poll))

    def parts_of(self, formula: Formula, binding: Substitution) -> Iterator[Formula]:
        """Yields the ground conjuncts of a formula, without the atoms that never change."""
        for part in conjuncts(self.instances.of(formula, binding)):
            if isinstance(part, Forall) and part.variables:
                yield from (
                    p for each in self.instances.conjuncts(part) for p in self.parts_of(each, {})
                )
            else:
                yield part

    def behind(self, facts: Iterable[Fact]) -> set[Fact]:
        """Returns those of the facts that change, and all that their changes depend on."""
        found, waiting = set[Fact](), list(facts)
        for fact in waiting:
            if fact not in found and self.writers.get(fact):
                found.add(fact)
                waiting += [
                    each for read in self.depends_on.get(fact, {}).values() for each in read
                ]
        return found

    def writers_of(self, facts: Iterable[Fact]) -> int:
        events = 0
        for fact in facts:
            events |= self.writers.get(fact, 0)
        return events

    def updates_of(self, fact: Fact) -> Iterator[tuple[int, GroundUpdate]]:
        for position in positions(self.writers.get(fact, 0)):
            updates = self.effects[position].updates
            yield from ((position, each) for each in updates if as_change(each.fluent) == fact)

    def in_state(self, position: int, state: CheckerState) -> Effects:
        """Returns the effects that an event would have in a state."""
        effects = self.effects[position]
        if self.is_schedule:
            return effects
        action = effects.event.action
        deletes, adds = map(dict.fromkeys, action.changes(state))
        prepared, binding = action.operator.updates, action.precondition.binding
        updates = list(prepared.active(state, binding)) if prepared else []
        return effects._replace(deletes=deletes, adds=adds, updates=updates)
