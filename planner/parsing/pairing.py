"""Tells domain files from problem files, and finds the domain of a problem by its name."""

import re
from pathlib import Path

SUFFIXES = (".pddl", ".hddl")
_DEFINES = re.compile(rb"\(\s*define\s*\(\s*(domain|problem)", re.IGNORECASE)


def is_domain(path: Path) -> bool:
    try:
        match = _DEFINES.search(re.sub(rb";[^\r\n]*", b"", path.read_bytes()))
    except OSError:
        match = None
    return match[1].lower() == b"domain" if match else "domain" in path.stem.lower()


def domain_of(problem: Path, candidates: list[Path]) -> Path:
    """Finds the domain file that belongs to a problem file.

    `p01-domain`, `domain-p01` and `domain_p01` serve `p01` and `p01-more`, and `domain-1` serves
    `instance-1`. Failing that, the folder's one domain does, or its `domain.pddl`.
    """
    stem = problem.stem.lower().removeprefix("instance-")
    keys = {path.stem.lower().replace("domain", "").strip("-_."): path for path in candidates}
    fitting = [key for key in keys if key and re.match(rf"{re.escape(key)}([-_.]|$)", stem)]
    if fitting:
        return keys[max(fitting, key=len)]
    if len(candidates) == 1 and ("" in keys or "domain" not in candidates[0].stem.lower()):
        return candidates[0]
    return keys.get("", problem.with_name("domain.pddl"))
