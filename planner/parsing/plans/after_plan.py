"""Finds what, round a response's plan, could be a later answer, a further step or a retraction."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from planner.model.plan import Step
from planner.model.source import Source, Span
from planner.parsing.plans.english import English, Said, clauses, is_finite_verb, only_leads_in
from planner.parsing.plans.lines import mentions
from planner.parsing.plans.markers import blanked
from planner.parsing.plans.retelling import (
    FURTHER_STEP,
    LATER_ANSWER,
    Retelling,
    next_word,
    only_orders,
)
from planner.parsing.plans.retractions import WORD, describes_world, is_harmless, voices_doubt
from planner.parsing.plans.wording import (
    ASIDE,
    FINAL,
    TITLE,
    announces_counterexample,
    rejects_steps,
    words,
)

RETRACTION = "a retraction"

_SENTENCE = re.compile(r"(?:[^.!?;\n]|[.;](?=\w))++[.!?]*+")
_FENCE = re.compile(r"\s*+(?:```|~~~)[\w+-]*+\s*+")
_DURATION = re.compile(r"(?:[ \t`*]*+(?:\[[0-9.dDC:; ]++\]|\([0-9.]++\)))?")
_LEAVES_OPEN = words(r"(?:then|so\ on|follows|but\ the\ above)\W*$")
_STEP_LABEL = re.compile(r"\n(?:```\w*+|\W|\d|Step)*+.?\Z")
_LETTER = re.compile(r"[^\W\d_]")
# On a line with no letter, these could be a verdict, an empty plan or more steps.
_SIGN = re.compile(r"[0-9?\u2026]|\.\.\.|\[\s*+\]|\(\s*+\)")
_OFFERS_CHOICE = re.compile(r"\W*+(?:or|option \w|plan [b2])\b", re.IGNORECASE)
_HEADING = re.compile(r"\s*+(?:#.*|\*\*[^*]++\*\*\s*+|.*:[\s*_]*+)")
_REMARK = re.compile(r"[\s`*]*+(?:[-\u2013\u2014:(#|]|//)")
_ANNOUNCES = words(r"""
      (?:answer|plan|solution|sequence|version|correct(?:ion|ed)|revised|updated|fixed)
      [*_\ ]*+ (?:(?:is|be)[*\ ]*+)? (?: : | =\ *+\[ )
    | answer\ is\b (?!\ (?:\w+\ )? (?:correct|valid|optimal|complete)) | plan\ is\ to\b
""")
# The last sentence before the steps refuses the task, or asks for another order.
_DISOWNS = re.compile(
    r"""(?: \A | [.!?\n] ) [^\w\n]*+
    (   i\ (?:refuse|give\ up) (?:\ to(?:\ \w++){1,4})?
      | (?:(?:the|this)\ \w++|this|it)\ is\ (?:unsolvable|impossible|unreachable)
      | there\ is\ no\ (?:valid\ )?(?:plan|solution) | no\ (?:valid\ )?(?:plan|solution)\ exists
      | (?:execute|run|do|apply|perform|follow) (?:\ \w++){0,3}?
        \ (?:in\ (?:the\ )?reversed?(?:\ order)?|backwards?)
    ) \W*+ (?:(?<=```)\w++\W*+)? (?:(?:step\ )?[0-9]++\W*+)? \Z""",
    re.IGNORECASE | re.VERBOSE,
)
# After a counterexample, these turn back to the plan, and these go on about the counterexample.
_TURNS_BACK = words(r"(?:above|my|mine|i|both|too|also|either|original|first\ (?:plan|one))\b")
_ITS_VERDICT = re.compile(r"\W*+(?:this|that|it|which)\b", re.IGNORECASE)


class Objection(NamedTuple):
    """A sentence at `span`, and `what` it could be."""

    what: str
    span: Span
    is_before: bool = False


class AfterPlan:
    """Reads on from the end of a plan. A plain further step joins its `steps`."""

    def __init__(self, steps: Sequence[Step], actions: Container[str], english: English) -> None:
        self.steps, self._actions, self._english = list(steps), actions, english
        self._known = {step[:2] for step in steps}
        self._is_timed = any(step.time is not None for step in steps)
        self._it: str | None = None  # the object that "it" stands for

    def objection(
        self, source: Source, text: str, start: int, remarks: int = 0
    ) -> Objection | None:
        """Returns the first sentence from `start` on that is not harmless.

        The first line may begin with so many `remarks`, which need not show their topic.
        """
        start += len(_DURATION.findall(text[start : start + 40])[0])
        if not (lines := list(_lines(text, start))):
            return None
        retelling = Retelling(self.steps, self._english, text[start:])
        title = last = None  # the lines of a counterexample
        for position, (offset, line, is_apart) in enumerate(lines):
            if not _LETTER.search(line):
                return Objection(RETRACTION, Span(source, offset, offset + len(line)))
            follows_rejected = last == position - 1
            if follows_rejected and (last == title or not is_apart) and self._lists_step(line):
                last = position
                continue
            is_heading = bool(_HEADING.fullmatch(line)) and position + 1 < len(lines)
            leads_on = position + 1 < len(lines) and self._lists_step(lines[position + 1][1])
            sentences = _sentences(source, text, offset, offset + len(line))
            for number, (sentence, span) in enumerate(sentences):
                said, is_title = self._said(sentence), is_heading and span is sentences[-1][1]
                if (said or (leads_on and not sentence.endswith("."))) and rejects_steps(sentence):
                    title = last = position
                    continue
                if self._announces(sentence, text, span.start):
                    return Objection(LATER_ANSWER, span)
                is_of_rejected = (
                    follows_rejected
                    and not _TURNS_BACK.search(sentence)
                    and (_ITS_VERDICT.match(sentence) or describes_world(sentence, self._english))
                )
                if not is_of_rejected and voices_doubt(
                    sentence, self._english, retelling.is_explaining
                ):
                    return Objection(RETRACTION, span)
                retelling.note_start(
                    sentence, said, span.start - start, offset == start and not number
                )
                if not self._is_timed and retelling.is_continued_by(sentence, said):
                    self.steps += (_placed(each, span) for each in said)
                elif what := retelling.departure(sentence, said):
                    return Objection(what, span)
                is_remark = is_title or is_of_rejected or (offset == start and number < remarks)
                is_fine = self._is_harmless(sentence) and not _LEAVES_OPEN.search(sentence)
                if not (is_remark or said or is_fine):
                    return Objection(RETRACTION, span)
                retelling.heading = sentence if is_title else retelling.heading
        if retelling.lists_another_plan:
            return Objection(LATER_ANSWER, Span(source, lines[0][0], len(text)))
        return None

    def rejection_before(self, text: str, first: Step) -> Objection | None:
        """Returns the words that lead into the steps, if they reject them or add one in front."""
        if said := _DISOWNS.search(text, max(0, first.span.start - 300), first.span.start):
            return Objection(RETRACTION, Span(first.span.source, *said.span(1)), True)
        lead = text[max(0, first.span.start - 300) : first.span.start + 1]
        lead = _STEP_LABEL.sub("", lead)
        start = max(0, first.span.start - 300) + lead.rfind("\n") + 1
        line = lead.rpartition("\n")[2]
        span = Span(first.span.source, start, start + len(line))
        last_clause = line.rpartition(", ")[2].replace("his plan", "his")  # it points forward here
        if announces_counterexample(last_clause):
            return Objection(RETRACTION, span, True)
        if re.search(r"(?i)\bthen\W*$", line) and any(s.is_order for s in self._said(line)):
            return Objection(FURTHER_STEP, span, True)
        return None

    def between(self, text: str, before: Step, after: Step) -> Objection | None:
        """Returns a sentence between two steps that orders another step or could retract some.

        A heading, a comment or a remark on a step may have any words that voice no doubt.
        """
        for sentence, span in _sentences(
            before.span.source, text, before.span.end, after.span.start
        ):
            said = self._said(sentence)
            ordered = {each.step[:2] for each in said if each.is_order}
            is_comment = ";" in text[max(before.span.end, span.start - 4) : span.start]
            if ordered and not is_comment and only_orders(sentence, said):
                is_told = ordered & {before[:2], after[:2]} or _HEADING.fullmatch(sentence)
                if not (is_told and ordered <= self._known):
                    return Objection(FURTHER_STEP, span)
            if _OFFERS_CHOICE.match(sentence):
                return Objection(LATER_ANSWER, span)
            if said or describes_world(sentence, self._english):
                continue
            is_remark = is_comment or _REMARK.match(sentence) or span.end == after.span.start
            if voices_doubt(sentence, self._english, is_explaining=True) or not (
                is_remark or _HEADING.fullmatch(sentence) or self._is_harmless(sentence)
            ):
                return Objection(RETRACTION, span)
        return None

    def _is_harmless(self, sentence: str) -> bool:
        return is_harmless(sentence, self._english, len(self.steps))

    def _lists_step(self, line: str) -> bool:
        said = self._said(line)
        return bool(said and said[0].is_order) or self._english.is_order(line)

    def _announces(self, sentence: str, text: str, start: int) -> bool:
        """Returns whether a sentence announces an answer, other than "the plan above"."""
        found = FINAL.match(sentence) or TITLE.fullmatch(sentence) or _ANNOUNCES.search(sentence)
        if found is None or ASIDE.search(sentence, 0, found.start()):
            return False
        following = (each[0] for each in _SENTENCE.finditer(text, start + found.end()))
        content = next(filter(_says_something, following), "")
        return not re.search(r"(?i)\babove\b", content) or bool(self._english.objects_in(content))

    def _said(self, sentence: str) -> list[Said]:
        """Returns the steps that a sentence names, in any notation. A schema is no step."""
        written = [
            each
            for each in mentions(sentence)
            if each.action in self._actions or each.action.replace("_", "-") in self._actions
        ]
        rest, said = blanked(sentence, [(each.column, each.end) for each in written]), []
        written.reverse()
        for start, end in clauses(rest):
            is_led_in, position = True, start
            while written and written[-1].column <= end:
                step = written.pop()
                is_led_in = is_led_in and only_leads_in(rest[position : step.column])
                position = step.end
                is_subject = is_finite_verb(next_word(rest[position : min(end, position + 40)], 0))
                if "?" not in "".join(step.arguments):
                    said.append(Said(step, is_led_in and not is_subject))
            if spoken := self._english.said(rest, start, end, self._it):
                said.append(spoken)
            self._it = next(iter(self._english.objects_in(rest[start:end])), self._it)
        return sorted(said, key=lambda each: each.step.column)


def _lines(text: str, start: int) -> Iterator[tuple[int, str, bool]]:
    """Yields each line that says something, after its offset, and whether it follows a blank."""
    is_apart = False
    for line in text[start:].split("\n"):
        if (WORD.search(line) or _SIGN.search(line)) and not _FENCE.fullmatch(line):
            yield start, line, is_apart
        is_apart, start = not line.strip(), start + len(line) + 1


def _sentences(source: Source, text: str, start: int, end: int) -> list[tuple[str, Span]]:
    found = _SENTENCE.finditer(text, start, end)
    return [(each[0], Span(source, *each.span())) for each in found if _says_something(each[0])]


def _says_something(text: str) -> bool:
    return any(not word[0].isdigit() for word in WORD.findall(text))


def _placed(said: Said, sentence: Span) -> Step:
    action, arguments, column, end, _ = said.step
    return Step(
        action, arguments, Span(sentence.source, sentence.start + column, sentence.start + end)
    )
