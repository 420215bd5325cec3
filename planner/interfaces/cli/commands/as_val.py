"""The program behind the shims `Validate` and `validate`, with VAL's flags and exit codes."""

import sys
from typing import Any

import click

from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import INPUT_FILE, limit_options, val_options
from planner.interfaces.cli.reporting import EXIT_CODES, tell
from planner.interfaces.cli.validation import Options, Validation

_CANNOT_RUN = 255
_NOT_SUPPORTED = {
    "-r": "robustness analysis",
    "-j": "robustness analysis",
    "-l": "LaTeX reports",
    "-f": "LaTeX reports",
    "-o": "LaTeX reports",
    "-p": "LaTeX reports",
    "-q": "LaTeX reports",
    "-d": "derived predicates that are not stratified",
    "-g": "the number of parallel steps as a plan's value",
    "-i": "continuous effects",
    "-m": "the makespan in place of the metric",
}


class _ValCommand(Command):
    """A command for which wrong usage exits as VAL's does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args or ["--help"])
        except click.UsageError as error:
            flag = error.option_name[:2] if isinstance(error, click.NoSuchOption) else ""
            if flag in _NOT_SUPPORTED:
                tell(f"VAL's flag {flag}, for {_NOT_SUPPORTED[flag]}, is not supported.")
            else:
                tell(error.format_message())
            sys.exit(_CANNOT_RUN)


@click.command("as-val", cls=_ValCommand, hidden=True)
@click.argument("domain", type=INPUT_FILE)
@click.argument("problem", type=INPUT_FILE, required=False)
@click.argument("plans", metavar="[PLAN]...", type=INPUT_FILE, nargs=-1)
@val_options
@click.option("-a", "no_advice", is_flag=True, help="Give no repair advice.")
@limit_options("For each plan; for example 30s.")
def as_val(domain: str, problem: str | None, plans: tuple[str, ...], **given: Any) -> None:
    """Check each PLAN, in place of VAL.

    Exits with the number of plans that fail, or with 255 if the task cannot be read or a limit
    is reached.
    """
    call = Validation(Options(quiet=True, as_val=True, **given))
    is_readable = call.run(domain, problem, plans)
    if call.exit_code == EXIT_CODES["interrupted"]:
        sys.exit(call.exit_code)
    has_judged = is_readable and not call.unchecked
    sys.exit(min(len(call.failed), _CANNOT_RUN - 1) if has_judged else _CANNOT_RUN)
