"""Says why the grammar refused a section."""

from planner.parsing.cleaning import Code
from planner.parsing.grammar import Grammar
from planner.parsing.parser import Mismatch, Span
from planner.parsing.report import Report
from planner.run.budget import Budget


def explain(
    code: Code,
    span: Span,
    mismatch: Mismatch | None,
    grammar: Grammar,
    report: Report,
    budget: Budget,
) -> None:
    if mismatch is None:
        report.error(code.at(span.start), "unbalanced parentheses")
    else:
        report.error(mismatch.token.place, f"unexpected `{mismatch.token.text}`")
