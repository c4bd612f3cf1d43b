"""The API works in any program: in a pool, beside threads, and with no `__main__` guard."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import verify

SCRIPT = """
import multiprocessing, os, verify

def burden(k):
    model = verify.Model(cost=f"{k}*(t - l)", population="Uniform(0, 1)")
    return str(verify.evaluate(model, "B(1)"))

print(burden(3), flush=True)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map(burden, [6, 9]))
os.fork = None
print(burden(12))
"""


def test_a_script_with_no_guard_runs_once_is_never_forked_and_may_use_a_pool(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert (done.stdout.split(), done.stderr) == (["1", "2", "3", "4"], "")


def test_threads_each_get_their_own_answer():
    def burden(k):
        model = verify.Model(cost=f"{3 * k}*(t - l)", population="Uniform(0, 1)")
        return float(verify.evaluate(model, "B(1)"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(burden, range(1, 41))) == list(range(1, 41))
