import os
import sys
from functools import partial

import pytest

from verify._check import workers
from verify._check.workers import Stopped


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
