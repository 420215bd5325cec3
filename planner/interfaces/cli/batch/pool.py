"""Answers the rows of a batch in several processes, and keeps their order."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

from planner.interfaces.cli.batch.lines import Answered, Chunk, Worker
from planner.interfaces.cli.reporting import Failure

_CHUNKS_PER_JOB = 6  # under way at once, so that one slow row does not leave the others idle
_SECONDS_BETWEEN_LOOKS = 0.02
_KILLED = Failure("out-of-memory", "The process was killed, perhaps for lack of memory.")

_own_worker: list[Worker] = []  # in a process of the pool


def in_pool(worker: Worker, chunks: Iterator[Chunk], jobs: int) -> Generator[Answered, None, None]:
    """Yields the answers to each chunk. If a process dies, only the row that kills it is lost."""
    arrived: Queue[Chunk | BaseException | None] = Queue(jobs)
    Thread(target=_read, args=(chunks, arrived), daemon=True).start()
    pool, under_way = _Pool(worker, jobs), deque[tuple[Chunk, Future[Answered]]]()
    ending: BaseException | None = None
    is_reading = True
    try:
        while is_reading or under_way:
            with suppress(Empty):
                while is_reading and len(under_way) < _CHUNKS_PER_JOB * jobs:
                    chunk = arrived.get(block=not under_way)
                    if isinstance(chunk, Chunk):
                        under_way.append((chunk, pool.submit(chunk)))
                    else:
                        is_reading, ending = False, chunk
            if under_way and wait([under_way[0][1]], _SECONDS_BETWEEN_LOOKS).done:
                sent, future = under_way.popleft()
                try:
                    answers = future.result()
                except BrokenProcessPool:
                    yield from map(pool.alone, sent.rows())
                else:
                    yield answers
    finally:
        pool.close()
    if ending is not None:
        raise ending


class _Pool:
    def __init__(self, worker: Worker, jobs: int) -> None:
        self._worker, self._jobs = worker, jobs
        self._shared, self._single = self._executor(jobs), self._executor(1)

    def _executor(self, jobs: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            jobs, multiprocessing.get_context("spawn"), _begin, (self._worker,)
        )

    def submit(self, chunk: Chunk) -> Future[Answered]:
        try:
            return self._shared.submit(_answer, chunk)
        except BrokenProcessPool:
            self._shared = self._executor(self._jobs)
            return self._shared.submit(_answer, chunk)

    def alone(self, row: Chunk) -> Answered:
        try:
            return self._single.submit(_answer, row).result()
        except BrokenProcessPool:
            self._single = self._executor(1)
            return self._worker.refuse(row, _KILLED)

    def close(self) -> None:
        for child in multiprocessing.active_children():
            child.kill()
        for executor in (self._shared, self._single):
            executor.shutdown(cancel_futures=True)


def _read(chunks: Iterator[Chunk], arrived: "Queue[Chunk | BaseException | None]") -> None:
    try:
        for chunk in chunks:
            arrived.put(chunk)
        arrived.put(None)
    except Exception as error:
        arrived.put(error)


def _begin(worker: Worker) -> None:
    """Leaves signals to the parent, and ends this process when that has ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _own_worker.append(worker)

    def outlive() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    Thread(target=outlive, daemon=True).start()


def _answer(chunk: Chunk) -> Answered:
    return _own_worker[0].answer(chunk)
