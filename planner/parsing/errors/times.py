"""Explains the mistakes that have to do with `at start`, `over all`, `at end` and `:duration`."""

from planner.parsing.errors.outline import OutlineNode

_TIMES = (("at", "start"), ("at", "end"), ("over", "all"))
_IN_PLAIN_ACTIONS = {
    ":duration": "an action with a `:duration` starts with `(:durative-action`",
    ":condition": "an action has a `:precondition`; a `:durative-action` has a `:condition`",
}


def misplaced_time(
    refused: OutlineNode, expected: frozenset[str]
) -> tuple[OutlineNode, str] | None:
    """Returns the place and the message, if the grammar refused this word for such a mistake."""
    parent, word = refused.parent, refused.word
    if parent is None:
        return None
    if parent.head == ":action" and word in _IN_PLAIN_ACTIONS:
        return refused, _IN_PLAIN_ACTIONS[word]
    if parent.head == ":durative-action" and word == ":precondition":
        return refused, "a durative action has a `:condition`, and no `:precondition`"
    if parent.head == ":durative-action" and refused.previous and not refused.is_keyword:
        if refused.previous.word == ":duration" and word != "(":
            return refused, f"a duration is written `(= ?duration {word})`"
        return None
    is_at_atom = parent.head == "at" and parent.children[1:2] == [refused] and "start" in expected
    if is_at_atom and not parent.has_sublists:  # such as `(at ?x ?y)`
        return parent, "this atom needs a time round it, such as `(at start ...)`"
    if parent.children[:1] != [refused]:
        return None
    time = tuple(child.word for child in parent.children[:2])
    if "at" in expected and "ATOM" not in expected and word not in (*expected, "("):
        return _without_time(parent, expected)
    if time in _TIMES and parent.has_sublists:
        where = "a `:durative-action`, with no other time round it"
        return refused, f"`{' '.join(time)}` can stand only in {where}"
    return None


def _without_time(formula: OutlineNode, expected: frozenset[str]) -> tuple[OutlineNode, str] | None:
    if "over" in expected:
        times = "`(at start ...)`, `(over all ...)` or `(at end ...)`"
        return formula, f"a condition of a durative action must say when it holds: {times}"
    if "when" in expected:
        times = "`(at start ...)` or `(at end ...)`"
        return formula, f"an effect of a durative action must say when it happens: {times}"
    if "RELATION" in expected:
        return formula, "a duration is given as `(= ?duration EXPRESSION)`, or with `<=` or `>=`"
    return None
