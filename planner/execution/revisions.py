"""Reads the changes that an execution is told of, and makes them to a problem."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from planner.model.constraints import Constraint
from planner.model.definitions import Problem
from planner.model.formulas import (
    IS_VIOLATED,
    Add,
    And,
    Atom,
    Delete,
    Effect,
    Expression,
    Formula,
    FunctionTerm,
    Update,
    conjuncts,
)
from planner.model.traversal import (
    formulas_in,
    signed_leaves,
    simple_effects,
    substitute,
    target_of,
    terms_read,
    value_in,
    with_terms,
)
from planner.parsing.changes import Entries, Entry, Values, value_of, words_of
from planner.transforms.constraints.formulas import Instances


def observed_effects(
    problem: Problem, true: Iterable[Entry], false: Iterable[Entry], values: Values
) -> list[Effect]:
    """Returns what has been seen as effects, or raises InputError."""
    entries, span, effects = Entries(problem), problem.span, list[Effect]()
    derived = {axiom.predicate for axiom in problem.domain.axioms}
    for kind, given in ((Delete, false), (Add, true)):
        for entry in [given] if isinstance(given, str) else given:
            if kind is Add and isinstance(entry, str) and (value := value_of(entry)):
                entries.set_value(entry, *value)
            elif (atom := entries.atom("<observed>", entry)).predicate in derived:
                raise ValueError(f"{atom} is derived, so report the facts that it follows from")
            elif Delete(span, atom) in effects and kind is Add:
                raise ValueError(f"{atom} is reported as both true and false")
            else:
                effects.append(kind(span, atom))
    for term, number in values.items():
        entries.set_value(term, words_of(term), number)
    terms = ((FunctionTerm(span, t[0], t[1:]), v) for t, v in entries.values.items())
    return effects + [Update(span, "assign", term, value) for term, value in terms]


def with_effects_made(problem: Problem, effects: list[Effect]) -> Problem:
    init, values = dict.fromkeys(problem.init), dict(problem.values)
    for effect in simple_effects(effects):
        if isinstance(effect, Update):
            assert isinstance(effect.value, Fraction)
            values[effect.target.function, *effect.target.terms] = effect.value
        elif isinstance(effect, Add):
            init[effect.atom] = None
        else:
            init.pop(effect.atom, None)
    return replace(problem, init=tuple(init), values=values)


def with_other_goals(
    problem: Problem, more: str | Iterable[Entry], fewer: str | Iterable[Entry]
) -> Problem:
    """Adds and withdraws goals. One instance of a `forall` can be withdrawn too."""
    entries, goals = Entries(problem), conjuncts(problem.goal)
    for goal in conjuncts(entries.goal(fewer)):
        if goal not in goals:
            instances = Instances(problem, lambda: None)
            goals = [c for g in goals for part in instances.conjuncts(g) for c in conjuncts(part)]
        if goal not in goals:
            raise ValueError(f"{goal} is not a goal")
        goals = [each for each in goals if each != goal]
    return replace(problem, goal=And(problem.goal.span, (*goals, *conjuncts(entries.goal(more)))))


def without_constraints(problem: Problem, goals: list[Entry]) -> tuple[Problem, list[Entry]]:
    """Withdraws the hard constraints that are among these goals, and returns the other goals."""
    texts = [" ".join(each.lower().split()) if isinstance(each, str) else "" for each in goals]
    instances, kept, gone = Instances(problem, lambda: None), list[Constraint](), set[str]()
    for constraint in problem.all_constraints:
        own = {str(each): each for each in instances_of(constraint, instances)}
        named = own.keys() & texts
        kept += [each for text, each in own.items() if text not in named] if named else [constraint]
        gone |= named
    if gone:
        domain = replace(problem.domain, constraints=())
        problem = replace(problem, domain=domain, constraints=tuple(kept))
    return problem, [goal for goal, text in zip(goals, texts, strict=True) if text not in gone]


def instances_of(constraint: Constraint, instances: Instances) -> Iterator[Constraint]:
    for binding in instances.bindings(constraint.variables, {}):
        formulas = tuple(substitute(each, binding) for each in constraint.formulas)
        yield replace(constraint, formulas=formulas, variables=())


def without_objects(problem: Problem, names: Container[str]) -> Problem:
    """Withdraws objects, with all the facts, goals and constraints that name one."""

    def stays(*formulas: Formula) -> bool:
        return not any(term in names for formula in formulas for term in _terms_in(formula))

    def is_kept(what: Atom | FunctionTerm) -> bool:
        return not any(term in names for term in what.terms)

    timed = [
        e
        for e in problem.timed_effects
        if all(map(is_kept, map(target_of, simple_effects([e.effect]))))
    ]
    preferences = tuple(p for p in problem.preferences if stays(*formulas_in(p.constraints)))
    counted = {each.name for each in (*problem.domain.preferences, *preferences)}

    def in_the_metric(term: FunctionTerm) -> Expression:
        if term.function == IS_VIOLATED:
            return term if term.terms[0] in counted else Fraction(0)
        return term if is_kept(term) else value_in(term, problem.values) or Fraction(0)

    metric = problem.metric
    return replace(
        problem,
        metric=metric and replace(metric, expression=with_terms(metric.expression, in_the_metric)),
        objects={name: each for name, each in problem.objects.items() if name not in names},
        init=tuple(filter(is_kept, problem.init)),
        values={t: v for t, v in problem.values.items() if not any(n in names for n in t[1:])},
        goal=And(problem.goal.span, tuple(filter(stays, conjuncts(problem.goal)))),
        timed_effects=tuple(timed),
        constraints=tuple(each for each in problem.constraints if stays(*each.formulas)),
        preferences=preferences,
    )


def _terms_in(formula: Formula) -> Iterator[str]:
    for leaf, _ in signed_leaves(formula):
        for each in [leaf] if isinstance(leaf, Atom) else terms_read(leaf):
            yield from each.terms
