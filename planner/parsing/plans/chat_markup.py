"""Rewrites what only chat models write into notations that the plan reader knows.

Every character keeps its line and its column.
"""

import re
from collections.abc import Container
from functools import partial

_HYPHENS = re.compile("[\u2010\u2011]")
_TAGS = {"think": "think", "analysis": "thinking", "solution": "answer"}
_TAG = re.compile(r"\[(/?)(THINK)\]|<(/?)(analysis|solution)>")
_TUPLE = re.compile(r"""\(\s*+(['"])[\w-]++\1(?:\s*+,\s*+\1[\w-]++\1)*+,?\s*+\)""")
_TABLE_ROW = re.compile(r"^([ \t]*+\|[ \t*]*+([0-9]++)[ \t*.]*+\|)(.++)", re.MULTILINE)
_FIRST_WORD = re.compile(r"[\W_]*+([\w-]*+)")


def without_chat_markup(text: str, actions: Container[str], is_temporal: bool) -> str:
    """In a temporal plan, a table's numbers may be times, so its rows are left as they are."""
    text = _TAG.sub(_known_tag, _HYPHENS.sub("-", text))
    text = _TUPLE.sub(lambda found: re.sub("""['",]""", " ", found[0]), text)
    if is_temporal or "|" not in text:
        return text
    return _TABLE_ROW.sub(partial(_as_list_item, actions), text)


def _known_tag(tag: re.Match[str]) -> str:
    slash, name = tag[1] or tag[3] or "", tag[2] or tag[4]
    return f"<{slash}{_TAGS[name.lower()]}>".ljust(len(tag[0]))


def _as_list_item(actions: Container[str], row: re.Match[str]) -> str:
    """Keeps a row's number, and the first cell that begins with an action, or else the next one."""
    cells = row[3].split("|")
    names = (match[1].lower() for match in map(_FIRST_WORD.match, cells) if match)
    kept = next((index for index, name in enumerate(names) if name in actions), 0)
    blank = [cell if index == kept else " " * len(cell) for index, cell in enumerate(cells)]
    return f"{row[2]}.".ljust(len(row[1])) + " ".join(blank)
