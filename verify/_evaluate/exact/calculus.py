"""Substitution, limits, derivatives and integrals of a formula on one cell.

A cell's formula is written in `space.slot`, and is smooth and finite inside the cell.
"""

from collections.abc import Sequence
from functools import reduce
from math import inf
from typing import Any

from flint import fmpq

from verify._evaluate.exact import algebraic, ratios, ring
from verify._evaluate.exact.algebraic import (
    Quantity,
    Real,
    Root,
    Surd,
    as_surd,
    horner,
    plain,
    quotient,
    surd,
    variables,
)
from verify._evaluate.exact.decomposition import Cell, Space
from verify._evaluate.exact.ring import GENERATORS, UNIT, UNKNOWN, Poly
from verify._semantics.budget import Exhausted, Unsupported


def solve(space: Space, equation: Real) -> list[Real]:
    """The real roots, in order, of an equation in the unknown that has no repeated root."""
    candidates = _candidates(space, equation)
    if not as_surd(equation).roots:
        return candidates
    # The others are roots of conjugate equations, across which this one keeps its sign.
    signs = []
    for separator in _separators(space, candidates):
        top = as_surd(equation).top.subs({UNKNOWN: separator})
        bounds = algebraic.enclosures(Surd(top, UNIT, as_surd(equation).roots), space.point)
        signs.append(next(low > 0 for low, high in bounds if low > 0 or high < 0))
    return [root for index, root in enumerate(candidates) if signs[index] != signs[index + 1]]


def _candidates(space: Space, equation: Real) -> list[Real]:
    norm = algebraic.norm(as_surd(equation).top, as_surd(equation).roots, space.budget)
    if norm.degrees()[UNKNOWN] < 1:
        raise Exhausted("one of its equations degenerates")
    return space.in_order(space.roots(norm, UNKNOWN))


def _separators(space: Space, values: list[Real]) -> list[fmpq]:
    """A rational before, between and after values that are in order, as they are at the sample."""
    gaps = map(space.gap, [-inf, *values], [*values, inf])
    return [(start + stop) / 2 for start, stop in gaps]


def substitute(space: Space, formula: Quantity, slot: int, at: Real) -> Quantity:
    """The formula's value at a point inside its cell."""
    if isinstance(formula, float | fmpq) or at is GENERATORS[slot]:
        return formula
    if isinstance(formula, Poly):
        return _put(formula, slot, at)
    roots = [_root_at(space, root, slot, at) for root in formula.roots]
    return quotient(
        _put_all(formula.top, roots, slot, at), _put_all(formula.bottom, roots, slot, at)
    )


def _root_at(space: Space, root: Root, slot: int, at: Real) -> Real:
    """The root at a point where it stays apart from the others."""
    if slot not in root.variables:
        return Surd.of(root)
    is_number = isinstance(at, Surd) and len(at.roots) == 1 and not at.variables
    if isinstance(at, Surd) and is_number and at.bottom.is_one() and root.variables == [slot]:
        equation = as_surd(horner(ring.coefficients(root.equation, slot), at.top)).top
        return Surd.of(Root(equation, root.index, at.roots[0]))
    return solve(space, _put(root.equation, slot, at))[root.index]


def _put(poly: Poly, slot: int, at: Real) -> Real:
    if isinstance(at, fmpq):
        return plain(poly.subs({slot: at}))
    return plain(horner(ring.coefficients(poly, slot), at))


def _put_all(poly: Poly, roots: list[Real], slot: int, at: Real, index: int = 0) -> Real:
    if index == len(roots):
        return _put(poly, slot, at)
    parts = [_put_all(each, roots, slot, at, index + 1) for each in ring.coefficients(poly, index)]
    return horner(parts, roots[index])


def derivative(formula: Real, slot: int) -> Real:
    if isinstance(formula, fmpq):
        return ring.ZERO
    if isinstance(formula, Poly):
        return formula.derivative(slot)
    top, bottom = (surd(part, UNIT, formula.roots) for part in (formula.top, formula.bottom))
    slope = _chain_rule(formula.top, formula.roots, slot)
    if formula.bottom.is_one():
        return slope
    bottom_slope = _chain_rule(formula.bottom, formula.roots, slot)
    return quotient(slope * bottom - top * bottom_slope, bottom * bottom)


