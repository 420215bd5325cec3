"""Finds the final plan in a language model's whole response. docs/answers.md states the rules.

They look at the text and at the declared names. They never look at whether a reading is valid.
"""

import re
from collections.abc import Container, Iterator, Sequence
from copy import copy

from planner.model.definitions import Problem
from planner.model.plan import UNREADABLE, Plan, Step
from planner.model.source import Source, Span
from planner.parsing.plans.chat_markup import without_chat_markup
from planner.parsing.plans.drafts import FINAL, Entry, last_draft, words
from planner.parsing.plans.json_plans import JsonReader
from planner.parsing.plans.lines import Line, LineKind, mentions, read_line
from planner.parsing.plans.markers import blanked, marked_plan, unwrapped
from planner.parsing.plans.times import with_plain_times
from planner.parsing.plans.uniform import uniform_run
from planner.run.diagnostics import InputError, clipped, printable

_NO_PLAN = words(r"""
      no\ (?:\w+\ )? (?:plan|solution|sequence) | impossible | unsolvable | unreachable
    | not\ (?:possible|solvable|reachable) | unable\ to
    | can(?:no|.)t\ be\ (?:achieved|reached|solved)
""")
_GIVES_UP = words(r"""
      (?:task|problem|goal)\ is\ (?:\w+\ )? (?:impossible|unsolvable|unreachable)
    | no\ (?:valid\ )? (?:plan|solution)\ exists
""")
_HYPOTHETICAL = words(r"(?:if|otherwise|unless|without)\b")
_EMPTY = words(r"""
      empty\ (?:plan|list|sequence) | (?:plan|answer)\ is\ empty
    | already\ (?:holds?|true|satisfie[ds]|achieved|met|reached|solved|in\ the\ goal)
    | no\ (?:actions?|steps?)\ (?:are\ |is\ )?(?:needed|required)
""")
_SENTENCE = re.compile(r"\w[^.!\n]*+")
_EMPTY_LIST = re.compile(r"[\s*`]*+(?:\[\s*\]|\(\s*\))")
_CUT_OFF = re.compile(r"[\s*`]*+\([^)]*+")
_NOTHING = re.compile(r'(?:[\s()\[\]`]|(?<=`)\w+|;.*+)*+|\W*\w+"\s*:\s*\[\s*\]\W*')
_FENCE = re.compile(r"\s*(?:```|~~~)[\w+-]*\s*")
_LEADS_IN = re.compile(r"(?::|\bis|\bbe|->|=>|[\u2192\u2013\u2014]|\s-)[\s*`\"\[{$]*+$")
_BETWEEN = re.compile(r"(?:[\s,.;*`\"'\]}$\u2192>-]|\b(?:and|then)\b)*+")
_NO_STEPS = "The answer has no plan: no steps were found in it."
_SAYS_NO_PLAN = Plan((), why_absent="The answer says that there is no plan.")


def read_answer(source: Source, problem: Problem, actions: Container[str]) -> Plan:
    """Returns the final plan. One that is absent or unreadable says so, and is not an error."""
    try:
        source = with_plain_times(source) if problem.is_temporal else source
        if (plain := without_chat_markup(source.text, actions, problem.is_temporal)) != source.text:
            source = Source(source.name, plain)
        text = unwrapped(marked_plan(source, actions)[0])
        if problem.network is not None:
            from planner.parsing.plans.decomposition import read_hierarchical_plan

            return read_hierarchical_plan(Source(source.name, text))
    except InputError as error:
        first = next(each for each in error.diagnostics if each.severity == "error")
        return Plan(
            (), why_absent=f"The answer has no plan: on line {first.line}, {first.message}."
        )
    run = uniform_run(source, text, actions)
    if run and not re.search(r"\w", re.sub(r"```\w*", "", text[: run.start] + text[run.end :])):
        return Plan(run.steps)
    return _AnswerReader(source, problem, actions).read(text)


