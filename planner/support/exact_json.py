"""JSON in which a decimal number keeps all its digits."""

import json
from collections.abc import Mapping
from decimal import Decimal

from planner.support.diagnostics import Diagnostic

_DIAGNOSTIC_KEYS = ("severity", "file", "line", "column", "message")


def exact_json(value: object) -> str:
    """Returns one line of JSON. The value may hold decimals and diagnostics, at any depth.

    The `json` module can write a decimal only by way of a float, so it gets the other parts.
    """
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Diagnostic):
        record = {key: getattr(value, key) for key in _DIAGNOSTIC_KEYS}
        if value.name:
            record["name"] = value.name
        if related := value._related:
            record["related"] = {key: getattr(related, key) for key in _DIAGNOSTIC_KEYS[1:]}
        return json.dumps(record)
    try:
        return json.dumps(value)
    except TypeError:
        if isinstance(value, Mapping):
            pairs = (f"{json.dumps(key)}: {exact_json(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(exact_json, value))}]"
        raise
