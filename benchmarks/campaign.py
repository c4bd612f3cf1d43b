"""The speed of the default search and of long campaigns on Theorem 4.1, and their memory."""

import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from statistics import harmonic_mean
from time import perf_counter, process_time

from benchmarks.figure import Figure
from verify._check import workers
from verify._check.campaign import campaign
from verify._check.settings import EXAMPLES, MOST_EXAMPLES, TIMEOUT, Settings
from verify._language import load
from verify._search import search

CLAIM = "theorem-4-1"
SHORT, LONG = 6_000, 60_000
SEEDS = 5


@dataclass(frozen=True)
class Usage:
    rate: float
    peak: int


def _search(seed: int, most: int) -> tuple[int, float]:
    """The models tried, and the processor's seconds."""
    claim = load(CLAIM)
    start = process_time()
    models = search(claim, seed=seed, examples=EXAMPLES, most=most).coverage.models
    return models, process_time() - start


def _searches(most: int) -> float:
    """Models a second. Each search has a new worker, which remembers nothing of another."""
    models, seconds = 0, 0.0
    for seed in range(SEEDS):
        done = workers.run_one(partial(_search, seed, most), timeout=TIMEOUT)
        if isinstance(done, workers.Stopped):
            raise RuntimeError(done.reason)
        models, seconds = models + done[0], seconds + done[1]
    return models / seconds


def _campaign(examples: int, jobs: int) -> Usage:
    """Models a second by the clock, and the peak memory of the parent plus its largest worker."""
    claim = load(CLAIM)
    start = perf_counter()
    models = campaign(claim, Settings(examples=examples, jobs=jobs)).coverage.models
    rate = models / (perf_counter() - start)
    who = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return Usage(rate, sum(resource.getrusage(each).ru_maxrss for each in who))


def measure() -> list[Figure]:
    # The baselines load scipy and sympy, which would hide the campaign's own memory.
    from benchmarks.baselines import grows_by_scipy, grows_by_sympy, rate

    # Each run has a new process, so that none gains from what another has remembered.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        default, unpaired = fresh.map(_searches, (MOST_EXAMPLES, 0))
        by_sympy, usages, baselines = rate(grows_by_sympy, 20), [], []
        # The baseline is short, so it is taken between the campaigns as the machine's speed drifts.
        for examples, jobs in (SHORT, 1), (LONG, 1), (LONG, 2):
            baselines.append(rate(grows_by_scipy, 1000))
            usages.append(fresh.submit(_campaign, examples, jobs).result())
    (short, one, two), by_scipy = usages, harmonic_mean(baselines)
    return [
        Figure(
            "default search, times the sympy baseline",
            default / by_sympy,
            150,
            True,
            f"{default:.0f} against {by_sympy:.1f} models a second; its first {EXAMPLES}, before "
            f"parts are paired up, come at {unpaired:.0f}, or {unpaired / by_sympy:.0f} times",
        ),
        Figure(
            "long campaign on one core, times the scipy baseline",
            one.rate / by_scipy,
            3,
            True,
            f"{one.rate:.0f} against {by_scipy:.0f} models a second, over {LONG:,} models",
        ),
        Figure("campaign on two cores, times one", two.rate / one.rate, 1.7, True),
        Figure(
            "campaign's peak memory, with ten times the examples",
            one.peak / short.peak,
            1.2,
            False,
            f"{SHORT:,} and {LONG:,} models",
        ),
    ]
