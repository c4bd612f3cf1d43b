"""Polynomials in sines and cosines as Fourier sums, in which the identities between them cancel."""

from collections.abc import Iterator

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.normal import length

_MOST_WAVES = 10


def fourier_form(expr: Expr) -> Expr | None:
    """The expression with no product of two sines or cosines of a variable, if that is shorter."""
    if not expr.has(sp.sin, sp.cos):
        return None
    waves = sp.Add(*map(_of_term, sp.Add.make_args(expr)))
    return waves if length(waves) < length(expr) else None


def _of_term(term: Expr) -> Expr:
    """Each product of two is a sum by cos(a)*cos(b) = (cos(a + b) + cos(a - b))/2, where a sine is
    the cosine of its angle less pi/2."""
    others, angles = [], []
    for factor in sp.Mul.make_args(term):
        base, n = factor.as_base_exp()
        if base.func in (sp.sin, sp.cos) and base.free_symbols and n.is_Integer and n > 0:
            angles += [sp.expand(base.args[0]) - (sp.pi / 2 if base.func is sp.sin else 0)] * n
        else:
            others.append(factor)
    if len(angles) > _MOST_WAVES:
        raise Unsupported("the degree is too high")
    sums = angles[:1] or [sp.S.Zero]
    for angle in angles[1:]:
        sums = [total + side * angle for total in sums for side in (1, -1)]
    return sp.Add(*(sp.Mul(*others, *part) / len(sums) for total in sums for part in _waves(total)))


def _waves(angle: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The two products whose sum is cos(angle), with the constant phase taken out."""
    phase, rest = angle.as_independent(*angle.free_symbols, as_Add=True)
    yield sp.cos(phase), sp.cos(rest)
    yield -sp.sin(phase), sp.sin(rest)
