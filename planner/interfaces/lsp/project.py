"""The files that belong together. The editor's text counts, and otherwise that on the disk."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from planner.interfaces.lsp.names import Names, Occurrence, plan_names
from planner.model.formulas import CONNECTIVES, IS_VIOLATED, ROOT_TYPE, TOTAL_COST, TOTAL_TIME
from planner.parsing.pairing import SUFFIXES, domain_of
from planner.parsing.text import read_source
from planner.support.diagnostics import InputError

_DEFINES = re.compile(
    r"^[^;\n]*?\(\s*define(?:\s|;.*)*+\(\s*(domain|problem)", re.IGNORECASE | re.MULTILINE
)
_NAMES_PROBLEM = re.compile(r"^;+\s*problem:\s*(.*\S)", re.IGNORECASE | re.MULTILINE)
_PLAN_SUFFIXES = (".plan", ".soln")
_BUILT_IN = {
    "type": (ROOT_TYPE, "number", "either"),
    "predicate": (*CONNECTIVES, "preference"),
    "function": (TOTAL_COST, TOTAL_TIME, IS_VIOLATED),
}
_MOST_FOLDERS_UP = 2
_MOST_NEIGHBOURS = 500
# What a name of each kind may stand for. A list's head has no kind, and a subtask may be an action.
_MEANINGS = {
    None: ("predicate", "function"),
    "task": ("task", "action", "method"),
    "object": ("object", "function"),
}


class File:
    """A file's text. `version` is the editor's number for it."""

    def __init__(self, path: Path, text: str, version: int | None = None) -> None:
        self.path, self.source, self.version = path, read_source(text, str(path)), version

    @cached_property
    def kind(self) -> Literal["domain", "problem", "plan"]:
        if found := _DEFINES.search(self.source.text):
            return "domain" if found[1].lower() == "domain" else "problem"
        if self.path.suffix.lower() not in SUFFIXES:
            return "plan"
        return "domain" if "domain" in self.path.stem.lower() else "problem"

    @cached_property
    def names(self) -> Names:
        return Names(self.source.text)


class Symbol(NamedTuple):
    """A name with its declaration."""

    file: File
    declaration: Occurrence


class Project:
    def __init__(self) -> None:
        self.open: dict[Path, File] = {}
        self._on_disk: dict[Path, tuple[tuple[int, int], File]] = {}

    def snapshot(self) -> "Project":
        """Returns a copy for another thread, which later edits do not change."""
        other = Project()
        other.open, other._on_disk = self.open.copy(), self._on_disk
        return other

    def file(self, path: Path) -> File | None:
        if path in self.open:
            return self.open[path]
        with suppress(OSError, InputError, ValueError):
            stamp = (status := path.stat()).st_mtime_ns, status.st_size
            if (known := self._on_disk.get(path)) is None or known[0] != stamp:
                if len(self._on_disk) > _MOST_NEIGHBOURS:
                    self._on_disk.clear()
                known = self._on_disk[path] = stamp, File(path, read_source(path, "").text)
            return known[1]
        return None

    def _files_in(self, folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[File]:
        paths = {path for path in self.open if path.parent == folder}
        with suppress(OSError):
            paths.update(
                path
                for path in folder.iterdir()
                if path.is_file() and path.suffix.lower() in suffixes
            )
        return filter(None, map(self.file, sorted(paths)[:_MOST_NEIGHBOURS]))

    def domain_of(self, file: File) -> File | None:
        """Finds a problem's domain as `bench` does, but prefers one named as in `:domain`."""
        if file.kind == "domain":
            return file
        if file.kind == "plan":
            return (problem := self.problem_of(file)) and self.domain_of(problem)
        for folder in file.path.parents[: _MOST_FOLDERS_UP + 1]:
            near = [
                f
                for each in (folder, folder / "domains")
                for f in self._files_in(each)
                if f.kind == "domain"
            ]
            if near:
                found = self.file(domain_of(file.path, [each.path for each in near]))
                wanted, choices = _named(file, ":domain"), filter(None, (found, *near))
                return next((each for each in choices if _named(each, "domain") == wanted), found)
        return None

    def problem_of(self, file: File) -> File | None:
        """Finds a plan's problem: the one that it names, or has the name of, or the only one."""
        if file.kind != "plan":
            return file if file.kind == "problem" else None
        if named := _NAMES_PROBLEM.search(file.source.text):
            return self.file(Path(os.path.normpath(file.path.parent / named[1])))
        near = [each for each in self._files_in(file.path.parent) if each.kind == "problem"]
        alike = [each for each in near if file.path.name.startswith(f"{each.path.stem}.")]
        return (alike or near)[0] if len(alike or near) == 1 else None

    def declarations(self, file: File) -> dict[tuple[str, str], Symbol]:
        """Returns what the file can use, by kind and name. A parent type counts as declared."""
        found: dict[tuple[str, str], Symbol] = {}
        for each in filter(None, (self.domain_of(file), self.problem_of(file))):
            for occurrence in sorted(each.names.occurrences, key=lambda o: o.whole is None):
                is_type = (
                    occurrence.kind == "type"
                    and each.kind == "domain"
                    and occurrence.name != "object"
                )
                if (
                    occurrence.kind
                    and occurrence.kind != "variable"
                    and (occurrence.whole or is_type)
                ):
                    found.setdefault((occurrence.kind, occurrence.name), Symbol(each, occurrence))
        return found

    def resolved(self, file: File) -> Iterator[tuple[Occurrence, Symbol]]:
        """Yields each name in the file that has a declaration."""
        declared = self.declarations(file)
        if file.kind == "plan":
            heads = {name for kind, name in declared if kind in _MEANINGS["task"]}
            occurrences = plan_names(file.source.text, heads)
        else:
            occurrences = file.names.occurrences
        variables = {
            o.scope: Symbol(file, o) for o in occurrences if o.kind == "variable" and o.whole
        }
        for each in occurrences:
            kinds = (each.kind,) if each.whole else _MEANINGS.get(each.kind, (each.kind,))
            symbols = (declared.get((kind or "", each.name)) for kind in kinds)
            if (
                symbol := variables.get(each.scope)
                if each.kind == "variable"
                else next(filter(None, symbols), None)
            ):
                yield each, symbol

    def uses(self, symbol: Symbol) -> Iterator[tuple[File, Occurrence]]:
        """Yields each place that names the symbol, in the open files and those near its own."""
        home, files = symbol.file, {symbol.file.path: symbol.file}
        if symbol.declaration.kind != "variable":
            folders = [home.path.parent]
            with suppress(OSError):
                base = folders[0].parent if folders[0].name == "domains" else folders[0]
                folders += [base, *sorted(p for p in base.iterdir() if p.is_dir())] * (
                    home.kind == "domain"
                )
            near = (
                f for folder in folders for f in self._files_in(folder, SUFFIXES + _PLAN_SUFFIXES)
            )
            files |= {each.path: each for each in (*near, *self.open.values())}
        for file in files.values():
            if symbol.declaration.name in file.source.text.lower():
                for occurrence, meant in self.resolved(file):
                    if (meant.file.path, meant.declaration) == (home.path, symbol.declaration):
                        yield file, occurrence

    def is_taken(self, name: str, declared: Occurrence, file: File, use: Occurrence) -> bool:
        """Returns whether a new name for what is declared would mean something else at this use."""
        if declared.kind == "variable":
            return any(b <= use.start <= e and o.name == name for b, e, o in file.names.scopes)
        if name in _BUILT_IN.get(declared.kind or "", ()):
            return True
        rivals = next((k for k in _MEANINGS.values() if declared.kind in k), (declared.kind,))
        return any((kind, name) in self.declarations(file) for kind in rivals)


def _named(file: File, keyword: str) -> str | None:
    found = re.search(rf"\(\s*{keyword}\s+([^\s()]+)", file.source.text, re.IGNORECASE)
    return found[1].lower() if found else None
