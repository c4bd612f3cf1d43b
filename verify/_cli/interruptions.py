"""The ways in which a command can be cut short from outside: signals, and an output that fails."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from verify._core.errors import InputError


class OutputError(Exception):
    """Standard output can't be written."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"the output can't be written: {error.strerror}")
        self.pipe_closed = error.errno == errno.EPIPE


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, which ends a command just as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.signal = signal.Signals(number)


def signal_of(stop: BaseException | None) -> signal.Signals:
    """The signal behind an interruption, which a campaign may have wrapped."""
    if isinstance(stop, Terminated):
        return stop.signal
    return signal.SIGINT if stop is None else signal_of(stop.__context__)


def cause(stop: BaseException) -> str:
    if isinstance(stop, KeyboardInterrupt):
        return f"the run was interrupted by {signal_of(stop).name}"
    if isinstance(stop, InputError | OutputError):
        return str(stop)
    return f"internal error: {stop!r}"


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, unless they are ignored, as under `nohup`."""
    is_main = threading.current_thread() is threading.main_thread()
    wanted = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    taken = [each for each in wanted if signal.getsignal(each) == signal.SIG_DFL]

    def terminate(number: int, _frame: object) -> None:
        for each in taken:  # `timeout` sends it twice, and the results have yet to be written.
            signal.signal(each, signal.SIG_IGN)
        raise Terminated(number)

    for each in taken:
        signal.signal(each, terminate)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


class _Stream:
    """A standard stream that may be full or closed. Only the loss of standard output is fatal."""

    def __init__(self, stream: TextIO | None, *, fatal: bool) -> None:
        self._stream, self._fatal = stream, fatal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._watched():
            if self._stream is not None:
                self._stream.write(text)
            elif text:
                raise OSError(errno.EBADF, "it is closed")
        return len(text)

    def flush(self) -> None:
        with self._watched():
            if self._stream is not None:
                self._stream.flush()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if self._stream is not None:  # Python flushes it once more at exit.
                with suppress(OSError), open(os.devnull, "wb") as nowhere:
                    os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._fatal:
                raise OutputError(error) from None


@contextmanager
def watched_output() -> Iterator[None]:
    out, err = _Stream(sys.stdout, fatal=True), _Stream(sys.stderr, fatal=False)
    with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
        yield
