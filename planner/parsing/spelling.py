"""Suggestions for a misspelt name."""

from collections.abc import Collection, Iterable, Mapping, Set

_MOST_CANDIDATES = 300
_LONGEST_NAME = 100
_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789-_"


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """Returns a suffix for a message, such as "; did you mean `south`?", or "" if none is close."""
    if len(name) > _LONGEST_NAME:
        return ""
    from difflib import get_close_matches

    known: Collection[str] = (
        candidates if isinstance(candidates, Set | Mapping) else set(candidates)
    )
    close = [edit for edit in _single_edits(name) if edit in known] if len(name) > 2 else []
    if not close and len(known) <= _MOST_CANDIDATES:
        close = [candidate for candidate in known if candidate != name]
    best = get_close_matches(name, close, n=1)
    return f"; did you mean `{best[0]}`?" if best else ""


def _single_edits(name: str) -> set[str]:
    """Returns every string at Damerau-Levenshtein distance 1."""
    edits = set()
    for cut in range(len(name) + 1):
        left, right = name[:cut], name[cut:]
        edits.add(left + right[1:])
        edits.add(left + right[1:2] + right[:1] + right[2:])
        for letter in _ALPHABET:
            edits.add(left + letter + right)
            edits.add(left + letter + right[1:])
    return edits - {name}
