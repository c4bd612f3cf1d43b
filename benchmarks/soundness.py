"""Hold generated claims to the laws in tests/meaning/laws.py, and print each breach, made small.

    python -m benchmarks.soundness [--claims N] [--seed N] [--skip N] [--seconds N] [--jobs N]

A claim depends only on the seed and its number, so `--skip 123 --claims 1` repeats claim 123.
"""

import argparse
import re
import sys
import tempfile
import textwrap
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from math import inf
from pathlib import Path

from tests.meaning.cases import OPEN_PERCENT, Case, drawn
from tests.meaning.laws import breaches
from tests.meaning.shrinking import shrunk
from verify._check import workers
from verify._check.settings import cores

_CHECK_SECONDS, _CLAIM_SECONDS, _SHRINK_SECONDS = 0.5, 15, 4
_ATTEMPTS, _REPORT_EVERY = 120, 500

Breach = tuple[str, str]
Draw = Callable[[int], Case]


def examine(draw: Draw, index: int, folder: Path) -> tuple[list[Breach], Counter[str], float]:
    start = time.process_time()
    with tempfile.TemporaryDirectory(dir=folder) as own:
        found, counts = breaches(draw(index), Path(own), _CHECK_SECONDS)
    return found, counts, time.process_time() - start


def kind(sentence: str) -> str:
    """What the sentences for one fault tend to share: their words, less what they quote."""
    sentence = re.sub(r" «.*?»|\{.*\}|`.*?`", "", sentence)
    return re.sub(r"(about )?(?<![:\d])-?\d[\d./e-]*", "N", sentence)[:120]


def reproducer(draw: Draw, index: int, breach: Breach, folder: Path) -> str:
    (law, sentence), end = breach, time.process_time() + _SHRINK_SECONDS

    def still_breaks(case: Case) -> bool:
        nonlocal sentence
        if time.process_time() > end:
            return False
        found, _ = breaches(case, Path(own), _CHECK_SECONDS, law)
        same = [text for name, text in found if name == law and kind(text) == kind(sentence)]
        sentence = same[0] if same else sentence
        return bool(same)

    with tempfile.TemporaryDirectory(dir=folder) as own:
        case = shrunk(draw(index), still_breaks, _ATTEMPTS)
    return f"claim {index}: {sentence}\n{textwrap.indent(str(case), '    ')}"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", type=int, default=0, help="leave out the first N")
    parser.add_argument("--seconds", type=float, default=inf, help="draw no more after this long")
    parser.add_argument(
        "--open", type=int, default=OPEN_PERCENT, help="the percentage that leave something open"
    )
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--show", type=int, default=2, help="reproducers for each kind of breach")
    return parser.parse_args()


def _run(
    options: argparse.Namespace, draw: Draw, folder: Path
) -> dict[Breach, list[tuple[int, Breach]]]:
    """The breaches with the numbers of their claims, by law and kind."""
    numbers = range(options.skip, options.skip + options.claims)
    start = time.monotonic()
    in_time = takewhile(lambda _: time.monotonic() < start + options.seconds, numbers)
    tasks = (partial(examine, draw, index, folder) for index in in_time)
    found: dict[Breach, list[tuple[int, Breach]]] = defaultdict(list)
    counts: Counter[str] = Counter()
    seconds, done = 0.0, 0

    def progress() -> str:
        total, elapsed = sum(map(len, found.values())), time.monotonic() - start
        speed = f"{1000 * seconds / max(done, 1):.0f} ms of processor time a claim"
        return f"{done} claims, {total} breaches, {elapsed:.0f} s, {speed}"

    running = workers.run(tasks, timeout=_CLAIM_SECONDS, jobs=options.jobs)
    for done, (position, outcome) in enumerate(running, 1):
        if isinstance(outcome, workers.Stopped):
            print(f"claim {numbers[position]}: {outcome.reason}", flush=True)
            counts["claims given up"] += 1
        else:
            for law, sentence in outcome[0]:
                if (law, kind(sentence)) not in found:
                    print(f"claim {numbers[position]} breaks: {law}: {sentence}", flush=True)
                found[law, kind(sentence)].append((numbers[position], (law, sentence)))
            counts += outcome[1]
            seconds += outcome[2]
        if done % _REPORT_EVERY == 0:
            print(progress(), flush=True)
    print(f"\nSeed {options.seed}: {progress()}")
    print(*(f"{counts[name]:7}  {name}" for name in sorted(counts)), sep="\n", flush=True)
    return found


def main() -> int:
    options = _options()
    draw = partial(drawn, options.seed, open_percent=options.open)
    with tempfile.TemporaryDirectory() as name:
        found = _run(options, draw, Path(name))
        for (law, words), claims in sorted(found.items()):
            print(f"\n== {law}: {words}\n   in claims", *sorted(n for n, _ in claims)[:12], end="")
            print(f" ({len(claims)} in all)", flush=True)
            first = sorted(claims)[: options.show]
            tasks = [partial(reproducer, draw, *each, Path(name)) for each in first]
            for _, text in workers.run(tasks, timeout=_CLAIM_SECONDS, jobs=options.jobs):
                print(text, flush=True)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
