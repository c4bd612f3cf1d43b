"""`verify bound` on generated problems, against a linear program in floats that shares no code
with it."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from benchmarks.figure import Figure
from benchmarks.startup import importing_sympy

Vector: TypeAlias = NDArray[np.float64]

TOLERANCE = 1e-6
_PROBLEMS, _POINTS = 200, 200
_GRID = np.arange(1, _POINTS + 1) / _POINTS
_COSTS: dict[str, Callable[[Vector], Vector]] = {
    "t - l": lambda d: d,
    "(t - l)^2": lambda d: d**2,
    "(t - l)^3": lambda d: d**3,
    "2*(t - l) + (t - l)^2": lambda d: 2 * d + d**2,
    "min(t - l, 1/4)": lambda d: np.minimum(d, 1 / 4),
    "t - l + 1/2": lambda d: d + 1 / 2,
}


@dataclass(frozen=True)
class Problem:
    """A claim file and an expression, and the same as rows over the masses that each group's
    positives put on the grid."""

    file: str
    expression: str
    objective: Vector
    equations: list[tuple[Vector, float]]
    ceilings: list[tuple[Vector, float]]

    def on_the_grid(self, side: int) -> float:
        """The least (`side` -1) or greatest (1) value over the laws on the grid."""
        equations, values = zip(*self.equations, strict=True)
        ceilings, limits = zip(*self.ceilings, (0 * self.objective, 0.0), strict=True)
        solved = linprog(-side * self.objective, ceilings, limits, equations, values)
        assert solved.success, solved.message
        return -side * float(solved.fun)

    def excess(self, answer: dict[str, Any]) -> float:
        """How far the grid's laws pass the proved ends in the command's JSON."""
        return max(
            side * (self.on_the_grid(side) - float(answer[end]["proved"].replace("oo", "inf")))
            for end, side in (("least", -1), ("greatest", 1))
        )


def problems(seed: int, count: int) -> Iterator[Problem]:
    return (_problem(Random(f"{seed} {index}")) for index in range(count))


def _problem(random: Random) -> Problem:
    """Its figures are those of laws with four atoms, so some model meets them."""
    groups = random.choice([[""], ["_a", "_b"]])
    atoms = {g: [Fraction(x, 10) for x in random.sample(range(1, 11), 4)] for g in groups}

    def row(group: str, values: Vector) -> Vector:
        return np.concatenate([values * (each == group) for each in groups])

    def up_to(x: Fraction) -> Vector:
        return np.where(float(x) + 1e-12 >= _GRID, 1.0, 0.0)

    def share(group: str, x: Fraction) -> Fraction:
        return Fraction(sum(each <= x for each in atoms[group]), 4)

    stated, ceilings = list[str](), list[tuple[Vector, float]]()
    equations = [(row(g, np.ones(_POINTS)), 1.0) for g in groups]
    for g in groups:
        for power in range(1, random.randint(0, 2) + 1):
            moment = mean(x**power for x in atoms[g])
            stated.append(f"E_pos{g}(l^{power}) == {moment}")
            equations.append((row(g, _GRID**power), float(moment)))
        for x in (Fraction(k, 10) for k in random.sample(range(2, 10), random.randint(0, 2))):
            relation = random.choice(["==", "<="])
            stated.append(f"F{g}({x}) {relation} {share(g, x)}")
            rows = equations if relation == "==" else ceilings
            rows.append((row(g, up_to(x)), float(share(g, x))))
    if groups[1:] and random.random() < 1 / 3:
        most = max(abs(share("_b", x) - share("_a", x)) for x in atoms["_a"] + atoms["_b"])
        stated.append(f"forall 0 <= x <= 1: abs(F_b(x) - F_a(x)) <= {most}")
        for below in (up_to(Fraction(k, _POINTS)) for k in range(1, _POINTS)):
            ceilings += [(s * (row("_b", below) - row("_a", below)), float(most)) for s in (1, -1)]

    cost, t = random.choice(list(_COSTS)), Fraction(random.randint(3, 10), 10)
    paid = np.where(float(t) - 1e-12 > _GRID, _COSTS[cost](float(t) - _GRID), 0.0)
    objective = row("_b", paid) - row("_a", paid) if groups[1:] else paid
    lines = [f'cost = "{cost}"', "[assume]", *(f'a{i} = "{x}"' for i, x in enumerate(stated))]
    expression = f"{'G' if groups[1:] else 'B'}({t})"
    return Problem("\n".join(lines) + "\n", expression, objective, equations, ceilings)


def _run(problem: Problem) -> tuple[float, bool, float]:
    """The excess, whether both ends are sharp, and the whole command's seconds."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "problem.toml")).write_text(problem.file, encoding="utf-8")
        command = [sys.executable, "-m", "verify", "bound", str(path), problem.expression, "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
    assert done.returncode in (0, 3), f"{problem.file}{problem.expression}\n{done.stderr}"
    return problem.excess(json.loads(done.stdout)), done.returncode == 0, seconds


def measure() -> list[Figure]:
    unit = importing_sympy()
    excess, sharp, seconds = zip(*map(_run, problems(1, _PROBLEMS)), strict=True)
    passed = sum(each > TOLERANCE for each in excess)
    taken = f"{median(seconds):.2f} s against {unit:.3f} s; the slowest took {max(seconds):.0f} s"
    return [
        Figure("problems whose proved bound the grid passes", passed, 0, False, f"of {_PROBLEMS}"),
        Figure("share with both ends sharp", mean(sharp), 0.9),
        Figure("median time, in imports of sympy", median(seconds) / unit, 10, False, taken),
    ]
