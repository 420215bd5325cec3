"""The planner as a server of the Model Context Protocol."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event
from typing import Annotated, Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from planner.interfaces.mcp import tools
from planner.interfaces.mcp.tools import Answer
from planner.parsing.text import steps_as_text
from planner.support.budget import Budget, LimitReached
from planner.support.build import version
from planner.support.diagnostics import InputError, OptionError

_INSTRUCTIONS = """\
Plans and checks plans for tasks in PDDL (classical, numeric or temporal) or HDDL. Every tool takes
the text of the files, never a path. Call `check` on PDDL that you have written. If a `status` is
`input-error`, each of the `diagnostics` gives the line, the cause and often the fix: mend the text
and call again. Every plan that comes back has been validated."""
_SECONDS_OF_GRACE = 1.0  # after the time limit, in which a run checks the plan that it has

Domain = Annotated[str, Field(description="The text of the domain: (define (domain ...) ...)")]
Problem = Annotated[str, Field(description="The text of the problem: (define (problem ...) ...)")]
Steps = Annotated[str | list[str], Field(description="Steps such as (stack a b), in order")]
# The SDK parses a string that is JSON before it checks the type, so an answer may arrive as data.
Response = Annotated[
    str | list[Any] | dict[str, Any], Field(description="Steps such as (stack a b), in order")
]
_REPORTS = """\
What has happened, in order. Each has a `report` and may have a `time`. `started`, `ended` and
`failed` have the number of a `step`, and `delayed` also its new `end`. `advance` only moves the
clock. `observe` has lists `true` and `false` of atoms, and `values`. `add` has `objects`, `true`,
`goals` and `timed`; `withdraw` has `objects` and `goals`. `replan` mends the plan."""
Reports = Annotated[Sequence[dict[str, Any]], Field(description=_REPORTS)]
Seconds = Annotated[float | None, Field(description="A time limit, in seconds", gt=0)]


def _text(steps: str | list[Any] | dict[str, Any]) -> str:
    if isinstance(steps, str):
        return steps
    return json.dumps(steps) if isinstance(steps, dict) else steps_as_text(steps, True) or ""


def mcp_server(most_seconds: float, most_bytes: int) -> MCPServer:
    """Returns the server. A call may ask for less time than `most_seconds`, and never for more."""
    server = MCPServer(
        "planner", version=version(), instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    hints = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

    async def limited(work: Callable[[Budget], Answer], seconds: float | None = None) -> Answer:
        """Does the work in a thread, which stops at its next poll if the call is cancelled.

        The answer does not wait for a thread that is late.
        """
        seconds = min(seconds or most_seconds, most_seconds)
        budget = Budget(seconds, most_bytes, cancel := Event())
        try:
            with anyio.move_on_after(seconds + _SECONDS_OF_GRACE):
                return await anyio.to_thread.run_sync(
                    _answered, work, budget, abandon_on_cancel=True
                )
            message = f"The time limit of {seconds:g} s was reached."
            return tools.brief((), status="timeout", message=message)
        finally:
            cancel.set()

    @server.tool(annotations=hints)
    async def check(
        domain: Domain, problem: Problem | None = None, time_limit: Seconds = None
    ) -> Answer:
        """Finds the errors in a domain and a problem, and what is legal but almost surely wrong."""
        return await limited(partial(tools.check, domain, problem), time_limit)

    @server.tool(annotations=hints)
    async def plan(
        domain: Domain, problem: Problem, optimal: bool = False, time_limit: Seconds = None
    ) -> Answer:
        """Finds a plan, or says why there is none. With `optimal`, it finds a cheapest one."""
        return await limited(partial(tools.plan, domain, problem, optimal), time_limit)

    @server.tool(annotations=hints)
    async def validate(
        domain: Domain,
        problem: Problem,
        plan: Response,
        answer: bool = False,
        time_limit: Seconds = None,
    ) -> Answer:
        """Checks a plan, and says why it fails. With `answer`, the plan may stand among prose."""
        return await limited(
            partial(tools.validate, domain, problem, _text(plan), answer), time_limit
        )

    @server.tool(annotations=hints)
    async def repair(
        domain: Domain, problem: Problem, plan: Steps, time_limit: Seconds = None
    ) -> Answer:
        """Mends a plan with few changes. `origins` has the old number of each step that is kept."""
        return await limited(partial(tools.repair, domain, problem, _text(plan)), time_limit)

    @server.tool(annotations=hints)
    async def simulate(
        domain: Domain, problem: Problem, steps: Steps = "", time_limit: Seconds = None
    ) -> Answer:
        """Applies steps from the start. Gives the state, without the facts that never change, the
        actions that apply in it, and whether the goal holds. In a temporal task a step only starts,
        and the step (:wait) goes on to the next end.
        """
        return await limited(partial(tools.simulate, domain, problem, _text(steps)), time_limit)

    @server.tool(annotations=hints)
    async def execute(
        domain: Domain,
        problem: Problem,
        plan: Steps,
        reports: Reports = (),
        time_limit: Seconds = None,
    ) -> Answer:
        """Follows a plan that is running. Give the first plan, and all the reports so far. It says
        which steps are `ready` to start, and whether the rest still works.
        """
        work = partial(tools.execute, domain, problem, _text(plan), list(reports))
        return await limited(work, time_limit)

    return server


def _answered(work: Callable[[Budget], Answer], budget: Budget) -> Answer:
    try:
        return work(budget)
    except InputError as error:
        return tools.brief(error.diagnostics, status=error.status)
    except (LimitReached, MemoryError) as stop:
        limit = LimitReached.of(stop)
        return tools.brief((), status=limit.status, message=str(limit))
    except OptionError as error:
        raise ToolError(str(error)) from None
