"""Generating and shrinking with Hypothesis, through its public interface.

Nothing but the seed decides what comes out, and nothing is written to disk.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.database import InMemoryExampleDatabase

from verify._search.genes import Draw
from verify._search.sampler import ChoiceSampler

_T = TypeVar("_T")
_QUANTILES = 1024
_QUANTILE = st.integers(0, _QUANTILES - 1)
# Enough for a model with a few hundred choices.
_BYTES = 1024
_SETTINGS = settings(
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.reuse, Phase.shrink],
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _StillFails(Exception):
    pass


@st.composite
def strategy(draw: st.DrawFn, make: Callable[[Draw], _T], sampler: ChoiceSampler) -> _T:
    """What a generator makes when Hypothesis places each choice among its weighted options. The
    plainest option comes first, so that is what it shrinks to."""
    with sampler.quantiles_from(lambda: draw(_QUANTILE) / _QUANTILES):
        return make(Draw({}, sampler))


def examples(source: st.SearchStrategy[_T], random: Random) -> Iterator[_T]:
    """An endless run of the strategy's examples, from seeded bytes."""
    found: list[_T] = []

    @_SETTINGS
    @given(source)
    def keep(example: _T) -> None:
        found.append(example)

    feed = keep.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    while True:
        feed(random.randbytes(_BYTES))
        if found:
            yield found.pop()


def minimise(start: Sequence[int], fails: Callable[[Sequence[int]], bool], steps: int) -> None:
    """Call `fails` on up to `steps` ever smaller sequences below `start`, for which it is true."""
    outcomes = {tuple(start): True}
    # Each range fills whole bits, so that bytes with every bit set give `start` itself.
    ranges = (st.integers(0, 2 ** top.bit_length() - 1) for top in start)

    @settings(_SETTINGS, database=InMemoryExampleDatabase())
    @seed(0)
    @given(st.tuples(*ranges))
    def holds(drawn: tuple[int, ...]) -> None:
        choices = tuple(map(min, drawn, start))
        if choices not in outcomes and len(outcomes) <= steps:
            outcomes[choices] = fails(choices)
        if outcomes.get(choices):
            raise _StillFails

    with suppress(_StillFails):
        holds.hypothesis.fuzz_one_input(b"\xff" * _BYTES)  # type: ignore[attr-defined]
    with suppress(_StillFails):
        holds()
