"""Kinds of argument and option that several commands take."""

from collections.abc import Callable

import click

from planner.run.limits import byte_count, seconds

HELP = {"help_option_names": ["-h", "--help"]}

# A file that cannot be read is bad input and not wrong usage, so click does not look at it.
INPUT_FILE = click.Path(readable=False, allow_dash=True)


class _Limit(click.ParamType[float | None]):
    def __init__(self, name: str, parse: Callable[[str], float | None]) -> None:
        self.name = name
        self._parse = parse

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> float | None:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


TIME = _Limit("time", seconds)
MEMORY = _Limit("size", byte_count)
