"""Running numbered tasks on a Dask cluster, which itself runs again what a lost worker held."""

from collections import deque
from collections.abc import Callable, Generator
from itertools import count
from threading import Lock
from typing import Any, TypeVar

from verify._check.workers import Stopped
from verify._core.errors import InputError, Place

T = TypeVar("T")

_CONNECTION_SECONDS = 10
# Ball arithmetic has one precision for the whole process, and a worker may have several threads.
_ALONE = Lock()


def on_cluster(
    task: Callable[[int], T], address: str, timeout: float
) -> Generator[T | Stopped, None, None]:
    """The results of tasks 0, 1, 2 and on, in order."""
    client = _connect(address)
    from distributed import KilledWorker

    waiting: deque[Any] = deque()
    numbers = count()
    with client:
        while True:
            while len(waiting) < 2 * max(len(client.nthreads()), 1):
                index = next(numbers)
                waiting.append(client.submit(_alone, task, index, pure=False, priority=-index))
            try:
                yield waiting.popleft().result(timeout=timeout)
            except TimeoutError:
                yield Stopped(f"the cluster gave no result in {timeout:g} seconds", timed_out=True)
            except KilledWorker:
                yield Stopped("it kept killing the cluster's workers")


def _connect(address: str) -> Any:
    place = Place(key="--scheduler")
    try:
        from distributed import Client
    except ImportError:
        cause = "it needs Dask: install verify with its `dask` extra, or `pip install distributed`"
        raise InputError(cause, place) from None
    try:
        return Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}", place) from None


def _alone(task: Callable[[int], T], index: int) -> T:
    with _ALONE:
        return task(index)
