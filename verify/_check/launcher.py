"""The process that forks the workers: a fork server, of which each program starts one.

Forking the program itself can hang on a lock that another thread holds, and is unsafe on macOS.
The launcher is a separate process with one thread, and imports the engines once for all workers.
`multiprocessing` has such a server too, but it runs the user's script again, and refuses to work
inside a `Pool`.

For each worker the program has a control socket of its own to the launcher, so that threads share
no conversation and an interruption spoils none. When the program ends, however it ends, the
launcher's input closes and it kills every worker.
"""

import atexit
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path

# The launcher must find this very package, even if the user's path has another `verify` in it.
_PROGRAM = """
import sys
home, modules, *path = sys.argv[1:]
sys.path[:] = [home, *path]
import verify
del sys.path[0]
from verify._check.launcher import serve
serve(modules.split())
"""
_THREADS = "/proc/self/task"
# Importing numpy would start threads, and so would pyarrow, which pandas imports if it is there.
_NO_THREADS = {"OPENBLAS_NUM_THREADS": "1", "JE_ARROW_MALLOC_CONF": "background_thread:false"}
_HOME = Path(__file__).resolve().parents[2]
# What the program has imported of these, the launcher imports too, so that no worker has to.
_ENGINES = tuple(
    f"verify._{name}"
    for name in ("check", "derive", "evaluate", "language", "prove", "search", "symbolic")
)
# By its control socket, each worker's process id and the program's end of its pipe.
_Children = dict[Connection, tuple[int, Connection]]


@dataclass(frozen=True)
class Child:
    """A process that the launcher has forked, and a pipe to it."""

    pipe: Connection
    control: Connection

    def kill(self) -> int | None:
        """Its exit code, which tells how it died if it had already. None if the launcher has."""
        with self.pipe, self.control, suppress(EOFError, OSError):
            self.control.send(None)
            return int(self.control.recv())
        return None


