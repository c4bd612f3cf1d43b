"""Rewriting a factor as a simpler expression of the same sign, by undoing monotone functions."""

from collections.abc import Iterable

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.bridge import RECORDS, Expr
from verify._symbolic.normal import collected, line, normal
from verify._symbolic.region import NOT_NEGATIVE, Region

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
    larger = arithmetic.logarithm(region, ours * first)
    return ours * (larger - arithmetic.logarithm(region, theirs * second))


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
    return scale * (product - arithmetic.call(region, "exp", -whole * rest / scale))
