import os
import pkgutil
import select
import signal
import subprocess
import sys
import threading
from functools import partial
from importlib import import_module

import pytest

import verify
from verify._check import launcher, workers
from verify._check.workers import Stopped
from verify._core import interning
from verify._core.terms import Var


def stuck_in_c():
    return 9**9**9**9


def greedy():
    return bytearray(2 * workers.MEMORY)


def outcomes(*tasks, timeout=60):
    return [found for _, found in sorted(workers.run(tasks, timeout=timeout, jobs=2))]


def test_a_stuck_task_is_killed_and_the_others_go_on():
    stopped, *rest = outcomes(stuck_in_c, *(partial(abs, -n) for n in range(5)), timeout=2)
    assert stopped.timed_out
    assert rest == [0, 1, 2, 3, 4]


def test_a_worker_that_dies_loses_only_its_task():
    died, fine = outcomes(partial(os._exit, 9), partial(abs, -1))
    assert (type(died), fine) == (Stopped, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped only on Linux")
def test_memory_is_capped():
    assert outcomes(greedy) == [Stopped("it ran out of memory")]


def test_a_tasks_own_error_is_raised():
    with pytest.raises(ZeroDivisionError):
        outcomes(partial(divmod, 1, 0))


def test_a_routine_keeps_its_worker_and_hears_of_each_tasks_end():
    def routine():
        first, second = (yield os.getpid), (yield os.getpid)
        try:
            yield partial(divmod, 1, 0)
        except ZeroDivisionError:
            return first == second, type((yield partial(os._exit, 9))), (yield partial(abs, -1))

    def idle():
        yield from ()
        return "at once"

    found = dict(workers.run_routines([idle(), routine(), idle()], timeout=60, jobs=2))
    assert found == {0: "at once", 1: (True, Stopped, 1), 2: "at once"}


def test_a_lock_that_another_thread_holds_does_not_reach_a_worker():
    held, release = threading.Event(), threading.Event()

    def hold():
        with interning._MAKING:
            held.set()
            release.wait()

    (thread := threading.Thread(target=hold)).start()
    held.wait()
    try:
        assert outcomes(lambda: Var("x").name, timeout=30) == ["x"]
    finally:
        release.set()
        thread.join()


def test_a_killed_launcher_is_replaced():
    [before] = outcomes(os.getppid)
    os.kill(before, signal.SIGKILL)
    [after] = outcomes(os.getppid)
    assert after not in (before, os.getpid())


def test_a_launcher_that_cannot_start_is_an_error(monkeypatch):
    launcher.stop()
    monkeypatch.setattr(launcher, "_PROGRAM", "pass")
    with pytest.raises(RuntimeError, match="no worker process can be started"):
        outcomes(os.getpid)


def test_a_worker_is_in_the_folder_that_the_program_is_in_now(tmp_path, monkeypatch):
    outcomes(os.getcwd)
    monkeypatch.chdir(tmp_path)
    assert outcomes(os.getcwd) == [os.getcwd()]


@pytest.mark.parametrize("way", ["start", "split_off"])
def test_no_worker_outlives_a_program_that_is_killed(way):
    program = (
        f"import os, time; from verify._check import launcher, workers; launcher.{way}()\n"
        "workers.run_one(lambda: (os.write(2, b'working'), time.sleep(600)), timeout=600)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as running:
        assert running.stderr.read(7) == b"working"
        running.kill()
        # The pipe ends once the launcher and the worker, which both hold it, are gone.
        assert select.select([running.stderr], [], [], 120)[0]
        assert running.stderr.read() == b""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_launcher_has_one_thread_with_every_engine_imported():
    for module in pkgutil.walk_packages(verify.__path__, "verify."):
        if module.name.startswith(launcher._ENGINES):
            import_module(module.name)
    [pid] = outcomes(os.getppid)
    assert os.listdir(f"/proc/{pid}/task") == [str(pid)]
