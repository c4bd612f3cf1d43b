"""Write a mean or an integral as a sum of simpler ones that other rules can speak of."""

from collections.abc import Iterator
from itertools import chain, islice, product

from verify._core.build import ONE, ZERO, mul
from verify._core.terms import Add, Derivative, If, Integral, Mean, Mul, Num, Pow, Term, Var
from verify._core.tree import free, size
from verify._prove.finder import linear
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.notation import Curve, Law, Sum, average, le, measure_of
from verify._prove.kernel.skeletons import skeleton

_MOST_MONOMIALS = 9


def cdf_point(term: Term) -> Term | None:
    """The x of a mean that is a distribution function at x."""
    match term:
        case Mean(law, positives, _, If()) if len(arguments := skeleton(term)[1]) == 3:
            is_cdf = skeleton(term) == skeleton(Law(law, positives).up_to(arguments[0]))
            return arguments[0] if is_cdf else None
    return None


def _monomials(term: Term, x: str) -> list[list[Term]]:
    """The term multiplied out, as lists of factors."""
    match term:
        case _ if x not in free(term):
            pass
        case Add(terms):
            return [each for part in terms for each in _monomials(part, x)]
        case Pow(base, Num(n)) if n == 2:
            return _monomials(Mul((base, base)), x)
        case Mul(factors):
            ways = product(*(_monomials(each, x) for each in factors))
            return [list(chain(*way)) for way in islice(ways, _MOST_MONOMIALS**2)]
    return [[term]]


def _separated(factors: list[Term], x: str) -> tuple[Term, list[Term]]:
    """A product's fixed factor, and the others from the smallest up."""
    moving = sorted((each for each in factors if x in free(each)), key=size)
    return mul(*(each for each in factors if x not in free(each))), moving


def multiply_out(state: Saturation, depth: int, whole: Mean) -> None:
    x = whole.variable
    monomials = [_separated(each, x) for each in _monomials(whole.body, x)]
    pairs = linear.collected((weight, mul(*moving)) for weight, moving in monomials)
    if 0 < len(pairs) <= _MOST_MONOMIALS and [weight for weight, _ in pairs] != [ONE]:
        h = Sum(tuple((weight, Curve(x, part)) for weight, part in pairs))
        state.offer(depth, rules.linearity, whole, h, wanted=True)


def take_apart(state: Saturation, depth: int, whole: Integral) -> None:
    """Split an integral of distribution functions into those that have a rule."""
    z, lo = whole.variable, state.context.lo
    state.offer(depth + 1, rules.empty_integral, whole)
    parts = []
    for reading in linear.readings(whole.body, lambda part: cdf_point(part) == Var(z))[:1]:
        for weight, cdf in reading:
            assert isinstance(cdf, Mean)
            for fixed, g in _slopes(weight, z):
                law = Law(cdf.law, cdf.positives)
                slope = Derivative(g.variable, g.body, Var(z)) if g else ONE
                piece = Curve(z, mul(slope, law.up_to(Var(z))))
                parts.append((fixed, piece))
                for end in dict.fromkeys(x for x in (whole.upper, whole.lower) if x != lo):
                    _integrate(state, depth, law, g, end)
                if whole.lower != lo:
                    state.offer(depth, rules.additivity, piece, lo, whole.lower, whole.upper)
    pieces = [skeleton(average(measure_of(whole), curve)) for _, curve in parts]
    if parts and pieces != [skeleton(whole)]:
        state.offer(depth, rules.linearity, whole, Sum(tuple(parts)))


def _slopes(weight: Term, z: str) -> Iterator[tuple[Term, Curve | None]]:
    """A weight as a sum of fixed multiples of 1 (None) and of the derivatives of curves."""
    for fixed, moving in (_separated(each, z) for each in _monomials(weight, z)):
        match moving:
            case []:
                yield fixed, None
            case [Derivative(x, body, at)] if at == Var(z):
                for inner, rest in (_separated(each, x) for each in _summands(body)):
                    if rest:
                        yield mul(fixed, inner), Curve(x, mul(*rest))


def _summands(term: Term) -> list[list[Term]]:
    terms = term.terms if isinstance(term, Add) else (term,)
    return [list(each.factors) if isinstance(each, Mul) else [each] for each in terms]


def _integrate(state: Saturation, depth: int, law: Law, g: Curve | None, x: Term) -> None:
    if g is None:
        state.offer(depth, rules.area, law, x)
        return
    (z,) = state.context.bound("z", g, x)
    cut = Curve(z.name, If(le(z, x), g(z), ZERO))
    state.offer(depth, rules.by_parts, law, g, x)
    state.offer(depth, rules.linearity, law.mean(g), Sum(((ONE, cut),)))
