"""Checks the open files in a thread, so that the server goes on answering."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from planner.interfaces.lsp.findings import diagnostics_of
from planner.interfaces.lsp.project import File, Project
from planner.support.budget import Budget
from planner.support.diagnostics import Diagnostic

_SECONDS_OF_PAUSE = 0.4  # in the typing, before the thorough checks and the other files


class Checking:
    """Checks one file at a time: quickly after its edit, and thoroughly after a pause.

    An edit cancels the check that is running, whose file then waits for another turn.
    """

    def __init__(
        self,
        project: Project,
        limits: tuple[float, int],
        publish: Callable[[File, list[Diagnostic]], None],
    ) -> None:
        self._project, self._limits, self._publish = project, limits, publish
        self._thread = ThreadPoolExecutor(1)
        self._quick: list[Path] = []
        self._thorough: list[Path] = []
        self._task: asyncio.Task[None] | None = None

    def changed(self, path: Path) -> None:
        """Notes that a file was opened, edited or closed."""
        self.stop()
        others = [other for other, each in self._project.open.items() if each.kind != "domain"]
        self._quick = list(dict.fromkeys([path, *self._quick]))
        self._thorough = list(dict.fromkeys([path, *self._thorough, *others]))
        self._task = asyncio.create_task(self._check_all())

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()

    async def _check_all(self) -> None:
        await self._check_each(self._quick, True)
        await asyncio.sleep(_SECONDS_OF_PAUSE)
        await self._check_each(self._thorough, False)

    async def _check_each(self, waiting: list[Path], is_quick: bool) -> None:
        while waiting:
            if file := self._project.open.get(waiting[0]):
                await self._check(file, is_quick)
            del waiting[0]

    async def _check(self, file: File, is_quick: bool) -> None:
        project, cancel = self._project.snapshot(), Event()

        def findings() -> list[Diagnostic]:
            return diagnostics_of(project, file, Budget(*self._limits, cancel), is_quick)

        try:
            self._publish(file, await asyncio.wrap_future(self._thread.submit(findings)))
        except Exception:
            logging.getLogger(__name__).exception("A bug in planner, while checking %s", file.path)
        finally:
            cancel.set()
