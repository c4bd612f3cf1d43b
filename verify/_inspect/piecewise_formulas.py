"""A term's formulas along the span, kept so that a plot can read many floats from them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import nan
from typing import Any, Protocol

from flint import arb, ctx

from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Term
from verify._evaluate.balls.budget import allowing
from verify._evaluate.balls.constants import enclosed
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import Form, Quantity, Symbol, to_fmpq
from verify._evaluate.balls.interpreter import BallInterpreter
from verify._evaluate.exact import constants, ring, setting_of
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.context import Setting
from verify._evaluate.exact.interpreter import Profile, profile
from verify._semantics.budget import GaveUp

_STEPS, _STEPS_A_POINT = 2_000_000, 20_000
_BITS = 22


class Sketch(Protocol):
    """Floats for a term that is smooth between its break points, or nan where it is not finite."""

    @property
    def breaks(self) -> tuple[Value, ...]:
        """They include the ends of the part of the span that is sketched."""

    def height(self, x: Fraction, /) -> float:
        """The value between break points."""

    def at_break(self, index: int, /) -> float:
        """The value at a break point, which need not be rational."""


def sketch_of(
    term: Term, variable: str, model: Model, ends: tuple[Fraction, Fraction]
) -> Sketch | None:
    """The term between two points of the span. None if its break points could not be found."""
    with suppress(GaveUp):
        setting = setting_of(model)
        run, (lo, hi) = setting.start(), map(ring.rational, ends)
        found = profile(run, term, variable)
        inner = [k for k in found.knots if run.holds("<", lo, k) and run.holds("<", k, hi)]
        return _ExactSketch(setting, term, variable, found, (lo, *inner, hi))
    return _ball_sketch(term, variable, model, ends)


@dataclass(frozen=True)
class _ExactSketch:
    setting: Setting
    term: Term
    variable: str
    profile: Profile
    cuts: tuple[Real, ...]

    @property
    def breaks(self) -> tuple[Value, ...]:
        return tuple(constants.enclosed(self.setting.start().space, k) for k in self.cuts)

    def height(self, x: Fraction) -> float:
        return self._at(ring.rational(x))

    def at_break(self, index: int) -> float:
        return self._at(self.cuts[index])

    def _at(self, point: Real) -> float:
        run, found = self.setting.start(), self.profile
        index, between = divmod(run.space.locate(point, found.knots, found.near), 2)
        if between:
            value = found.at(run.space, index, point)
        else:
            value = (
                found.points[index]
                if found.points
                else run.bound(self.variable, point).value(self.term)
            )
        return nan if isinstance(value, float) else constants.roughly(run.space, value)


@dataclass(frozen=True)
class _BallSketch:
    """`pieces[i]` holds between `breaks[i]` and `breaks[i + 1]`."""

    scope: BallContext
    term: Term
    variable: str
    cuts: tuple[Form, ...]
    breaks: tuple[Value, ...]
    pieces: tuple[tuple[Symbol, Quantity], ...]
    results: dict[Hashable, Any]

    def at_break(self, index: int) -> float:
        with suppress(GaveUp), allowing(_STEPS_A_POINT, self.results):
            return _float(self.scope.bound(self.variable, self.cuts[index]).value(self.term), {})
        return nan

    def height(self, x: Fraction) -> float:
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


def _ball_sketch(
    term: Term, variable: str, model: Model, ends: tuple[Fraction, Fraction]
) -> Sketch | None:
    results: dict[Hashable, Any] = {}
    with suppress(GaveUp), allowing(_STEPS, results):
        scope, (lo, hi) = BallInterpreter.of(model), map(Form.number, ends)
        cells = list(scope.sweep(lo, hi, lambda at, x: at.bound(variable, x).value(term)))
        cuts = (lo, *(cell.upper for cell, _ in cells if cell.upper))
        breaks = tuple(enclosed(cut, 15) for cut in cuts)
        pieces = tuple((cell.symbol, form) for cell, form in cells)
        return _BallSketch(scope, term, variable, cuts, breaks, pieces, results)
    return None
