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
from planner.parsing.plans.markers import marked_plan
from planner.parsing.report import Report
from planner.support.diagnostics import InputError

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
# What planners print, which needs no closer look at each line.
_WORDS = r"(?: [A-Za-z][A-Za-z0-9_-]*+)"
_REGULAR = re.compile(
    rf"==>\n(?:{_ID}{_WORDS}++\n)*+root(?: {_ID})*+\n"
    rf"(?:{_ID}{_WORDS}++ ->{_WORDS}(?: {_ID})*+\n)*+<==\n?"
)
_FORMS = "`ID ACTION OBJECT ...`, `root ID ...` or `ID TASK OBJECT ... -> METHOD ID ...`"


def read_hierarchical_plan(source: Source) -> Plan:
    """Returns the plan in the source, or raises InputError. Of several, it takes the last."""
    if _REGULAR.fullmatch(source.text) and (plan := _regular_plan(source)):
        return plan
    report = Report([source])
    text, warnings = marked_plan(source, ())
    start = max((opening.end() for opening in _OPENING.finditer(text)), default=0)
    if not _ROOT_LINE.search(text, start):
        message = (
            "the problem is hierarchical, so its plan needs a decomposition: the actions with "
            "their ids, a line `root ID ...`, and a line for each compound task"
        )
        raise InputError([Span(source, start, len(source.text)).error(message)])

    actions: dict[int, Step] = {}
    applications: dict[int, Application] = {}
    spans: dict[int, Span] = {}
    root: tuple[Span, tuple[int, ...]] | None = None
    for span, line in _lines(source, text, start):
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
    warnings += report.diagnostics()
    assert root is not None
    return Plan(
        tuple(actions.values()), tuple(warnings), TaskTree(tuple(actions), root[1], applications)
    )


def _regular_plan(source: Source) -> Plan | None:
    """Reads a plan that matches `_REGULAR`. Returns None if it uses an id twice."""
    actions: dict[int, Step] = {}
    applications: dict[int, Application] = {}
    lines, offset, root = source.text.lower().splitlines()[1:-1], len("==>\n"), tuple[int, ...]()
    for line in lines:
        head, _, decomposition = line.partition(" -> ")
        number, *words = head.split()
        span = Span(source, offset, offset := offset + len(line))
        offset += 1
        if decomposition:
            method, *ids = decomposition.split()
            task = Step(words[0], tuple(words[1:]), span)
            applications[int(number)] = Application(task, method, tuple(map(int, ids)))
        elif number == "root":
            root = tuple(map(int, words))
        else:
            actions[int(number)] = Step(words[0], tuple(words[1:]), span)
    if len(actions.keys() | applications.keys()) < len(lines) - 1:
        return None
    return Plan(tuple(actions.values()), (), TaskTree(tuple(actions), root, applications))


def _lines(source: Source, marked: str, offset: int) -> Iterator[tuple[Span, str]]:
    """Yields each line with more than a comment, in lower case, up to the closing mark or fence."""
    has_begun = False
    for text in marked[offset:].split("\n"):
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
