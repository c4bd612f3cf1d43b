"""Rules for the arithmetic that the solver lacks: exp, log, erf, powers and products."""

from verify._core.build import ONE, ZERO, add, all_of, implies, mul, neg, num, power, sub
from verify._core.terms import Call, Num, Pow, Statement, Term
from verify._prove.kernel.phrases import both, eq, finite, given, le, lt
from verify._prove.kernel.scope import MisuseError, Scope, require

_LARGEST_ROOT = 6


def scaling(_: Scope, factor: Term, terms: tuple[Term, ...]) -> Statement:
    """A positive factor keeps the sign of a sum.

    Needs: the factor and the terms are finite.

    The solver could find this itself, but multiplying out is what it does worst.
    """
    plain, scaled = add(*terms), add(*(mul(factor, each) for each in terms))
    signs = (
        both(implies(le(ZERO, x), le(ZERO, y)), implies(lt(ZERO, x), lt(ZERO, y)))
        for x, y in ((plain, scaled), (neg(plain), neg(scaled)))
    )
    return given(finite(factor, *terms), lt(ZERO, factor), then=all_of(signs))


def convexity(_: Scope, term: Call, other: Call) -> Statement:
    """A convex function lies above its tangents, and a concave one below.

    Needs: the arguments are finite and in its domain.
    """
    x, y = term.argument, other.argument
    require(term.function == other.function and term.function in ("exp", "log"))
    if term.function == "exp":
        return given(finite(x, y), then=le(mul(term, add(ONE, sub(y, x))), other))
    return given(
        finite(x, y), lt(ZERO, x), lt(ZERO, y), then=le(mul(x, sub(other, term)), sub(y, x))
    )


def elementary(_: Scope, term: Call | Pow, other: Call | Pow) -> Statement:
    """An elementary function or a power has the signs, bounds and order that are known of it.

    Needs: the arguments are finite and in its domain.
    """
    match term, other:
        case Call("exp", x), Call("exp", y):
            known = both(lt(ZERO, term), le(add(ONE, x), term), implies(le(x, ZERO), le(term, ONE)))
            return given(finite(x, y), then=both(known, implies(lt(x, y), lt(term, other))))
        case Call("log", x), Call("log", y):
            sign = both(implies(le(ONE, x), le(ZERO, term)), implies(lt(ONE, x), lt(ZERO, term)))
            known = both(le(term, sub(x, ONE)), sign, implies(lt(x, y), lt(term, other)))
            return given(finite(x, y), lt(ZERO, x), lt(ZERO, y), then=known)
        case Call("erf", x), Call("erf", y):
            signs = implies(le(ZERO, x), le(ZERO, term)), implies(le(x, ZERO), le(term, ZERO))
            known = both(lt(neg(ONE), term), lt(term, ONE), *signs)
            return given(finite(x, y), then=both(known, implies(lt(x, y), lt(term, other))))
        case Call("sin" | "cos", x), _:
            return given(finite(x), then=both(le(neg(ONE), term), le(term, ONE)))
        case Pow(x, e), Pow(y, f):
            return given(finite(x, e, y, f), le(ZERO, x), then=_power_facts(x, e, y, f))
    raise MisuseError


def _power_facts(x: Term, e: Term, y: Term, f: Term) -> Statement:
    term, other = Pow(x, e), Pow(y, f)
    known = [
        given(lt(ZERO, x), then=lt(ZERO, term)),
        given(eq(x, ZERO), lt(ZERO, e), then=eq(term, ZERO)),
        given(eq(x, ONE), then=eq(term, ONE)),
        given(eq(e, ZERO), then=eq(term, ONE)),
        given(eq(e, ONE), then=eq(term, x)),
        given(le(x, ONE), le(ZERO, e), then=le(term, ONE)),
        given(lt(x, ONE), lt(ZERO, e), then=lt(term, ONE)),
        given(lt(ONE, x), lt(ZERO, e), then=lt(ONE, term)),
        given(eq(e, f), lt(ZERO, e), lt(x, y), then=lt(term, other)),
        given(eq(e, f), lt(e, ZERO), lt(ZERO, x), lt(x, y), then=lt(other, term)),
        given(eq(x, y), lt(ZERO, x), lt(x, ONE), lt(e, f), then=lt(other, term)),
    ]
    if isinstance(e, Num) and 0 < max(e.value.numerator, e.value.denominator) <= _LARGEST_ROOT:
        top, bottom = num(e.value.numerator), num(e.value.denominator)
        known.append(given(lt(ZERO, e), then=eq(power(term, bottom), power(x, top))))
    return all_of(known)
