"""Hypothesis's engine, which proposes choices and shrinks them.

It is driven directly, since `find` can't start from a known failure, reads the constants of every
imported module and caches them on disk. Here nothing but the seed decides, and nothing is written.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from random import Random
from struct import Struct

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.internal.conjecture.data import ConjectureData, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner, RunIsComplete
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.internal.escalation import InterestingOrigin

_SCRIPT = Struct("<48H")
_SETTINGS = settings(
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _Provider(HypothesisProvider):
    def _maybe_draw_constant(self, *_: object, **__: object) -> None:
        return None


class _Spent(Exception):
    """The shrinker's budget of steps has run out."""


def scripts(random: Random) -> Iterator[list[float]]:
    """Blocks of numbers in [0, 1), each enough for one model's choices. One draw of bytes is
    several times cheaper than a draw for each choice."""
    for _ in count():
        data = ConjectureData(random=random, provider=_Provider)
        yield [x / 2**16 for x in _SCRIPT.unpack(data.draw_bytes(_SCRIPT.size, _SCRIPT.size))]


def minimise(start: Sequence[int], fails: Callable[[Sequence[int]], bool], steps: int) -> None:
    """Call `fails` on ever smaller sequences below `start`, for which it is true."""
    calls = count()
    origin = InterestingOrigin.from_exception(AssertionError())

    def test(data: ConjectureData) -> None:
        choices = [data.draw_integer(0, highest) for highest in start]
        if next(calls) > steps:
            raise _Spent
        if choices == list(start) or fails(choices):
            data.mark_interesting(origin)

    runner = ConjectureRunner(test, settings=_SETTINGS, random=Random(0), ignore_limits=True)
    runner.provider = _Provider
    with suppress(_Spent, RunIsComplete):
        first = runner.cached_test_function(start)
        runner.shrink(first, lambda data: data.status is Status.INTERESTING)  # type: ignore[arg-type]
