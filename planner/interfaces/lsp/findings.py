"""What is wrong with a file in the editor, and the edits that would mend it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planner.analysis.lint.checks import lint
from planner.interfaces.lsp.project import File, Project
from planner.model.source import Source, Span
from planner.parsing.reader import analyse
from planner.support.budget import Budget, LimitReached
from planner.support.diagnostics import Diagnostic, InputError
from planner.validation.checker import Checker

_MISSPELT = re.compile(r"`([^`]+)`; did you mean `([^`]+)`\?")
_NEEDS_FLAG = re.compile(r"needs `(:[\w-]+)` in `:requirements`")


class Fix(NamedTuple):
    title: str
    file: File
    start: int
    end: int
    text: str


def diagnostics_of(
    project: Project, file: File, budget: Budget, is_quick: bool
) -> list[Diagnostic]:
    """Returns what is found within the limits. Unless it `is_quick`, it also searches."""
    found: list[Diagnostic] = []
    try:
        for each in _findings(project, file, budget, is_quick):
            found.append(each)
    except (LimitReached, MemoryError) as stop:
        found.append(_top(file).warning(f"the check is not complete. {LimitReached.of(stop)}"))
    except InputError as error:
        found += error.diagnostics
    name = Span(file.source, 0, 0).error("").file
    own = [each for each in found if each.file == name]
    others = [
        each for each in found if each.file != name and (each.severity == "error" or each.name)
    ]
    if file.kind == "problem":  # what the problem shows about its domain is said at its top
        errors = [each for each in others if each.severity == "error"]
        shown = errors[:1] or [
            each for each in others if each.name and not each.name.startswith("unused-")
        ]
        own += [
            replace(
                _top(file).diagnostic(each.severity, f"in the domain: {each.message}"),
                name=each.name,
                _related=each,
            )
            for each in shown
        ]
    return own


def _top(file: File) -> Span:
    start = max(0, file.source.text.lower().find("(:domain"))
    return Span(file.source, start, start + len(file.source.text[start:].partition("\n")[0]))


def _findings(project: Project, file: File, budget: Budget, is_quick: bool) -> Iterator[Diagnostic]:
    domain, problem = project.domain_of(file), project.problem_of(file)
    if domain is None:
        hint = (
            "name it in a comment, as in `; problem: p01.pddl`"
            if problem is None
            else "put it beside this file, as `domain.pddl`"
        )
        yield _top(file).warning(
            f"the {'problem' if problem is None else 'domain'} was not found; {hint}"
        )
        return
    analysis = analyse(domain.source, problem.source if problem else None, budget)
    yield from analysis.diagnostics
    if file.kind != "plan":
        if analysis.failure is None and analysis.domain is not None:
            yield from lint(analysis.domain, analysis.problem, budget, (), is_quick)
    elif analysis.failure is not None or analysis.problem is None:
        yield _top(file).warning(
            "the plan is not checked, since its domain or its problem has errors"
        )
    else:
        yield from _verdict(Checker(analysis.problem), file.source, budget)


def _verdict(checker: Checker, source: Source, budget: Budget) -> Iterator[Diagnostic]:
    plan = checker.read(source)
    result = checker.check(plan, budget)
    yield from result.diagnostics
    if result.status == "invalid":
        span = plan.steps[(result.failed_step or 0) - 1].span if plan.steps else Span(source, 0, 0)
        yield span.error(" ".join(result.message.split()))


def fixes(project: Project, file: File, message: str, start: int, end: int) -> Iterator[Fix]:
    """Yields the edits for a diagnostic with this message, about this part of the file."""
    if misspelt := _MISSPELT.search(message):
        wrong, right = misspelt.groups()
        word = re.compile(rf"(?<![\w-]){re.escape(wrong)}(?![\w-])", re.IGNORECASE)
        if found := word.search(file.source.text, start, max(end, start + len(wrong))):
            yield Fix(f"Change to `{right}`", file, *found.span(), right)
    if (flag := _NEEDS_FLAG.search(message)) and (domain := project.domain_of(file)):
        title, sections = f"Add `{flag[1]}` to the requirements", domain.names.sections
        if listed := next((each for each in sections if each.head == ":requirements"), None):
            yield Fix(title, domain, listed.code[-1].end, listed.code[-1].end, f" {flag[1]}")
        elif sections:
            yield Fix(
                title, domain, sections[0].end, sections[0].end, f"\n  (:requirements {flag[1]})"
            )
