"""Terms that are written as polynomials in one variable."""

from functools import lru_cache

from flint import fmpq_poly

from verify._core.terms import Add, Mul, Num, Pow, Term, Var
from verify._evaluate.exact import ring

X = fmpq_poly([0, 1])
_LARGEST_POWER = 200


def polynomial(term: Term, variable: str) -> fmpq_poly | None:
    """The term, if it is written as a polynomial in this variable alone."""
    if not isinstance(term, Add):
        return _summand(term, variable)
    total = None
    for part in term.terms:
        if (poly := _summand(part, variable)) is None:
            return None
        total = poly if total is None else total + poly
    return total


@lru_cache(maxsize=4096)
def _summand(term: Term, variable: str) -> fmpq_poly | None:
    """Sums seldom come again, but their terms do."""
    match term:
        case Mul(factors):
            product = None
            for factor in factors:
                if (poly := polynomial(factor, variable)) is None:
                    return None
                product = poly if product is None else product * poly
            return product
        case Num():
            return fmpq_poly([ring.number(term)])
        case Var(name) if name == variable:
            return X
        case Pow(base, Num(n)) if n.denominator == 1 and 0 <= n <= _LARGEST_POWER:
            poly = polynomial(base, variable)
            return None if poly is None else poly**n.numerator
        case Add():
            return polynomial(term, variable)
    return None
