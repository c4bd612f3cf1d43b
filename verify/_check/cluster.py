"""Running numbered tasks on a Dask cluster, which itself runs again what a lost worker held."""

import logging
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count
from time import monotonic
from typing import Any, TypeVar

from verify._check.workers import Stopped
from verify._core.errors import InputError, Place

T = TypeVar("T")

_CONNECTION_SECONDS = 10
_POLL_SECONDS = 1.0
_PLACE = Place(key="--scheduler")
_LOST = (OSError, CancelledError)


def require_scheduler(address: str) -> None:
    """A wrong address is bad input. A scheduler that is lost later only cuts a campaign short."""
    try:
        _close(_connect(address))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}", _PLACE) from None


def on_cluster(
    task: Callable[[int], T], address: str, patience: float
) -> Generator[T | Stopped, None, None]:
    """The results of tasks 0, 1, 2 and on, in order. Each task must keep its own time limit.

    It waits for as long as the cluster has workers, and for `patience` seconds when it has none.
    """
    client = None
    try:
        client = _connect(address)
        waiting: deque[Any] = deque()
        numbers = count()
        while True:
            while len(waiting) < 2 * max(_threads(client), 1):
                index = next(numbers)
                waiting.append(client.submit(task, index, pure=False, priority=-index))
            yield _result(client, waiting.popleft(), patience)
    except Exception as error:
        # A client that has noticed the loss raises errors of several other kinds.
        if not isinstance(error, _LOST) and (client is None or client.status == "running"):
            raise
        yield Stopped(f"the Dask scheduler at {address} was lost")
    finally:
        if client is not None:
            _close(client)


def _result(client: Any, future: Any, patience: float) -> Any:
    from distributed import KilledWorker

    staffed = monotonic()
    while monotonic() - staffed <= patience:
        try:
            return future.result(timeout=_CONNECTION_SECONDS if future.done() else _POLL_SECONDS)
        except KilledWorker:
            return Stopped("it kept killing the cluster's workers")
        except TimeoutError:
            staffed = monotonic() if _threads(client) else staffed
    return Stopped(f"the cluster had no workers for {patience:g} seconds")


def _threads(client: Any) -> int:
    """It raises TimeoutError, an OSError, if the scheduler has stopped answering."""
    return sum(client.nthreads(callback_timeout=_CONNECTION_SECONDS).values())


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        cause = "it needs Dask: install verify with its `dask` extra, or `pip install distributed`"
        raise InputError(cause, _PLACE) from None
    # It would log a traceback on losing the scheduler, which the result reports in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    return Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]


def _close(client: Any) -> None:
    with suppress(*_LOST):
        client.close(timeout=_CONNECTION_SECONDS)
