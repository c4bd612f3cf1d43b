"""How long checking the whole library takes on two cores, against importing sympy."""

from benchmarks.figure import Figure
from benchmarks.startup import importing_sympy, seconds
from verify._core import library


def measure() -> list[Figure]:
    unit, taken = importing_sympy(), seconds("-m", "verify", "check", "--jobs", "2", runs=1)
    note = f"{len(library.entries())} claims in {taken:.1f} s against {unit:.3f} s"
    return [
        Figure(
            "the whole library on two cores, in imports of sympy", taken / unit, 150, False, note
        )
    ]
