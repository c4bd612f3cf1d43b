"""One flat pool of processes, so that a stuck solver or integral can be killed.

Workers ignore Ctrl-C, which z3 would swallow; have a memory cap, since flint aborts when memory
runs out; and die with their parent.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

T = TypeVar("T")

MEMORY = 4 * 2**30
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Stopped:
    """A task that ran out of time or memory, or whose worker died."""

    reason: str
    timed_out: bool = False


def run(
    tasks: Iterable[Callable[[], T]], *, timeout: float, jobs: int
) -> Generator[tuple[int, T | Stopped], None, None]:
    """Each task's position and result as it finishes. A task's own exception is raised here.

    Tasks must be picklable, and are taken only as workers come free. Closing the iterator, as
    Ctrl-C does, kills the workers.
    """
    waiting = enumerate(tasks)
    first = list(islice(waiting, jobs))
    if not first:
        return
    # Forking needs no `if __name__` guard in a user's script, and keeps what is already imported.
    context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
    pool: Any = ProcessPool(len(first), initializer=_prepare, context=context)
    running: dict[Future[T], int] = {}
    try:
        for index, task in [*first, *islice(waiting, jobs)]:
            running[pool.schedule(task, timeout=timeout)] = index
        while running:
            for future in sorted(
                wait(running, return_when=FIRST_COMPLETED).done, key=running.__getitem__
            ):
                for index, task in islice(waiting, 1):
                    running[pool.schedule(task, timeout=timeout)] = index
                yield running.pop(future), _result(future, timeout)
    finally:
        pool.stop()
        pool.join()


def run_one(task: Callable[[], T], *, timeout: float) -> T | Stopped:
    [(_, result)] = run([task], timeout=timeout, jobs=1)
    return result


def _result(future: Future[T], timeout: float) -> T | Stopped:
    try:
        return future.result()
    except TimeoutError:
        return Stopped(f"it was stopped after {timeout:g} seconds", timed_out=True)
    except MemoryError:
        return Stopped("it ran out of memory")
    except ProcessExpired:
        return Stopped("its worker died, most likely for want of memory")


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A handler in Python would wait for the solver to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)
    # flint prints before it aborts, and standard output may be JSON.
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        cap = in_use + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (cap if hard < 0 else min(cap, hard), hard))
