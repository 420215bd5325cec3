"""Finds all that a model's response writes as steps, line by line."""

import re
from collections.abc import Container, Iterator, Sequence

from planner.model.definitions import Problem
from planner.model.plan import UNREADABLE, Step
from planner.model.source import Source, Span
from planner.parsing.plans.drafts import Entry
from planner.parsing.plans.english import English
from planner.parsing.plans.json_plans import DataPlan
from planner.parsing.plans.lines import Line, LineKind, Written, mentions, read_line
from planner.parsing.plans.wording import FINAL
from planner.support.diagnostics import clipped, printable

_FENCE = re.compile(r"\s*(?:```|~~~)[\w+-]*\s*")
_LEADS_IN = re.compile(r"(?::|\bis|\bbe|->|=>|[\u2192\u2013\u2014]|\s-)[\s*`\"\[{$]*+$")
_BETWEEN = re.compile(r"(?:[\s,.;*`\"'\]}$\u2192>-]|\b(?:and|then)\b)*+")


class EntryReader:
    def __init__(
        self, source: Source, problem: Problem, actions: Container[str], english: English
    ) -> None:
        self._source, self._actions, self._english = source, actions, english
        self._objects, self._predicates = problem.objects, problem.domain.predicates
        self._schemas = problem.domain.actions

    def entries(self, text: str, data: list[DataPlan], in_english: bool) -> list[Entry]:
        """Returns all that is written as steps."""
        placed = [
            (start, raw, read_line(raw, self._actions))
            for start, raw in zip(self._source.line_starts, text.split("\n"), strict=True)
            if raw.strip()
        ]
        has_parentheses = any(self._is_known(line, LineKind.STEPS) for _, _, line in placed)
        entries, prose, is_apart = list[Entry](), list[str](), False
        values = data[::-1]
        for position, (start, raw, line) in enumerate(
            [*placed, (len(text), "", read_line("", ()))]
        ):
            while values and values[-1].span.start < start:
                value = values.pop()
                before = prose if not value.is_whole or _is_final(prose) else [*prose, "plan:"]
                entries.append(
                    Entry(value.steps, None, before, value.is_whole or is_apart, data=value)
                )
                prose, is_apart = [], value.is_whole
            following = placed[position + 1][2] if position + 1 < len(placed) else None
            is_next_to_step = bool(entries) and not is_apart
            spoken = self._spoken(start, raw, line, entries, is_next_to_step) if in_english else []
            steps = spoken or self._steps_on(
                start, raw, line, following, has_parentheses, is_next_to_step
            )
            if not steps and line.kind is LineKind.STEPS and _is_final(prose):
                steps = written_steps(self._source, start, line.steps)
            elif not steps and is_next_to_step and self._counts_on(raw, line, entries[-1]):
                steps = [unreadable(Span(self._source, start + line.column, start + len(raw)))]
            if steps:
                is_listed = line.kind is LineKind.STEPS
                lead = "" if is_listed else raw[: steps[0].span.start - start]
                is_apart = is_apart or bool(lead.strip(" -*+"))
                is_in_prose = line.kind in (LineKind.PROSE, LineKind.BROKEN) and not spoken
                entries.append(Entry(steps, line.label, [*prose, lead], is_apart, is_in_prose))
                is_apart = raw.rstrip("*_ ").endswith(":")  # a heading may follow the steps
                prose = [raw[steps[-1].span.end - start :]] if is_apart else []
            elif line.kind is not LineKind.NOTHING or raw.lstrip().startswith(";"):
                prose.append(raw)
                is_apart = is_apart or not raw.lstrip().startswith(";")
            elif _FENCE.fullmatch(raw):
                is_apart = True
        return entries

    def _spoken(
        self, start: int, raw: str, line: Line, entries: list[Entry], follows_step: bool
    ) -> list[Step]:
        """Returns the steps of a line in English, unless it is one step of bare words."""
        if line.kind in (LineKind.NOTHING, LineKind.STEPS) or self.is_bare_step(line):
            return []
        it = next(iter(entries[-1].steps[-1].arguments), None) if entries else None
        is_next_line = follows_step and bool(self._source.text[max(0, start - 2) : start].strip())
        in_list = is_next_line or (line.label is not None and bool(entries))
        steps = written_steps(
            self._source, start, self._english.steps(raw.partition(" ;")[0], it, in_list)
        )
        return [unreadable(step.span) if step.action == UNREADABLE else step for step in steps]

    def is_bare_step(self, line: Line) -> bool:
        is_words = self._is_known(line, LineKind.WORDS)
        return is_words and all(each in self._objects for each in line.steps[0].arguments)

    def _counts_on(self, raw: str, line: Line, last: Entry) -> bool:
        """Returns whether a line that is no step is the next item of a list, about an object."""
        if not (line.label and last.label and line.label[1] == last.label[1] + 1):
            return False
        said = raw[line.column :]
        return said[:1].islower() and any(word in self._objects for word in said.split())

    def _is_known(self, line: Line | None, *kinds: LineKind) -> bool:
        if line is None or line.kind not in kinds:
            return False
        return any(step.action in self._actions for step in line.steps)

    def _steps_on(
        self,
        start: int,
        raw: str,
        line: Line,
        following: Line | None,
        has_parentheses: bool,
        follows_step: bool,
    ) -> list[Step]:
        """Returns the steps of a line, or none if it is prose."""
        steps, whole = (
            written_steps(self._source, start, line.steps),
            Span(self._source, start, start + len(raw)),
        )
        precedes_step = self._is_known(following, LineKind.STEPS, LineKind.WORDS)
        if line.kind is LineKind.NOTHING:
            return []
        if steps and steps[0].action in self._actions and line.kind is not LineKind.WORDS:
            rest = raw[line.column :] if line.kind is LineKind.BROKEN else ""
            for step in self._mentioned(start + line.column, rest):
                if _BETWEEN.fullmatch(raw, steps[-1].span.end - start, step.span.start - start):
                    steps.append(step)
            if rest.count("(") > rest.count(")"):
                steps.append(unreadable(whole._replace(start=start + line.column)))
            return steps
        if steps and steps[0].action in self._actions:
            is_title = (
                following is not None
                and following.steps[:1]
                and following.steps[0][:2] == steps[0][:2]
            )
            schema = self._schemas.get(steps[0].action)
            if schema and schema.parameters and not steps[0].arguments:  # a mere name
                is_echo = following is not None and any(
                    s.action == schema.name for s in following.steps[:1]
                )
                return steps if follows_step and not is_echo else []
            has_objects = all(each in self._objects for each in steps[0].arguments)
            return steps if not has_parentheses or (has_objects and not is_title) else []
        if steps and steps[0].action in self._predicates:
            return steps if follows_step and precedes_step and not line.bulleted else []
        if steps and (line.kind is LineKind.STEPS or not has_parentheses):
            names_object = any(each in self._objects for each in steps[0].arguments)
            is_sure = line.kind is LineKind.STEPS and (names_object or not steps[0].arguments)
            if (follows_step and precedes_step) or (
                names_object and (follows_step or precedes_step)
            ):
                return steps
            if is_sure and (names_object or follows_step or line.label):
                return steps
        if inline := self._inline(start, raw):
            return inline
        is_cut = raw.count("(") != raw.count(")") and raw[line.column :].startswith("(")
        named = raw[line.column :].lstrip("( ").partition(" ")[0].lower() in self._actions
        is_item = line.label is not None and following is not None and following.label is not None
        if line.kind is LineKind.BROKEN and (
            (is_cut and (named or follows_step)) or (is_item and follows_step and precedes_step)
        ):
            return [unreadable(whole._replace(start=start + line.column))]
        return []

    def _mentioned(self, start: int, raw: str) -> Iterator[Step]:
        for action, arguments, column, end, duration in mentions(raw):
            if action not in self._predicates or action in self._actions:
                span = Span(self._source, start + column, start + end)
                yield Step(action, arguments, span, None, duration)

    def _inline(self, start: int, raw: str) -> list[Step]:
        """Returns the steps that end a line of prose, after a colon, an arrow or "is"."""
        steps, end = list[Step](), len(raw.partition(" ;")[0])
        for step in reversed(list(self._mentioned(start, raw[:end]))):
            if not _BETWEEN.fullmatch(raw, step.span.end - start, end):
                break
            steps.append(step)
            end = step.span.start - start
        is_known = any(step.action in self._actions for step in steps)
        return steps[::-1] if is_known and _LEADS_IN.search(raw[max(0, end - 40) : end]) else []

    def in_sentences(self, text: str) -> tuple[Step, ...]:
        """Returns the steps within the last paragraph that mentions several."""
        for paragraph in reversed(list(re.finditer(r"(?:.++\n?)++", text))):
            mentioned = self._mentioned(paragraph.start(), paragraph[0])
            steps = tuple(
                step
                for step in mentioned
                if step.action in self._actions or any(a in self._objects for a in step.arguments)
            )
            if sum(step.action in self._actions for step in steps) > 1:
                return steps
        return ()


def _is_final(prose: list[str]) -> bool:
    """Returns whether the last line of prose is no more than "Final answer"."""
    return bool(prose and FINAL.fullmatch(prose[-1].rstrip("*_ \r")))


def written_steps(source: Source, start: int, written: Sequence[Written]) -> list[Step]:
    return [
        Step(action, arguments, Span(source, start + column, start + end), None, duration)
        for action, arguments, column, end, duration in written
    ]


def unreadable(span: Span) -> Step:
    return Step(UNREADABLE, (printable(clipped(span.text.strip())),), span)
