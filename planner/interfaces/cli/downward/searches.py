"""What Fast Downward's aliases and `--search` strings become here."""

import re
from collections.abc import Sequence
from typing import Any

_SATISFICING = ("fdss-1", "fdss-2", "fdss-2014", "fdss-2018", "fdss-2023", "lama-2011")
_AUTOTUNED = ("fd-autotune-1", "fd-autotune-2")
OPTIMAL_PORTFOLIOS = ("seq-opt-fdss-1", "seq-opt-fdss-2", "seq-opt-merge-and-shrink")
ALIASES: dict[str, dict[str, Any]] = {
    "lama-first": {"first": True},
    "lama": {"anytime": True},
    **{f"seq-sat-{name}": {"anytime": True} for name in _SATISFICING + _AUTOTUNED},
    **{name: {"optimal": True} for name in ("seq-opt-lmcut", "seq-opt-bjolp", *OPTIMAL_PORTFOLIOS)},
}

_HEURISTICS = {
    "blind": "blind",
    "goalcount": "goalcount",
    "hmax": "hmax",
    "add": "hadd",
    "ff": "hff",
    "lmcut": "lmcut",
}
_SEARCHES = {
    r"astar\((?:eval=)?(\w+)\(\)\)": "astar",
    r"eager_greedy\((?:evals=)?\[(\w+)\(\)\]\)": "gbfs",
    r"eager_wastar\((?:evals=)?\[(\w+)\(\)\](?:,w=(\d+))?\)": "wastar",
    r"ehc\((?:h=)?(\w+)\(\)\)": "ehc",
}
_OFFERED = (
    "astar(H()), eager_greedy([H()]), eager_wastar([H()], w=N) and ehc(H()), with no other"
    f" settings, where H is one of {', '.join(_HEURISTICS)}"
)


class Unsupported(Exception):
    """Fast Downward has this, and the planner does not."""


def search_of(words: Sequence[str]) -> dict[str, Any] | None:
    """Returns the options of `plan` for those after the files, or None if they name no search."""
    search, named = None, {}
    remaining = iter(word for word in words if word != "--search-options")
    for flag in remaining:
        if flag not in ("--search", "--evaluator", "--heuristic"):
            raise Unsupported(f"the option {flag} is not supported")
        text = re.sub(r"\s", "", next(remaining, "")).lower()
        if flag == "--search":
            search = text
        else:
            name, _, named[name] = text.partition("=")
    return None if search is None else _options(search, named)


def _options(written: str, named: dict[str, str]) -> dict[str, Any]:
    search = written
    while let := re.fullmatch(r"let\((\w+),(\w+(?:\(\))?),(.*)\)", search):
        named[let[1]], search = let[2], let[3]
    # A word that is neither called nor a keyword is a name, or a heuristic without its brackets.
    search = re.sub(r"\b[a-z]\w*(?![\w(=])", lambda m: named.get(m[0], f"{m[0]}()"), search)
    for pattern, name in _SEARCHES.items():
        if (match := re.fullmatch(pattern, search)) and match[1] in _HEURISTICS:
            weight = {"weight": int(match[2] or 1)} if name == "wastar" else {}
            return {"search": name, "heuristic": _HEURISTICS[match[1]], **weight}
    raise Unsupported(f"the search {written} is not supported; the planner has {_OFFERED}")
