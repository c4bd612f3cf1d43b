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
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from time import monotonic
from typing import Any, TypeAlias, TypeVar

import cloudpickle

from verify._check import launcher
from verify._check.journal import OVERRUN, FileJournal, nameless_file
from verify._core.errors import InputError

T = TypeVar("T")
Routine: TypeAlias = Generator[Callable[..., Any], Any, T]
"""Runs in this process. It yields tasks one at a time, and is sent each result or its `Stopped`."""

MEMORY = 4 * 2**30
_PR_SET_PDEATHSIG = 1
_ALLOCATIONS_A_COLLECTION = 20_000


@dataclass(frozen=True)
class Stopped:
    """A task that ran out of time or memory, or whose worker died, and what it had `saved`."""

    reason: str
    timed_out: bool = False
    saved: object = field(default=None, compare=False, repr=False)


def run(
    tasks: Iterable[Callable[..., T]], *, timeout: float, jobs: int, journaled: bool = False
) -> Generator[tuple[int, T | Stopped], None, None]:
    """Each task's position and result as it finishes. A task's own exception is raised here.

    Tasks are pickled, and taken only as workers come free. A worker sees nothing else of this
    process. Closing the iterator, as Ctrl-C does, kills the workers.

    If `journaled`, each task is called with a `Journal`. One that overruns the time that it allowed
    itself is called again in a new worker, with the same journal and the time that is left.
    """
    return run_routines(map(_alone, tasks), timeout=timeout, jobs=jobs, journaled=journaled)


def _alone(task: Callable[..., T]) -> Routine[T | Stopped]:
    found: T | Stopped = yield task
    return found


def run_routines(
    routines: Iterable[Routine[T]], *, timeout: float, jobs: int, journaled: bool = False
) -> Generator[tuple[int, T], None, None]:
    """Like `run`, where a task depends on those before it. Each has the time limit to itself, and
    its exception is raised in its routine. A routine keeps its worker, whose caches stay warm."""
    waiting = enumerate(routines)
    workers = [_Worker(timeout, journaled) for _ in range(jobs)]
    try:
        yield from [each for worker in workers for each in worker.go_on(waiting)]
        while busy := {x.child.pipe: x for x in workers if x.child and x.routine}:
            ready = wait(list(busy))
            for worker in (each for pipe, each in busy.items() if pipe in ready):
                if answer := worker.finish():
                    yield from worker.go_on(waiting, *answer)
    finally:
        for worker in workers:
            worker.close()


def run_one(task: Callable[[], T], *, timeout: float) -> T | Stopped:
    [(_, result)] = run([task], timeout=timeout, jobs=1)
    return result


class _Worker:
    """A process that starts with its first task, and again after it dies."""

    def __init__(self, timeout: float, journaled: bool) -> None:
        self.child: launcher.Child | None = None
        self.routine: tuple[int, Routine[Any]] | None = None
        self._timeout, self._message, self._began = timeout, b"", 0.0
        self._file = nameless_file() if journaled else None

    def go_on(
        self,
        waiting: Iterator[tuple[int, Routine[T]]],
        result: object = None,
        error: Exception | None = None,
    ) -> list[tuple[int, T]]:
        """Answer the routine and start the next task. It returns the routines that have ended."""
        ended = []
        self.routine = self.routine or next(waiting, None)
        while self.routine:
            position, routine = self.routine
            try:
                task = routine.throw(error) if error else routine.send(result)
            except StopIteration as end:
                ended.append((position, end.value))
                self.routine, result, error = next(waiting, None), None, None
            else:
                self._start(task)
                break
        return ended

    def _start(self, task: Callable[..., Any]) -> None:
        self._message = cloudpickle.dumps(task)
        if self._file:
            self._file.truncate(0)
        self._send(0)
        self._began = monotonic()

    def finish(self) -> tuple[object, Exception | None] | None:
        """The task's result and its exception, or None if it has been started again."""
        assert self.child
        try:
            result, error = self.child.pipe.recv()
        except (EOFError, OSError):
            status, spent = self.kill(), monotonic() - self._began
            if status == -OVERRUN and spent < self._timeout:
                self._send(spent)
                return None
            timed_out = status in (-signal.SIGALRM, -OVERRUN)
            late = f"it was stopped after {self._timeout:g} seconds"
            reason = late if timed_out else "its worker died, most likely for want of memory"
            result, error = Stopped(reason, timed_out), None
        if isinstance(result, Stopped) and self._file:
            result = replace(result, saved=FileJournal(self._file.fileno()).last())
        return result, error

    def kill(self) -> int | None:
        child, self.child = self.child, None
        return child.kill() if child else None

    def close(self) -> None:
        self.kill()
        if self._file:
            self._file.close()

    def _send(self, spent: float) -> None:
        is_new = self.child is None
        serve = partial(_serve, timeout=self._timeout, journaled=self._file is not None)
        self.child = self.child or launcher.fork(serve)
        with suppress(ConnectionError):  # It has died, which `finish` reports.
            if is_new and self._file:
                launcher.send_descriptor(self.child.pipe, self._file.fileno())
            self.child.pipe.send(spent)
            self.child.pipe.send_bytes(self._message)


def _serve(pipe: Connection, timeout: float, journaled: bool) -> None:
    _prepare()
    files = [launcher.received_descriptor(pipe)] if journaled else []
    while True:
        spent, message = pipe.recv(), pipe.recv_bytes()
        # The alarm's default action ends the process, whatever it is doing and whoever is watching.
        signal.setitimer(signal.ITIMER_REAL, timeout - spent)
        outcome = _outcome(message, *(FileJournal(each, timeout, spent) for each in files))
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        try:
            answer = cloudpickle.dumps(outcome)
        except (pickle.PicklingError, TypeError) as error:
            answer = pickle.dumps((None, error))
        pipe.send_bytes(answer)


def _outcome(message: bytes, *arguments: object) -> tuple[object, Exception | None]:
    try:
        return pickle.loads(message)(*arguments), None
    except MemoryError:
        return Stopped("it ran out of memory"), None
    except InputError as error:
        return None, error
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return None, error


def _prepare() -> None:
    for each in signal.SIGALRM, OVERRUN:
        signal.signal(each, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [each])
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
