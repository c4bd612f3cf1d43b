"""The bounded parts of a span, or of a law's support, to which floats keep."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from random import Random

from verify._core.build import ONE, ZERO, add, div, is_infinite, mul, num, sub
from verify._core.laws import Ends, Exponential, Logistic, Normal, WithDensity
from verify._core.model import Span
from verify._core.terms import Max, Min, Num, Term

_REACHES = 1, 1, 2, 8


@dataclass(frozen=True)
class Window:
    span: Span
    lo: Fraction
    hi: Fraction

    @staticmethod
    def on(span: Span, numbers: Sequence[Fraction], random: Random) -> Window:
        """The whole of a bounded span. In any other, it takes in some of a claim's numbers."""
        lo, hi = span.window
        if not span.is_bounded:
            inside = [abs(x) for x in numbers if span.lo <= x <= span.hi and abs(x) < 10**9]
            reach = random.choice(_REACHES) * max(2, ceil(2 * random.choice(inside or [lo])))
            lo = lo if lo == span.lo else min(lo, Fraction(-reach))
            hi = hi if hi == span.hi else max(hi, Fraction(reach))
        return Window(span, lo, hi)

    @property
    def width(self) -> Fraction:
        return self.hi - self.lo

    @property
    def size(self) -> Fraction:
        """How large its scores are, and at least 1."""
        return max(Fraction(1), -self.lo, self.hi)

    def at(self, share: Fraction) -> Fraction:
        return self.lo + share * self.width

    def share(self, x: Fraction) -> Fraction:
        return (x - self.lo) / self.width

    def unit(self, x: Term) -> Term:
        """The share as a term, which stays within [0, 1] on the whole span."""
        share = div(sub(x, Num(self.lo)), Num(self.width))
        return share if self.span.is_bounded else Min(Max(share, ZERO), ONE)

    def has_people_at(self, x: Fraction) -> bool:
        return self.span.lo < x <= self.span.hi


def bulk(shape: WithDensity, span: Ends) -> Ends:
    """The support, cut on an unbounded side where next to no mass is left, if that is known."""
    lower, upper = shape.support(span)
    match shape:
        case Normal(centre, spread) | Logistic(centre, spread):
            reach = mul(num(5 if isinstance(shape, Normal) else 12), spread)
            start = sub(Min(centre, upper), reach) if is_infinite(lower) else lower
            return start, add(Max(centre, lower), reach) if is_infinite(upper) else upper
        case Exponential(rate) if is_infinite(upper):
            return lower, add(lower, div(num(12), rate))
    return lower, upper
