"""The ground steps of a partly observed task. Literal 2p says that atom p is true, and 2p + 1
false.
"""

from collections.abc import Sequence

from planner.grounding.propositional.task import PropositionalTask
from planner.model.definitions import Problem
from planner.model.formulas import parenthesised
from planner.model.uncertainty import SensingAction
from planner.support.containers.arrays import grouped
from planner.support.records import NamedTuple
from planner.transforms.determinisation import MARK

Literals = Sequence[int]
Outcome = list[tuple[Literals, Literals]]  # pairs of a condition and its effects


class Step(NamedTuple):
    """`writes` are the atoms that some outcome may change."""

    name: str
    precondition: Literals
    outcomes: list[Outcome]
    observed: list[int]
    writes: set[int]


class Steps:
    """`rules` has the bodies of each helper atom, which stands for a disjunction."""

    def __init__(self, problem: Problem, propositional: PropositionalTask) -> None:
        atoms, operators, fires = (
            propositional.atoms,
            propositional.operators,
            propositional.pruning.fires,
        )
        self.names = [atoms.name(2 * atom) for atom in range(atoms.count)]
        self.number = {name: atom for atom, name in enumerate(self.names) if name}
        self.initial, self.goal = atoms.initial.tolist(), propositional.goal or ()
        self.rules = {atom: list[Literals]() for atom, name in enumerate(self.names) if not name}
        parts, steps = grouped(operators.owner, operators.count), dict[str, Step]()
        for operator, owner in enumerate(operators.owner.tolist()):
            propositional.database.meter.spend(2000)
            if owner < 0:
                self.rules[operators.effect.row(operator)[0] >> 1].append(
                    operators.condition.row(operator)
                )
            elif owner == operator and fires[operator]:
                action = propositional.schema_of(operator).action_name.partition(MARK)[0]
                if not action:
                    continue
                numbers = propositional.binding_of(operator).values()
                arguments = [propositional.database.object_names[each] for each in numbers]
                if (name := parenthesised(action, *arguments)) not in steps:
                    observed = self._observed(problem, action, arguments)
                    steps[name] = Step(name, operators.condition.row(operator), [], observed, set())
                outcome: Outcome = [
                    (operators.condition.row(part) * (part != operator), operators.effect.row(part))
                    for part in parts.row(operator)
                    if fires[part] and operators.effect.length(part)
                ]
                steps[name].outcomes.append(outcome)
                steps[name].writes.update(each >> 1 for _, effects in outcome for each in effects)
        self.steps = [step for step in steps.values() if step.writes or step.observed]
        self.written = {atom for step in self.steps for atom in step.writes}
        self.has_sensing = any(step.observed for step in self.steps)
        self.has_outcomes = any(len(step.outcomes) > 1 for step in self.steps)

    def texts(self, literals: Literals) -> list[str]:
        return [f"(not {self.names[k >> 1]})" if k & 1 else self.names[k >> 1] for k in literals]

    def _observed(self, problem: Problem, name: str, arguments: list[str]) -> list[int]:
        action = problem.domain.actions[name]
        binding = {
            each.name: value for each, value in zip(action.parameters, arguments, strict=True)
        }
        atoms = action.observed if isinstance(action, SensingAction) else ()
        names = (parenthesised(a.predicate, *map(binding.get, a.terms, a.terms)) for a in atoms)
        return [self.number[each] for each in dict.fromkeys(names) if each in self.number]
