"""Restores the declared letter case of names, since the competition's verifier compares case."""

from collections.abc import Mapping

from planner.model.definitions import Problem
from planner.model.formulas import Element
from planner.model.results import Spelling


def declared_spelling(problem: Problem) -> Spelling:
    hierarchy = problem.domain.hierarchy
    assert hierarchy is not None
    tasks = _spelt(hierarchy.tasks) | _spelt(problem.domain.actions)
    return Spelling(tasks, _spelt(hierarchy.methods), _spelt(problem.objects))


def _spelt(declarations: Mapping[str, Element]) -> dict[str, str]:
    written = {name: declared.span.text for name, declared in declarations.items()}
    return {name: text for name, text in written.items() if text != name == text.lower()}
