"""Methods for the sign of a smooth expression, which the regions try in turn.

They undo monotone functions, solve for roots, or test coefficients.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import pi
from typing import Any

import sympy as sp

from verify._core.build import ONE
from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import SymbolicArithmetic, is_finite
from verify._symbolic.bridge import RECORDS, Expr
from verify._symbolic.constants import enclosure
from verify._symbolic.facts import ANY, NEGATIVE, NOT_NEGATIVE, POSITIVE
from verify._symbolic.normal import (
    Polynomial,
    Quotient,
    Ring,
    collected,
    factored,
    is_zero,
    length,
    line,
    normal,
    product,
)
from verify._symbolic.region import OBSTACLES, Cut, Knowledge, Region

_MOST_ARGUMENTS = 4
_BISECTED_SHARE, _BISECTED_SLOPE = 0.5, 40
_LONGEST_ROOT = 120
# Multiplying by (1 + s)^n keeps the sign, and removes negative coefficients that do no harm.
_SMOOTHING = 24
_TERMS_A_STEP = 300
_MOST_HALF_TURNS = 32


def same_sign(region: Region, factor: Expr, x: Expr | None) -> Expr | None:
    """An expression with the factor's sign at every point of the region, and simpler in `x`."""
    if not factor.is_Add:
        return _of_atom(region, factor, x)
    match [part.as_coeff_Mul() for part in factor.args]:
        case [(a, f), (b, g)] if abs(a) == abs(b) and f.func is g.func and f.func in RECORDS:
            if RECORDS[f.func].increasing and RECORDS[f.func].parity == "odd":
                return a * f.args[0] + b * g.args[0]
    if x is None:
        return None
    groups = collected(factor, frozenset([x]), powers=True)
    logs = {kernel.args[0]: c for kernel, c in groups.items() if isinstance(kernel, sp.log)}
    rest = sp.Add(*(c * kernel for kernel, c in groups.items() if not isinstance(kernel, sp.log)))
    if logs and (x not in rest.free_symbols or _are_exponential(logs, rest, x)):
        return _without_logs(region, logs, rest)
    if len(groups) == 2 and all(map(_is_product_of_powers, groups)) and set(groups) != {1, x}:
        return _of_two_terms(region, *(c * kernel for kernel, c in groups.items()))
    # With polynomial coefficients, as in x*(x - 1)^q, it is worth it only if their signs are plain.
    groups = collected(factor, frozenset([x]), powers=False)
    if (
        len(groups) == 2
        and all(_is_product_of_powers(k) and not k.has(sp.exp) for k in groups)
        and all(region.knowledge(c).sign for c in groups.values())
    ):
        return _of_two_terms(region, *(c * kernel for kernel, c in groups.items()))
    return None


def _of_atom(region: Region, atom: Expr, x: Expr | None) -> Expr | None:
    match atom:
        case sp.exp() | sp.gamma() | sp.NumberSymbol():
            return sp.S.One
        case sp.Pow() if not atom.exp.is_Integer:
            return sp.S.One
        case _ if atom.func in RECORDS and (root := RECORDS[atom.func].root) is not None:
            return atom.args[0] - sp.Rational(root)
        case sp.sin() | sp.cos() if x is not None:
            return _of_sine(region, atom.args[0] + (sp.pi / 2 if atom.func is sp.cos else 0))
    return None


def _of_sine(region: Region, angle: Expr) -> Expr:
    if not region.boxes.is_within(angle, _MOST_HALF_TURNS * pi):
        raise Unsupported("a sine changes sign too often")
    side = 1 if region.holds(angle, NOT_NEGATIVE) else -1
    for n in range(_MOST_HALF_TURNS):
        if region.holds(left := (n + 1) * sp.pi - side * angle, NOT_NEGATIVE):
            return side * (-1) ** n * (sp.pi - left) * left
    raise Unsupported("a sine changes sign too often")


def _is_product_of_powers(kernel: Expr) -> bool:
    return all(f.is_Atom or f.is_Pow or isinstance(f, sp.exp) for f in sp.Mul.make_args(kernel))


