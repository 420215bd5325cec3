"""The `planner lsp` command."""

import gc
import os

import click

from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import limit_options, require_extra
from planner.interfaces.cli.signals import end_at_once_on_signals


@click.command(cls=Command, epilog="\b\nExamples:\n  planner lsp\n")
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="The only way; editors may pass it."
)
@limit_options("For each check of a file.", "10s", "2G")
def lsp(time_limit: float, memory_limit: int) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    require_extra("lsp", "pygls")
    from planner.interfaces.lsp.lifecycle import Lifecycle
    from planner.interfaces.lsp.server import language_server

    end_at_once_on_signals()
    server = language_server(time_limit, memory_limit)
    gc.freeze()  # a collection would otherwise visit the protocol's many classes, for 0.2 s
    gc.set_threshold(20_000, 20, 1000)  # an edit makes many objects, and few cycles
    server.start_io()
    assert isinstance(server.protocol, Lifecycle)
    os._exit(server.protocol.exit_code)  # without waiting for the thread of a check
