"""Which actions could make a false condition true."""

from collections.abc import Iterator

from planner.model.formulas import Formula, is_variable
from planner.validation.facts import Binding, Pattern, as_pddl, ground
from planner.validation.normal_form import AllOf, AnyOf, Literal, Never, Node, Normaliser, Some
from planner.validation.world import World, Writer

_ANY_OBJECT = "?"


def actions_setting(world: World, pattern: Pattern, truth: bool) -> Iterator[tuple[str, bool]]:
    """The actions that add, or else delete, a fact like the pattern: each with the arguments that
    this fixes, such as "(stack a ?y)", and whether the effect is conditional."""
    for writer in world.writers.get(pattern[0], ()):
        if writer.adds == truth and (binding := _unify(world, writer, pattern)) is not None:
            action = writer.action
            schema = (action.name, *(parameter.name for parameter in action.parameters))
            for variable in writer.quantified:
                binding.pop(variable.name, None)
            yield as_pddl(ground(schema, binding)), writer.conditional


def actions_helping(world: World, formula: Formula) -> Iterator[str]:
    """The actions that move an atom of the formula the right way, also through derived rules."""
    waiting = list(_wishes(Normaliser(world.objects).node(formula, {}), True))
    seen = set(waiting)
    for pattern, truth in waiting:
        yield from (action for action, _ in actions_setting(world, pattern, truth))
        for rule in world.rules.of(pattern[0]):
            head = dict(zip(rule.head[1:], pattern[1:], strict=True))
            for wish in _wishes(rule.body, truth, head):
                if wish not in seen:
                    seen.add(wish)
                    waiting.append(wish)


def _wishes(node: Node, truth: bool, head: Binding | None = None) -> Iterator[tuple[Pattern, bool]]:
    """Each atom of the node, with the truth that brings the node closer to `truth`."""
    match node:
        case Literal():
            terms = ground(node.pattern, head or {})
            yield tuple(_ANY_OBJECT if is_variable(t) else t for t in terms), node.positive == truth
        case AllOf() | AnyOf():
            for part in node.parts:
                yield from _wishes(part, truth, head)
        case Some() | Never():
            yield from _wishes(node.body, truth == isinstance(node, Some), head)


def _unify(world: World, writer: Writer, pattern: Pattern) -> Binding | None:
    types = {each.name: each.types for each in writer.action.parameters + writer.quantified}
    binding: Binding = {}
    for term, value in zip(writer.atom.terms, pattern[1:], strict=True):
        if value == _ANY_OBJECT:
            continue
        if not is_variable(term):
            if term != value:
                return None
        elif (
            value not in world.objects.of_type(types[term])
            or binding.setdefault(term, value) != value
        ):
            return None
    return binding
