"""Rules for what the solver knows nothing of: elementary functions and powers."""

from verify._core.build import ONE, ZERO, all_of, implies, mul, num, power, sub
from verify._core.functions import FUNCTIONS
from verify._core.terms import Call, Div, Num, Pow, Statement, Term
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.notation import both, eq, finite, given, le, lt

_LARGEST_ROOT = 6


def convexity(_: Context, term: Call, other: Call) -> Statement:
    """A convex function lies above its tangents, and a concave one below.

    Needs: the arguments are finite and in its domain.
    """
    x, y, f = term.argument, other.argument, FUNCTIONS[term.function]
    if other.function != f.name or f.curvature is None or f.derivative is None:
        raise MisuseError
    slope = f.at(f.derivative, x)
    # The slope's denominator is positive, and the solver does better without it.
    top, bottom = (slope.top, slope.bottom) if isinstance(slope, Div) else (slope, ONE)
    tangent, chord = mul(top, sub(y, x)), mul(bottom, sub(other, term))
    known = le(tangent, chord) if f.curvature == "convex" else le(chord, tangent)
    return given(finite(x, y), f.is_continuous_at(x), f.is_continuous_at(y), then=known)


def elementary(_: Context, term: Call | Pow, other: Call | Pow) -> Statement:
    """An elementary function or a power has the signs, bounds and order that are known of it.

    Needs: the arguments are finite and in its domain.
    """
    match term, other:
        case Call(name, x), Call(same, y) if name == same:
            f = FUNCTIONS[name]
            order = [implies(lt(x, y), lt(term, other))] if f.increasing else []
            known = both(*(f.at(fact, x) for fact in f.facts), *order)
            return given(finite(x, y), f.is_continuous_at(x), f.is_continuous_at(y), then=known)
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
