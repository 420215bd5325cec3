"""Finds the likely culprit when the parentheses of a section do not balance.

The fault lies at or before the first node that the grammar refuses, and after the last keyword
that it took. Within that stretch, the first line whose indentation contradicts the nesting marks
the place. If none does, the fault is just before the refused node.
"""

import re
from collections.abc import Iterator

from planner.parsing.errors.outline import OutlineNode
from planner.parsing.report import Report
from planner.parsing.semantics.sections import KEYWORDS

_CONNECTIVES = ("and", "or", "not", "imply", "when")


def is_cut_off(refused: OutlineNode, end: OutlineNode) -> bool:
    """Returns whether the only fault is that the text stops, in the middle of a list."""
    innermost, last = end.parent, end.previous
    if innermost is None or last is None or last.word == ")":
        return False
    in_last_list = innermost in (refused, refused.parent) and not innermost.has_sublists
    return in_last_list or refused in (last, end)


def report_cut_off(end: OutlineNode, surplus: int, report: Report) -> None:
    assert end.previous and end.parent
    message = f"the file ends here, with {_open_lists(surplus)}; it may have been cut off"
    report.error(
        end.code.at(end.previous.end), message, (end.parent.span, "the last of them starts here")
    )


def _open_lists(count: int) -> str:
    return f"{count} list{'' if count == 1 else 's'} still open"


def report_unclosed(refused: OutlineNode, surplus: int, report: Report) -> None:
    """Reports where a `)` is probably missing, or where there is a `(` too many."""
    code, before = refused.code, refused.previous
    starts_nothing = refused.head[:1] in ("?", ":", "-") and refused.head not in KEYWORDS
    if refused.word == "(" and (starts_nothing or (before and before.word == "(")):
        report.error(refused.span, "this `(` is probably one too many")
        return
    start = refused.parent.offset if refused.parent else 0
    suspects = (node for node in _since_keyword(refused) if node.offset > start)
    node = next(filter(_is_outside_its_list, suspects), refused)
    last = node.previous or node
    message = "a `)` is probably missing here"
    if refused.offset == code.end:
        message += f"; the file ends with {_open_lists(surplus)}"
    elif surplus > 1:
        message += f"; the section lacks {surplus} in all"
    if node.parent is None:
        related = (code.at(code.start), "`(define` is never closed")
    else:
        related = (node.parent.span, "to close this `(`")
    report.error(code.at(last.end), message, related)


def report_overclosed(refused: OutlineNode, report: Report) -> None:
    """Reports where there is probably a `)` too many, or where a `(` is missing."""
    if refused.parent and refused.parent is refused.previous and refused.word != ")":
        refused = refused.parent
    before = refused.previous or refused
    suspects = list(_since_keyword(refused))
    if unopened := next(filter(_lacks_opening, suspects), None):
        report.error(unopened.span, _missing_before(unopened))
    elif before.word != ")" and refused.word != ")":
        report.error(refused.span, _missing_before(refused))
    elif _could_start_list(refused):
        message = _missing_before(refused)
        if not refused.starts_line:
            message += ", or the `)` before it is one too many"
        report.error(refused.span, message)
    else:
        node = next(filter(_is_inside_closed_list, suspects), refused)
        extra = node.previous if node.previous and node.previous.word == ")" else node
        if node is refused and _is_stray_closing(refused):
            extra = refused
        related = None
        if extra.parent and extra.parent.line_start != extra.line_start:
            related = (extra.parent.span, "it closes this `(`")
        report.error(extra.span, "this `)` is probably one too many", related)


def _is_stray_closing(node: OutlineNode) -> bool:
    """Returns whether it is the first `)` to start a line, in a file that closes lists at line
    ends.
    """
    earlier = re.compile(r"\n[ \t]*+\)").search(node.code.text, node.code.start, node.offset)
    return node.word == ")" and node.starts_line and earlier is None


def _missing_before(node: OutlineNode) -> str:
    return f"a `(` is probably missing before `{node.word}`"


def _since_keyword(refused: OutlineNode) -> Iterator[OutlineNode]:
    nodes = []
    node = refused.previous
    while node and not node.is_keyword:
        nodes.append(node)
        node = node.previous
    return reversed(nodes)


def _is_aligned(closing: OutlineNode, opening: OutlineNode) -> bool:
    return closing.column in (opening.column, opening.indent)


def _is_outside_its_list(node: OutlineNode) -> bool:
    """Returns whether the node starts a line as if the list that holds it had been closed."""
    inner, outer = node.parent, node.parent and node.parent.parent
    if not node.starts_line or inner is None:
        return False
    if node.word == ")":
        if inner.children and inner.children[0].is_name and not inner.has_sublists:
            return inner.children[-1].line_start == inner.line_start
        is_outer = _is_aligned(node, outer) if outer else node.column < inner.column
        return is_outer and not _is_aligned(node, inner)
    if outer is None or outer.head not in _CONNECTIVES or node in inner.children[:2]:
        return False
    return node.column == inner.column or node.column <= inner.indent


def _is_inside_closed_list(node: OutlineNode) -> bool:
    """Returns whether the node starts a line as if the list just before it were still open."""
    closed = node.previous.parent if node.previous and node.previous.word == ")" else None
    if not node.starts_line or closed is None or not closed.has_sublists:
        return False
    if node.word == ")":
        return _is_aligned(node, closed) and not (node.parent and _is_aligned(node, node.parent))
    return any(child.column == node.column != closed.column for child in closed.children[1:3])


def _lacks_opening(node: OutlineNode) -> bool:
    """Returns whether a `(` is missing before the node, as before `p` in `(not p ?x)`."""
    parent = node.parent
    if parent is None or parent.children[1:2] != [node]:
        return False
    if parent.head in ("forall", "exists"):
        return node.is_variable
    return parent.head in _CONNECTIVES and node.is_name


def _could_start_list(node: OutlineNode) -> bool:
    if node.is_keyword:
        return node.word in KEYWORDS
    return node.parent is not None and (node.is_name or node.word == "=")
