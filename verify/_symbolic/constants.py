"""Certified bounds on constants and on functions of one variable, from the evaluator."""

from fractions import Fraction
from functools import lru_cache

from verify import _evaluate
from verify._core import build
from verify._core.evidence import Holds, Value
from verify._core.model import Model
from verify._core.terms import Forall
from verify._symbolic.bridge import Expr, Inexpressible, from_sympy

NO_MODEL = Model({}, {})


@lru_cache(maxsize=5000)
def enclosure(constant: Expr, digits: int = 15) -> tuple[Fraction, Fraction] | None:
    try:
        found = _evaluate.value(from_sympy(constant), NO_MODEL, digits=digits)
    except Inexpressible:
        return None
    match found:
        case Value(Fraction() as lower, Fraction() as upper):
            return lower, upper
    return None


def is_positive(expr: Expr, x: Expr, lower: Expr, upper: Expr) -> bool:
    """Whether a function of x alone is seen to be positive between two constants."""
    try:
        function, point, start, stop = map(from_sympy, (expr, x, lower, upper))
    except Inexpressible:
        return False
    inside = build.all_of([build.compare("<", start, point), build.compare("<", point, stop)])
    statement = Forall((x.name,), inside, build.compare("<", build.ZERO, function))
    return isinstance(_evaluate.decide(statement, NO_MODEL, quick=True), Holds)


def constant_sign(constant: Expr) -> int | None:
    """A constant's sign, or None unless it is seen to be nonzero."""
    for digits in (15, 150):
        if (ends := enclosure(constant, digits)) and ends[0] * ends[1] > 0:
            return 1 if ends[0] > 0 else -1
    return None
