"""The zeros of a form in one symbol, by certified bisection with a series at each end."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flint import arb, ctx, fmpq_poly

from verify._evaluate.balls.arbs import bounds, sign_of
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import bind, differentiate, fresh, shifted, substitute
from verify._evaluate.balls.cells import Cell, Chart
from verify._evaluate.balls.constants import constant_sign, guesses
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import Exp, Form, Root, Symbol, to_fmpq
from verify._evaluate.balls.functions import exp, power
from verify._evaluate.balls.limits import Approach
from verify._evaluate.balls.series import Germs
from verify._semantics.budget import Unsupported

_MOST_BOXES = 3000
_MOST_HALVINGS = 44
_EDGE_OCTAVES = (0, 1, 2, 4, 7, 12, 20, 36)


def polynomial_chart(form: Form, x: Symbol) -> Chart | None:
    """The chart on the whole line of a polynomial with rational coefficients and simple zeros."""
    numbers = [each.rational for each in form.coefficients(x) or ()]
    coefficients = [to_fmpq(each) for each in numbers if each is not None]
    if not numbers or len(coefficients) < len(numbers):
        return None
    polynomial = fmpq_poly(coefficients)
    zeros, signs = [], [sign_of(arb(coefficients[-1] * (-1) ** polynomial.degree())) or 0]
    with ctx.workprec(64 + 2 * polynomial.numer().height_bits()):
        roots: Any = polynomial.complex_roots()
        for root in sorted(z.real.mid() for z, _ in roots if z.imag.is_zero()):
            lower, upper = bounds(root * arb(1, arb(2) ** (8 - ctx.prec // 2)))
            ball = arb(to_fmpq(lower)).union(arb(to_fmpq(upper)))
            before, after = (polynomial(to_fmpq(end)) * signs[-1] for end in (lower, upper))
            slope = Box({x: ball}).of(differentiate(form, x))
            if not (before > 0 > after and sign_of(slope)):
                return None
            y = Symbol(x.level, lower > 0)
            rising = substitute(form, {x: Form.of(y)}).scaled(-signs[-1])
            zeros.append(bind(Root, y, rising, Form.number(lower), Form.number(upper)))
            signs.append(-signs[-1])
    return Chart(tuple(zeros), tuple(signs))


class Bisection:
    def __init__(self, form: Form, cell: Cell) -> None:
        self.form, self.x = form, cell.symbol
        self.landmarks = cell.home(()).landmarks
        self.slope = differentiate(form, self.x)

    def chart(self, lower: Form | None, upper: Form | None) -> Chart:
        with ctx.workprec(128):
            ends = [arb(0) if end is None else Box().of(end) for end in (lower, upper)]
            if lower is None or upper is None:
                scales = [1 / (abs(ends[0]) + abs(ends[1]) + 2)] * 2
            else:
                scales = [(ends[1] - ends[0]).min(arb(1))] * 2
            if not scales[0] > arb(2) ** -70:
                raise Unsupported("two break points are too close together")
            first, sign = self._edge(lower, 1, scales[0])
            last, _ = self._edge(upper, -1, scales[1])
        with ctx.workprec(40 if scales[0] > 1e-2 else 160):
            found = self._inside(first, last, sign)
        if isinstance(found, Chart):
            return found
        before, after = self.chart(lower, found), self.chart(found, upper)
        return Chart((*before.zeros, found, *after.zeros), before.signs + after.signs)

    def _edge(self, end: Form | None, side: int, scale: arb) -> tuple[arb, int]:
        """A point inside the end, and the sign that the form has between the two."""
        h = fresh([Form.of(self.x)])
        form = self.form
        if end is None and any(isinstance(atom, Exp) for atom in form.atoms):
            # A series can only bound an exponential, so the largest is divided out.
            approach = Approach(self.x, end, side, constant_sign)
            with suppress(Unsupported):
                if lead := approach.lead(form):
                    back = {approach.h: power(Form.of(self.x).scaled(-side), -1)}
                    form *= exp(-substitute(lead.exponent, back))
        near = shifted(form, self.x, end, side, h)
        for octaves in _EDGE_OCTAVES:
            reach = (scale * arb(2) ** -(octaves + 2)).lower()
            germs = Germs(h, reach, 6, Box(), constant_sign)
            with suppress(Unsupported):
                if sign := germs.constant_sign(germs.of(near)):
                    step = reach * 0.875
                    point = -side / step if end is None else Box().of(end) + side * step
                    if point.rad() < abs(point if end is None else step) / 16:
                        return point.mid(), sign
        raise Unsupported("the sign next to an end could not be certified")

    def _inside(self, first: arb, last: arb, sign: int) -> Chart | Form:
        """The chart between two points, or else a zero at which bisection stalls."""
        zeros, signs = list[Form](), [sign]
        waiting = [(first, last, self._sign_at(last), 0)]
        for _ in range(_MOST_BOXES):
            if not waiting:
                return Chart(tuple(zeros), tuple(signs))
            spend()
            lower, upper, after, depth = waiting.pop()
            box = Box({self.x: lower.union(upper)})
            if after == signs[-1] and sign_of(box.of(self.form)):
                continue
            slope = box.of(self.slope)
            if after and sign_of(slope):
                if after != signs[-1]:
                    zeros.append(self._root(lower, upper, after))
                    signs.append(after)
                continue
            # Off centre, so as not to land on a zero at a simple fraction.
            middle = (lower + (upper - lower) * 0.4921).mid()
            value = self._value_at(middle)
            if sign_of(value + slope * (lower.union(upper) - middle)):
                continue
            if depth == _MOST_HALVINGS // 2:
                ctx.prec = max(ctx.prec, 96)
            if depth > _MOST_HALVINGS or not (after and sign_of(value)):
                if touch := self._known_zero(lower, upper):
                    return touch
                break
            waiting += [(middle, upper, after, depth + 1)]
            waiting += [(lower, middle, sign_of(value), depth + 1)]
        raise Unsupported("bisection could not tell a quantity from 0")

    def _sign_at(self, point: arb) -> int | None:
        return sign_of(self._value_at(point))

    def _value_at(self, point: arb) -> arb:
        """The working precision rises for good where terms cancel."""
        while (value := Box({self.x: point}).of(self.form)).rel_accuracy_bits() < 10:
            if ctx.prec > 300:
                break
            ctx.prec *= 2
        return value

    def _root(self, lower: arb, upper: arb, direction: int) -> Form:
        ends = (Form.number(end.fmpq()) for end in (lower, upper))
        return bind(Root, self.x, self.form.scaled(direction), *ends)

    def _known_zero(self, lower: arb, upper: arb) -> Form | None:
        for guess in guesses(lower.union(upper), self.landmarks):
            with suppress(Unsupported):
                is_inside = all(
                    constant_sign(Form.number(end.fmpq()) - guess) != side
                    for end, side in ((lower, 1), (upper, -1))
                )
                if is_inside and not constant_sign(substitute(self.form, {self.x: guess})):
                    return guess
        return None