def _chain_rule(poly: Poly, roots: tuple[Root, ...], slot: int) -> Real:
    result = surd(poly.derivative(slot), UNIT, roots)
    for index, root in enumerate(roots):
        if slot in root.variables:
            equation = root.equation_among(roots, index)
            top = -poly.derivative(index) * equation.derivative(slot)
            result = result + surd(top, equation.derivative(index), roots)
    return result


def limit(space: Space, formula: Quantity, cell: Cell[Any], end: int, tries: int = 4) -> Quantity:
    """The formula's limit at the lower (`end` -1) or the upper (1) end of its cell."""
    slot, point = space.slot, cell.upper if end > 0 else cell.lower
    if isinstance(formula, float | fmpq):
        return formula
    if isinstance(point, float):
        return _limit_at_infinity(space, formula, cell, end)
    if isinstance(formula, Poly):
        return _put(formula, slot, point)
    try:
        roots = [_root_limit(space, root, cell, end, point) for root in formula.roots]
    except Exhausted:
        return _algebraic_limit(space, formula, cell, end)
    top, bottom = (_put_all(part, roots, slot, point) for part in (formula.top, formula.bottom))
    if space.sign(bottom):
        return quotient(top, bottom)
    if space.sign(top):
        return inf * _sign_near(space, formula, cell, end)
    if not tries:
        raise Exhausted("one of its limits is 0/0")
    slopes = [_chain_rule(part, formula.roots, slot) for part in (formula.top, formula.bottom)]
    return limit(space, quotient(*slopes), cell, end, tries - 1)  # l'Hôpital's rule


def _sign_near(space: Space, formula: Real, cell: Cell[Any], end: int) -> int:
    cells = space.cells(cell.lower, cell.upper, lambda _: space.sign(formula), down=end > 0)
    return next(cells).result


def _limit_at_infinity(space: Space, formula: Real, cell: Cell[Any], end: int) -> Quantity:
    slot, ratio = space.slot, as_surd(formula)
    if slot not in variables(formula):
        return formula
    if any(slot in root.variables for root in ratio.roots):
        return _algebraic_limit(space, ratio, cell, end)
    degree, coefficient = _leading_term(space, ratio)
    if degree > 0:
        return inf * space.sign(coefficient) * (-1 if end <= 0 and degree % 2 else 1)
    return ring.ZERO if degree else coefficient


def _leading_term(space: Space, ratio: Surd) -> tuple[int, Real]:
    """A rational function's degree and leading coefficient. That of 0 has a negative degree."""

    def leading(poly: Poly) -> tuple[int, Real] | None:
        terms = [surd(each, UNIT, ratio.roots) for each in ring.coefficients(poly, space.slot)]
        return next((each for each in reversed([*enumerate(terms)]) if space.sign(each[1])), None)

    top, bottom = leading(ratio.top), leading(ratio.bottom)
    assert bottom is not None
    return (top[0] - bottom[0], quotient(top[1], bottom[1])) if top else (-2, ring.ZERO)


def _algebraic_limit(space: Space, formula: Surd, cell: Cell[Any], end: int) -> Quantity:
    """A limit that is finite solves the limit of the formula's own equation, even if the roots in
    the formula have none."""
    slot, point = space.slot, cell.upper if end > 0 else cell.lower
    if formula.variables != {slot} or variables(point):
        raise Exhausted("one of its algebraic functions is singular at an end")
    relation = GENERATORS[UNKNOWN] * formula.bottom - formula.top
    if not (equation := algebraic.norm(relation, formula.roots, space.budget)):
        raise Exhausted("one of its equations degenerates")
    equation = equation / reduce(Poly.gcd, ring.coefficients(equation, UNKNOWN))
    if isinstance(point, float):
        there: Real = ring.coefficients(equation, slot)[-1]
    else:
        there = _put(equation, slot, point)
    has_roots = as_surd(there).top.degrees()[UNKNOWN] > 0
    if not (has_roots or space.sign(there)):
        raise Exhausted("one of its equations degenerates")
    candidates = _candidates(space, there) if has_roots else []
    limits: list[Quantity] = [-inf, *candidates, inf]
    separators = _separators(space, candidates)
    return limits[sum(_sign_near(space, formula - x, cell, end) > 0 for x in separators)]


