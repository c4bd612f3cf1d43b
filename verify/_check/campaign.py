"""A long search, run as shards on every core or on a Dask cluster.

Shards are counted strictly in order, so the result doesn't depend on how the work was split.
"""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import count

from verify._check import workers
from verify._check.settings import Settings
from verify._check.workers import Stopped
from verify._core.claim import Claim
from verify._core.evidence import Counterexample
from verify._core.model import Model
from verify._search import Findings
from verify._search.fingerprints import BloomFilter
from verify._search.shards import SHARD, Shard, shard
from verify._search.tally import Tally

_TRIES = 3


class CampaignInterrupted(KeyboardInterrupt):
    """Ctrl-C during a campaign, with what had been done by then."""

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self.findings = findings


def campaign(
    claim: Claim, settings: Settings, progress: Callable[[int], None] | None = None
) -> Findings:
    """Like `search`, for many models. The time limit applies to each shard."""
    tally = Tally(claim, BloomFilter())
    example: Model | None = None
    found: Counterexample | None = None
    try:
        with closing(_shards(partial(shard, claim, settings.seed), settings)) as shards:
            for done in shards:
                if isinstance(done, Stopped):
                    return Findings(None, example, tally.coverage(), done.reason)
                example, found = example or done.example, done.counterexample
                before = tally.models
                tally.drawn += done.drawn
                for trial in done.trials:
                    if tally.models < settings.models:
                        tally.add(trial)
                if progress:
                    progress(tally.models)
                exhausted = (tally.models - before) * 100 < SHARD
                if found or tally.models >= settings.models or exhausted:
                    break
    except KeyboardInterrupt:
        raise CampaignInterrupted(
            Findings(None, example, tally.coverage(), "it was interrupted")
        ) from None
    return Findings(found, example, tally.coverage())


def _shards(
    task: Callable[[int], Shard], settings: Settings
) -> Generator[Shard | Stopped, None, None]:
    if settings.scheduler is None:
        return _on_cores(task, settings)
    from verify._check.cluster import on_cluster

    limited = partial(_in_a_worker, task, settings.timeout)
    return on_cluster(limited, settings.scheduler, settings.timeout)


def _in_a_worker(task: Callable[[int], Shard], timeout: float, index: int) -> Shard | Stopped:
    """Dask runs this in a thread, which nothing could stop, so the shard gets a process."""
    for _ in range(1 + _TRIES):
        result = workers.run_one(partial(task, index), timeout=timeout)
        if not isinstance(result, Stopped) or result.timed_out:
            break
    return result


def _on_cores(
    task: Callable[[int], Shard], settings: Settings
) -> Generator[Shard | Stopped, None, None]:
    """Shards 0, 1, 2 and on. One whose worker died is run again."""
    again: deque[int] = deque()
    running: dict[int, int] = {}
    deaths: Counter[int] = Counter()
    finished: dict[int, Shard | Stopped] = {}

    def tasks() -> Iterator[Callable[[], Shard]]:
        fresh = count()
        for position in count():
            running[position] = again.popleft() if again else next(fresh)
            yield partial(task, running[position])

    due = 0
    results = workers.run(tasks(), timeout=settings.timeout, jobs=settings.jobs)
    with closing(results):
        for position, result in results:
            index = running.pop(position)
            if isinstance(result, Stopped) and not result.timed_out and deaths[index] < _TRIES:
                deaths[index] += 1
                again.append(index)
            else:
                finished[index] = result
            while due in finished:
                yield finished.pop(due)
                due += 1
