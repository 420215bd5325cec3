"""The `planner lsp` command."""

import gc
from importlib.metadata import version

import click

from planner.cli.command import Command
from planner.cli.options import require_extra
from planner.cli.signals import end_at_once_on_signals


@click.command(cls=Command, epilog="\b\nExamples:\n  planner lsp\n")
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="The only way; editors may pass it."
)
def lsp() -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    require_extra("lsp", "pygls")
    from planner.servers.lsp.server import language_server

    end_at_once_on_signals()
    server = language_server(version("planner-pddl"))
    gc.freeze()  # a collection would otherwise visit the protocol's many classes, for 0.2 s
    gc.set_threshold(20_000, 20, 1000)  # an edit makes many objects, and few cycles
    server.start_io()
