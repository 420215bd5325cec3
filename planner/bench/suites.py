"""Suites of tasks: a folder in a competition's layout, or a table."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from planner.bench.errors import BenchError
from planner.bench.tables import table_rows
from planner.parsing.pairing import SUFFIXES, domain_of, is_domain


@dataclass(frozen=True)
class BenchTask:
    """One task of a suite.

    `reference_cost` is the best cost known from elsewhere. A file may be missing or broken.
    """

    name: str
    domain_file: Path
    problem_file: Path
    reference_cost: float | None = None

    @property
    def domain(self) -> str:
        """The name under which results are grouped."""
        if "domain" not in self.domain_file.stem.lower():
            return self.domain_file.stem
        folder = self.domain_file.absolute().parent
        return (folder.parent if folder.name == "domains" else folder).name

    @cached_property
    def hashes(self) -> tuple[str | None, str | None]:
        return _sha256(self.domain_file), _sha256(self.problem_file)


def read_suites(suites: Iterable[Path], root: Path | None) -> list[BenchTask]:
    """Returns each task of the suites once, under a name of its own."""
    tasks: dict[tuple[Path, Path], BenchTask] = {}
    for suite in suites:
        try:
            found = list(_from_folder(suite) if suite.is_dir() else _from_table(suite, root))
        except OSError as error:
            raise BenchError(f"cannot read {error.filename}: {error.strerror}") from None
        if not found:
            raise BenchError(f"{suite} holds no tasks")
        if not suite.is_dir() and not any(task.problem_file.exists() for task in found):
            example = found[0].problem_file
            raise BenchError(
                f"none of the problems of {suite} exists, such as {example}; see --root"
            )
        for task in found:
            key = task.domain_file.resolve(), task.problem_file.resolve()
            if tasks.setdefault(key, task).reference_cost is None:
                tasks[key] = replace(tasks[key], reference_cost=task.reference_cost)
    uses: Counter[str] = Counter()
    named = []
    for task in tasks.values():
        uses[task.name] += 1
        suffix = f" ({uses[task.name]})" if uses[task.name] > 1 else ""
        named.append(replace(task, name=task.name + suffix))
    return named


def _sha256(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None


def _from_table(table: Path, root: Path | None) -> Iterator[BenchTask]:
    root = root or table.parent
    for domain, problem, reference in table_rows(table, root):
        yield BenchTask(problem or domain, root / domain, root / problem, reference)


def _from_folder(suite: Path) -> Iterator[BenchTask]:
    files = sorted(
        (p for p in suite.rglob("*") if p.suffix.lower() in SUFFIXES and p.name[0] != "."),
        key=_natural_order,
    )
    domains = {path for path in files if is_domain(path)}

    @cache
    def domains_near(folder: Path) -> list[Path]:
        near = sorted(path for path in domains if path.parent in (folder, folder / "domains"))
        return near if near or folder == suite else domains_near(folder.parent)

    for problem in files:
        if problem not in domains:
            name = (suite.resolve().name / problem.relative_to(suite)).as_posix()
            yield BenchTask(name, domain_of(problem, domains_near(problem.parent)), problem)


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
