"""A mean, integral or bound as a piecewise function of its one free variable, found once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from verify._core.terms import Term
from verify._evaluate.exact import algebraic, calculus, piecewise
from verify._evaluate.exact.algebraic import Quantity, Real, horner
from verify._evaluate.exact.ring import OUTERMOST
from verify._evaluate.exact.space import Space
from verify._evaluate.exact.splines import NotSpline

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Interpreter


@dataclass(frozen=True)
class Profile:
    """Break points from one end of the span to the other, a rational near each, and the formula
    between each and the next. A spline has the values at them too."""

    knots: Sequence[Real]
    near: Sequence[fmpq]
    formulas: Sequence[Quantity | fmpq_poly]
    points: Sequence[fmpq] = ()

    def at(self, space: Space, index: int, point: Real) -> Quantity:
        """The value at a point between a knot and the next."""
        if isinstance(formula := self.formulas[index], fmpq_poly):
            return horner(formula.coeffs(), point)
        return calculus.substitute(space, formula, OUTERMOST, point)


def profile(run: Interpreter, node: Term, variable: str) -> Profile:
    with suppress(NotSpline):
        found = piecewise.spline(run.setting, node, variable)
        return Profile(found.knots, found.knots, found.polys, found.points)
    lo, hi = run.setting.span
    knots: list[Real] = [lo]
    formulas: list[Quantity] = []
    for cell in run.space.cells(lo, hi, lambda x: run.worked_out(node, {variable: x})):
        assert not isinstance(cell.upper, float)
        knots.append(cell.upper)
        formulas.append(cell.result)
    near = [next(algebraic.enclosures(knot, run.space.point))[0] for knot in knots]
    return Profile(knots, near, formulas)
