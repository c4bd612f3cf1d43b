"""Whole commands on a table of 100,000 distinct scores, beside the same on 10,000."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.figure import Figure
from verify._check.settings import TIMEOUT

FEW, MANY = 10_000, 100_000
COSTS = {"linear": "4*(t - l)", "quadratic": "8*(t - l)^2", "square-root": "2*sqrt(t - l)"}
COMMANDS = {
    "check theorem-3-1": ["check", "theorem-3-1", "--model", "model.toml"],
    "check theorem-4-1": ["check", "theorem-4-1", "--model", "model.toml"],
    "argmax": ["eval", "model.toml", "argmax(lo <= t <= hi: U(t))"],
    "plot": ["plot", "model.toml", "--out", "plot.svg"],
    "report": ["report", "theorem-3-1", "theorem-4-1", "--model", "model.toml", "--out", "r.html"],
}


@dataclass(frozen=True)
class Usage:
    """The processor's seconds and the peak bytes are those of the command and all its workers."""

    clock: float
    seconds: float
    peak: int


def _write(path: Path, rows: int) -> None:
    """One row a person, with a model's score to 17 digits and a label drawn from it."""
    draw = np.random.default_rng(0)
    group = draw.choice(["north", "south"], rows)
    score = np.where(group == "north", draw.beta(3, 2, rows), draw.beta(2, 3, rows))
    table = pd.DataFrame({"score": score, "label": draw.random(rows) < score, "group": group})
    table.to_csv(path, index=False)


def _run(words: list[str], folder: str) -> Usage:
    start, seconds, peak = time.perf_counter(), dict[int, float](), 0
    command = [sys.executable, "-m", "verify", *words]
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.05)
    said = process.communicate()[1].decode()
    # A verdict may be unexpected on noisy data, but none may be unknown.
    if process.returncode not in (0, 1) or "Traceback" in said:
        raise RuntimeError(f"verify {' '.join(words)} exited with {process.returncode}: {said}")
    return Usage(time.perf_counter() - start, sum(seconds.values()), peak)


def measure() -> list[Figure]:
    figures, longest = [], 0.0
    with TemporaryDirectory() as folder:
        for rows in (FEW, MANY):
            _write(Path(folder, f"{rows}.csv"), rows)
        for (name, words), (kind, cost) in product(COMMANDS.items(), COSTS.items()):
            usages = []
            for rows in (FEW, MANY):
                keys = f'data = "{rows}.csv"\ncost = "{cost}"\na.name = "north"\nb.name = "south"\n'
                Path(folder, "model.toml").write_text(keys)
                usages.append(_run(words, folder))
            few, many = usages
            longest, what = max(longest, many.clock), f"{name}, {kind} cost, ten times the scores"
            times = f"{many.seconds:.1f} s against {few.seconds:.1f} s"
            sizes = f"{many.peak / 1e6:.0f} MB against {few.peak / 1e6:.0f} MB"
            figures += [
                Figure(f"time of {what}", many.seconds / few.seconds, 15, False, times),
                Figure(f"memory of {what}", many.peak / few.peak, 10, False, sizes),
            ]
    note = f"{longest:.0f} s by the clock, against {TIMEOUT:.0f} s"
    return [
        *figures,
        Figure("the slowest command / the time limit", longest / TIMEOUT, 1, False, note),
    ]
