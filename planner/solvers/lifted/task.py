"""Loads a lifted problem into the kernels that search it."""

from collections.abc import Iterable

from planner.grounding.datalog.conditions import Literal, written
from planner.grounding.datalog.reachability import slot_terms
from planner.model.formulas import parenthesised
from planner.solvers.lifted.schemas import LiftedProblem
from planner.solvers.lifted.state import IndexedState, Matcher, Schemas
from planner.support.containers.arrays import Rows
from planner.support.meter import Meter

Step = list[int]  # a schema, and an object for each of its variables


class LiftedTask:
    """The `matcher` of a problem, whose `state` starts as the initial one. `goal` has literals."""

    def __init__(self, lifted: LiftedProblem, meter: Meter) -> None:
        self.lifted, self.meter = lifted, meter
        literals = [each for a in lifted.actions for each in (*a.precondition, *a.effects)]
        arities = {each.predicate: len(each.terms) for each in (*literals, *lifted.goal)}
        self._predicates = {name: number for number, name in enumerate(arities)}
        self.state = IndexedState(list(arities.values()), len(lifted.objects), meter)
        initial: dict[int, None] = {}
        for predicate, objects in lifted.initial_atoms():
            if predicate in arities:
                meter.spend(300)
                initial[self.state.atom([self._predicates[predicate], *objects])] = None
        for atom in reversed(initial):  # so that each list is in the order of the file
            self.state.toggle(atom)
        self.goal = list(map(self.literal, lifted.goal))
        self.matcher = Matcher(self._schemas(), self.state, meter)

    def literal(self, ground: Literal) -> int:
        words = [self._predicates[ground.predicate], *map(int, ground.terms)]
        return 2 * self.state.atom(words) + (not ground.positive)

    def _schemas(self) -> Schemas:
        schemas, writers = Schemas(), [list[int]() for _ in range(2 * len(self._predicates))]
        for action in self.lifted.actions:
            slots = {variable: slot for slot, variable in enumerate(action.variables)}
            for position, literal in enumerate((*action.precondition, *action.effects)):
                self.meter.spend(2000)
                predicate, is_effect = (
                    self._predicates[literal.predicate],
                    position >= len(action.precondition),
                )
                writers[2 * predicate + (not literal.positive)] += [schemas.rows.count] * is_effect
                is_achievable = is_effect or self.lifted.may_be_achieved(literal, action)
                schemas.add_row(
                    [predicate, *slot_terms(literal.terms, slots)],
                    not literal.positive,
                    is_achievable,
                )
            schemas.end_schema(len(slots), len(action.effects))
        schemas.writers = Rows(writers)
        return schemas

    def goal_text(self, position: int) -> str:
        return written(self.lifted.goal[position], {}, list(self.lifted.objects))

    def names(self, plan: Iterable[Step]) -> list[str]:
        actions, objects = self.lifted.actions, list(self.lifted.objects)
        return [parenthesised(actions[s].name, *(objects[o] for o in rest)) for s, *rest in plan]
