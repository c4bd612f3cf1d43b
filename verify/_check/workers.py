"""One flat pool of processes, so that a stuck solver or integral can be killed.

Workers come from the `launcher`, and die with the program. They have a memory cap, since flint
aborts when memory runs out. Each has its own pipe: a pool with one shared queue hangs when a worker
is killed while it holds the queue's lock.
"""

import ctypes
import gc
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from verify._check import launcher
from verify._core.errors import InputError

T = TypeVar("T")

MEMORY = 4 * 2**30
_PR_SET_PDEATHSIG = 1
_ALLOCATIONS_A_COLLECTION = 20_000


@dataclass(frozen=True)
class Stopped:
    """A task that ran out of time or memory, or whose worker died."""

    reason: str
    timed_out: bool = False


def run(
    tasks: Iterable[Callable[[], T]], *, timeout: float, jobs: int
) -> Generator[tuple[int, T | Stopped], None, None]:
    """Each task's position and result as it finishes. A task's own exception is raised here.

    Tasks are pickled, and taken only as workers come free. A worker sees nothing else of this
    process. Closing the iterator, as Ctrl-C does, kills the workers.
    """
    waiting = enumerate(tasks)
    workers = [_Worker(timeout) for _ in range(jobs)]
    try:
        for worker in workers:
            worker.take(waiting)
        while busy := {x.child.pipe: x for x in workers if x.child and x.task is not None}:
            ready = wait(list(busy))
            for worker in (each for pipe, each in busy.items() if pipe in ready):
                finished = worker.finish()
                worker.take(waiting)
                yield finished
    finally:
        for worker in workers:
            worker.kill()


def run_one(task: Callable[[], T], *, timeout: float) -> T | Stopped:
    [(_, result)] = run([task], timeout=timeout, jobs=1)
    return result


@dataclass
class _Worker:
    """A process that starts with its first task, and again after it dies."""

    timeout: float
    child: launcher.Child | None = None
    task: int | None = None

    def take(self, waiting: Iterator[tuple[int, Callable[[], Any]]]) -> None:
        self.task, work = next(waiting, (None, None))
        if work is None:
            return
        message = cloudpickle.dumps(work)
        self.child = self.child or launcher.fork(partial(_serve, timeout=self.timeout))
        with suppress(ConnectionError):  # It has died, which `finish` reports.
            self.child.pipe.send_bytes(message)

    def finish(self) -> tuple[int, Any]:
        assert self.task is not None and self.child
        try:
            result, error = self.child.pipe.recv()
        except (EOFError, OSError):
            timed_out = self.kill() == -signal.SIGALRM
            late = f"it was stopped after {self.timeout:g} seconds"
            reason = late if timed_out else "its worker died, most likely for want of memory"
            return self.task, Stopped(reason, timed_out)
        if error is not None:
            raise error
        return self.task, result

    def kill(self) -> int | None:
        child, self.child = self.child, None
        return child.kill() if child else None


def _serve(pipe: Connection, timeout: float) -> None:
    _prepare()
    while True:
        message = pipe.recv_bytes()
        # The alarm's default action ends the process, whatever it is doing and whoever is watching.
        signal.setitimer(signal.ITIMER_REAL, timeout)
        outcome = _outcome(message)
        signal.setitimer(signal.ITIMER_REAL, 0)
        try:
            answer = cloudpickle.dumps(outcome)
        except (pickle.PicklingError, TypeError) as error:
            answer = pickle.dumps((None, error))
        pipe.send_bytes(answer)


def _outcome(message: bytes) -> tuple[object, Exception | None]:
    try:
        return pickle.loads(message)(), None
    except MemoryError:
        return Stopped("it ran out of memory"), None
    except InputError as error:
        return None, error
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return None, error


def _prepare() -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)
    # The engines make many small objects and few cycles.
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        cap = in_use + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (cap if hard < 0 else min(cap, hard), hard))
