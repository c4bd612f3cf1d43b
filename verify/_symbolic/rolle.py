"""A sign along an interval, from that of a derivative and the limits at the ends."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.facts import ANY, NOT_NEGATIVE, NOT_POSITIVE, NOT_ZERO, ZERO
from verify._symbolic.limits import Approach
from verify._symbolic.normal import coefficients, collected, factored, length, normal
from verify._symbolic.region import OBSTACLES, Cut, Knowledge, Region, attempt
from verify._symbolic.signs import NO_ROOT, SignsAlong, calls_of, kept_by_rising

_MOST_DERIVATIVES = 7
_STEPS_A_DERIVATIVE = 10
_CALLS_A_TURN = 2

DERIVATIVE = "that derivative"


@dataclass(frozen=True)
class Slope:
    """The derivative in `x` of a factor over a divisor that is never 0."""

    x: Expr
    divisor: Expr
    quotient: Expr
    expr: Expr


def slopes(region: Region, factor: Expr, x: Expr, count: int) -> list[Slope]:
    """Derivatives that may show the factor's sign, the easiest first.

    One is that of the quotient that the factor is the top of. In each other one a term's nonzero
    part is divided out, so that further derivatives soon remove that term.
    """
    if region.effort.depth >= _MOST_DERIVATIVES:
        return []
    divisors = [*islice(_divisors(region, factor, x), count)]
    if not factor.is_polynomial(x) or not divisors:
        below = ((f, -n) for f, n in factored(region.sources.get(factor, factor)).factors if n < 0)
        divisors.append(sp.Mul(*(f**n for f, n in below if _is_divisor(region, f, x))))
    found = []
    for divisor in dict.fromkeys(divisors):
        region.effort.spend(_STEPS_A_DERIVATIVE + length(factor) // 3)
        quotient = sp.Add(*(part / divisor for part in sp.Add.make_args(factor)))
        found.append(Slope(x, divisor, quotient, quotient.diff(x)))
    return easiest_first(region, found)[:count]


def easiest_first(region: Region, found: list[Slope]) -> list[Slope]:
    """An easy one seems to keep its sign, and has few functions of its variable in its factors."""

    def difficulty(slope: Slope) -> tuple[int, int, int]:
        sums = [f for f, n in factored(slope.expr).factors if f.is_Add and n > 0 and n % 2]
        calls = {call for total in sums for call in calls_of(total, slope.x)}
        turns = region.boxes.seen_signs(slope.expr) == NOT_ZERO
        return len(calls) + _CALLS_A_TURN * turns, turns, sum(map(length, sums))

    return sorted(found, key=difficulty) if found[1:] else found


def _is_divisor(region: Region, factor: Expr, x: Expr) -> bool:
    return x in factor.free_symbols and bool(region.knowledge(factor).sign)


def _divisors(region: Region, factor: Expr, x: Expr) -> Iterator[Expr]:
    groups = collected(factor, frozenset([x]), powers=False)
    lasting = (sp.erf, sp.log, sp.atan)

    def hardness(kernel: Expr) -> tuple[bool, bool, int, bool]:
        degree = len(coefficients(groups[kernel], x) or ())
        return kernel.has(sp.erf), kernel.has(*lasting), -degree, kernel == 1

    for kernel in sorted(groups, key=hardness, reverse=True):
        form = factored(kernel * groups[kernel] if kernel.has(*lasting) else kernel)
        plain = ((f, n) for f, n in form.factors if not f.has(*lasting, sp.sin, sp.cos))
        yield sp.Mul(*(f**n for f, n in plain if _is_divisor(region, f, x)))


def by_slope(line: SignsAlong, slope: Slope) -> Knowledge:
    """Rolle's theorem: between two zeros of the derivative there is at most one of the quotient."""
    region = line.region

    @cache
    def end(side: int) -> Expr:
        point = line.lower if side > 0 else line.upper
        return Approach(region, line.x, point, side).limit(slope.quotient)

    region.effort.depth += 1
    try:
        known = region.knowledge(slope.expr)
    finally:
        region.effort.depth -= 1
    found = attempt(partial(_from_slope, line, end, slope.expr, known))
    if found.sign is None and isinstance(known.obstacle, Cut):
        found = replace(found, obstacle=known.obstacle)
    what = DERIVATIVE if slope.divisor == 1 else f"{DERIVATIVE}, after a division"
    own = ((normal(slope.expr), known.signs, what),) if len(known.signs) < 3 else ()
    further = (each for each in known.reasons if calls_of(each[0], line.x) and each[0].is_Add)
    return replace(region.knowledge(slope.divisor) * found, reasons=(*own, *further))


def _from_slope(
    line: SignsAlong, end: Callable[[int], Expr], slope: Expr, known: Knowledge
) -> Knowledge:
    region = line.region
    if known.sign == 0:
        return region.knowledge(end(1))
    # With the signs turned over if need be, it rises, or rises and then falls.
    if known.signs <= NOT_NEGATIVE or known.signs <= NOT_POSITIVE:
        first = sum(known.signs)
        kept = kept_by_rising(region, lambda side: first * end(side))
        if not known.sign and point_off_zero(line, slope) is None:
            signs = ZERO | {first * kept} if kept else ANY
            return Knowledge(signs, known.obstacle or Unsupported(NO_ROOT))
        found: tuple[int, ...] = (kept,) if kept else (-1, 1)
    elif known.along is region and len(known.changes) == 2:
        first = known.changes[0]
        left, right = (region.holds(first * end(side), NOT_NEGATIVE) for side in (1, -1))
        if not (left or right):
            raise known.obstacle or Unsupported(NO_ROOT)
        found = (1,) if left and right else (1, -1) if left else (-1, 1)
    else:
        raise known.obstacle or Unsupported("a sign is not known")
    if len(found) == 1:
        return Knowledge.of(first * found[0])
    return Knowledge(ANY, Unsupported(NO_ROOT), tuple(first * sign for sign in found), region)


def point_off_zero(line: SignsAlong, expr: Expr) -> Expr | None:
    """A point of the interval at which the expression is not 0. It is analytic, so then its zeros
    are isolated."""
    match is_finite(line.lower), is_finite(line.upper):
        case True, True:
            points = [(line.lower + line.upper) / 2, (2 * line.lower + 5 * line.upper) / 7]
        case False, False:
            points = [sp.S.One, sp.S.Zero]
        case bounded_below, _:
            points = [line.lower + 1 if bounded_below else line.upper - 1]
    for point in points:
        with suppress(*OBSTACLES):
            there = arithmetic.restate(line.region, expr, {line.x: point})
            if is_finite(there) and line.region.surely(there, NOT_ZERO):
                return point
    return None
