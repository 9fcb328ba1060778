"""Parallel work whose results do not depend on the number of threads."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import ThreadpoolController

from placings.support.progress import track

Job = TypeVar("Job")
Done = TypeVar("Done")

_MOST_CORES = 8
_SHARED_BYTES = 1 << 30


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property:
        """As from Python 3.12. In 3.11 one lock serves all instances, so threads take turns."""

        def __init__(self, method):
            self._method = method

        def __get__(self, instance, owner):
            value = vars(instance)[self._method.__name__] = self._method(instance)
            return value


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread: how it splits a sum changes the rounding."""
    with _libraries().limit(limits=1):
        yield


def in_parallel(
    work: Callable[[Job], Done], jobs: Sequence[Job], label: str, bytes_each: int | None
) -> list[Done]:
    """Do `work` on each job, in as many threads as cores and memory allow. Results are in order.

    `bytes_each` is about what a job holds while it runs. None keeps to one thread.
    """
    room = 1 if bytes_each is None else max(2, _SHARED_BYTES // bytes_each)
    threads = min(len(jobs), cores(), room)
    if threads < 2:
        return [work(job) for job in track(jobs, label, len(jobs))]
    with ThreadPoolExecutor(threads) as pool:
        return list(track(pool.map(work, jobs), label, len(jobs)))


def cores() -> int:
    """How many cores to use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, _MOST_CORES)


@cache
def _libraries() -> Any:
    return ThreadpoolController()
