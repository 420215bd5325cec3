"""Makes a state that the checker has reached the start of a new problem."""

from dataclasses import replace
from fractions import Fraction

from planner.model.definitions import Problem
from planner.model.formulas import Atom
from planner.validation.semantics.state import CheckerState


def starting_in(problem: Problem, state: CheckerState) -> Problem:
    init = tuple(Atom(problem.span, fact[0], fact[1:]) for fact in state.basic_facts())
    values = {**problem.values, **{term: Fraction(value) for term, value in state.values.items()}}
    return replace(problem, init=init, values=values)
