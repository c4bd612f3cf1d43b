"""Carrying a model that was drawn on [0, 1] over to a claim's own span.

A rising map keeps every order between laws and every condition on a cost. On an unbounded span
there are two. One fills a window, and leaves the rest empty and free to cross. The other reaches
every score, and so gives laws of full support with heavy tails, and costs that never stop rising.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import isinf

from verify._core.build import (
    ONE,
    ZERO,
    L,
    T,
    add,
    all_of,
    choose,
    compare,
    div,
    mul,
    neg,
    num,
    power,
    sub,
)
from verify._core.laws import Atom, Beta, Density, Shape, Uniform
from verify._core.model import UNIT_SPAN, Span
from verify._core.terms import Call, Div, Max, Min, Num, Term
from verify._core.tree import substitute
from verify._search.genes import SIZE, Draw, Genome

_TWO = num(2)
_SPREADS = {"over a window": 1.0, "over the whole span": 1.0}
# Where an atom at 1 goes if that end is infinite.
_FAR = Fraction(15, 16)


@dataclass(frozen=True)
class Scale:
    """A window is `reach` times as far from the span's finite end, or from 0, as the usual one."""

    span: Span = UNIT_SPAN
    is_whole: bool = False
    reach: Fraction = Fraction(1)

    @property
    def _window(self) -> tuple[Fraction, Fraction]:
        anchor = next((x for x in self.span if isinstance(x, Fraction)), Fraction(0))
        low, high = (anchor + self.reach * (x - anchor) for x in self.span.window)
        return low, high

    def unit(self, x: Term) -> Term:
        """Where a score lies in [0, 1]. On an unbounded span it is one node, and bounded."""
        if self.is_whole:
            below, _, whole = self._odds(x)
            return Div(below, whole)
        low, high = self._window
        place = div(sub(x, Num(low)), Num(high - low))
        return place if self.span.is_bounded else Min(Max(place, ZERO), ONE)

    def _odds(self, x: Term) -> tuple[Term, Term, Term]:
        """The parts of an unbounded span below and above a score, and their sum."""
        (lo, hi), size = self.span.ends, Call("abs", x)
        if isinstance(lo, Num):
            return sub(x, lo), ONE, add(ONE, sub(x, lo))
        if isinstance(hi, Num):
            return ONE, sub(hi, x), add(ONE, sub(hi, x))
        return add(ONE, size, x), add(ONE, size, neg(x)), add(_TWO, mul(_TWO, size))

    def cost(self, formula: Term) -> Term:
        return substitute(formula, {x.name: self.unit(x) for x in (L, T)})

    @property
    def loses_its_top(self) -> bool:
        """Whether no score lies at 1."""
        return self.is_whole and isinf(self.span.hi)

    def score(self, u: Term) -> Term:
        """The inverse of `unit`."""
        (low, high), (lo, hi) = self._window, self.span.ends
        if not self.is_whole:
            return add(Num(low), mul(Num(high - low), u))
        if isinstance(lo, Num):
            return add(lo, div(u, sub(ONE, u)))
        if isinstance(hi, Num):
            return sub(hi, div(sub(ONE, u), u))
        side = sub(mul(_TWO, u), ONE)
        return choose(
            compare("<", side, ZERO), div(side, add(ONE, side)), div(side, sub(ONE, side))
        )

    def shape(self, lower: Fraction, upper: Fraction, p: int, q: int) -> Shape:
        """The image of an atom, of a uniform law, or of Beta(p, q)."""
        if lower == upper:
            return Atom(self.score(Num(_FAR if self.loses_its_top and upper == 1 else upper)))
        start, stop = self.score(Num(lower)), self.score(Num(upper))
        if p == q == 1 and not self.is_whole:
            return Uniform(start, stop)
        if self.span.is_bounded:
            return Beta(num(p), num(q))
        if self.is_whole:
            inside = [(start, L)] * (lower > 0) + [(L, stop)] * (upper < 1)
            below, above, whole = self._odds(L)
            bottom = power(whole, num(p + q))
        else:
            below = div(sub(L, start), sub(stop, start))
            inside, above, bottom = [(start, L), (L, stop)], sub(ONE, below), ONE
        powers = (power(x, num(n)) for x, n in ((below, p - 1), (above, q - 1)) if n and x != ONE)
        test = all_of(compare("<", *pair) for pair in inside)
        return Density(choose(test, div(mul(*powers), bottom), ZERO))


def scales(span: Span) -> list[Scale]:
    return [Scale(span)] if span.is_bounded else [Scale(span), Scale(span, is_whole=True)]


def spreads(span: Span) -> list[Genome]:
    """The choices that give each of the span's scales."""
    return [{}] if span.is_bounded else [{"spread": each} for each in _SPREADS]


def draw_scale(draw: Draw, span: Span, *, any_reach: bool = False) -> Scale:
    if span.is_bounded:
        return Scale(span)
    if draw.pick("spread", _SPREADS) != "over a window":
        return Scale(span, is_whole=True)
    return Scale(span, reach=draw.number("reach", SIZE) if any_reach else Fraction(1))