def _of_two_terms(region: Region, first: Expr, second: Expr) -> Expr:
    """Of two terms with opposite signs, the one with the larger logarithm wins."""
    ours, theirs = region.sign(first), region.sign(second)
    if ours * theirs >= 0:
        return sp.Integer(ours + theirs)
    larger = SymbolicArithmetic(region).elementary("log", ours * first)
    return ours * (larger - SymbolicArithmetic(region).elementary("log", theirs * second))


def _are_exponential(bases: Iterable[Expr], rest: Expr, x: Expr) -> bool:
    """Whether exp(rest) is of a kind with what is inside the logarithms."""
    powers = (power for base in bases for power in base.atoms(sp.exp, sp.Pow))
    return bool(line(rest, x)) and any(x in power.exp.free_symbols for power in powers)


def _without_logs(region: Region, logs: dict[Expr, Expr], rest: Expr) -> Expr | None:
    """a*(log u - log v) + b has the sign of a*(u - v*exp(-b/a))."""
    scale = next(iter(logs.values()))
    ratios = {base: normal(c / scale) for base, c in logs.items()}
    if not all(ratio.is_Rational for ratio in ratios.values()):
        return None
    if not region.sign(scale):
        return rest
    whole = sp.ilcm(1, *(ratio.q for ratio in ratios.values()))
    if any(abs(ratio) * whole > 2 for ratio in ratios.values()):
        return None
    product = sp.Mul(*(base ** (ratio * whole) for base, ratio in ratios.items()))
    return scale * (product - SymbolicArithmetic(region).elementary("exp", -whole * rest / scale))


def by_bisection(region: Region, factor: Expr) -> Knowledge | None:
    """The sign of a factor that has slack. A derivative's is given less time.

    Multiplying out widens enclosures, so the expression that the factor came from is bisected
    instead, unless its other factors may tend to 0.
    """
    boxes, effort, function = region.boxes, region.effort, factor
    source: Expr = region.sources.get(factor, factor)
    form = factored(source)
    others = [(f, n) for f, n in form.factors if f != factor]
    is_whole = (factor, 1) in form.factors
    if is_whole and all(
        n < 0 or not (f.free_symbols and (f.is_Add or f.is_Symbol)) for f, n in others
    ):
        rest = (region.knowledge(f) ** n for f, n in others)
        if sign := reduce(Knowledge.__mul__, rest, region.knowledge(form.number)).sign:
            function = sign * source
    if len(seen := boxes.seen_signs(factor)) != 1:
        return None
    steps = _BISECTED_SLOPE if effort.depth or effort.reordered else effort.steps * _BISECTED_SHARE
    return Knowledge(seen) if boxes.exception(function, min(seen), steps) is None else None


NO_ROOT = "a root has no closed form"
BISECTION = "by certified bisection"


