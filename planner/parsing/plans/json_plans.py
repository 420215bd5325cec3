"""Finds the plans that an answer gives as JSON."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from planner.model.plan import Step
from planner.model.source import Source, Span

StepReader = Callable[[str], Sequence[Step]]

_OPENING = re.compile(
    r'(?:^|(?<=[:`]))[ \t]*+(?=\{\s*+"|\[\s*+(?:"|\{\s*+"|\[\s*+"))', re.MULTILINE
)
_PLAN_KEY = re.compile(r"plan|steps|actions|answer|solution", re.IGNORECASE)
_NAME_KEYS = ("action", "name", "operator", "action_name", "op")
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "params", "objects")
_OTHER_KEYS = ("step", "id", "index", "cost", "description", "comment", "reason", "explanation")
_TIME_KEYS = ("time", "start", "start_time")
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_MOST_FAILURES = 20


def json_plans(source: Source, text: str, read: StepReader) -> Iterator[tuple[Span, list[Step]]]:
    """Yields each JSON value that starts a line or follows a colon, with the plan that it holds.

    A value without a plan is passed over. `read` gives the steps in a string.
    """
    position, failures = 0, 0
    while failures < _MOST_FAILURES and (found := _OPENING.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, found.end())
            steps = _plan_in(value, read)
        except (ValueError, ArithmeticError, RecursionError):
            position, failures = found.end() + 1, failures + 1
            continue
        if steps is not None:
            span = Span(source, found.end(), position)
            yield span, [step._replace(span=span) for step in steps]


def _plan_in(value: Any, read: StepReader) -> list[Step] | None:
    if isinstance(value, str):
        return list(read(value))
    if isinstance(value, list):
        return [step for item in value for step in _steps_in(item, read)]
    if not isinstance(value, dict):
        return None
    keys = [key for key in value if _PLAN_KEY.search(key) and "explan" not in key.lower()]
    keys.sort(key=lambda key: ("final" in key.lower(), not isinstance(value[key], str)))
    return next((p for k in reversed(keys) if (p := _plan_in(value[k], read)) is not None), None)


def _steps_in(item: Any, read: StepReader) -> Sequence[Step]:
    """Reads one item of a list: a string, a list of words, or an object with an action."""
    if isinstance(item, list):
        return read(f"({' '.join(map(str, item))})")
    if not isinstance(item, dict):
        return read(str(item))
    fields = {key.lower(): value for key, value in item.items()}
    time, duration = _take(fields, _TIME_KEYS), _take(fields, ("duration",))
    name, arguments = _take(fields, _NAME_KEYS), _take(fields, _ARGUMENT_KEYS)
    if arguments is None:
        arguments = {key: value for key, value in fields.items() if key not in _OTHER_KEYS}
    words = arguments.values() if isinstance(arguments, dict) else arguments
    listed = words if isinstance(words, str | int | float | Decimal) else " ".join(map(str, words))
    steps = read(name if isinstance(name, str) and "(" in name else f"({name} {listed})")
    return [step._replace(time=_number(time), duration=_number(duration)) for step in steps]


def _take(fields: dict[str, Any], keys: Sequence[str]) -> Any:
    return next((fields.pop(key) for key in keys if key in fields), None)


def _number(value: Any) -> Decimal | None:
    is_number = isinstance(value, int | Decimal) and value >= 0
    return Decimal(value) if is_number and abs(Decimal(value).adjusted()) < 1000 else None
