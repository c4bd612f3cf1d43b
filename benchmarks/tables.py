"""Reading a million rows exactly, beside pandas reading them as floats and grouping them."""

import time
import tracemalloc
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.figure import Figure
from verify._language.tables import read

ROWS = 1_000_000
GROUPS = ("north", "south")
KINDS = {
    "credit scores": "whole scores from 300 to 850",
    "weighted rows": "scores and weights to 4 and 2 places",
    "model outputs": "every score distinct, to 17 digits",
}


def _write(path: Path, kind: str, rows: int) -> Path:
    draw = np.random.default_rng(0)
    chance = draw.random(rows)
    table = pd.DataFrame(
        {
            "score": chance,
            "label": (draw.random(rows) < chance) * 1,
            "group": draw.choice(GROUPS, rows),
        }
    )
    if kind == "credit scores":
        table["score"] = 300 + (551 * chance).astype(int)
    if kind == "weighted rows":
        table = table.assign(score=chance.round(4), weight=draw.uniform(1, 100, rows).round(2))
    table.to_csv(path, index=False)
    return path


def _with_pandas(path: Path) -> object:
    table = pd.read_csv(path)
    if "weight" not in table:
        return table.groupby(["group", "score"])["label"].agg(["sum", "size"])
    table["label"] *= table["weight"]
    return table.groupby(["group", "score"]).sum()


def _exactly(path: Path) -> object:
    return read(path, groups=dict(zip("ab", GROUPS, strict=True))).best_threshold(
        "", Fraction(1), Fraction(1)
    )


def _seconds(*runs: tuple[Callable[[Path], object], Path]) -> list[float]:
    """Each run's best of three. They take turns, so that a change in the load reaches them all."""

    def once(work: Callable[[Path], object], path: Path) -> float:
        start = time.process_time()
        work(path)
        return time.process_time() - start

    rounds = [[once(*run) for run in runs] for _ in range(3)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _peak_bytes(path: Path) -> int:
    tracemalloc.start()
    try:
        _exactly(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measure() -> list[Figure]:
    figures = []
    with TemporaryDirectory() as folder:
        for kind, scores in KINDS.items():
            whole = _write(Path(folder, "whole.csv"), kind, ROWS)
            ours, theirs = _seconds((_exactly, whole), (_with_pandas, whole))
            note = f"{scores}: {ours:.2f} s against {theirs:.2f} s"
            figures.append(
                Figure(f"a million rows of {kind} / pandas", ours / theirs, 3, False, note)
            )
        # The last kind is the one whose result grows with the file.
        quarter = _write(Path(folder, "quarter.csv"), kind, ROWS // 4)
        long, short = _seconds((_exactly, whole), (_exactly, quarter))
        growth = {
            "time": long / short,
            "memory": _peak_bytes(whole) / _peak_bytes(quarter),
        }
    note = f"{kind}, {ROWS:,} rows against {ROWS // 4:,}; linear growth gives 1"
    return figures + [
        Figure(f"{what} for each row, at four times the rows", ratio / 4, 1.5, False, note)
        for what, ratio in growth.items()
    ]