@dataclass(frozen=True)
class SignsAlong:
    """Methods for signs along the interval of `x` that is the innermost level of `region`."""

    region: Region
    x: Expr
    lower: Expr
    upper: Expr

    def linear(self, slope: Expr, start: Expr) -> Knowledge:
        region, ends = self.region, (self.lower, self.upper)
        if all(map(is_finite, ends)):
            left, right = (region.knowledge(slope * end + start).sign for end in ends)
            if left is not None and right is not None and left * right >= 0:
                return Knowledge.of(left or right)
        if not (sign := region.sign(slope)):
            return region.knowledge(start)

        def end(side: int) -> Expr:
            point = self.lower if side > 0 else self.upper
            return sign * (slope * point + start) if is_finite(point) else point

        if kept := kept_by_rising(region, end):
            return Knowledge.of(sign * kept)
        root = normal(-start / slope)
        obstacle = Cut(region, root) if length(root) <= _LONGEST_ROOT else Unsupported(NO_ROOT)
        return Knowledge(ANY, obstacle, (-sign, sign), region)

    def quadratic(self, factor: Expr) -> Knowledge | None:
        """For a factor of degree 2 in `x`, or in one function of it."""
        region, groups = self.region, collected(factor, frozenset([self.x]), powers=True)
        y = next((y for y in groups if y != 1 and set(groups) - {1} == {y, y**2}), None)
        if y is None:
            return None
        a, b, c = (groups.get(kernel, sp.S.Zero) for kernel in (y**2, y, sp.S.One))
        if not region.sign(a):
            return region.knowledge(b * y + c)
        if region.sign(b**2 - 4 * a * c) < 0:
            return region.knowledge(a)
        root = SymbolicArithmetic(region).power(b**2 - 4 * a * c, sp.S.Half)
        first, second = (region.knowledge(2 * a * y + b + side * root) for side in (1, -1))
        return region.knowledge(a) * first * second

    def squared(self, factor: Expr) -> Knowledge | None:
        """For p + q*sqrt(r): the term with the larger square wins."""
        region, groups = self.region, collected(factor, frozenset([self.x]), powers=False)
        match [kernel for kernel in groups if kernel != 1]:
            case [sp.Pow(exp=sp.S.Half) as root] if len(groups) == 2:
                p, q = groups[sp.S.One], groups[root]
                if region.sign(p) * region.sign(q) >= 0:
                    return Knowledge.of(region.sign(p) or region.sign(q))
                return region.knowledge(p) * region.knowledge(p**2 - q**2 * root.base)
        return None

    def termwise(self, factor: Expr) -> Knowledge | None:
        """The terms with some other variable and those without may each have the same sign."""
        for other in sorted(factor.free_symbols - {self.x}, key=sp.default_sort_key):
            having = sp.Add(*(part for part in factor.args if other in part.free_symbols))
            if not factor.is_Add or having == factor:
                continue
            seen = self.region.boxes.seen_signs
            if len(seen(having) | seen(factor - having)) < 2:
                first = self.region.knowledge(having).sign
                if first and self.region.surely(first * (factor - having), NOT_NEGATIVE):
                    return Knowledge.of(first)
        return None

    def guessed_root(self, factor: Expr) -> Knowledge | None:
        """A place to cut: a root at which a function takes a plain value, or two take the same."""
        region, x = self.region, self.x
        for point in dict.fromkeys(_landmarks(region, factor, x)):
            region.charge(factor)
            with suppress(*OBSTACLES):
                if not region.boxes.may_vanish(factor.xreplace({x: point})):
                    continue
                gaps = arithmetic.gap(self.lower, point), arithmetic.gap(point, self.upper)
                if all(region.surely(gap, POSITIVE) for gap in gaps):
                    there = arithmetic.restate(region, factor, {x: point})
                    if is_finite(there) and is_zero(there):
                        return Knowledge(obstacle=Cut(region, point))
        return None


def calls_of(expr: Expr, x: Expr) -> set[Expr]:
    """The functions and fractional powers in the expression that vary with x."""
    varying = (each for each in expr.atoms(sp.Function, sp.Pow) if x in each.free_symbols)
    return {each for each in varying if not (each.is_Pow and each.exp.is_Integer)}


def _landmarks(region: Region, factor: Expr, x: Expr) -> Iterator[Expr]:
    """Values of x that are smooth in the region, and may make the factor simple."""
    yield from (sp.S.Zero, sp.S.One, sp.S.Half)
    yield from sorted(factor.free_symbols - {x}, key=sp.default_sort_key)
    inner = {each.args[0] for each in calls_of(factor, x)}
    arguments = sorted(inner, key=sp.default_sort_key)[:_MOST_ARGUMENTS]
    for a, b in combinations([*arguments, sp.S.Zero, sp.S.One], 2):
        for gap in (a - b, a + b):
            if (straight := line(gap, x)) and region.knowledge(straight[0]).sign:
                yield normal(-straight[1] / straight[0])


def kept_by_rising(region: Region, end: Callable[[int], Expr]) -> int:
    """The one sign of a strictly rising function with these limits, or 0 if it changes sign."""
    for side in (1, -1):
        with suppress(*OBSTACLES):
            if region.surely(side * end(side), NOT_NEGATIVE):
                return side
    return next((side for side in (1, -1) if region.holds(side * end(side), NOT_NEGATIVE)), 0)


def sign_by_coefficients(
    region: Region, expr: Expr, intervals: Sequence[tuple[Expr, Expr, Expr]]
) -> int | None:
    """The coefficient test: map each interval onto (0, oo) and look for a single sign.

    `intervals` are open, the innermost first, and their ends use only later variables.

    Every other atom is taken as a further variable, in an interval that its values lie in.
    """
    try:
        return _common_sign(region, expr, intervals)
    except Unsupported:
        return None


def _common_sign(
    region: Region, expr: Expr, intervals: Sequence[tuple[Expr, Expr, Expr]]
) -> int | None:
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
