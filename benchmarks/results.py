"""How many published results are settled, of a batch that was written without sight of the engine.

    python -m benchmarks.results [BATCH] [NAME...]

prints a line for each claim of a batch, which by default is `results.toml` in this folder.
"""

import json
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from benchmarks.figure import Figure
from benchmarks.startup import importing_sympy
from verify._check.settings import TIMEOUT

BATCH = Path(__file__).with_name("results.toml")


@dataclass(frozen=True)
class Outcome:
    name: str
    is_true: bool
    verdict: str
    seconds: float
    has_nothing: bool

    @property
    def is_wrong(self) -> bool:
        return self.verdict in (("refuted", "vacuous") if self.is_true else ("proved", "vacuous"))


def cases(batch: Path) -> list[dict[str, str]]:
    return list(tomllib.loads(batch.read_text(encoding="utf-8"))["case"])


def outcomes(batch: Path, names: Sequence[str] = ()) -> Iterator[Outcome]:
    """Each claim gets a command of its own, so its time includes the start-up."""
    with tempfile.TemporaryDirectory() as folder:
        for case in (each for each in cases(batch) if not names or each["name"] in names):
            path = Path(folder, f"{case['name']}.toml")
            path.write_text(case["file"], encoding="utf-8")
            start = time.perf_counter()
            command = [sys.executable, "-m", "verify", "check", "--json", str(path)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            taken = time.perf_counter() - start
            found = json.loads(done.stdout)["claims"][0]
            is_idle = found["verdict"] == "unknown" and not found["examples"] and taken >= TIMEOUT
            yield Outcome(case["name"], case["truth"] == "holds", found["verdict"], taken, is_idle)


def figures(found: Sequence[Outcome], unit: float) -> list[Figure]:
    proved = [each.verdict == "proved" for each in found if each.is_true]
    refuted = [each.verdict == "refuted" for each in found if not each.is_true]
    usual = median(each.seconds for each in found)
    return [
        Figure("true claims proved", mean(proved), 0.8, note=f"{sum(proved)} of {len(proved)}"),
        Figure("false ones refuted", mean(refuted), 0.95, note=f"{sum(refuted)} of {len(refuted)}"),
        Figure("verdicts against the label", sum(each.is_wrong for each in found), 0, False),
        Figure("median time, in imports of sympy", usual / unit, 10, False, f"{usual:.1f} s"),
        Figure("at the time limit with no model", sum(x.has_nothing for x in found), 0, False),
    ]


def measure() -> list[Figure]:
    return figures(list(outcomes(BATCH)), importing_sympy())


if __name__ == "__main__":
    for each in outcomes(Path(sys.argv[1]) if sys.argv[1:] else BATCH, sys.argv[2:]):
        label = "true" if each.is_true else "false"
        print(f"{each.verdict:8} {label:6} {each.seconds:5.1f} s  {each.name}", flush=True)
