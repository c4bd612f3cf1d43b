"""One-sided limits of smooth expressions, from their leading terms. sympy's own are not used."""

from dataclasses import dataclass
from functools import reduce

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import SymbolicArithmetic, is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.normal import factored
from verify._symbolic.region import NOT_ZERO, POSITIVE, Region

_DEEPEST = 14


@dataclass(frozen=True)
class Leading:
    """Equivalent to size * h^order * (-log h)^logs at a distance h. A size of 0 is 0 throughout."""

    size: Expr
    order: Expr = sp.S.Zero
    logs: Expr = sp.S.Zero

    def __mul__(self, other: "Leading") -> "Leading":
        return Leading(self.size * other.size, self.order + other.order, self.logs + other.logs)


@dataclass(frozen=True)
class Approach:
    """`x` tends to a finite `point` from the right (`side` 1) or the left (-1).

    The point and the other variables lie in `region`, and each expression is smooth on the way.
    """

    region: Region
    x: Expr
    point: Expr
    side: int

    def limit(self, expr: Expr) -> Expr:
        if not is_finite(expr):
            return expr
        if is_finite(value := self._substituted(expr)):
            return value
        if expr.is_Mul:
            constant, rest = expr.as_independent(self.x, as_Add=False)
            if constant != 1:
                return SymbolicArithmetic(self.region).multiply([constant, self.limit(rest)])
        if expr.is_Add and (value := arithmetic.add([*map(self.limit, expr.args)])) is not sp.nan:
            return value
        lead = self.leading(expr)
        match lead.size != 0 and self._against(lead, Leading(sp.S.One)):
            case 1:
                return self.region.sign(lead.size) * sp.oo
            case -1:
                return sp.S.Zero
        return lead.size

    def leading(self, expr: Expr, depth: int = 0) -> Leading:
        if depth > _DEEPEST:
            raise Unsupported("a limit is not known")
        self.region.charge(expr)
        value = self._substituted(expr)
        if is_finite(value) and self.region.holds(value, NOT_ZERO):
            return Leading(value)
        if self.x not in expr.free_symbols:
            return Leading(sp.S.Zero)
        if expr.is_Mul:
            return reduce(Leading.__mul__, (self.leading(part, depth) for part in expr.args))
        if expr.is_Pow and self.x not in expr.exp.free_symbols:
            return self._power(self.leading(expr.base, depth), expr.exp)
        if isinstance(expr, sp.log) and not is_finite(value):
            order = self.leading(expr.args[0], depth).order
            if self.region.holds(order, NOT_ZERO):
                return Leading(-order, logs=sp.S.One)
        if expr.is_Add and (lead := self._dominant(expr, depth)):
            return lead
        return self._vanishing(expr, depth) if is_finite(value) else self._cancelled(expr, depth)

    def _substituted(self, expr: Expr) -> Expr:
        """The limit, if this is finite: every operation is continuous where it is defined."""
        at = {self.x: self.point}
        for each in expr.atoms(sp.Pow):
            if self.x in each.base.free_symbols and self.x in each.exp.free_symbols:
                base = arithmetic.restate(self.region, each.base, at)
                if not is_finite(base) or not self.region.holds(base, POSITIVE):
                    raise Unsupported("a limit of the form 0^0")
        return arithmetic.restate(self.region, expr, at)

    def _power(self, lead: Leading, n: Expr) -> Leading:
        size = SymbolicArithmetic(self.region).power(lead.size, n)
        if not is_finite(size):
            raise Unsupported("a limit is not known")
        return Leading(size, lead.order * n, lead.logs * n)

    def _against(self, lead: Leading, other: Leading) -> int:
        """1 if the first is the larger near the point, -1 if the smaller, 0 if they are alike."""
        sign = self.region.sign
        return sign(other.order - lead.order) or sign(lead.logs - other.logs)

    def _dominant(self, total: Expr, depth: int) -> Leading | None:
        """The sum of the largest terms, unless they cancel."""
        leads = [lead for part in total.args if (lead := self.leading(part, depth)).size != 0]
        best = leads[0] if leads else Leading(sp.S.Zero)
        for lead in leads[1:]:
            if (larger := self._against(lead, best)) >= 0:
                best = lead if larger else Leading(best.size + lead.size, best.order, best.logs)
        return best if not leads or self.region.holds(best.size, NOT_ZERO) else None

    def _vanishing(self, expr: Expr, depth: int) -> Leading:
        """What tends to 0 is the integral of its derivative from the point."""
        slope = self.leading(expr.diff(self.x), depth + 1)
        if slope.size == 0:
            return slope
        if not self.region.holds(slope.order + 1, POSITIVE):
            raise Unsupported("a limit is not known")
        return Leading(self.side * slope.size / (slope.order + 1), slope.order + 1, slope.logs)

    def _cancelled(self, expr: Expr, depth: int) -> Leading:
        """Infinite terms that cancel may do so exactly once they are over one denominator."""
        form = factored(expr)
        if any(factor == expr for factor, _ in form.factors):
            raise Unsupported("a limit is not known")
        parts = (self._power(self.leading(f, depth + 4), sp.Integer(n)) for f, n in form.factors)
        return reduce(Leading.__mul__, parts, Leading(form.number))
