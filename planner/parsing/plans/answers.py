"""Finds the final plan in a language model's whole response. docs/answers.md states the rules.

They look at the text and at the declared names. They never look at whether a reading is valid.
"""

import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from planner.model.definitions import Problem
from planner.model.plan import Plan, Step
from planner.model.source import Source, Span
from planner.parsing.plans.after_plan import AfterPlan, Objection
from planner.parsing.plans.chat_markup import without_chat_markup
from planner.parsing.plans.drafts import Entry, is_aside, last_draft
from planner.parsing.plans.english import English
from planner.parsing.plans.entries import EntryReader, unreadable, written_steps
from planner.parsing.plans.json_plans import DataReader
from planner.parsing.plans.lines import LineKind, read_line
from planner.parsing.plans.markers import blanked, marked_plan_and_rest, unwrapped
from planner.parsing.plans.retelling import FURTHER_STEP, LATER_ANSWER
from planner.parsing.plans.times import with_plain_times
from planner.parsing.plans.uniform import uniform_run
from planner.parsing.plans.wording import FINAL, words
from planner.support.diagnostics import InputError, clipped, printable

_NO_PLAN = words(r"""
      no\ (?:\w+\ )? (?:plan|solution|sequence) | impossible | unsolvable | unreachable
    | not\ (?:possible|solvable|reachable) | unable\ to
    | can(?:no|.)t\ be\ (?:achieved|reached|solved)
""")
_EMPTY = words(r"""
      empty\ (?:plan|list|sequence) | (?:plan|answer)\ (?:is\ )?(?:empty|blank)
    | already\ (?:holds?|true|satisfie[ds]|achieved|met|reached|solved|in\ the\ goal)
    | no\ (?:actions?|steps?)\ (?:are\ |is\ )?(?:needed|required)
""")
_EMPTY_LIST = re.compile(r"[^:]*+:[\s*`]*+(?:\[\s*\]|\(\s*\))\W*+")
_WORDS = re.compile(r"\b(?![Ss]tep\b)[^\W\d_]\w|\u274c")
_REMARK = re.compile(r"(?=.*\n).*?[^\W\d_]{2}")
_NOTHING = re.compile(r'(?:[\s()\[\]`]|(?<=`)\w+|;.*+)*+|\W*\w+"\s*:\s*\[\s*\]\W*')
_NO_STEPS = "The answer has no plan: no steps were found in it."
_SAYS_NO_PLAN = Plan((), why_absent="The answer says that there is no plan.")


def read_answer(source: Source, problem: Problem, actions: Container[str]) -> Plan:
    """Returns the final plan. One that is absent or unreadable says so, and is not an error."""
    try:
        source = with_plain_times(source) if problem.is_temporal else source
        if (plain := without_chat_markup(source.text, actions, problem.is_temporal)) != source.text:
            source = Source(source.name, plain)
        marked, whole, _ = marked_plan_and_rest(source, actions)
        text, reader = unwrapped(marked), _AnswerReader(source, problem, actions)
        if problem.network is not None:
            from planner.parsing.plans.decomposition import read_hierarchical_plan

            plan = read_hierarchical_plan(Source(source.name, text))
            end = text.rfind("<==") if "<==" in text else len(text.rstrip())
            objection = AfterPlan(plan.steps, actions, English(problem)).objection(
                source, whole, end
            )
            return _refused(objection) if objection else plan
    except InputError as error:
        first = next(each for each in error.diagnostics if each.severity == "error")
        return Plan(
            (), why_absent=f"The answer has no plan: on line {first.line}, {first.message}."
        )
    return reader.only_run(text, whole) or reader.read(text, whole, is_tagged=marked != whole)


class _Reading(NamedTuple):
    """Some steps, where they end, and what the keys after them say if they are data."""

    steps: tuple[Step, ...]
    end: int
    after: str = ""