class _Launcher:
    """The program's side of it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.running: tuple[subprocess.Popen[bytes] | None, socket.socket] | None = None

    def start(self, *modules: str) -> socket.socket:
        """Start it unless it runs. It imports `modules` while the program does other work."""
        with self.lock:
            if self.running is None:
                ours, theirs = _sockets()
                words = [str(_HOME), " ".join(modules), *(str(each) for each in sys.path if each)]
                with theirs:
                    process = subprocess.Popen(
                        [sys.executable, "-P", "-c", _PROGRAM, *words],
                        stdin=theirs.fileno(),
                        env={**os.environ, **_NO_THREADS},
                        # flint prints before it aborts, and standard output may be JSON.
                        stdout=subprocess.DEVNULL,
                        # Ctrl-C is for the program alone: z3 would swallow it.
                        process_group=0,
                    )
                self.running = process, ours
            return self.running[1]

    def split_off(self, *modules: str) -> None:
        """Like `start`, for the `verify` command, whose process holds nothing of anyone else's.

        On Linux and with one thread it is safe to fork, which saves importing everything twice.
        """
        if sys.platform != "linux" or self.running:
            self.start(*modules)
            return
        _warm_up(modules)
        if not os.path.isdir(_THREADS) or len(os.listdir(_THREADS)) > 1:
            self.start(*modules)
            return
        ours, theirs = _sockets()
        if os.fork():
            theirs.close()
            self.running = None, ours
            return
        try:
            os.setpgid(0, 0)
            os.environ.update(_NO_THREADS)
            ours.close()
            os.dup2(theirs.fileno(), 0)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            serve(())
        finally:
            os._exit(1)

    def stop(self, requests: socket.socket | None = None) -> None:
        """Kill it and its workers, unless another thread has replaced the one with this socket."""
        with self.lock:
            if self.running and requests in (None, self.running[1]):
                (process, requests), self.running = self.running, None
                requests.close()
                if process and process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()

    def forget(self) -> None:
        """A fork of the program starts its own launcher, and must not keep this one alive."""
        if self.running:
            process, requests = self.running
            requests.close()
            if process:
                process.poll()  # It is no child of the fork, and so counts as ended.
        self.lock, self.running = threading.RLock(), None


_launcher = _Launcher()
start, split_off, stop = _launcher.start, _launcher.split_off, _launcher.stop
atexit.register(stop)
os.register_at_fork(after_in_child=_launcher.forget)


def fork(target: Callable[[Connection], None]) -> Child:
    """Run `target` in a new process, in this folder and with the engines that are imported here."""
    for _ in range(2):  # The launcher may have been killed since its last use.
        requests = start()
        try:
            return _request(requests, target)
        except (EOFError, ConnectionError):
            stop(requests)
    raise RuntimeError(f"no worker process can be started with {sys.executable}")


def _request(requests: socket.socket, target: Callable[[Connection], None]) -> Child:
    folder = None
    with suppress(FileNotFoundError):
        folder = os.getcwd()
    modules = [name for name in sys.modules.copy() if name.startswith(_ENGINES)]
    ours, theirs = _pipe()
    # On macOS a descriptor must stay open until it has been received.
    with theirs:
        try:
            socket.send_fds(requests, [b"."], [theirs.fileno()])
            # More than a socket's buffer could block for ever, if the launcher died meanwhile.
            ours.send_bytes(zlib.compress(pickle.dumps((target, modules, folder))))
            if ours not in wait([ours, requests]):
                raise EOFError
            with _as_socket(ours) as control:
                return Child(_received(control), ours)
        except BaseException:
            ours.close()
            raise


def _as_socket(pipe: Connection) -> socket.socket:
    channel = socket.socket(fileno=os.dup(pipe.fileno()))
    channel.setblocking(True)
    return channel


def _sockets() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for each in pair:
        each.setblocking(True)  # The user may have set a default timeout.
    return pair


def _pipe() -> tuple[Connection, Connection]:
    first, second = _sockets()
    return Connection(first.detach()), Connection(second.detach())


def send_descriptor(pipe: Connection, descriptor: int) -> None:
    with _as_socket(pipe) as channel:
        socket.send_fds(channel, [b"."], [descriptor])


def received_descriptor(pipe: Connection) -> int:
    with _as_socket(pipe) as channel:
        return _descriptor(channel)


def _received(channel: socket.socket) -> Connection:
    return Connection(_descriptor(channel))


def _descriptor(channel: socket.socket) -> int:
    _, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    if not descriptors:
        raise EOFError
    os.set_inheritable(descriptors[0], False)
    return descriptors[0]


def serve(modules: Sequence[str]) -> None:
    """The launcher's side. It ends by killing its process group, in which the workers are."""
    for each in signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP:
        signal.signal(each, signal.SIG_DFL)
    _warm_up(modules)
    requests = socket.socket(fileno=0)
    children: _Children = {}
    while True:
        for ready in wait([requests, *children]):
            if isinstance(ready, Connection):
                pid, pipe = children.pop(ready)
                os.kill(pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
                with ready, pipe, suppress(EOFError, ConnectionError):
                    ready.recv()
                    ready.send(status)
                continue
            try:
                control = _received(requests)
            except (EOFError, ConnectionError):
                os.killpg(0, signal.SIGKILL)
            with suppress(EOFError, ConnectionError):  # Whoever asked was interrupted.
                _fork(control, children, requests)


def _warm_up(modules: Sequence[str]) -> None:
    _load([*modules, "verify._language"])
    from verify._language import loads

    loads("")  # This builds the parser, which would take each worker a tenth of a second.


def _load(modules: Sequence[str]) -> None:
    if all(name in sys.modules for name in modules):
        return
    gc.disable()
    for name in modules:
        import_module(name)
    # What is imported is here to stay, and a worker that never looks at it never copies it.
    gc.freeze()
    gc.enable()


def _fork(control: Connection, children: _Children, requests: socket.socket) -> None:
    target, modules, folder = pickle.loads(zlib.decompress(control.recv_bytes()))
    _load(modules)
    ours, theirs = _pipe()
    if pid := os.fork():
        children[control] = pid, ours
        with theirs, _as_socket(control) as channel:
            socket.send_fds(channel, [b"."], [ours.fileno()])
        return
    try:
        requests.close()
        for inherited in (ours, control, *children, *(pipe for _, pipe in children.values())):
            inherited.close()
        with suppress(OSError):
            os.chdir(folder or "/")
        target(theirs)
    finally:
        os._exit(1)
