"""How long the commands that need no engine take, against importing sympy."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.figure import Figure


def seconds(*arguments: str, runs: int = 9) -> float:
    """The median time of a fresh Python process with these arguments."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def importing_sympy() -> float:
    return seconds("-c", "import sympy")


def measure() -> list[Figure]:
    unit = importing_sympy()
    return [
        Figure(
            f"verify {word}, in imports of sympy",
            taken / unit,
            1,
            False,
            f"{taken:.3f} s against {unit:.3f} s",
        )
        for word in ("--help", "list")
        for taken in [seconds("-m", "verify", word)]
    ]
