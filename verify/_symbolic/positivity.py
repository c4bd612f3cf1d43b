"""The coefficient test: map each variable's interval onto (0, oo) and look for a single sign."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sympy as sp

from verify._core.build import ONE
from verify._semantics.budget import Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import RECORDS, Expr
from verify._symbolic.constants import enclosure
from verify._symbolic.region import NEGATIVE, POSITIVE, Region
from verify._symbolic.ring import Polynomial, Quotient, Ring, product

# Multiplying by (1 + s)^n keeps the sign, and removes negative coefficients that do no harm.
_SMOOTHING = 24
_TERMS_A_STEP = 300


def sign_by_coefficients(
    region: Region, expr: Expr, intervals: Sequence[tuple[Expr, Expr, Expr]]
) -> int | None:
    """`intervals` are open, the innermost first, and their ends use only later variables.

    Every other atom is taken as a further variable, in an interval that its values lie in.
    """
    try:
        return _sign(region, expr, intervals)
    except Unsupported:
        return None


def _sign(region: Region, expr: Expr, intervals: Sequence[tuple[Expr, Expr, Expr]]) -> int | None:
    ring = Ring([expr, *(part for each in intervals for part in each if is_finite(part))])
    polynomial, bottom = _oriented(region, ring, expr)
    listed = {x: (lower, upper) for x, lower, upper in intervals}
    for atom in [*listed, *(atom for atom in ring.atoms if atom not in listed)]:
        if polynomial.degrees()[index := ring.atoms.index(atom)] > 0:
            lower, upper = listed.get(atom) or _values(region, atom)
            moved = _onto_half_line(region, ring, index, lower, upper)
            polynomial = _composed(ring, polynomial, index, moved)
            region.effort.spend(1 + len(polynomial) // _TERMS_A_STEP)
    innermost = ring.context.gen(ring.atoms.index(intervals[0][0]))
    for factor in (bottom**0, (1 + innermost) ** _SMOOTHING):
        signs = {1 if number > 0 else -1 for number in product(polynomial, factor).coeffs()}
        if len(signs) == 1:
            return signs.pop()
    return None


def _oriented(region: Region, ring: Ring, expr: Expr) -> Quotient:
    """The expression as a quotient whose bottom is positive."""
    top, bottom = ring.quotient(expr)
    if not (sign := region.knowledge(ring.expression(bottom)).sign):
        raise Unsupported("a sign is not known")
    return sign * top, sign * bottom


def _values(region: Region, atom: Expr) -> tuple[Expr, Expr]:
    """An open interval, with rational or infinite ends, that holds the atom's values."""
    if not atom.free_symbols and (ends := enclosure(atom)):
        slack = sp.Rational(max(map(abs, ends))) / 10**15
        if slack:
            return sp.Rational(ends[0]) - slack, sp.Rational(ends[1]) + slack
    if not (sign := region.knowledge(atom).sign):
        raise Unsupported("a sign is not known")
    size: tuple[Expr, Expr] = sp.S.Zero, sp.oo
    f = RECORDS.get(atom.func)
    is_small = f and f.bound == ONE and f.increasing and f.domain == "line"
    if is_small or region.surely(sign * atom - 1, NEGATIVE):
        size = sp.S.Zero, sp.S.One
    elif region.surely(sign * atom - 1, POSITIVE):
        size = sp.S.One, sp.oo
    return size if sign > 0 else (-size[1], -size[0])


def _onto_half_line(region: Region, ring: Ring, index: int, lower: Expr, upper: Expr) -> Quotient:
    """A function of s, with a positive bottom, that runs over the interval as s runs over (0, oo).

    The new variable s takes the generator of the old one.
    """
    s = ring.context.gen(index)
    match [_oriented(region, ring, end) for end in (lower, upper) if is_finite(end)]:
        case [(a, b), (c, d)]:
            return a * d + c * b * s, b * d * (1 + s)
        case [(a, b)]:
            return (a + b * s if is_finite(lower) else a - b * s), b
    raise Unsupported("the interval is the whole line")


def _composed(ring: Ring, polynomial: Polynomial, index: int, value: Quotient) -> Polynomial:
    """The polynomial at the quotient, times a power of its bottom, by Horner's rule."""
    slices: dict[int, dict[tuple[int, ...], Any]] = defaultdict(dict)
    for monomial, number in polynomial.terms():
        slices[int(monomial[index])][(*monomial[:index], 0, *monomial[index + 1 :])] = number
    total, scale = polynomial * 0, polynomial**0
    for n in range(max(slices), -1, -1):
        total = product(total, value[0]) + product(ring.context.from_dict(slices[n]), scale)
        scale = product(scale, value[1])
    return total
