"""Running streams in forked processes, which inherit the ground task.

It forks by itself, since `multiprocessing` lets no worker of a pool have children.
"""

import mmap
import os
import signal
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import NamedTuple, TypeVar

import psutil

from planner.support.budget import LimitReached
from planner.support.meter import Meter

Item = TypeVar("Item")

_SECONDS_BETWEEN_POLLS = 0.02
_COUNTERS = ("work", "expanded", "evaluated", "generated", "reopened", "dead_ends", "lower_bound")


class _Shared(NamedTuple):
    """What a child and its parent both see."""

    parent: int
    is_paused: memoryview
    counters: memoryview


def _shared_integers(count: int) -> memoryview:
    """Returns zeroed integers that stay shared across a fork."""
    return memoryview(mmap.mmap(-1, 8 * count)).cast("q")


def in_processes(
    streams: Sequence[Callable[[], Iterator[Item | None]]], meter: Meter
) -> Generator[Item | None, None, None]:
    """Yields the items of all the streams, and None while it waits. Closing it ends the processes.

    This process only watches. It adds up the children's counters, and holds what they allocate
    against the one memory limit. The children wait while an item is being dealt with.
    """
    before = [getattr(meter, name) for name in _COUNTERS]
    is_paused = _shared_integers(1)
    counters = [_shared_integers(len(_COUNTERS)) for _ in streams]
    inherited = psutil.Process().memory_info().rss
    children, pipes = [], []
    try:
        for stream, own in zip(streams, counters, strict=True):
            receiver, sender = Pipe(duplex=False)
            pipes.append(receiver)
            shared = _Shared(os.getpid(), is_paused, own)
            with sender:
                try:
                    if child := os.fork():
                        children.append(psutil.Process(child))
                    else:
                        _work(stream, meter, shared, sender, pipes)
                finally:
                    if os.getpid() != shared.parent:
                        os._exit(0)
        while True:
            ready = wait(pipes, _SECONDS_BETWEEN_POLLS)
            for number, name in enumerate(_COUNTERS):
                combined = max if name == "lower_bound" else sum
                setattr(meter, name, before[number] + combined(own[number] for own in counters))
            for pipe in pipes:
                if pipe in ready:
                    item = _receive(pipe)
                    is_paused[0] = True
                    yield item
                    is_paused[0] = False
            meter.budget.poll()
            meter.budget.reserve(sum(_growth(child, inherited) for child in children))
            yield None
    finally:
        for process in children:
            with suppress(psutil.Error, ChildProcessError):
                process.kill()
                os.waitpid(process.pid, 0)
        for pipe in pipes:
            pipe.close()


def _growth(child: psutil.Process, inherited: int) -> int:
    try:
        return max(0, int(child.memory_info().rss) - inherited)
    except psutil.Error:
        return 0


def _receive(pipe: "Connection[None, Item | BaseException]") -> Item:
    try:
        message = pipe.recv()
    except EOFError:
        reason = "A search process was killed, perhaps for lack of memory."
        raise LimitReached("out-of-memory", reason) from None
    if isinstance(message, BaseException):
        raise message
    return message


def _work(
    stream: Callable[[], Iterator[Item | None]],
    meter: Meter,
    shared: _Shared,
    pipe: "Connection[Item | BaseException, None]",
    parents_pipes: "Sequence[Connection[None, Item | BaseException]]",
) -> None:
    """Runs until it is killed, or finds that its parent was.

    A signal to the whole process group is the parent's to act on.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for other in parents_pipes:
        other.close()
    before = [getattr(meter, name) for name in _COUNTERS]

    def report() -> None:
        for number, name in enumerate(_COUNTERS):
            shared.counters[number] = getattr(meter, name) - before[number]
        while os.getppid() == shared.parent:
            if not shared.is_paused[0]:
                return
            time.sleep(_SECONDS_BETWEEN_POLLS)
        os._exit(0)

    meter.budget.on_poll, meter.budget.cancel = report, None
    try:
        for item in stream():
            if item is not None:
                report()
                pipe.send(item)
    except (Exception, LimitReached) as error:
        report()
        pipe.send(error)
    while True:
        report()
        time.sleep(_SECONDS_BETWEEN_POLLS)
