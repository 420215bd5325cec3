"""Allows only the steps of one plan, so that a task too large to ground can still be worked on."""

from collections.abc import Iterable
from dataclasses import replace

from planner.model.actions import Action
from planner.model.declarations import Signature
from planner.model.definitions import Problem
from planner.model.formulas import And, Atom
from planner.transforms.transformed import Transformed


def with_only(problem: Problem, steps: Iterable[str]) -> Transformed:
    """A step names its action first and its objects last. One of no action is ignored."""
    domain, span = problem.domain, problem.span
    parameters = {each.name: each.parameters for each in domain.timeless_actions()}
    predicates, atoms = dict(domain.predicates), dict[Atom, None]()
    for name, *words in (step[1:-1].split() for step in steps):
        if name in parameters:
            mark = f"chosen:{name}"
            predicates[mark] = Signature(span, mark, parameters[name])
            atoms[Atom(span, mark, tuple(words[len(words) - len(parameters[name]) :]))] = None

    def guarded(name: str, action: Action) -> Action:
        mark = Atom(span, f"chosen:{name}", tuple(each.name for each in parameters[name]))
        return replace(action, precondition=And(action.span, (mark, action.precondition)))

    actions = {n: guarded(n, a) for n, a in domain.actions.items() if f"chosen:{n}" in predicates}
    durative = {
        name: replace(each, start=guarded(name, each.start))
        for name, each in domain.durative_actions.items()
        if f"chosen:{name}" in predicates
    }
    domain = replace(domain, predicates=predicates, actions=actions, durative_actions=durative)
    smaller = replace(problem, domain=domain, init=(*problem.init, *atoms))
    return Transformed(smaller, keeps_no_plan=False, keeps_values=False)
