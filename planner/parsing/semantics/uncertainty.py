"""Checks and builds uncertain effects, observations and the doubts of `:init`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction

from planner.model.actions import Action
from planner.model.formulas import EQUALS, And, Atom, Effect, Formula, Not, Or, conjuncts
from planner.model.traversal import nested, open_atoms
from planner.model.uncertainty import Branch, Doubt, OneOf, SensingAction
from planner.parsing.semantics.conditions import ConditionReader, VisibleVariables
from planner.parsing.semantics.vocabulary import Vocabulary
from planner.parsing.syntax.tree import EffectSyntax, OneOfSyntax


def one_of(
    syntax: OneOfSyntax,
    build: Callable[[EffectSyntax], list[Effect]],
    reader: ConditionReader,
    vocabulary: Vocabulary,
) -> OneOf:
    """Leaves out a branch that has no chance, and adds an empty one for what is left of 1."""
    span, parts = syntax.span, [tuple(build(part)) for part in syntax.parts]
    always = And(span, ())
    if syntax.chances is None:
        vocabulary.need(":non-deterministic", span, "`oneof`")
        return OneOf(span, always, tuple(Branch(span, always, part, None) for part in parts))
    vocabulary.need(":probabilistic-effects", span, "`probabilistic`")
    chances = []
    for tokens in syntax.chances:
        above, below, *_ = *map(reader.number, tokens), 1
        if below <= 0 or not 0 <= above <= below:
            vocabulary.report.error(tokens[0].span, "a chance is from 0 to 1")
        chances.append(above / below if 0 < above <= below else Fraction(0))
    if sum(chances) > 1:
        vocabulary.report.error(span, "these chances add up to more than 1")
    pairs = zip([*parts, ()], [*chances, Fraction(1 - sum(chances))], strict=True)
    return OneOf(span, always, tuple(Branch(span, always, *each) for each in pairs if each[1] > 0))


def sensing(
    action: Action,
    observed: Formula,
    scope: VisibleVariables,
    reader: ConditionReader,
    vocabulary: Vocabulary,
) -> SensingAction:
    atoms = []
    for part in conjuncts(observed):
        atom = part.body if isinstance(part, Not) else part
        if isinstance(atom, Atom) and atom.predicate != EQUALS:
            reader.atom(atom, scope)
            atoms.append(atom)
        else:
            vocabulary.report.error(part.span, "`:observe` takes an atom, or an `and` of atoms")
    parts = action.name, action.parameters, action.precondition, action.effects, action.costs
    return SensingAction(action.span, *parts, tuple(atoms))


def settled_doubts(
    doubts: list[Doubt],
    true: Iterable[Atom],
    false: Iterable[Atom],
    reader: ConditionReader,
    vocabulary: Vocabulary,
) -> tuple[Doubt, ...]:
    """Checks the doubts. An open atom that `:init` also lists gets a doubt that settles it."""
    for part in nested(part for doubt in doubts for part in doubt.parts):
        if isinstance(part, Atom) and part.predicate != EQUALS:
            reader.atom(part, {})
        elif not isinstance(part, Not | And | Or):
            message = "in `:init`, a condition has only atoms, `not`, `and` and `or`"
            vocabulary.report.error(part.span, message)
    named = set(open_atoms(doubts))
    listed: list[Formula] = [atom for atom in true if atom in named]
    listed += [Not(atom.span, atom) for atom in false if atom in named]
    return (*doubts, *(replace(doubts[0], kind="or", parts=(each,)) for each in listed))
