"""Terms that are written as polynomials in one variable."""

from functools import lru_cache

from flint import fmpq_poly

from verify._core.terms import Add, Mul, Num, Pow, Term, Var
from verify._evaluate.exact import ring

X = fmpq_poly([0, 1])
_LARGEST_POWER = 200


@lru_cache(maxsize=16384)
def polynomial(term: Term, variable: str) -> fmpq_poly | None:
    """The term, if it is written as a polynomial in this variable alone."""
    if isinstance(term, Add | Mul):
        is_sum, result = isinstance(term, Add), None
        for part in term.terms if isinstance(term, Add) else term.factors:
            if (poly := polynomial(part, variable)) is None:
                return None
            result = poly if result is None else result + poly if is_sum else result * poly
        return result
    match term:
        case Num():
            return fmpq_poly([ring.number(term)])
        case Var(name) if name == variable:
            return X
        case Pow(base, Num(n)) if n.denominator == 1 and 0 <= n <= _LARGEST_POWER:
            poly = polynomial(base, variable)
            return None if poly is None else poly**n.numerator
    return None
