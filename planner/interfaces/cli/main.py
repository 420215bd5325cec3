"""The `planner` command, which holds all the others."""

from importlib import import_module

import click

from planner.interfaces.cli.command import Group

# Each is the function of that name in the module of that name, imported only when it is used.
_COMMANDS = (
    "plan",
    "validate",
    "check",
    "compare",
    "format",
    "inspect",
    "export",
    "generate",
    "bench",
    "shims",
    "lsp",
    "mcp",
)
_FOR_SHIMS = ("as-val", "as-popf", "as-fast-downward")
_EXAMPLES = """\b
Examples:
  planner plan domain.pddl problem.pddl > plan.txt
  planner validate domain.pddl problem.pddl plan.txt
  planner inspect --help
"""


class _LazyGroup(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS + _FOR_SHIMS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(
            import_module(f"planner.interfaces.cli.commands.{name}"), name
        )
        return command


def _show_version(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from planner.support.build import description

        click.echo(description())
        context.exit()


@click.group(cls=_LazyGroup, epilog=_EXAMPLES)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the kernels are compiled.",
)
def main() -> None:
    """A PDDL planner and plan validator."""
