"""Reads a hierarchical plan in the format of the 2020 competition.

==>
1 drive truck here there        the actions, in order, each after its id
root 0                          the tasks of the initial network
0 get-to there -> by-road 1     each compound task, its method and its subtasks
<==
"""

import re
from collections.abc import Iterator

from planner.model.plan import Application, Plan, Step, TaskTree
from planner.model.source import Source, Span
from planner.parsing.report import Report
from planner.run.diagnostics import InputError

_OPENING = re.compile(r"^[^\S\n]*+==>[^\S\n]*+(?:;.*)?$", re.MULTILINE)
_ROOT_LINE = re.compile(r"^[^\S\n]*+root\b", re.MULTILINE | re.IGNORECASE)
_NAME = r"\w[\w.-]*+"
_TASK = rf"{_NAME}(?:[\s,]++{_NAME})*+"
_ID = r"[0-9]{1,18}+"
_IDS = rf"(?P<ids>(?:[\s,]++{_ID})*+)"
_ROOT = re.compile(rf"root:?{_IDS}")
_ENTRY = re.compile(
    rf"""(?P<id>{_ID}) [:.]? \s*+
    (?P<task> \( \s*+ {_TASK} \s*+ \)
            | {_NAME} \s*+ (?: \[ \s*+ (?:{_TASK})? \s*+ \] | \( \s*+ (?:{_TASK})? \s*+ \) )
            | (?<=\s) {_TASK} )
    (?: \s*+ -> \s*+ (?P<method>{_NAME}) {_IDS} )?""",
    re.VERBOSE,
)
_FORMS = "`ID ACTION OBJECT ...`, `root ID ...` or `ID TASK OBJECT ... -> METHOD ID ...`"


def read_hierarchical_plan(source: Source) -> Plan:
    """Returns the plan in the source, or raises InputError. Of several, it takes the last."""
    report = Report([source])
    start = max((opening.end() for opening in _OPENING.finditer(source.text)), default=0)
    if not _ROOT_LINE.search(source.text, start):
        message = (
            "the problem is hierarchical, so its plan needs a decomposition: the actions with "
            "their ids, a line `root ID ...`, and a line for each compound task"
        )
        raise InputError([Span(source, start, len(source.text)).error(message)])

    actions: dict[int, Step] = {}
    applications: dict[int, Application] = {}
    spans: dict[int, Span] = {}
    root: tuple[Span, tuple[int, ...]] | None = None
    for span, line in _lines(source, start):
        if match := _ROOT.fullmatch(line):
            if root:
                report.error(span, "a second `root` line", (root[0], "the first is here"))
            root = span, _ids(match)
        elif match := _ENTRY.fullmatch(line):
            number, (name, *arguments) = int(match["id"]), re.findall(_NAME, match["task"])
            step = Step(name, tuple(arguments), span)
            if spans.setdefault(number, span) is not span:
                related = (spans[number], "first used here")
                report.error(span, f"the id {number} is used twice", related, kind="id")
            elif match["method"]:
                applications[number] = Application(step, match["method"], _ids(match))
            else:
                actions[number] = step
        elif "->" in line and _ENTRY.match(line):
            message = (
                "after `->` come the method's name and the ids of its subtasks, and no objects"
            )
            report.error(span, message)
        else:
            report.error(span, f"this line cannot be read; write {_FORMS}")
    if root is None and not report.has_errors:
        report.error(Span(source, start, len(source.text)), "the plan ends before its `root` line")
    if failure := report.failure():
        raise failure
    warnings = report.diagnostics()
    assert root is not None
    return Plan(tuple(actions.values()), warnings, TaskTree(tuple(actions), root[1], applications))


def _lines(source: Source, offset: int) -> Iterator[tuple[Span, str]]:
    """Yields each line with more than a comment, in lower case, up to the closing mark or fence."""
    has_begun = False
    for text in source.text[offset:].split("\n"):
        code = text.partition(";")[0]
        line = code.strip().lower().replace("->", " -> ")
        is_fence = line.startswith("```")
        if line == "<==" or (is_fence and has_begun):
            return
        if line and not is_fence:
            has_begun = True
            indent = len(code) - len(code.lstrip())
            yield Span(source, offset + indent, offset + len(code.rstrip())), line.strip()
        offset += len(text) + 1


def _ids(match: re.Match[str]) -> tuple[int, ...]:
    return tuple(map(int, match["ids"].replace(",", " ").split()))
