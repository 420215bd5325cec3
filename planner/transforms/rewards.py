"""Turns rewards into optional goals, so that the search over plans takes or drops each.

A reward is an update by a fixed amount that makes the metric better. Such a step is never needed
for the goal, and so no search would think of it.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from planner.model.actions import Action
from planner.model.constraints import Constraint, Preference
from planner.model.declarations import Signature
from planner.model.definitions import Metric, Problem
from planner.model.formulas import (
    IS_VIOLATED,
    Add,
    Arithmetic,
    Atom,
    Delete,
    Expression,
    FunctionTerm,
    TypedName,
    Update,
)
from planner.model.subtypes import ObjectsByType
from planner.model.traversal import (
    ADDITIVE,
    all_effects,
    function_terms,
    numeric_parts_of,
    renamed,
    simple_effects,
    terms_read,
    value_in,
    with_terms,
)
from planner.transforms.transformed import Transformed

_MOST_GOALS = 5000


class Reward(NamedTuple):
    """An `update` of an `action`, and its `amounts` for those values of `parameters` that pay."""

    action: str
    update: Update
    parameters: tuple[TypedName, ...]
    amounts: dict[tuple[str, ...], Fraction]


def rewards_of(problem: Problem) -> list[Reward]:
    """Returns the rewards that nothing reads, of actions that change some atom for good.

    That atom is taken to stand for the job that is paid, once.
    """
    assert problem.metric is not None
    effects = list(simple_effects(all_effects(problem)))
    changing = {each.target.function for each in effects if isinstance(each, Update)}
    read = {t.function for p in numeric_parts_of(problem.domain, problem) for t in terms_read(p)}
    kinds = {(type(each), each.atom.predicate) for each in effects if not isinstance(each, Update)}
    lasting = {name for _, name in kinds if (Add, name) not in kinds or (Delete, name) not in kinds}
    members, found = ObjectsByType(problem).of_type, []
    for action in problem.domain.timeless_actions():
        atoms = [e.atom for e in action.effects if isinstance(e, Add | Delete)]
        job = max((a.terms for a in atoms if a.predicate in lasting), key=len, default=None)
        for update in (each for each in action.effects if isinstance(each, Update)):
            terms = list(function_terms(update.value))
            is_fixed = update.operation in ADDITIVE and not changing & {t.function for t in terms}
            if job is None or not is_fixed or update.target.function in read:
                continue
            sign = _gain(problem.metric, update.target) * (-1) ** (update.operation == "decrease")
            names = {*job, *(name for term in terms for name in term.terms)}
            own = tuple(each for each in action.parameters if each.name in names)
            amounts = {}
            for objects in islice(
                product(*(members(p.types) for p in own)), _MOST_GOALS * abs(sign)
            ):
                binding = {each.name: name for each, name in zip(own, objects, strict=True)}
                amount = value_in(renamed(update.value, binding), problem.values) or Fraction(0)
                if amount * sign > 0:
                    amounts[objects] = amount if update.operation == "increase" else -amount
            found += [Reward(action.name, update, own, amounts)] if amounts else []
    return found if sum(len(each.amounts) for each in found) < _MOST_GOALS else []


def _gain(metric: Metric, term: FunctionTerm) -> int:
    """Returns 1 if a rise of the term makes the metric better, -1 if worse, and else 0."""

    def at(value: int) -> Fraction:
        plain = with_terms(metric.expression, lambda each: Fraction(value if each == term else 1))
        return value_in(plain, {}) or Fraction(0)

    return ((at(2) > at(1)) - (at(2) < at(1))) * (1 if metric.maximises else -1)


def as_optional_goals(problem: Problem, rewards: list[Reward]) -> Transformed:
    """Lets each reward add an atom instead, with a preference for it that is worth as much.

    The plans are the same, but one that earns the same reward twice is worth less here.
    """
    assert problem.metric is not None
    domain, span = problem.domain, problem.span
    predicates, preferences = dict(domain.predicates), list(problem.preferences)
    marks: dict[tuple[str, Update], Add] = {}
    earned: dict[FunctionTerm, list[Expression]] = {}
    for number, (action, update, parameters, amounts) in enumerate(rewards):
        name = f"earned:{number}"
        predicates[name] = Signature(span, name, parameters)
        marks[action, update] = Add(span, Atom(span, name, tuple(p.name for p in parameters)))
        for objects, amount in amounts.items():
            goal = Constraint(span, "", (), (Atom(span, name, objects),))
            preferences.append(Preference(span, " ".join([name, *objects]), (), (goal,)))
            missed = FunctionTerm(span, IS_VIOLATED, (preferences[-1].name,))
            loss = Arithmetic(span, "*", (-amount, missed))
            earned.setdefault(update.target, []).extend([amount, loss])

    def marking(name: str, action: Action) -> Action:
        effects = (marks.get((name, e), e) if isinstance(e, Update) else e for e in action.effects)
        return replace(action, effects=tuple(effects))

    def with_earnings(term: FunctionTerm) -> Expression:
        return Arithmetic(span, "+", (term, *earned[term])) if term in earned else term

    actions = {name: marking(name, each) for name, each in domain.actions.items()}
    durative = {
        name: replace(each, start=marking(name, each.start), end=marking(name, each.end))
        for name, each in domain.durative_actions.items()
    }
    metric = replace(
        problem.metric, expression=with_terms(problem.metric.expression, with_earnings)
    )
    domain = replace(domain, predicates=predicates, actions=actions, durative_actions=durative)
    easier = replace(problem, domain=domain, preferences=tuple(preferences), metric=metric)
    return Transformed(easier, keeps_values=False)


def with_rewards_first(problem: Problem, is_anytime: bool) -> Iterator[Transformed]:
    """Yields the problem with optional goals. An anytime run then goes on with the real one."""
    yield as_optional_goals(problem, rewards_of(problem))
    if is_anytime:
        yield Transformed(problem)
