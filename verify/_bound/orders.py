"""Assumptions that compare two distribution functions at every point.

Each says that E_high φ <= E_low φ + margin for a whole class of functions φ. On given knots, the
splines of that class are the sums of a few basis functions, so each of those gives one constraint.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, permutations
from math import comb
from typing import Literal

from flint import fmpq, fmpq_poly

from verify._bound import numbers
from verify._bound.forms import replaced, simplified
from verify._bound.integrands import Integrand
from verify._core.build import ONE, ZERO, add, choose, div, mul, num, power, sub
from verify._core.dependencies import needs
from verify._core.model import Model, Span
from verify._core.printing import is_negative
from verify._core.terms import (
    Call,
    Compare,
    Forall,
    Integral,
    Mean,
    Node,
    Num,
    Statement,
    Term,
    Var,
)
from verify._core.tree import canonical, free, substitute, walk
from verify._extremal.clauses import pieces
from verify._prove.kernel.notation import Curve, Law, le, lt

_LOW, _HIGH = Var("@low"), Var("@high")


@dataclass(frozen=True)
class Order:
    """`first`: F_high <= F_low + slack, and φ never rises. `second`: the same for their integrals,
    with no slack, and φ is also convex. `area`: the integral of |F_high - F_low| is at most the
    slack, and φ is Lipschitz. `stated` is the part of the `assumption` that says so."""

    kind: Literal["first", "second", "area"]
    high: Law
    low: Law
    slack: Term
    stated: Statement
    assumption: Statement

    def inequality(self, phi: Curve, size: Term) -> Compare:
        """`size` is how far φ falls in all, or for an area its steepest slope."""
        return Compare("<=", self.high.mean(phi), add(self.low.mean(phi), mul(size, self.slack)))

    def basis(self, x: Var, knots: Sequence[fmpq], degree: int, span: Span) -> Iterator[Term]:
        """In first order each falls by 1. For an area, their slopes add up to -1."""
        lo, hi = span.ends
        inner = [k for k in knots if numbers.term(k) != lo]
        if self.kind == "first":
            steps = [*map(numbers.term, inner)]
            yield from (choose(le(x, k), ONE, ZERO) for k in steps if k != hi)
            yield from (choose(lt(x, k), ONE, ZERO) for k in steps)
        if self.kind == "second":
            yield from (_on_cell(x, lo, k, k, fmpq_poly([k, -1]), None) for k in inner)
        order = degree - (2 if self.kind == "second" else 1)
        for start, end in pairwise(knots):
            for slope in _bernstein(start, end, max(order, 0) if self.kind == "area" else order):
                ramp = _tail(slope, end)
                if self.kind == "second":
                    curve = _tail(ramp, end)
                    line = curve(start) - ramp(start) * fmpq_poly([-start, 1])
                    yield _on_cell(x, lo, start, end, curve / ramp(start), line / ramp(start))
                else:
                    ramp = ramp / ramp(start) if self.kind == "first" else ramp
                    yield _on_cell(x, lo, start, end, ramp, fmpq_poly([ramp(start)]))


def _bernstein(start: fmpq, end: fmpq, degree: int) -> list[fmpq_poly]:
    share = fmpq_poly([-start, 1]) / (end - start)
    return [comb(degree, k) * share**k * (1 - share) ** (degree - k) for k in range(degree + 1)]


def _tail(polynomial: fmpq_poly, end: fmpq) -> fmpq_poly:
    """The integral from x to the end."""
    integral = polynomial.integral()
    return integral(end) - integral


def _on_cell(
    x: Var, lo: Term, start: fmpq, end: fmpq, inside: fmpq_poly, before: fmpq_poly | None
) -> Term:
    body = choose(le(x, numbers.term(end)), written(inside, x), ZERO)
    if before is None or numbers.term(start) == lo:
        return body
    return choose(le(x, numbers.term(start)), written(before, x), body)


def written(polynomial: fmpq_poly, x: Var) -> Term:
    parts = (
        mul(numbers.term(weight), power(x, num(n)) if n else ONE)
        for n, weight in enumerate(polynomial.coeffs())
    )
    return add(*sorted(parts, key=is_negative))


def spline(function: Integrand, x: Var, knots: Sequence[fmpq]) -> Term:
    """A function that is a cubic between the knots, written with as few pieces as it needs."""

    def cubic(start: fmpq, end: fmpq) -> fmpq_poly:
        points = [start + (end - start) * k / 5 for k in range(1, 5)]
        found, basis = fmpq_poly(0), fmpq_poly(1)
        for point in points:
            found += basis * ((function(point) or 0) - found(point)) / basis(point)
            basis *= fmpq_poly([-point, 1])
        return found

    later = fmpq_poly([function(knots[-1]) or 0])
    body = written(later, x)
    for start, end in reversed(list(pairwise(knots))):
        own, there, knot = cubic(start, end), function(end) or fmpq(0), numbers.term(end)
        if end == knots[-1] and own(end) == there:
            body = written(own, x)
        elif own(end) == there and own != later:
            body = choose(le(x, knot), written(own, x), body)
        elif own(end) != there:
            at_knot = (
                body if later(end) == there else choose(le(x, knot), numbers.term(there), body)
            )
            body = choose(lt(x, knot), written(own, x), at_knot)
        later = own
    return body


def orders_in(stated: Statement, assumption: Statement, model: Model) -> Iterator[Order]:
    lo, _ = model.span.ends
    match stated:
        case Forall((name,), limits, Compare("<" | "<=", left, right)):
            inside = Integrand(choose(limits, ONE, ZERO), name, model)
            ends = (
                numbers.rational(x) - side * numbers.tiny(9)
                if isinstance(x, Fraction)
                else side / numbers.tiny(9)
                for x, side in zip(model.span, (-1, 1), strict=True)
            )
            if free(limits) - {name} or not all(map(inside, ends)):
                return
            for gap in pieces(sub(left, right), 1):
                areas = {
                    each: substitute(each.body, {each.variable: Var(name)})
                    for each in walk(gap)
                    if isinstance(each, Integral) and (each.lower, each.upper) == (lo, Var(name))
                }
                found = _excess(replaced(gap, dict[Node, Node](areas.items())), name, model)
                if found and not (areas and found[2] != ZERO):
                    yield Order("second" if areas else "first", *found, stated, assumption)
        case Compare("<" | "<=" | "==", Integral(name, Call("abs", gap), lower, upper), most):
            found = _excess(gap, name, model)
            if found and (lower, upper) == model.span.ends and not needs(most, model):
                yield Order("area", found[0], found[1], most, stated, assumption)


def _excess(gap: Term, name: str, model: Model) -> tuple[Law, Law, Term] | None:
    """The laws and the slack, if the gap is a positive multiple of F_high - F_low - slack."""
    means = {
        Law(each.law, each.positives): each
        for each in walk(gap)
        if isinstance(each, Mean) and name in free(each)
    }
    if any(law.name in model.traits for law in means):
        return None
    if not all(canonical(x) == canonical(law.up_to(Var(name))) for law, x in means.items()):
        return None
    for high, low in permutations(means, 2):
        plain = replaced(gap, {means[high]: _HIGH, means[low]: _LOW})
        rest, first = (substitute(plain, {_HIGH.name: x, _LOW.name: ZERO}) for x in (ZERO, ONE))
        scale = simplified(sub(first, rest))
        if not isinstance(scale, Num) or scale.value <= 0 or name in free(rest):
            continue
        is_linear = simplified(sub(plain, add(rest, mul(scale, sub(_HIGH, _LOW))))) == ZERO
        if is_linear and not needs(rest, model):
            return high, low, simplified(div(rest, Num(-scale.value)))
    return None
