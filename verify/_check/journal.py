"""Where a task saves its progress, so that it outlives the worker.

It is a file with no name, which the program and the worker both hold. A pipe would not do: a worker
would wait whenever the program was too busy to read it.
"""

import os
import pickle
import signal
import struct
import tempfile
import zlib
from time import monotonic
from typing import IO

_HEADER = struct.Struct("QI")
# Progress that isn't urgent is saved at most this often, and takes at most this share of the time.
_SECONDS, _SHARE = 0.05, 1 / 20
OVERRUN = signal.SIGVTALRM


class Journal:
    """One that keeps nothing, for a check with no time limit. `spent` is the time that earlier
    workers have given the task."""

    is_closed = False
    spent = 0.0

    def last(self) -> object:
        return None

    def save(self, state: object, *, urgent: bool = True) -> None:
        pass

    def allow(self, share: float | None) -> None:
        """End the worker once it has computed for this share of the time limit. None cancels."""


NO_JOURNAL = Journal()


class ClosedJournal(Journal):
    """What was saved by a task whose time is up. No further step is to be taken."""

    is_closed = True

    def __init__(self, state: object) -> None:
        self._state = state

    def last(self) -> object:
        return self._state


class FileJournal(Journal):
    def __init__(self, descriptor: int, timeout: float = 0, spent: float = 0) -> None:
        self._descriptor, self._timeout, self.spent = descriptor, timeout, spent
        self._due = 0.0

    def last(self) -> object:
        """None if nothing was saved, or if the worker died while it was saving."""
        header = os.pread(self._descriptor, _HEADER.size, 0)
        if len(header) < _HEADER.size:
            return None
        length, checksum = _HEADER.unpack(header)
        data = os.pread(self._descriptor, length, _HEADER.size)
        return pickle.loads(data) if zlib.crc32(data) == checksum else None

    def save(self, state: object, *, urgent: bool = True) -> None:
        if (start := monotonic()) >= self._due or urgent:
            data = pickle.dumps(state)
            os.pwrite(self._descriptor, _HEADER.pack(len(data), zlib.crc32(data)) + data, 0)
            self._due = monotonic() + max(_SECONDS, (monotonic() - start) / _SHARE)

    def allow(self, share: float | None) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, (share or 0) * self._timeout)


def nameless_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("journal"), "r+b")
    return tempfile.TemporaryFile()
