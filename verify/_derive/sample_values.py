"""Sample values for the variables and parameters of a derivation, the same ones in every run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import isinf
from random import Random
from typing import TypeAlias

from verify import _evaluate
from verify._core.build import all_of, conjuncts, num
from verify._core.evidence import Interval, Undecided
from verify._core.tree import free
from verify._derive.symbols import Symbols
from verify._symbolic.constants import NO_MODEL

Point: TypeAlias = Mapping[str, Fraction]
"""A value for each variable and each open parameter."""

_DRAWS = 40
# A prime, so that no sample lands on an atom or a kink, which the provisos rule out.
_GRID = 1009


def sample_points(symbols: Symbols) -> Iterator[Point]:
    """Parameters in their ranges, and variables in the span."""
    claim, random = symbols.claim, Random(0)
    variables = sorted(free(symbols.term) - set(claim.parameters))
    lo, hi = claim.model.span.window
    for _ in range(_DRAWS if variables or claim.open_parameters else 1):
        at = {name: lo + (hi - lo) * _share(random) for name in variables}
        for name in claim.open_parameters:
            if not (ranges := _ranges(name, at, symbols)):
                break
            at[name] = _inside(random.choice(ranges), random)
        else:
            yield at


def _ranges(name: str, at: Point, symbols: Symbols) -> Sequence[Interval]:
    """The values that a parameter may take, given those that have been chosen."""
    values = {**symbols.claim.model.values, **{x: num(value) for x, value in at.items()}}
    model = replace(NO_MODEL, values=values)
    known = (each for each in conjuncts(symbols.claim.ranges) if free(each) <= {name, *values})
    found = _evaluate.where(all_of(known), name, model)
    return () if isinstance(found, Undecided) else found


def _inside(interval: Interval, random: Random) -> Fraction:
    lower, upper = interval.lower.upper, interval.upper.lower
    reach = random.choice([1, 4, 16])
    if isinf(lower):
        lower = (reach if isinf(upper) else upper) - 2 * reach
    if isinf(upper):
        upper = lower + reach
    return Fraction(lower) + (Fraction(upper) - Fraction(lower)) * _share(random)


def _share(random: Random) -> Fraction:
    return Fraction(random.randrange(1, _GRID), _GRID)