class _AnswerReader:
    def __init__(self, source: Source, problem: Problem, actions: Container[str]) -> None:
        self._source, self._actions = source, actions
        self._objects, self._predicates = problem.objects, problem.domain.predicates

    def read(self, text: str) -> Plan:
        if entries := self._entries(text):
            withdrawn = _withdrawal(text[entries[-1].end :])
            return withdrawn or Plan(_steps(last_draft(entries, self._actions)))
        if _NO_PLAN.search(text):
            return _SAYS_NO_PLAN
        if steps := self._in_sentences(text):
            return Plan(steps)
        is_empty = _NOTHING.fullmatch(text) or _EMPTY.search(text)
        return Plan((), why_absent="" if is_empty else _NO_STEPS)

    def _entries(self, text: str) -> list[Entry]:
        """Returns all that is written as steps."""
        values = list(JsonReader(self._read_inner, self._objects).plans(self._source, text))
        text = blanked(text, [(each.span.start, each.span.end) for each in values])
        placed = [
            (start, raw, read_line(raw, self._actions))
            for start, raw in zip(self._source.line_starts, text.split("\n"), strict=True)
            if raw.strip()
        ]
        has_parentheses = any(self._is_known(line, LineKind.STEPS) for _, _, line in placed)
        entries, prose, is_apart = list[Entry](), list[str](), False
        values.reverse()
        for position, (start, raw, line) in enumerate(
            [*placed, (len(text), "", read_line("", ()))]
        ):
            while values and values[-1].span.start < start:
                span, found, is_whole = values.pop()
                before = prose if not is_whole or _is_final(prose) else [*prose, "plan:"]
                entries.append(Entry(found, None, before, is_whole or is_apart, span.end))
                prose, is_apart = [], is_whole
            following = placed[position + 1][2] if position + 1 < len(placed) else None
            is_next_to_step = bool(entries) and not is_apart
            steps = self._steps_on(start, raw, line, following, has_parentheses, is_next_to_step)
            if not steps and line.kind is LineKind.STEPS and _is_final(prose):
                steps = _written_steps(self._source, start, line)
            elif not steps and is_next_to_step and self._counts_on(raw, line, entries[-1]):
                steps = [_unreadable(Span(self._source, start + line.column, start + len(raw)))]
            if steps:
                lead = raw[: steps[0].span.start - start] if line.kind is not LineKind.STEPS else ""
                is_apart, end = is_apart or bool(lead.strip(" -*+")), start + len(raw)
                is_in_prose = line.kind in (LineKind.PROSE, LineKind.BROKEN)
                entries.append(Entry(steps, line.label, [*prose, lead], is_apart, end, is_in_prose))
                prose, is_apart = [], False
            elif line.kind is not LineKind.NOTHING or raw.lstrip().startswith(";"):
                prose.append(raw)
                is_apart = is_apart or not raw.lstrip().startswith(";")
            elif _FENCE.fullmatch(raw):
                is_apart = True
        return entries

    def _counts_on(self, raw: str, line: Line, last: Entry) -> bool:
        """Returns whether a line that is no step is the next item of a list, about an object."""
        if not (line.label and last.label and line.label[1] == last.label[1] + 1):
            return False
        said = raw[line.column :]
        return said[:1].islower() and any(word in self._objects for word in said.split())

    def _read_inner(self, text: str) -> Sequence[Step]:
        """Reads a string within a JSON plan. What is no step there is an unreadable one."""
        source = Source(self._source.name, text)
        line = read_line(text, self._actions) if "\n" not in text else None
        if line and line.steps and line.kind is not LineKind.BROKEN:
            steps, label = _written_steps(source, 0, line), line.label
            return (
                [s._replace(time=label[1]) for s in steps]
                if label and label[0] == "time"
                else steps
            )
        plan = self._on(source).read(text)
        return [_unreadable(Span(source, 0, len(text)))] if plan.why_absent else plan.steps

    def _on(self, source: Source) -> "_AnswerReader":
        reader = copy(self)
        reader._source = source
        return reader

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
            _written_steps(self._source, start, line),
            Span(self._source, start, start + len(raw)),
        )
        precedes_step = self._is_known(following, LineKind.STEPS, LineKind.WORDS)
        if line.kind is LineKind.NOTHING:
            return []
        if steps and steps[0].action in self._actions and line.kind is not LineKind.WORDS:
            rest = raw[line.column :] if line.kind is LineKind.BROKEN else ""
            if rest.count("(") > rest.count(")"):
                steps.append(_unreadable(whole._replace(start=start + line.column)))
            return steps
        if steps and steps[0].action in self._actions:
            is_title = (
                following is not None
                and following.steps[:1]
                and following.steps[0][:2] == steps[0][:2]
            )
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
            return [_unreadable(whole._replace(start=start + line.column))]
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

    def _in_sentences(self, text: str) -> tuple[Step, ...]:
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


def _withdrawal(rest: str) -> Plan | None:
    """Returns what the text after the last steps puts in their place, if anything."""
    if finals := list(FINAL.finditer(rest)):
        said = rest[finals[-1].end() :]
        if _EMPTY_LIST.match(said):
            return Plan(())
        if _CUT_OFF.fullmatch(said):
            return Plan((), why_absent="The answer has no plan: its final answer is cut off.")
        if (first := _SENTENCE.search(said)) and _NO_PLAN.search(first[0]):
            return _SAYS_NO_PLAN
    last = "".join(_SENTENCE.findall(rest)[-1:])
    return _SAYS_NO_PLAN if _GIVES_UP.search(last) and not _HYPOTHETICAL.search(last) else None


def _written_steps(source: Source, start: int, line: Line) -> list[Step]:
    return [
        Step(action, arguments, Span(source, start + column, start + end), None, duration)
        for action, arguments, column, end, duration in line.steps
    ]


def _unreadable(span: Span) -> Step:
    return Step(UNREADABLE, (printable(clipped(span.text.strip())),), span)


def _steps(entries: list[Entry]) -> tuple[Step, ...]:
    """Returns the steps in order: by time if all have a time stamp, and otherwise as written."""
    steps = [
        step._replace(time=entry.label[1]) if entry.label and entry.label[0] == "time" else step
        for entry in entries
        for step in entry.steps
    ]
    if all(step.time is not None for step in steps):
        return tuple(sorted(steps, key=lambda step: step.time or 0))
    return tuple(step._replace(time=None) for step in steps)
