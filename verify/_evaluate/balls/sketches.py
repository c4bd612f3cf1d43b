"""A term's formulas along the span, kept so that a plot can read many floats from them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import nan
from typing import Any

from flint import arb, ctx

from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Term
from verify._evaluate.balls.budget import allowing
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import Form, Symbol, to_fmpq
from verify._evaluate.balls.limits import Quantity
from verify._evaluate.balls.points import enclosed
from verify._evaluate.balls.scope import Scope
from verify._semantics.budget import GaveUp

_STEPS, _STEPS_A_POINT = 2_000_000, 20_000
_BITS = 22


@dataclass(frozen=True)
class Sketch:
    """`pieces[i]` holds between `breaks[i]` and `breaks[i + 1]`."""

    scope: Scope
    term: Term
    variable: str
    cuts: tuple[Form, ...]
    breaks: tuple[Value, ...]
    pieces: tuple[tuple[Symbol, Quantity], ...]
    results: dict[Hashable, Any]

    def at_break(self, index: int) -> float:
        """The value at a break point, which need not be rational."""
        with suppress(GaveUp), allowing(_STEPS_A_POINT, self.results):
            return _float(self.scope.bound(self.variable, self.cuts[index]).term(self.term), {})
        return nan

    def height(self, x: Fraction) -> float:
        """The value between break points, or nan if it is not finite or was not found."""
        index = bisect_right(self.breaks, x, key=lambda cut: Fraction(cut.upper)) - 1
        symbol, form = self.pieces[index]
        with suppress(GaveUp), allowing(_STEPS_A_POINT, self.results):
            return _float(form, {symbol: x})
        return nan


def _float(form: Quantity, point: dict[Symbol, Fraction]) -> float:
    if not isinstance(form, Form):
        return nan
    for precision in (40, 96, 256):
        with ctx.workprec(precision):
            ball = Box({symbol: arb(to_fmpq(x)) for symbol, x in point.items()}).of(form)
            if ball.rel_accuracy_bits() >= _BITS or ball.rad() < 1e-20:
                return float(ball.mid())
    return nan


def sketch(term: Term, variable: str, model: Model) -> Sketch | None:
    """None if the term's break points could not be found."""
    results: dict[Hashable, Any] = {}
    with suppress(GaveUp), allowing(_STEPS, results):
        scope = Scope.of(model)
        cells = list(scope.sweep(*scope.span, lambda at, x: at.bound(variable, x).term(term)))
        cuts = (scope.span[0], *(cell.upper for cell, _ in cells if cell.upper))
        breaks = tuple(enclosed(cut, 15) for cut in cuts)
        pieces = tuple((cell.symbol, form) for cell, form in cells)
        return Sketch(scope, term, variable, cuts, breaks, pieces, results)
    return None
