"""Running streams in forked processes, which inherit the ground task."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import TypeVar

import psutil

from planner.run.budget import LimitReached
from planner.run.meter import Meter

Item = TypeVar("Item")

_SECONDS_BETWEEN_POLLS = 0.02
# The changes in these add up. Only one process ever raises the lower bound.
_COUNTERS = ("work", "expanded", "evaluated", "generated", "lower_bound")


def in_processes(
    streams: Sequence[Callable[[], Iterator[Item | None]]], meter: Meter
) -> Generator[Item, None, None]:
    """Yields the items of all the streams, except None. Closing the generator ends the processes.

    This process only watches. It adds up the children's counters, and holds what they allocate
    against the one memory limit.
    """
    context = multiprocessing.get_context("fork")
    before = [getattr(meter, name) for name in _COUNTERS]
    counters = [context.RawArray("q", len(_COUNTERS)) for _ in streams]
    inherited = psutil.Process().memory_info().rss
    children, pipes = [], []
    try:
        for stream, shared in zip(streams, counters, strict=True):
            receiver, sender = context.Pipe(duplex=False)
            pipes.append(receiver)
            with sender:
                arguments = stream, meter, shared, sender, os.getpid()
                children.append(context.Process(target=_work, args=arguments, daemon=True))
                children[-1].start()
        watched = [psutil.Process(child.pid) for child in children]
        while True:
            ready = wait(pipes, _SECONDS_BETWEEN_POLLS)
            for number, name in enumerate(_COUNTERS):
                setattr(meter, name, before[number] + sum(shared[number] for shared in counters))
            for pipe in pipes:
                if pipe in ready:
                    yield _receive(pipe)
            meter.budget.poll()
            meter.budget.reserve(sum(_growth(child, inherited) for child in watched))
    finally:
        for child in children:
            if child.pid is not None:
                child.kill()
                child.join()
                child.close()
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
        raise MemoryError("a search process was killed") from None
    if isinstance(message, BaseException):
        raise message
    return message


def _work(
    stream: Callable[[], Iterator[Item | None]],
    meter: Meter,
    shared: list[int],
    pipe: "Connection[Item | BaseException, None]",
    parent: int,
) -> None:
    """Runs until it is killed, or finds that its parent was."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    before = [getattr(meter, name) for name in _COUNTERS]

    def report() -> None:
        if os.getppid() != parent:
            os._exit(0)
        for number, name in enumerate(_COUNTERS):
            shared[number] = getattr(meter, name) - before[number]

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
        wait([], _SECONDS_BETWEEN_POLLS)
