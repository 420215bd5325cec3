"""Reads a run of steps that are all written alike, many times faster than line by line.

It takes only lines that `lines.read_line` would read in the same way, and leaves the rest to that.
"""

import re
from collections.abc import Container
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from planner.model.plan import Step
from planner.model.source import Source, Span
from planner.parsing.plans.lines import ENGLISH

_NAME = r"[a-z][a-z0-9_-]*+"
_ARGUMENT = r"[a-z0-9][a-z0-9_-]*+"
_DECIMAL = r"[0-9]++(?:\.[0-9]++)?"
_LINE = re.compile(
    rf"""[ \t]*+ (?P<bullet> [-*][ ] )?
    (?: (?P<time>{_DECIMAL}) :[ ]
      | \*{{0,2}} step[ ]++ (?P<counter>[0-9]++) \*{{0,2}} : \*{{0,2}} [ ]
      | (?P<item>[0-9]++) [.)][ ] )?
    [ `"*]*+
    (?: (?P<parenthesised> \( {_NAME} (?: ,?[ ] {_ARGUMENT} )*+ \) )
      | (?P<call> {_NAME} \( (?: {_ARGUMENT} (?: (?:,[ ]?|[ ]) {_ARGUMENT} )*+ )? \) )
      | (?P<words> {_NAME} (?: [ ] {_ARGUMENT} )*+ ) (?: [ ]\([0-9]++\) )? )
    (?: [ ] \[ (?P<duration>{_DECIMAL}) \] )?
    [`"*]*+ ,? [ \t]*+ (?: \n | \Z )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_STEP = re.compile(rf"\({_NAME}(?: {_ARGUMENT})*+\)", re.IGNORECASE | re.ASCII)
_ONE_LINE = re.compile(rf'\s*+\[?(?:"?{_STEP.pattern}"?,? ?)++\]?\s*+', re.IGNORECASE | re.ASCII)
_PUNCTUATION = str.maketrans("(),", "   ")
_MOST_LINES_BEFORE = 8


@lru_cache(4096)
def _words(written: str) -> tuple[str, tuple[str, ...]]:
    action, *arguments = written.lower().translate(_PUNCTUATION).split()
    return action, tuple(arguments)


class UniformRun(NamedTuple):
    """Steps on lines that follow one another. The first ends at `second`, and the last at `end`."""

    steps: tuple[Step, ...]
    start: int
    second: int
    end: int


def uniform_run(source: Source, text: str, actions: Container[str]) -> UniformRun | None:
    """Returns the first run of steps in `text`, which is the source's with some parts blanked."""
    if _ONE_LINE.fullmatch(text):
        steps = []
        for found in _STEP.finditer(text):
            steps.append(Step(*_words(found[0]), Span(source, *found.span())))
        return UniformRun(tuple(steps), 0, len(text), len(text))
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    for _ in range(_MOST_LINES_BEFORE):
        if (first := _LINE.match(text, start)) and (run := _run(source, first, actions)):
            return run
        if not (start := text.find("\n", start) + 1):
            break
    return None


def _run(source: Source, first: re.Match[str], actions: Container[str]) -> UniformRun | None:
    """Returns the steps from this line on, for as long as each line has the same parts."""
    form = next(name for name in ("parenthesised", "call", "words") if first[name])
    own_bullet, is_timed, is_counted, is_item = first.group("bullet", "time", "counter", "item")
    steps, text, last, end = [], first.string, Decimal(0), first.start()
    line: re.Match[str] | None = first
    while line is not None and (written := line[form]):
        bullet, time, counter, item, _, _, _, duration = line.groups()
        if (bullet, not time, not counter, not item) != (
            own_bullet,
            not is_timed,
            not is_counted,
            not is_item,
        ):
            break
        action, arguments = _words(written)
        if form == "words" and (
            duration or action not in actions or ENGLISH.intersection(arguments)
        ):
            break
        if time or counter:
            if (value := Decimal(time or counter)) < last:
                break
            last = value
        span = Span(source, line.start(form), line.end(form))
        lasts = Decimal(duration) if duration else None
        steps.append(Step(action, arguments, span, last if time else None, lasts))
        line = _LINE.match(text, end := line.end())
    return UniformRun(tuple(steps), first.start(), first.end(), end) if steps else None