def _root_limit(space: Space, root: Root, cell: Cell[Any], end: int, point: Real) -> Real:
    if (slot := space.slot) not in root.variables or space.sign(_put(root.repeats, slot, point)):
        return _root_at(space, root, slot, point)
    # Roots meet or escape here, so see which of the equation's roots this one comes to.
    candidates = _candidates(space, _put(root.equation, slot, point))
    leading = ring.coefficients(root.equation, UNKNOWN)[-1]
    if root.variables == [slot] and not variables(point):
        separators = _separators(space, candidates)
        passed = sum(_sign_near(space, Surd.of(root) - each, cell, end) > 0 for each in separators)
        if 0 < passed <= len(candidates):
            return candidates[passed - 1]
    elif len(candidates) == 1 and space.sign(_put(leading, slot, point)):
        return candidates[0]
    raise Exhausted("one of its algebraic functions is singular at an end")


def powers(formula: Real, slot: int) -> list[Real] | None:
    """The formula's coefficients, lowest power first, if it is a polynomial in this variable."""
    if isinstance(formula, fmpq):
        return [formula]
    if isinstance(formula, Poly):
        return [*ring.coefficients(formula, slot)]
    if formula.bottom.degrees()[slot] > 0 or any(slot in root.variables for root in formula.roots):
        return None
    return [
        surd(each, formula.bottom, formula.roots) for each in ring.coefficients(formula.top, slot)
    ]


def integral(space: Space, formula: Real, cell: Cell[Any]) -> Quantity | None:
    """The integral of a rational function over a cell, or None if it is finite and no rational
    antiderivative was found."""
    slot, ratio = space.slot, as_surd(formula)
    if not ratio.top:
        return ring.ZERO
    if any(slot in root.variables for root in ratio.roots):
        raise Unsupported("it integrates an algebraic function")
    has_poles = ratio.bottom.degrees()[slot] > 0
    infinite: list[float] = []
    for end, point in ((-1, cell.lower), (1, cell.upper)):
        if isinstance(point, float):
            degree, coefficient = _leading_term(space, ratio)
            if degree >= -1:
                infinite.append(inf * space.sign(coefficient) * end ** abs(degree))
        elif has_poles and isinstance(near := limit(space, formula, cell, end), float):
            infinite.append(near)  # A rational function's pole is never integrable.
    if infinite:
        return sum(infinite)
    if not has_poles:
        antiderivative = surd(ratio.top.integral(slot), ratio.bottom, ratio.roots)
    elif (found := _antiderivative(ratio, slot)) is None:
        return None
    else:
        antiderivative = found
    lower, upper = (limit(space, antiderivative, cell, end) for end in (-1, 1))
    assert not isinstance(lower, float) and not isinstance(upper, float)
    return upper - lower


def total(areas: Sequence[Quantity | None]) -> Quantity:
    """A sum of integrals. One that is not finite makes it needless to know the finite ones."""
    if infinite := [each for each in areas if isinstance(each, float)]:
        return sum(infinite)
    result: Real = ring.ZERO
    for each in areas:
        if each is None or isinstance(each, float):
            raise Unsupported("it has an integral that needs a logarithm or the like")
        result = each if result is ring.ZERO else result + each
    return result


def _antiderivative(ratio: Surd, slot: int) -> Real | None:
    """A rational one, if there is one and the poles don't move with other variables."""
    leading = ring.coefficients(ratio.bottom, slot)[-1]
    poles, left = divmod(ratio.bottom, leading)
    if left or ring.slots(poles) != [slot]:
        return None
    top, bottom, rest = ratios.antiderivative(ratio.top, ring.univariate(poles, slot), slot)
    if rest and as_surd(surd(rest, UNIT, ratio.roots)).top:
        return None
    return surd(top, bottom * leading, ratio.roots)
