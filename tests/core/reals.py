"""Terms and statements of the records in mpmath, which shares nothing with the engines."""

import mpmath

from verify._core import terms
from verify._core.build import RELATIONS


def function(name):
    """A value that is complex, or at a pole, is nan."""

    def real(x):
        try:
            y = getattr(mpmath, "fabs" if name == "abs" else name)(x)
        except ValueError:
            return mpmath.nan
        return y if isinstance(y, mpmath.mpf) and mpmath.isfinite(y) else mpmath.nan

    return real


def read(node, **at):
    def of(part):
        return read(part, **at)

    match node:
        case terms.Num(value):
            return mpmath.mpf(value.numerator) / value.denominator
        case terms.Pi():
            return +mpmath.pi
        case terms.Infinity():
            return mpmath.inf
        case terms.Undefined():
            return mpmath.nan
        case terms.Var(name):
            return at[name]
        case terms.Add(parts):
            return mpmath.fsum(map(of, parts))
        case terms.Mul(parts):
            return mpmath.fprod(map(of, parts))
        case terms.Div(top, bottom):
            return of(top) / of(bottom)
        case terms.Pow(base, exponent):
            return of(base) ** of(exponent)
        case terms.Max(left, right):
            return max(of(left), of(right))
        case terms.Call(name, argument):
            return function(name)(of(argument))
        case terms.Integral(name, body, lower, upper):
            return mpmath.quad(lambda x: read(body, **at, **{name: x}), [of(lower), of(upper)])
        case terms.Truth(value):
            return value
        case terms.Compare(relation, left, right):
            return RELATIONS[relation](of(left), of(right))
        case terms.And(parts):
            return all(map(of, parts))
        case terms.Implies(premise, consequence):
            return not of(premise) or of(consequence)
    raise NotImplementedError(node)
