"""Finds the plans that an answer or a planner gives as JSON."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from planner.model.plan import Plan, Step
from planner.model.source import Source, Span

StepReader = Callable[[str], Sequence[Step]]

_OPENING = re.compile(
    r'(?:^|(?<=[:`]))[ \t]*+(?=\{\s*+"|\[\s*+(?:"|\{\s*+"|\[\s*+"))', re.MULTILINE
)
_LOGGED = re.compile(r'\{\s*+"temporal":')
_PLAN_KEY = re.compile(r"plan|steps|actions|answer|solution", re.IGNORECASE)
_ABOUT = re.compile(r"explan|draft|reason|thought|summary|description|old|previous", re.IGNORECASE)
_NAME_KEYS = ("action", "name", "operator", "action_name", "op")
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "params", "objects")
_OTHER_KEYS = ("step", "id", "index", "cost", "description", "comment", "reason", "explanation")
_TIME_KEYS = ("time", "start", "start_time")
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_MOST_FAILURES = 20


class JsonSteps(NamedTuple):
    span: Span
    steps: list[Step]
    is_whole: bool  # a plan, and not one step as in JSON Lines


class JsonReader:
    """`read` gives the steps in a string. The `objects` tell an argument from a remark."""

    def __init__(self, read: StepReader, objects: Container[str]) -> None:
        self._read, self._objects = read, objects

    def plans(self, source: Source, text: str) -> Iterator[JsonSteps]:
        """Yields each JSON value that starts a line or follows a colon, if it holds steps."""
        position, failures = 0, 0
        while failures < _MOST_FAILURES and (found := _OPENING.search(text, position)):
            try:
                value, position = _DECODER.raw_decode(text, found.end())
                steps = self._plan_in(value)
                is_whole = steps is not None
                if steps is None and "action" in value:
                    steps = list(self._steps_in(value))
            except (ValueError, ArithmeticError, RecursionError):
                position, failures = found.end() + 1, failures + 1
                continue
            if steps is not None:
                span = Span(source, found.end(), position)
                yield JsonSteps(span, [step._replace(span=span) for step in steps], is_whole)

    def _plan_in(self, value: Any) -> list[Step] | None:
        """Of several keys it prefers a final one, then a list to a text, and then a plain name."""
        if isinstance(value, str):
            return list(self._read(value))
        if isinstance(value, list):
            return [step for item in value for step in self._steps_in(item)]
        if not isinstance(value, dict):
            return None

        def rank(key: str) -> tuple[bool, ...]:
            is_plain = _PLAN_KEY.fullmatch(key) is not None
            return "final" in key.lower(), not isinstance(value[key], str), is_plain

        keys = sorted((k for k in value if _PLAN_KEY.search(k) and not _ABOUT.search(k)), key=rank)
        return next((p for k in reversed(keys) if (p := self._plan_in(value[k])) is not None), None)

    def _steps_in(self, item: Any) -> Sequence[Step]:
        """Reads one item of a list: a string, a list of words, or an object with an action."""
        if isinstance(item, list):
            return self._read(f"({' '.join(map(str, item))})")
        if not isinstance(item, dict):
            return self._read(str(item))
        fields = {key.lower(): value for key, value in item.items()}
        time, duration = _take(fields, _TIME_KEYS), _take(fields, ("duration",))
        name, given = _take(fields, _NAME_KEYS), _take(fields, _ARGUMENT_KEYS)
        if given is None:
            others = (value for key, value in fields.items() if key not in _OTHER_KEYS)
            given = [each for each in others if str(each).lower() in self._objects]
        words = given.values() if isinstance(given, dict) else given
        is_one = isinstance(words, str | int | float | Decimal)
        listed = words if is_one else " ".join(map(str, words))
        steps = self._read(name if isinstance(name, str) and "(" in name else f"({name} {listed})")
        return [step._replace(time=_number(time), duration=_number(duration)) for step in steps]


def read_json_log(source: Source, text: str, read: StepReader) -> Plan | None:
    """Returns the last plan of those that Kairos prints as JSON, or None if there is none."""
    plans = JsonReader(read, ()).plans(source, text)
    logged = [plan for plan in plans if _LOGGED.match(plan.span.text)]
    if not logged:
        return None
    span, steps = logged[-1].span, logged[-1].steps
    steps = [step._replace(duration=step.duration or None) for step in steps]
    later = _LOGGED.search(text, span.end)
    message = "this plan cannot be read, so the one before it is checked"
    warnings = (Span(source, *later.span()).warning(message),) if later else ()
    return Plan(tuple(sorted(steps, key=lambda step: step.time or 0)), warnings)


def _take(fields: dict[str, Any], keys: Sequence[str]) -> Any:
    return next((fields.pop(key) for key in keys if key in fields), None)


def _number(value: Any) -> Decimal | None:
    is_number = isinstance(value, int | Decimal) and value >= 0
    return Decimal(value) if is_number and abs(Decimal(value).adjusted()) < 1000 else None
