"""Finds the part of a text that is marked as the plan: by tags, or by parentheses round it.

What is not the plan is replaced by spaces, so every step keeps its line and its column.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from planner.model.source import Source, Span
from planner.parsing.plans.lines import mentions_step
from planner.support.diagnostics import Diagnostic, InputError

_REASONING = frozenset(
    {"think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad"}
)
_ANSWER = frozenset({"answer", "final_answer"})
_PLAN = frozenset({"plan"})
_STEP = frozenset({"step", "action"})

# The first branch passes over a comment, up to a closing tag. So no tag opens inside a comment.
_TAG = re.compile(r";(?:(?!</\w++>).)*+|<(?P<slash>/?)(?P<name>\w++)(?:[ \t][^<>\n]*+)?>")
_COMMENT = re.compile(";.*")
_WRAPPER = re.compile(
    r"""^[ \t]*+ (?P<opening> \( \s*+ (?: :?plan \b )? )
        (?: [\s0-9.:,\[\]]*+ \( [^()]*+ \) )++
        [\s0-9.,\[\]]*+ (?P<closing> \) ) [ \t]*+$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_OPENS_TWICE = re.compile(r"\([^();]*+[(;]")


class _Tag(NamedTuple):
    name: str
    opens: bool
    start: int
    end: int


def marked_plan(source: Source, actions: Container[str]) -> tuple[str, list[Diagnostic]]:
    """Returns the text without its reasoning and its markers, and any warnings.

    It raises InputError if the text ends in the middle of its reasoning.
    """
    text, _, warnings = marked_plan_and_rest(source, actions)
    return text, warnings


def marked_plan_and_rest(
    source: Source, actions: Container[str]
) -> tuple[str, str, list[Diagnostic]]:
    """Returns what `marked_plan` does, and between them the text with what follows the tags too."""
    text = with_rest = source.text
    warnings = []
    if "<" in text:
        text = with_rest = _without_reasoning(source)
        for names in (_ANSWER, _PLAN):
            if (marked := _last_marked(text, names)) is None:
                continue
            opening, end = marked
            if mentions_step(text[: opening.start] + text[end:], actions):
                message = f"the steps outside this `<{opening.name}>` are not part of the plan"
                warnings.append(Span(source, opening.start, opening.end).warning(message))
            text = blanked(text, [(0, opening.end), (end, len(text))])
        tags = [(tag.start, tag.end) for tag in _tags(with_rest, _ANSWER | _PLAN | _STEP)]
        text, with_rest = blanked(text, tags), blanked(with_rest, tags)
    return text, with_rest, warnings


def unwrapped(text: str) -> str:
    """Removes `(plan ...)`, `(:plan ...)` or bare parentheses from round the steps.

    Several such lists are left as they are, since they could be drafts or parallel steps.
    """
    if not _OPENS_TWICE.search(text):
        return text
    code = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    wrappers = list(_WRAPPER.finditer(code))
    if len(wrappers) != 1:
        return text
    (wrapper,) = wrappers
    return blanked(text, [wrapper.span("opening"), wrapper.span("closing")])


def _without_reasoning(source: Source) -> str:
    """Blanks all reasoning.

    A closing tag with no opening one ends reasoning that began with the text, since some prompts
    supply the opening tag. Reasoning that is never closed ends where the last answer begins.
    """
    reasoning: list[tuple[int, int]] = []
    opening = answer = None
    for tag in _tags(source.text, _REASONING | _ANSWER):
        if tag.name in _ANSWER:
            answer = tag if tag.opens else answer
        elif opening is None and tag.opens:
            opening, answer = tag, None
        elif opening is None:
            reasoning = [(0, tag.end)]
        elif not tag.opens and tag.name == opening.name:
            reasoning.append((opening.start, tag.end))
            opening = None
    if opening is not None:
        if answer is None:
            message = f"this `<{opening.name}>` is never closed, so the text has no plan after it"
            raise InputError([Span(source, opening.start, opening.end).error(message)])
        reasoning.append((opening.start, answer.start))
    return blanked(source.text, reasoning)


def _last_marked(text: str, names: Container[str]) -> tuple[_Tag, int] | None:
    """Returns the last opening tag with one of these names, and where its content ends.

    A tag that is never closed counts only at the start of a line. Elsewhere it is a mention.
    """
    marked = opening = None
    for tag in _tags(text, names):
        if tag.opens:
            opening = tag
        elif opening is not None:
            marked, opening = (opening, tag.start), None
    if opening and not text[text.rfind("\n", 0, opening.start) + 1 : opening.start].strip():
        return opening, len(text)
    return marked


def _tags(text: str, names: Container[str]) -> Iterator[_Tag]:
    for match in _TAG.finditer(text):
        if match["name"] and (name := match["name"].lower()) in names:
            yield _Tag(name, not match["slash"], *match.span())


def blanked(text: str, ranges: list[tuple[int, int]]) -> str:
    """Returns the text with spaces in these ranges, which are in order. Line ends stay."""
    parts, position = [], 0
    for start, end in ranges:
        lines = text[start:end].split("\n")
        parts += [text[position:start], "\n".join(" " * len(line) for line in lines)]
        position = end
    return "".join([*parts, text[position:]])
