"""How long the whole library takes on two cores: to check, and to report on."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figure import Figure
from benchmarks.startup import importing_sympy, seconds
from verify._core import library


def measure() -> list[Figure]:
    unit, taken = importing_sympy(), seconds("-m", "verify", "check", "--jobs", "2", runs=1)
    with TemporaryDirectory() as folder:
        out = Path(folder, "report.html")
        report = seconds("-m", "verify", "report", "--jobs", "2", "--out", str(out), runs=1)
        written = f"{report:.0f} s, for {out.stat().st_size / 1e6:.1f} MB of HTML"
    note = f"{len(library.entries())} claims in {taken:.1f} s against {unit:.3f} s"
    return [
        Figure("the whole library, in imports of sympy", taken / unit, 150, False, note),
        Figure("its report, times as long as checking it", report / taken, 5, False, written),
    ]
