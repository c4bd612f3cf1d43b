"""Run the benchmarks one after another, and print each figure beside its target."""

import argparse
import sys
from importlib import import_module

BENCHMARKS = (
    "startup",
    "library",
    "deciding",
    "burdens",
    "campaign",
    "tables",
    "scale",
    "power",
    "results",
    "proofs",
    "bounds",
)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    chosen = parser.parse_args().only or BENCHMARKS
    if unknown := [name for name in chosen if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark called {unknown[0]}")
    missed = 0
    for name in chosen:
        for figure in import_module(f"benchmarks.{name}").measure():
            missed += not figure.met
            mark, target = "", "no target"
            if figure.target is not None:
                mark = "met" if figure.met else "MISSED"
                target = f"{'at least' if figure.at_least else 'at most'} {figure.target:g}"
            print(f"{mark:6} {figure.value:9.4g}  {target:15} {figure.name}", flush=True)
            if figure.note:
                print(f"{'':34}{figure.note}", flush=True)
    return 1 if missed else 0


sys.exit(main())
