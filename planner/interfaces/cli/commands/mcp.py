"""The `planner mcp` command."""

import click

from planner.interfaces.cli.command import Command
from planner.interfaces.cli.options import limit_options, require_extra
from planner.interfaces.cli.signals import end_at_once_on_signals

_EXAMPLES = """\b
Examples:
  planner mcp
  planner mcp --time-limit 2m --memory-limit 8G
"""


@click.command(cls=Command, epilog=_EXAMPLES)
@limit_options("For each call.", "30s", "2G")
def mcp(time_limit: float, memory_limit: int) -> None:
    """Serve the planner to agents, by the Model Context Protocol on standard input and output."""
    require_extra("mcp", "mcp")
    from planner.interfaces.mcp.server import mcp_server

    end_at_once_on_signals()
    mcp_server(time_limit, memory_limit).run("stdio")
