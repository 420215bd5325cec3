"""Finds the plans that an answer or a planner gives as JSON or YAML."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from planner.model.plan import UNREADABLE, Plan, Step
from planner.model.source import Source, Span
from planner.parsing.plans.markers import blanked

StepReader = Callable[[str], Sequence[Step]]

_OPENING = re.compile(
    r'(?:^|(?<=[:`]))[ \t]*+(?=\{\s*+"|\[\s*+(?:"|\{\s*+"|\[\s*+"))', re.MULTILINE
)
_LOGGED = re.compile(r'\{\s*+"temporal":')
_PLAN_KEY = re.compile(r"plan|steps|actions|answer|solution", re.IGNORECASE)
_DRAFT = re.compile(r"draft|(?<![a-z])old|previous|thought|wrong.?plan|tried", re.IGNORECASE)
_ABOUT = re.compile(
    r"explan|reason|summary|description|length|cost|num|total|valid|altern", re.IGNORECASE
)
# A list of mappings or of lists. A list of plain steps is read as any list with bullets is.
_YAML_SIGN = re.compile(
    r"^ ++(?:Args|Arguments|Parameters): \["
    r"|^ *+(?:- ++(?:[a-z][\w-]*+:(?!\S)|\{[a-z]|\[[a-z])|(?:plan|steps|actions): ++\[\s*+[a-z(])",
    re.MULTILINE,
)
_YAML_LINE = r"(?: ++\S|- |[a-z][\w-]*+:(?!\S)|\]).*+"
_YAML_BLOCK = re.compile(
    rf"^{_YAML_LINE}(?:(?:\n[ ]*+(?:#.*+)?(?=\n))*+\n{_YAML_LINE})*+", re.MULTILINE
)
_NAME_KEYS = ("action", "name", "operator", "action_name", "op")
_ARGUMENT_KEYS = ("args", "arguments", "parameters", "params", "objects")
_OTHER_KEYS = ("step", "id", "index", "cost", "description", "comment", "reason", "explanation")
_TIME_KEYS = ("time", "start", "start_time")
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_MOST_FAILURES = 20


class DataPlan(NamedTuple):
    span: Span
    steps: list[Step]
    is_whole: bool  # a plan, and not one step as in JSON Lines
    after: str = ""  # what the later keys say


class DataReader:
    """`read` gives the steps in a string. The `objects` tell an argument from a remark."""

    def __init__(self, read: StepReader, objects: Container[str]) -> None:
        self._read, self._objects = read, objects

    def plans(self, source: Source, text: str) -> list[DataPlan]:
        """Returns the plans in both formats, in order."""
        plans = list(self._yaml_plans(source, text)) if _YAML_SIGN.search(text) else []
        plans += self.json_plans(source, blanked(text, [plan.span[1:] for plan in plans]))
        return sorted(plans, key=lambda plan: plan.span.start)

    def json_plans(self, source: Source, text: str) -> Iterator[DataPlan]:
        """Yields each JSON value that starts a line or follows a colon, if it holds steps."""
        position, failures = 0, 0
        while failures < _MOST_FAILURES and (found := _OPENING.search(text, position)):
            try:
                value, position = _DECODER.raw_decode(text, found.end())
                plan = self._placed(value, Span(source, found.end(), position))
            except (ValueError, ArithmeticError, RecursionError):
                position, failures = found.end() + 1, failures + 1
                continue
            if plan is not None:
                yield plan

    def _yaml_plans(self, source: Source, text: str) -> Iterator[DataPlan]:
        """Every scalar stays a string, so `on` and `no` are names. An alias is not followed."""
        import yaml

        for block in _YAML_BLOCK.finditer(text):
            if not _YAML_SIGN.search(block[0]) or re.search(r"(?<!\w)&\w", block[0]):
                continue
            try:
                value = yaml.load(block[0], yaml.BaseLoader)
                plan = self._placed(value, Span(source, *block.span()))
            except (yaml.YAMLError, ValueError, ArithmeticError, RecursionError):
                continue
            if plan is not None:
                yield plan

    def _placed(self, value: Any, span: Span) -> DataPlan | None:
        after = list[str]()
        steps = self._plan_in(value, after)
        is_whole = steps is not None
        if steps is None and "action" in value:
            steps = list(self._steps_in(value))
        if steps is None:
            return None
        return DataPlan(span, [s._replace(span=span) for s in steps], is_whole, ". ".join(after))

    def _plan_in(self, value: Any, after: list[str]) -> list[Step] | None:
        """Of several keys it prefers a final one, then one with steps, and then the last.

        It adds what the later keys say to `after`.
        """
        if isinstance(value, str):
            return list(self._read(value))
        if isinstance(value, list):
            return [step for item in value for step in self._steps_in(item)]
        if not isinstance(value, dict):
            return None
        keys, best = [key for key in value if not _DRAFT.search(key)], None
        for position, key in enumerate(keys):
            inner = list[str]()
            is_plan = _PLAN_KEY.search(key) and not _ABOUT.search(key)
            if is_plan and (steps := self._plan_in(value[key], inner)) is not None:
                has_steps = isinstance(value[key], list) or any(
                    s.action != UNREADABLE for s in steps
                )
                rank = "final" in key.lower(), has_steps, position
                if best is None or rank > best[0]:
                    best = rank, steps, inner
        if best is None:
            return None
        (_, _, position), steps, inner = best
        earlier = (_as_prose(key, value[key]) for key in keys[:position])
        after += (said for said in earlier if said.startswith("not "))
        after += [*inner, *(_as_prose(key, value[key]) for key in keys[position + 1 :])]
        return steps

    def _steps_in(self, item: Any) -> Sequence[Step]:
        """Reads one item of a list: a string, a list of words, or an object with an action."""
        if isinstance(item, list):
            return self._read(f"({' '.join(map(str, item))})")
        if not isinstance(item, dict):
            return self._read(str(item))
        fields = {key.lower(): value for key, value in item.items()}
        time, duration = _take(fields, _TIME_KEYS), _take(fields, ("duration",))
        name, given = _take(fields, _NAME_KEYS), _take(fields, _ARGUMENT_KEYS)
        if name is None and len(fields) == 1:  # the action is the key
            ((name, given),) = fields.items()
        if given is None:
            others = (value for key, value in fields.items() if key not in _OTHER_KEYS)
            given = [each for each in others if str(each).lower() in self._objects]
        words = given.values() if isinstance(given, dict) else given
        is_one = isinstance(words, str | int | float | Decimal)
        listed = words if is_one else " ".join(map(str, words))
        steps = self._read(
            name
            if isinstance(name, str) and ("(" in name or (" " in name and not listed))
            else f"({name} {listed})"
        )
        return [step._replace(time=_number(time), duration=_number(duration)) for step in steps]


def read_json_log(source: Source, text: str, read: StepReader) -> Plan | None:
    """Returns the last plan of those that Kairos prints as JSON, or None if there is none."""
    plans = DataReader(read, ()).json_plans(source, text)
    logged = [plan for plan in plans if _LOGGED.match(plan.span.text)]
    if not logged:
        return None
    span, steps = logged[-1].span, logged[-1].steps
    steps = [step._replace(duration=step.duration or None) for step in steps]
    later = _LOGGED.search(text, span.end)
    message = "this plan cannot be read, so the one before it is checked"
    warnings = (Span(source, *later.span()).warning(message),) if later else ()
    return Plan(tuple(sorted(steps, key=lambda step: step.time or 0)), warnings)


def _as_prose(key: str, value: Any) -> str:
    """Returns a key and its value as a sentence. A key that is empty or false is denied."""
    key = key.replace("_", " ")
    if str(value).lower() in ("false", "no", "none", "null", "", "[]"):
        return f"not {key}" if re.search("valid|correct|solv|succe", key) else ""
    return f"{key} - {value}" if _ABOUT.search(key) or str(value).isdigit() else f"{key}: {value}"


def _take(fields: dict[str, Any], keys: Sequence[str]) -> Any:
    return next((fields.pop(key) for key in keys if key in fields), None)


def _number(value: Any) -> Decimal | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]+(?:\.[0-9]*)?", value):
        value = Decimal(value)
    is_number = isinstance(value, int | Decimal) and value >= 0
    return Decimal(value) if is_number and abs(Decimal(value).adjusted()) < 1000 else None
