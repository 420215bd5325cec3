"""What can be typed at a place in a file."""

import re
from collections.abc import Iterator

from planner.interfaces.lsp.project import File, Project
from planner.parsing.semantics.requirements import SUPPORTED_FLAGS

_SECTIONS = {
    "domain": (
        ":requirements :types :constants :predicates :functions :action"
        " :durative-action :derived :task :method :constraints"
    ),
    "problem": ":domain :objects :init :goal :constraints :metric :htn",
}
_PARTS = {
    ":action": ":parameters :precondition :effect",
    ":durative-action": ":parameters :duration :condition :effect",
    ":task": ":parameters",
    ":method": ":parameters :task :precondition :ordered-subtasks :constraints",
    ":htn": ":parameters :ordered-subtasks :constraints",
}
_CONNECTIVES = "and or not imply exists forall when increase decrease assign"
_BEING_TYPED = re.compile(r"[^\s();]*\Z")


def completions(
    project: Project, file: File, offset: int
) -> tuple[int, list[tuple[str, str, str]]]:
    """Returns where the word at hand starts, and each choice with its kind and its declaration."""
    line = file.source.text[file.source.text.rfind("\n", 0, offset) + 1 : offset]
    typed = _BEING_TYPED.search(line[-200:])
    assert typed is not None
    start = offset - len(typed[0])
    return start, [] if ";" in line else list(_choices(project, file, start, typed[0]))


def _choices(
    project: Project, file: File, start: int, typed: str
) -> Iterator[tuple[str, str, str]]:
    before = file.source.text[max(0, start - 200) : start].rstrip()[-1:]
    sections = [] if file.kind == "plan" else file.names.sections
    section = next((s for s in reversed(sections) if s.start < start <= s.end - s.is_closed), None)
    head = section.head if section else ""
    is_new_section = file.kind != "plan" and (section is None or section.start == start - 1)
    keywords, kinds = "", {"object"}
    if is_new_section or (typed.startswith(":") and before == "("):
        keywords, kinds = _SECTIONS.get(file.kind, ""), set()
    elif head == ":requirements":
        keywords, kinds = " ".join(sorted(SUPPORTED_FLAGS)), set()
    elif typed.startswith(":"):
        keywords, kinds = _PARTS.get(head, ""), set()
    elif before == "-":
        keywords, kinds = "object", {"type"}
    elif before == "(" and file.kind == "plan":
        kinds = {"action"}
    elif before == "(" and not typed.startswith("?"):
        keywords = "" if head == ":init" else _CONNECTIVES
        kinds = {
            "predicate",
            "function",
            *(("task", "action") if head in (":method", ":htn") else ()),
        }
    elif file.kind != "plan":
        visible = {
            o.name: o
            for begin, end, o in file.names.scopes
            if begin <= start <= end and o.start != start
        }
        yield from ((name, "variable", each.describes) for name, each in visible.items())
    for (kind, name), symbol in project.declarations(file).items():
        if kind in kinds and not (symbol.file is file and symbol.declaration.start == start):
            yield name, kind, symbol.declaration.describes
    yield from ((word, "keyword", "") for word in keywords.split())