class _AnswerReader:
    def __init__(self, source: Source, problem: Problem, actions: Container[str]) -> None:
        self._source, self._problem, self._actions = source, problem, actions
        self._english = English(problem)
        self._lines = EntryReader(source, problem, actions, self._english)

    def only_run(self, text: str, whole: str) -> Plan | None:
        """Reads quickly a list of steps written alike, if nothing round it names any."""
        if (run := uniform_run(self._source, text, self._actions)) is None:
            return None
        arguments = (name for step in run.steps for name in step.arguments)
        if "(" not in run.steps[0].span.text and not all(map(self._problem.objects.get, arguments)):
            return None
        end = len(text[: run.end].rstrip())
        around = re.sub(r"```\w*", "", f"{text[: run.start]} {whole[end:]}")
        if not around.strip():
            return Plan(run.steps)
        if run.steps[0].action not in self._actions or re.search(r"[(){]|\[\W|\d", around):
            return None
        words = re.findall(r"[\w-]+", around.lower())
        if any(word in self._actions for word in words) or self._english.objects_in(around):
            return None
        judge = AfterPlan(run.steps, self._actions, self._english)
        objection = judge.rejection_before(text, run.steps[0])
        return None if objection or judge.objection(self._source, whole, end) else Plan(run.steps)

    def read(self, text: str, whole: str, is_tagged: bool = False) -> Plan:
        """Reads the plan in `text`. `whole` has what follows its tags too."""
        if (reading := self._last_steps(text)) is None:
            if _NO_PLAN.search(text):
                return _SAYS_NO_PLAN
            if not (_NOTHING.fullmatch(text) or _EMPTY.search(text)):
                return Plan((), why_absent=_NO_STEPS)
            ends = [said.end() for said in _EMPTY.finditer(text)] or [len(text.rstrip())]
            reading = _Reading((), ends[-1] + len(re.split(r"[.!\n]", text[ends[-1] :])[0]))
        steps, objection = self._judged(reading, whole)
        if is_tagged and steps and not reading.steps:  # steps outside cannot fill an empty answer
            return Plan((), why_absent=_NO_STEPS)
        if objection is None:
            return Plan(steps)
        if objection.what != FURTHER_STEP and objection.span.source is self._source:
            # What follows may be a plan in a looser notation, which counts only now.
            rest = blanked(whole, [(0, objection.span.start)])
            if objection.what == LATER_ANSWER and _EMPTY_LIST.fullmatch(rest) and not is_tagged:
                return Plan(())
            if objection.span.start >= reading.end and (later := self._last_steps(rest)):
                others, next_objection = self._judged(later, rest)
                is_same = [step[:2] for step in others] == [step[:2] for step in steps]
                if next_objection is None and (is_same or not is_tagged):
                    return Plan(others)
        is_malformed = any(step.action not in self._actions for step in steps)
        return Plan(steps) if is_malformed else _refused(objection)

    def _judged(self, reading: _Reading, text: str) -> tuple[tuple[Step, ...], Objection | None]:
        """Returns the steps, with any that are added in prose, and what speaks against them."""
        judge, source = AfterPlan(reading.steps, self._actions, self._english), self._source
        written = sorted(reading.steps, key=lambda step: step.span.start)
        gaps = [
            (a, b) for a, b in pairwise(written) if _WORDS.search(text, a.span.end, b.span.start)
        ]
        objection = next(filter(None, (judge.between(text, *gap) for gap in gaps)), None)
        if written and not objection:
            objection = judge.rejection_before(text, written[0])
        if reading.after and not objection:
            keys = Source(source.name, reading.after.replace("\n", " "))
            objection = judge.objection(keys, keys.text, 0, len(keys.text))
        has_remarks = any(_REMARK.match(text, a.span.end, b.span.start) for a, b in gaps)
        objection = objection or judge.objection(source, text, reading.end, int(has_remarks))
        return tuple(judge.steps), objection

    def _last_steps(self, text: str) -> _Reading | None:
        """Returns the last draft. English counts only if that has no parentheses and is no data."""
        values = DataReader(self._read_inner, self._problem.objects).plans(self._source, text)
        text = blanked(text, [each.span[1:] for each in values])
        entries = self._lines.entries(text, values, in_english=False)
        draft = last_draft(entries, self._actions) if entries else []
        known = (step for entry in draft for step in entry.steps if step.action in self._actions)
        if not (draft and draft[-1].data) and not any("(" in step.span.text for step in known):
            if not entries and _NO_PLAN.search(text) and not FINAL.search(text):
                return None
            if not entries and (steps := self._lines.in_sentences(text)):
                return _Reading(steps, steps[-1].span.end)
            if not (entries := self._lines.entries(text, values, in_english=True)):
                return None
            draft = last_draft(entries, self._actions)
        elif is_aside(draft[0]) and draft[0].steps:  # the plan may be English before it
            before = blanked(
                text, [(text.rfind("\n", 0, draft[0].steps[0].span.start) + 1, len(text))]
            )
            if spoken := self._lines.entries(before, [], in_english=True):
                draft = last_draft(spoken, self._actions) if len(spoken) > 1 else draft
        if data := draft[-1].data:
            return _Reading(_steps(draft), data.span.end, data.after)
        return _Reading(_steps(draft), draft[-1].steps[-1].span.end)

    def _read_inner(self, text: str) -> Sequence[Step]:
        """Reads a string within a JSON plan. What is no step there is an unreadable one."""
        source = Source(self._source.name, text)
        line = read_line(text, self._actions) if "\n" not in text else None
        if line and (line.kind is LineKind.STEPS or self._lines.is_bare_step(line)):
            steps, label = written_steps(source, 0, line.steps), line.label
            return (
                [s._replace(time=label[1]) for s in steps]
                if label and label[0] == "time"
                else steps
            )
        plan = _AnswerReader(source, self._problem, self._actions).read(text, text)
        return [unreadable(Span(source, 0, len(text)))] if plan.why_absent else plan.steps


def _refused(objection: Objection) -> Plan:
    said = printable(clipped(objection.span.text.strip()))
    where = "comes before" if objection.is_before else "follows"
    why = f"The answer has no plan: `{said}` {where} its steps, and could be {objection.what}."
    return Plan((), why_absent=why)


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
