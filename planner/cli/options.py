"""Kinds of argument and option that several commands take."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from planner.run.limits import byte_count, seconds

HELP = {"help_option_names": ["-h", "--help"]}

# A file that cannot be read is bad input and not wrong usage, so click does not look at it.
INPUT_FILE = click.Path(readable=False, allow_dash=True)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


def check_output_file(path: Path | None, option: str, inputs: Iterable[str]) -> None:
    """Refuse now what would otherwise cost the user a whole search, or an input file."""
    if path is None:
        return
    if path.exists() and any(Path(given).exists() and path.samefile(given) for given in inputs):
        raise click.BadParameter(f"{path} is one of the input files.", param_hint=option)
    folder = path.resolve().parent
    is_replaced = path.is_file() or not path.exists()
    if is_replaced and not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"{folder} is not a folder that can be written to."
        raise click.BadParameter(message, param_hint=option)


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
