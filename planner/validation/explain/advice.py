"""Suggests a fix for a step: the right name, or an action that makes a false condition true."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import assert_never

from planner.model.formulas import Formula, FunctionTerm, TypedName, is_variable, typed_list
from planner.model.plan import UNREADABLE
from planner.model.traversal import function_terms, signed_terms
from planner.parsing.spelling import did_you_mean
from planner.validation.semantics.arithmetic import as_change, term_tuple
from planner.validation.semantics.facts import Fact, LiftedFact, Substitution, as_pddl, ground
from planner.validation.semantics.normal_form import (
    AllOf,
    AnyOf,
    ComparisonNode,
    LiteralNode,
    Never,
    NormalForm,
    Normaliser,
    Some,
    literal,
)
from planner.validation.semantics.prepared import PreparedProblem, Writer
from planner.validation.verdict import counted

_ANY_OBJECT = "?"
_MOST_ACTIONS_NAMED = 6
_SENTENCES_KEPT = 2_000
NO_REMEDY = "No action makes it true."


class Advice:
    """Puts advice into words. It caches each sentence, since many plans fail in the same way."""

    def __init__(self, prepared: PreparedProblem) -> None:
        self._prepared = prepared
        self.for_malformed = lru_cache(_SENTENCES_KEPT)(self._for_malformed)
        self.for_literal = lru_cache(_SENTENCES_KEPT)(self._for_literal)
        self.for_formula = lru_cache(_SENTENCES_KEPT)(self._for_formula)

    def _for_malformed(self, name: str, arguments: tuple[str, ...]) -> str:
        """Returns a clause on what is wrong with a step that is no instance of any action."""
        actions = self._prepared.problem.domain.actions
        if name == UNREADABLE:
            return "it is cut off, or cannot be read as `(action object ...)`"
        if name not in actions:
            known = filter(None, (action.name for action in actions.values()))
            return f"the domain has no action `{name}`{did_you_mean(name, known)}"
        return self.for_arguments(name, actions[name].parameters, arguments)

    def for_arguments(
        self, name: str, parameters: tuple[TypedName, ...], arguments: tuple[str, ...]
    ) -> str:
        """Returns why the arguments do not fit an action or a task, or "" if they do."""
        objects = self._prepared.problem.objects
        if len(parameters) != len(arguments):
            declared = f" ({' '.join(typed_list(parameters))})" if parameters else ""
            takes = counted(len(parameters), "argument")
            return f"`{name}` takes {takes}{declared}, but is given {len(arguments)}"
        for parameter, argument in zip(parameters, arguments, strict=True):
            fitting = self._prepared.objects.of_type(parameter.types)
            if argument not in objects:
                return f"the problem has no object `{argument}`{did_you_mean(argument, fitting)}"
            if argument not in fitting:
                return (
                    f"`{argument}` has type `{objects[argument].type_name}`, but parameter "
                    f"`{parameter.name}` of `{name}` needs type `{parameter.type_name}`"
                )
        return ""

    def _for_literal(self, fact: Fact, truth: bool) -> str:
        actions = list(_actions_setting(self._prepared, fact, truth))
        if not actions:
            return NO_REMEDY
        verb = "can" if any(conditional for _, conditional in actions) else "would"
        return f"{one_of(action for action, _ in actions)} {verb} make it true."

    def _for_formula(self, formula: Formula) -> str:
        actions = one_of(_actions_helping(self._prepared, formula))
        return f"{actions} can help to make it true." if actions else NO_REMEDY


def one_of(actions: Iterable[str]) -> str:
    names = list(dict.fromkeys(actions))
    if len(names) > _MOST_ACTIONS_NAMED:
        others = len(names) - _MOST_ACTIONS_NAMED + 1
        names[_MOST_ACTIONS_NAMED - 1 :] = [f"one of {others} other actions"]
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _actions_setting(
    prepared: PreparedProblem, lifted: LiftedFact, truth: bool
) -> Iterator[tuple[str, bool]]:
    """Yields the actions that add, or else delete, a matching fact.

    Each comes with the arguments that the match fixes, as in "(stack a ?y)", and with whether the
    effect is conditional. An action with no name stands for a timed literal, and is left out.
    """
    for writer in prepared.writers.get(lifted[0], ()):
        is_wanted = writer.adds == truth and writer.action.name
        if is_wanted and (binding := _unify(prepared, writer, lifted)) is not None:
            action = writer.action
            schema = (action.name, *(parameter.name for parameter in action.parameters))
            for variable in writer.quantified:
                binding.pop(variable.name, None)
            yield as_pddl(ground(schema, binding)), writer.conditional


def _actions_helping(prepared: PreparedProblem, formula: Formula) -> Iterator[str]:
    """Yields the actions that move an atom of the formula the right way, also through rules."""
    waiting = list(_helpful_changes(Normaliser(prepared.objects).node(formula, {}), True))
    seen = set(waiting)
    for lifted, truth in waiting:
        yield from (action for action, _ in _actions_setting(prepared, lifted, truth))
        for rule in prepared.rules.of(lifted[0]):
            head = dict(zip(rule.head[1:], lifted[1:], strict=True))
            for change in _helpful_changes(rule.body, truth, head):
                if change not in seen:
                    seen.add(change)
                    waiting.append(change)


def _helpful_changes(
    node: NormalForm, truth: bool, head: Substitution | None = None
) -> Iterator[tuple[LiftedFact, bool]]:
    """Yields each atom of the node, with the truth value that brings the node closer to `truth`."""
    match node:
        case LiteralNode():
            terms = ground(node.lifted, head or {})
            yield tuple(_ANY_OBJECT if is_variable(t) else t for t in terms), node.positive == truth
        case ComparisonNode():
            rises = {">": True, ">=": True, "<": False, "<=": False}.get(node.relation)
            for side, is_left in ((node.left, True), (node.right, False)):
                ways: Iterable[tuple[FunctionTerm, bool]] = (
                    product(function_terms(side), (True, False))
                    if rises is None
                    else signed_terms(side, (rises == truth) == is_left)
                )
                for term, way in ways:
                    yield from _helpful_changes(literal(as_change(term_tuple(term))), way, head)
        case AllOf() | AnyOf():
            for part in node.parts:
                yield from _helpful_changes(part, truth, head)
        case Some() | Never():
            yield from _helpful_changes(node.body, truth == isinstance(node, Some), head)
        case _:
            assert_never(node)


def _unify(prepared: PreparedProblem, writer: Writer, lifted: LiftedFact) -> Substitution | None:
    types = {each.name: each.types for each in writer.action.parameters + writer.quantified}
    binding: Substitution = {}
    for term, value in zip(writer.atom.terms, lifted[1:], strict=True):
        if value == _ANY_OBJECT:
            continue
        if not is_variable(term):
            if term != value:
                return None
        elif (
            value not in prepared.objects.of_type(types[term])
            or binding.setdefault(term, value) != value
        ):
            return None
    return binding
