"""The all-outcomes determinisation: each outcome of an action becomes an action of its own."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, product
from math import prod

from planner.model.actions import Action
from planner.model.definitions import Domain, Problem
from planner.model.formulas import Add, And, Delete, Effect, ForEach, Formula, Update, When
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import nested, open_atoms, substitute
from planner.model.uncertainty import OneOf
from planner.support.diagnostics import InputError

MARK = "#"  # no name in a file has it. Outcome 2 of `grasp` is the action `grasp#2`.
MOST_OUTCOMES = 4096  # of one action

_Outcome = tuple[Effect, ...]


def determinised(problem: Problem) -> Problem:
    """Returns a classical problem. Helper actions, whose names begin with MARK, set each open atom.

    They make the grounder expect every start. They are no part of any policy.
    """
    objects, actions = ObjectsByType(problem), dict[str, Action]()
    for action in problem.domain.actions.values():
        outcomes = _Outcomes(action, objects).of(action.effects)
        for number, effects in enumerate(outcomes):
            name = action.name + f"{MARK}{number}" * (len(outcomes) > 1)
            parts = action.parameters, action.precondition, effects, action.costs
            actions[name] = Action(action.span, name, *parts)
    unknown = open_atoms(problem.doubts)
    for kind in (Add, Delete) if unknown else ():
        name, span = MARK + kind.__name__, problem.doubts[0].span
        actions[name] = Action(
            span, name, (), And(span, ()), tuple(kind(span, a) for a in unknown), ()
        )
    domain: Domain = replace(problem.domain, actions=actions)
    return replace(problem, domain=domain, doubts=())


def step_of(name: str) -> str:
    """Returns the step that a ground action of the determinisation is an outcome of."""
    head, mark, rest = name.partition(MARK)
    return head + rest.lstrip("0123456789") if mark else name


class _Outcomes:
    """Multiplies out the choices of one action. A `forall` round a choice is spelt out."""

    def __init__(self, action: Action, objects: ObjectsByType) -> None:
        self._action, self._objects = action, objects

    def of(self, effects: Iterable[Effect]) -> list[_Outcome]:
        choices = list(map(self._of_one, effects))
        if prod(map(len, choices)) > MOST_OUTCOMES:
            message = f"`{self._action.name}` has more than {MOST_OUTCOMES:,} outcomes"
            raise InputError([self._action.span.error(message)], "unsupported")
        return list(dict.fromkeys(tuple(chain(*parts)) for parts in product(*choices)))

    def _of_one(self, effect: Effect) -> list[_Outcome]:
        if isinstance(effect, OneOf):
            return list(dict.fromkeys(o for each in effect.branches for o in self.of(each.effects)))
        if not any(isinstance(part, OneOf) for part in nested([effect])):
            return [(effect,)]
        if isinstance(effect, When):
            inner = self.of(effect.effects)
            return [(replace(effect, effects=each),) if each else () for each in inner]
        assert isinstance(effect, ForEach)
        names = [each.name for each in effect.variables]
        ranges = product(*(self._objects.of_type(each.types) for each in effect.variables))
        bindings = (dict(zip(names, values, strict=True)) for values in ranges)
        return self.of(_bound(inner, binding) for binding in bindings for inner in effect.effects)


def _bound(effect: Effect, binding: dict[str, str]) -> Effect:
    if isinstance(effect, Add | Delete):
        terms = tuple(map(binding.get, effect.atom.terms, effect.atom.terms))
        return replace(effect, atom=replace(effect.atom, terms=terms))
    assert not isinstance(effect, Update)
    if isinstance(effect, ForEach):
        hidden = {each.name for each in effect.variables}
        binding = {name: value for name, value in binding.items() if name not in hidden}
    else:
        condition: Formula = substitute(effect.condition, binding)
        effect = replace(effect, condition=condition)
    return replace(effect, effects=tuple(_bound(each, binding) for each in effect.effects))
