"""Groups the steps of a model's response into drafts, by the prose between them."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from planner.model.plan import Step
from planner.parsing.plans.json_plans import DataPlan
from planner.parsing.plans.wording import ASIDE, FINAL, TITLE, announces_counterexample, words

_NAMES_PLAN = words(r"""
      (?: final|corrected|correct|revised|updated|complete|full|whole|entire|overall|optimal|new
        | better|shorter|verified|validated|fixed
      ) [^\w.]+ (?:\w+[^\w.]+)? (?:plan|answer|solution|sequence|list|version)
    | (?:plan|answer|solution) \W* (?: : | \bis\b (?:\ \w+){0,2} \W* : | \bis\b ) \W*$
    | here\W*i?s\ (?:the|a|my)\ (?:\w+\ )? plan
""")
_RETRACTS = words(r"""
      (?:instead|actually|wait|oops|correction|fix|redo|retry)\b | (?:try|start)\ (?:again|over)
""")
_DOUBTS = words(r"(?:mistake|wrong|summary|attempt|draft|fails|together)\b|(?:not|n.t)\ work")
_CONCLUDES = re.compile(
    r"(?:.*[.,] )?\W*(?:so|thus|therefore|hence)\b(?!.*\b(?:next|then|now)\b)[^.]*:\W*", re.I
)
_LATER_PART = words(r"(?:phase|part|stage|sub-?goal)\ [2-9]")


class Entry(NamedTuple):
    """The steps of a line, or of a JSON value. `before` is the prose since the last steps."""

    steps: Sequence[Step]
    label: tuple[str, Decimal] | None
    before: list[str]
    is_apart: bool  # there is prose or the edge of a code block before it
    is_in_prose: bool = False  # its line has other words too
    data: DataPlan | None = None


class _Cue(Enum):
    """What the prose announces."""

    FINAL = auto()
    NEW = auto()  # another plan
    DOUBT = auto()  # another plan, unless the last was final
    ASIDE = auto()  # steps that are not the plan
    PART = auto()  # more of the same plan


@dataclass
class _Draft:
    cue: _Cue | None
    entries: list[Entry] = field(default_factory=list)
    steps: set[tuple[str, tuple[str, ...]]] = field(default_factory=set)


def last_draft(entries: list[Entry], actions: Container[str]) -> list[Entry]:
    """Returns the last draft that is no aside, and that is final or has a known action."""
    drafts: list[_Draft] = []
    is_final = False
    for entry, following in zip(entries, [*entries[1:], None], strict=True):
        cue = _cue_of(entry)
        if is_final and cue is _Cue.DOUBT:
            cue = _Cue.ASIDE
        if not drafts:
            drafts.append(_Draft(cue if cue is _Cue.FINAL else None))
        elif begun := _begun_by(entry, following, cue, drafts[-1]):
            drafts.append(_Draft(begun))
        if drafts[-1].cue is not _Cue.ASIDE:
            is_final = drafts[-1].cue is _Cue.FINAL
        drafts[-1].entries.append(entry)
        drafts[-1].steps.update(step[:2] for step in entry.steps)
    plans = [draft for draft in drafts if draft.cue is not _Cue.ASIDE]
    known = [p for p in plans if p.cue is _Cue.FINAL or any(a in actions for a, _ in p.steps)]
    return (known or plans)[-1].entries


def is_aside(entry: Entry) -> bool:
    return _cue_of(entry) is _Cue.ASIDE


def _cue_of(entry: Entry) -> _Cue | None:
    return next(filter(None, map(_cue, reversed(entry.before))), None)


def _cue(line: str) -> _Cue | None:
    """Of a comment, only the name of a plan counts. An aside's word counts in the same clause."""
    if FINAL.match(line):
        return _Cue.FINAL
    if TITLE.fullmatch(line):
        return _Cue.NEW
    if announces_counterexample(line) and not _RETRACTS.search(line):
        return _Cue.ASIDE
    if re.search(r"(?i)\balternative", line):
        return _Cue.ASIDE
    if named := _NAMES_PLAN.search(line):
        clause = re.split(r"[,.;] ", line[: named.start()])[-1]
        return _Cue.ASIDE if ASIDE.search(clause) and len(line) < 60 else _Cue.NEW
    if line.lstrip().startswith(";"):
        return _Cue.ASIDE if ASIDE.search(line) else None
    retracts, aside = _RETRACTS.search(line), ASIDE.search(line)
    doubt = retracts or _DOUBTS.search(line)
    if aside and (doubt is None or (aside.start() < doubt.start() and len(line) < 60)):
        return _Cue.ASIDE
    if doubt:
        return _Cue.NEW if retracts else _Cue.DOUBT
    return _Cue.PART if _LATER_PART.search(line) else None


def _begun_by(
    entry: Entry, following: Entry | None, cue: _Cue | None, draft: _Draft
) -> _Cue | None:
    """Returns None if the entry goes on with the draft, and otherwise what it begins."""
    first, last, label = draft.entries[0], draft.entries[-1], entry.label
    if label and last.label and label[0] == last.label[0] and label[1] == last.label[1] + 1:
        return None
    if cue in (_Cue.FINAL, _Cue.NEW, _Cue.DOUBT):
        return cue
    if not entry.is_apart or cue is _Cue.PART:
        return None
    is_mention = entry.is_in_prose and not last.is_in_prose and len(draft.steps) > 1
    if cue or (is_mention and draft.steps.issuperset(step[:2] for step in entry.steps)):
        return _Cue.ASIDE
    is_renumbered = label is not None and first.label is not None and label[1] <= first.label[1]
    if label and label == last.label == first.label:  # Markdown lets every item have "1."
        is_renumbered = bool(following and following.label and following.label[1] > label[1])
    is_list = len(entry.steps) > 1 or (following is not None and not following.is_apart)
    is_conclusion = (
        is_list
        and len(draft.steps) > 1
        and any(_CONCLUDES.fullmatch(line[-200:]) for line in entry.before[-2:])
    )
    is_repeat = entry.steps[:1] and first.steps[:1] and entry.steps[0][:2] == first.steps[0][:2]
    were_schemas = all("?" in "".join(step.arguments) for step in (*first.steps, *last.steps))
    if is_renumbered or is_repeat or is_conclusion or were_schemas:
        return _Cue.ASIDE if draft.cue is _Cue.ASIDE else _Cue.NEW
    return None
