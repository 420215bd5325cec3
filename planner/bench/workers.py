"""Where jobs run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from itertools import islice
from queue import SimpleQueue
from threading import Thread
from typing import Any, Protocol

from planner.bench.configurations import Configuration
from planner.bench.errors import BenchError
from planner.bench.jobs import Job, execute
from planner.bench.records import Record

# Jobs carry their files, so only so many more than the cluster can run wait at the scheduler.
_BACKLOG = 500


class Workers(Protocol):
    def version(self, configuration: Configuration) -> str:
        """Returns the version that the workers have. Raises BenchError if they lack the program."""

    def run(self, jobs: Iterator[Job]) -> Iterator[Record]:
        """Yields the record of each job, as soon as it is done."""

    def close(self) -> None: ...


class LocalWorkers:
    """Runs each job in a thread of this process.

    The threads are daemons, so Ctrl-C does not wait for a run to end. The run's supervisor ends it
    when this process ends.
    """

    def __init__(self, count: int) -> None:
        self._count = count

    def version(self, configuration: Configuration) -> str:
        return configuration.version()

    def run(self, jobs: Iterator[Job]) -> Iterator[Record]:
        done: SimpleQueue[Record | Exception] = SimpleQueue()

        def work(job: Job) -> None:
            try:
                done.put(execute(job))
            except Exception as error:
                done.put(error)

        running = 0
        while True:
            for job in islice(jobs, self._count - running):
                Thread(target=work, args=(job,), daemon=True).start()
                running += 1
            if not running:
                return
            if isinstance(outcome := done.get(), Exception):
                raise outcome
            running -= 1
            yield outcome

    def close(self) -> None:
        pass


class DaskWorkers:
    """Runs the jobs on a Dask cluster. If a worker is lost, its jobs go to another."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise BenchError("--scheduler needs Dask: install the extra `dask`") from None
        self._distributed: Any = distributed
        try:
            self._client = self._distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BenchError(f"cannot reach the scheduler: {error}") from None

    def version(self, configuration: Configuration) -> str:
        return str(self._client.submit(Configuration.version, configuration, pure=False).result())

    def run(self, jobs: Iterator[Job]) -> Iterator[Record]:
        pending = self._distributed.as_completed(loop=self._client.loop)
        while True:
            room = _BACKLOG + sum(self._client.nthreads().values()) - pending.count()
            for job in islice(jobs, max(0, room)):
                pending.add(self._client.submit(execute, job, pure=False, retries=2))
            if pending.is_empty():
                return
            future = next(pending)
            try:
                record = future.result()
            except Exception as error:
                message = f"the cluster failed ({error!r}); the same command resumes the benchmark"
                raise BenchError(message) from None
            yield record

    def close(self) -> None:
        self._client.close()
