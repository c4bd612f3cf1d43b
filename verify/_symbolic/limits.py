"""One-sided limits of smooth expressions, from their leading terms. sympy's own are not used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import SymbolicArithmetic, is_finite
from verify._symbolic.bridge import RECORDS, Expr, to_sympy
from verify._symbolic.facts import NEGATIVE, NOT_ZERO, POSITIVE, ZERO
from verify._symbolic.normal import factored, normal
from verify._symbolic.region import Region

_DEEPEST = 14
_NOT_KNOWN = "a limit is not known"
_RECIPROCAL = sp.Symbol("1/x", positive=True)


@dataclass(frozen=True)
class Leading:
    """Equivalent to size * h^order * (-log h)^logs * exp(exponent) at a distance h.

    A size of 0 is 0 throughout. The exponent is 0, or outgrows some negative power of h.
    """

    size: Expr
    order: Expr = sp.S.Zero
    logs: Expr = sp.S.Zero
    exponent: Expr = sp.S.Zero


@dataclass(frozen=True)
class Approach:
    """`x` tends to `point` from the right (`side` 1) or the left (-1). At an infinite point the
    distance h is 1/|x|.

    The point and the other variables lie in `region`, and each expression is smooth on the way.
    """

    region: Region
    x: Expr
    point: Expr
    side: int

    def limit(self, expr: Expr) -> Expr:
        if not is_finite(expr):
            return expr
        if not is_finite(self.point):
            near, expr = self._inverted(expr)
            return near.limit(expr)
        if is_finite(value := self._substituted(expr)):
            return value
        if expr.is_Mul:
            constant, rest = expr.as_independent(self.x, as_Add=False)
            if constant != 1:
                return SymbolicArithmetic(self.region).multiply([constant, self.limit(rest)])
        if not expr.is_Add:
            return self._limit_of(self.leading(expr))
        limits = [(part, self.limit(part)) for part in self._summands(expr)]
        if (value := arithmetic.add([limit for _, limit in limits])) is not sp.nan:
            return value
        # Only the infinite terms need be weighed against each other.
        clash = sp.Add(*(part for part, limit in limits if not is_finite(limit)))
        rest = [limit for _, limit in limits if is_finite(limit)]
        return arithmetic.add([self._limit_of(self.leading(clash)), *rest])

    def _summands(self, expr: Expr) -> Iterator[Expr]:
        """The terms of a sum, with constant factors multiplied into inner sums."""
        for part in sp.Add.make_args(expr):
            constant, rest = part.as_independent(self.x, as_Add=False)
            if rest.is_Add:
                yield from (constant * each for each in self._summands(rest))
            else:
                yield part

    def leading(self, expr: Expr, depth: int = 0) -> Leading:
        if not is_finite(self.point):
            near, expr = self._inverted(expr)
            return near.leading(expr)
        if depth > _DEEPEST:
            raise Unsupported(_NOT_KNOWN)
        self.region.charge(expr)
        value = self._substituted(expr)
        if is_finite(value) and self.region.holds(value, NOT_ZERO):
            return Leading(value)
        if self.x not in expr.free_symbols:
            return Leading(sp.S.Zero)
        if expr.is_Mul:
            # Taken apart, exponentials would each ask for a sign that may not matter.
            steep = [part.args[0] for part in expr.args if isinstance(part, sp.exp)]
            leads = [self.leading(x, depth) for x in expr.args if not isinstance(x, sp.exp)]
            leads += [self._exponential(sp.Add(*steep), depth)] if steep else []
            return self._product(leads, depth)
        if expr.is_Pow and self.x not in expr.exp.free_symbols:
            return self._power(self.leading(expr.base, depth), expr.exp, depth)
        if expr.is_Pow:
            return self._exponential(expr.exp * sp.log(expr.base), depth)
        if isinstance(expr, sp.exp):
            return self._exponential(expr.args[0], depth)
        if expr.is_Add:
            lead = self._dominant(expr, depth)
            if not self.region.holds(lead.size, NOT_ZERO):
                # The largest terms cancel, so the sum tends to 0 unless they are infinite.
                if is_finite(value) or self._growth(lead, depth) <= 0:
                    return self._vanishing(expr, depth)
                return self._cancelled(expr, depth)
            return lead
        return self._vanishing(expr, depth) if is_finite(value) else self._of_call(expr, depth)

    def _inverted(self, expr: Expr) -> tuple[Approach, Expr]:
        near = Approach(self.region, _RECIPROCAL, sp.S.Zero, 1)
        return near, expr.xreplace({self.x: -self.side / _RECIPROCAL})

    @property
    def _distance(self) -> Expr:
        return self.side * (self.x - self.point)

    def _substituted(self, expr: Expr) -> Expr:
        """The limit, if this is finite: every operation is continuous where it is defined, except
        a power at 0^0."""
        at = {self.x: self.point}
        for each in expr.atoms(sp.Pow):
            if self.x in each.base.free_symbols and self.x in each.exp.free_symbols:
                base = arithmetic.restate(self.region, each.base, at)
                if not is_finite(base) or not self.region.holds(base, POSITIVE):
                    return sp.nan
        return arithmetic.restate(self.region, expr, at)

    def _limit_of(self, lead: Leading, depth: int = 0) -> Expr:
        match lead.size != 0 and self._growth(lead, depth):
            case 1:
                return self.region.sign(lead.size) * sp.oo
            case -1:
                return sp.S.Zero
        return lead.size

    def _growth(self, lead: Leading, depth: int) -> int:
        """1 if the term's scale tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        sign = self.region.sign
        if lead.exponent != 0:
            return sign(self.leading(lead.exponent, depth + 1).size)
        return sign(-lead.order) or sign(lead.logs)

    def _product(self, leads: list[Leading], depth: int) -> Leading:
        def times(a: Leading, b: Leading) -> Leading:
            return Leading(
                a.size * b.size, a.order + b.order, a.logs + b.logs, a.exponent + b.exponent
            )

        total = reduce(times, leads)
        if sum(each.exponent != 0 for each in leads) < 2:
            return total
        # The exponents may cancel.
        exponential = self._exponential(normal(total.exponent), depth)
        return times(replace(total, exponent=sp.S.Zero), exponential)

    def _power(self, lead: Leading, n: Expr, depth: int) -> Leading:
        size = SymbolicArithmetic(self.region).power(lead.size, n)
        if not is_finite(size):
            raise Unsupported(_NOT_KNOWN)
        exponent = lead.exponent * n if lead.exponent != 0 and self.region.sign(n) else sp.S.Zero
        return Leading(size, lead.order * n, lead.logs * n, exponent)

    def _exponential(self, u: Expr, depth: int) -> Leading:
        """That of exp(u)."""
        lead, numbers = self.leading(u, depth + 1), SymbolicArithmetic(self.region)
        if is_finite(limit := self._limit_of(lead, depth)):
            return Leading(numbers.elementary("exp", limit))
        if lead.exponent != 0 or self.region.holds(lead.order, NEGATIVE):
            return Leading(sp.S.One, exponent=u)
        if lead.logs == 1:
            rest = self.leading(u + lead.size * sp.log(self._distance), depth + 2)
            if is_finite(limit := self._limit_of(rest, depth)):
                return Leading(numbers.elementary("exp", limit), -lead.size)
        raise Unsupported(_NOT_KNOWN)

    def _of_call(self, call: Expr, depth: int) -> Leading:
        """That of a function whose value can't be found by substitution."""
        if not (f := RECORDS.get(call.func)):
            raise Unsupported(_NOT_KNOWN)
        inner = self.leading(call.args[0], depth + 1)
        if f.name == "log" and inner.exponent != 0:
            return self.leading(inner.exponent, depth + 1)
        if f.name == "log" and self.region.holds(inner.order, NOT_ZERO):
            return Leading(-inner.order, logs=sp.S.One)
        if is_finite(limit := self._limit_of(inner, depth)):
            value = SymbolicArithmetic(self.region).elementary(f.name, limit)
        else:
            value = to_sympy(f.limits[limit is sp.oo]) if f.limits else sp.nan
        if not is_finite(value):
            raise Unsupported(_NOT_KNOWN)
        return Leading(value) if self.region.sign(value) else self._vanishing(call, depth)

    def _dominant(self, total: Expr, depth: int) -> Leading:
        """The sum of the largest terms. Its size is 0 where they cancel, or where a constant
        factor vanishes: asking that of each term would make cases that don't matter."""
        leads = []
        for part in total.args:
            constant, rest = part.as_independent(self.x, as_Add=False)
            if (
                not self.region.surely(constant, ZERO)
                and (lead := self.leading(rest, depth)).size != 0
            ):
                leads.append(replace(lead, size=constant * lead.size))
        best = leads[0] if leads else Leading(sp.S.Zero)
        for lead in leads[1:]:
            inverse = Leading(sp.S.One, -best.order, -best.logs, -best.exponent)
            ratio = self._product([lead, inverse], depth)
            if (larger := self._growth(ratio, depth)) >= 0:
                best = lead if larger else replace(best, size=best.size + ratio.size)
        return best

    def _vanishing(self, expr: Expr, depth: int) -> Leading:
        """What tends to 0 is the integral of its derivative from the point."""
        slope = self.leading(expr.diff(self.x), depth + 1)
        if slope.size == 0:
            return slope
        if slope.exponent != 0:
            # By l'Hopital's rule the integral of exp(u) times powers is it divided by u'.
            rate = self.leading(slope.exponent.diff(self.x), depth + 1)
            if rate.exponent != 0 or not self.region.holds(rate.order + 1, NEGATIVE):
                raise Unsupported(_NOT_KNOWN)
            return self._product([slope, self._power(rate, sp.S.NegativeOne, depth)], depth)
        if not self.region.holds(slope.order + 1, POSITIVE):
            raise Unsupported(_NOT_KNOWN)
        return Leading(self.side * slope.size / (slope.order + 1), slope.order + 1, slope.logs)

    def _cancelled(self, expr: Expr, depth: int) -> Leading:
        """Infinite terms that cancel may do so exactly once they are over one denominator, and
        each logarithm's infinite part is written apart from the rest."""
        apart = expr.xreplace({each: self._split(each, depth) for each in expr.atoms(sp.log)})
        form = factored(apart)
        if any(factor == expr for factor, _ in form.factors):
            raise Unsupported(_NOT_KNOWN)
        parts = [
            self._power(self.leading(factor, depth + 4), sp.Integer(n), depth)
            for factor, n in form.factors
        ]
        return self._product([Leading(form.number), *parts], depth)

    def _split(self, logarithm: Expr, depth: int) -> Expr:
        """log(u) as log(s) + log(u/s), where s is the positive scale of u."""
        u, h = logarithm.args[0], self._distance
        if self.x not in u.free_symbols or (lead := self.leading(u, depth + 1)).logs != 0:
            return logarithm
        rest = normal(u / (h**lead.order * sp.exp(lead.exponent)))
        return lead.order * sp.log(h) + lead.exponent + sp.log(rest)
