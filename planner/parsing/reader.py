"""Reads PDDL and HDDL into the model.

A file is cleaned of comments and prose, parsed by the grammar, and then checked against the
vocabulary that it declares. Each step goes on after an error, so that one run reports them all.
"""

from dataclasses import replace
from pathlib import Path

from planner.model.definitions import Domain, Problem
from planner.model.source import Place, Source
from planner.parsing.parser import Parsed, parse
from planner.parsing.report import Report
from planner.parsing.semantics.domain import DomainBuilder
from planner.parsing.semantics.problem import ProblemBuilder
from planner.parsing.semantics.requirements import check_requirements
from planner.parsing.semantics.sections import check_sections
from planner.parsing.semantics.vocabulary import Vocabulary
from planner.parsing.syntax.cleaning import clean
from planner.parsing.text import read_source
from planner.run.budget import Budget
from planner.run.diagnostics import Diagnostic, InputError


def read_domain(domain: Path | str, budget: Budget) -> tuple[Domain, tuple[Diagnostic, ...]]:
    """A domain on its own, and its warnings. Raises InputError."""
    model, _, warnings = _read({"domain": domain}, budget)
    assert model is not None
    return model, warnings


def read_problem(
    domain: Path | str, problem: Path | str, budget: Budget
) -> tuple[Problem, tuple[Diagnostic, ...]]:
    """A problem with its domain, and the warnings of both. Raises InputError."""
    _, model, warnings = _read({"domain": domain, "problem": problem}, budget)
    assert model is not None
    return model, warnings


def _read(
    given: dict[str, Path | str], budget: Budget
) -> tuple[Domain | None, Problem | None, tuple[Diagnostic, ...]]:
    sources = _sources(given)
    report = Report(sources.values())
    parsed = {kind: _parse(source, kind, report, budget) for kind, source in sources.items()}
    _check_kinds(parsed)
    domain_syntax = parsed["domain"].definition
    problem_syntax, broken = parsed.get("problem", Parsed(None))
    if domain_syntax is None:
        return None, None, report.conclude()

    vocabulary = Vocabulary(domain_syntax, problem_syntax, report, budget)
    check_sections(domain_syntax, report)
    has_network = problem_syntax is not None and bool(problem_syntax.all(":htn"))
    is_hierarchical = has_network or bool(domain_syntax.all(":task") + domain_syntax.all(":method"))
    domain, problem = DomainBuilder(vocabulary, is_hierarchical).build(domain_syntax), None
    flags = domain_syntax.items(":requirements")
    if problem_syntax is not None:
        check_sections(problem_syntax, report)
        problem = ProblemBuilder(vocabulary, domain).build(problem_syntax, broken)
        flags += problem_syntax.items(":requirements")
    if is_hierarchical:
        from planner.parsing.semantics.hierarchy import HierarchyReader

        reader = HierarchyReader(vocabulary, domain_syntax, domain.actions)
        domain = replace(domain, hierarchy=reader.hierarchy())
        if problem is not None and problem_syntax is not None:
            problem = replace(problem, domain=domain, network=reader.network_of(problem_syntax))
    check_requirements(flags, vocabulary.needed, report, budget)
    return domain, problem, report.conclude()


def _sources(given: dict[str, Path | str]) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    errors: list[Diagnostic] = []
    for kind, path_or_text in given.items():
        try:
            sources[kind] = source = read_source(path_or_text, f"<{kind}>")
        except InputError as error:
            errors += error.diagnostics
            continue
        if isinstance(path_or_text, str) and "(" not in path_or_text:
            message = (
                f"a `str` is read as PDDL text, and this is no {kind}; pass a file as a `Path`"
            )
            errors.append(Place(source, 0).error(message))
    if errors:
        raise InputError(errors)
    return sources


def _parse(source: Source, kind: str, report: Report, budget: Budget) -> Parsed:
    code = clean(source, kind, report, budget)
    return parse(code, report, budget) if code else Parsed(None)


def _check_kinds(parsed: dict[str, Parsed]) -> None:
    """Raises InputError if a domain stands where a problem belongs, or the reverse."""
    wrong = [
        (kind, definition)
        for kind, (definition, _) in parsed.items()
        if definition is not None and definition.kind != kind
    ]
    if wrong:
        kind, definition = wrong[0]
        message = f"expected a {kind}, but this is a {definition.kind}"
        if len(wrong) == 2:
            message += "; the files are swapped: give the domain first and the problem second"
        raise InputError([definition.place.error(message)])
