"""Running generators at the same time, each in a forked process.

Threads cannot share out work that is mostly Python, such as drawing pages. A fork starts with all
that its parent has worked out, and only what it yields comes back.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from placings.errors import PlacingsError, Problem
from placings.support import progress
from placings.support.parallel import cores

Item = TypeVar("Item")


class _End(NamedTuple):
    error: BaseException | None


def merged(here: Iterable[Item], forked: Sequence[Iterable[Item]]) -> Iterator[Item]:
    """The items of `here`, and then those of the `forked` generators as they arrive.

    Where forking is not safe, or there is one core, the generators run here in turn.
    """
    if not _can_fork():
        yield from chain(here, *forked)
        return
    context, processes = multiprocessing.get_context("fork"), {}
    try:
        for items in forked:
            reader, writer = context.Pipe(duplex=False)
            with writer, _interrupts_held():
                process = context.Process(target=_send, args=(items, writer))
                process.start()
                processes[reader] = process
        yield from here
        running: list[Any] = list(processes)
        while running:
            for ready in wait(running):
                item = _received(ready)
                if not isinstance(item, _End):
                    yield item
                elif item.error:
                    raise item.error
                else:
                    running.remove(ready)
    finally:
        for reader, process in processes.items():
            process.kill()
            process.join()
            reader.close()


def _can_fork() -> bool:
    """Another thread, even a library's, may hold a lock that a fork would never see released."""
    is_alone = sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1
    return is_alone and cores() > 1 and not multiprocessing.current_process().daemon


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Python would drop a Ctrl-C that came during a fork.

    The fork itself holds them for good: its parent gets the Ctrl-C too, and ends it.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _send(items: Iterable[Any], writer: Connection) -> None:
    gc.freeze()  # a collection would write to every inherited object, and so copy it
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    progress.display.set(None)
    try:
        for item in items:
            writer.send(item)
        writer.send(_End(None))
    except PlacingsError as error:
        writer.send(_End(error))
    except BaseException:  # not every exception can be pickled, and no traceback can
        writer.send(_End(RuntimeError(traceback.format_exc())))


def _exit_with_parent() -> None:
    """A fork that outlived a killed build would keep its lock on the site."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _received(reader: Any) -> Any:
    try:
        return reader.recv()
    except (EOFError, OSError):
        fix = "Check the free memory. With one core, as under `taskset 1`, a build needs less."
        raise PlacingsError(Problem("A process of the build was killed", fix=fix)) from None
