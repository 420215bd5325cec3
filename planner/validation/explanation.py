"""Puts into words why a step or the goal fails."""

from collections.abc import Iterable, Iterator, Sequence

from planner.model.formulas import EQUALS, Atom, Formula, Not
from planner.model.plan import Step
from planner.parsing.spelling import did_you_mean
from planner.validation.facts import Fact, pattern_of
from planner.validation.remedies import actions_helping, actions_setting
from planner.validation.state import State
from planner.validation.unmet import Unmet, compile_test
from planner.validation.verdict import Instance, name_step
from planner.validation.world import World

_MOST_CONDITIONS_EXPLAINED = 25
_MOST_ACTIONS_NAMED = 6


def why_malformed(world: World, step: Step) -> str:
    """What is wrong with a step that is no instance of any action."""
    actions, objects = world.problem.domain.actions, world.problem.objects
    if step.action not in actions:
        return f"the domain has no action `{step.action}`{did_you_mean(step.action, actions)}"
    parameters = actions[step.action].parameters
    if len(parameters) != len(step.arguments):
        declared = f" ({' '.join(map(str, parameters))})" if parameters else ""
        takes = counted(len(parameters), "argument")
        return f"`{step.action}` takes {takes}{declared}, but is given {len(step.arguments)}"
    for parameter, argument in zip(parameters, step.arguments, strict=True):
        fitting = world.objects.of_type(parameter.types)
        if argument not in objects:
            return f"the problem has no object `{argument}`{did_you_mean(argument, fitting)}"
        if argument not in fitting:
            return (
                f"`{argument}` has type `{objects[argument].type_name}`, but parameter "
                f"`{parameter.name}` of `{step.action}` needs type `{parameter.type_name}`"
            )
    raise AssertionError(f"{step} is well formed")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


class Explainer:
    """Explains false conditions in the `state` that the steps `done` have led to.

    `alongside` are the other actions of the parallel step that fails, if it is one.
    """

    def __init__(
        self, world: World, done: Sequence[Step], state: State, alongside: Iterable[Instance] = ()
    ) -> None:
        self._world = world
        self._done = done
        self._state = state
        self._alongside = [
            (other, other.operator.changes(state, other.binding)) for other in alongside
        ]

    def lines(self, unmet: Sequence[Unmet]) -> Iterator[str]:
        """A line for each condition: that it is false, since when, and what would make it true."""
        formulas = [each.formula for each in unmet[:_MOST_CONDITIONS_EXPLAINED]]
        literals = {formula: self._basic_literal(formula) for formula in formulas}
        undone_by = self._replay([formula for formula in formulas if not literals[formula]])
        for formula, literal in literals.items():
            if literal is None:
                number, remedy = undone_by.get(formula), self._help_for(formula)
            else:
                number, remedy = self._state.changed_by.get(literal[0]), self._cure_for(*literal)
            history = "it never held"
            if number is not None:
                history = f"{name_step(number, self._done[number - 1])}, made it false"
            yield f"  {formula} is false: {history}. {remedy}"
        for each in unmet[_MOST_CONDITIONS_EXPLAINED:]:
            yield f"  {each.formula} is false."

    def _basic_literal(self, formula: Formula) -> tuple[Fact, bool] | None:
        """The fact and the truth that it should have, if that is all the formula asks."""
        atom = formula.body if isinstance(formula, Not) else formula
        if not isinstance(atom, Atom) or atom.predicate == EQUALS:
            return None
        if atom.predicate in self._world.rules.depends_on:
            return None
        return pattern_of(atom), atom is formula

    def _replay(self, formulas: Sequence[Formula]) -> dict[Formula, int]:
        """For each formula that ever held, the step that came after the last time it did."""
        if not formulas:
            return {}
        tests = {formula: compile_test(formula, self._world.objects) for formula in formulas}
        state = self._world.start(self._state.poll)
        undone_by = {}
        for number, step in enumerate(self._done, 1):
            state.poll()
            undone_by.update({formula: number for formula in tests if tests[formula](state, {})})
            operator = self._world.operator(step.action)
            assert operator is not None
            binding = dict(zip(operator.parameters, step.arguments, strict=True))
            state.apply(*operator.changes(state, binding), number)
        return undone_by

    def _cure_for(self, fact: Fact, truth: bool) -> str:
        for other, changes in self._alongside:
            if fact in (changes.adds if truth else changes.deletes):
                name = name_step(other.number, other.step)
                return f"It needs {name}, which has the same time stamp and must come earlier."
        actions = list(actions_setting(self._world, fact, truth))
        if not actions:
            return "No action makes it true."
        verb = "can" if any(conditional for _, conditional in actions) else "would"
        return f"{_one_of(action for action, _ in actions)} {verb} make it true."

    def _help_for(self, formula: Formula) -> str:
        actions = _one_of(actions_helping(self._world, formula))
        return f"{actions} can help to make it true." if actions else "No action makes it true."


def _one_of(actions: Iterable[str]) -> str:
    names = list(dict.fromkeys(actions))
    if len(names) > _MOST_ACTIONS_NAMED:
        others = len(names) - _MOST_ACTIONS_NAMED + 1
        names[_MOST_ACTIONS_NAMED - 1 :] = [f"one of {others} other actions"]
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
