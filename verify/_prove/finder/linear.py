"""Read a term as a weighted sum of some of its parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from verify._core.build import ONE, ZERO, add, div, mul, neg, num, power
from verify._core.terms import Add, Call, Div, If, Max, Min, Mul, Num, Pow, Term, Undefined
from verify._core.tree import substitute

Weighted: TypeAlias = list[tuple[Term, Term]]
_MOST_READINGS = 6


def readings(term: Term, is_part: Callable[[Term], bool]) -> list[Weighted]:
    """The term's gradient in its parts, once for each way that its branches may go.

    For a linear term that is the term itself, less its constant. For a product or a quotient it is
    the tangent, along which inequalities such as Jensen's and Cauchy's are proved.
    """

    def scaled(weight: Term, inner: Term) -> list[Weighted]:
        return [[(mul(weight, a), part) for a, part in each] for each in readings(inner, is_part)]

    def summed(choices: Iterable[list[Weighted]]) -> list[Weighted]:
        ways = islice(product(*choices), _MOST_READINGS)
        return [[pair for each in way for pair in each] for way in ways]

    if is_part(term):
        return [[(ONE, term)]]
    match term:
        case Add(terms):
            return summed(readings(each, is_part) for each in terms)
        case Mul(fs):
            return summed(scaled(mul(*fs[:i], *fs[i + 1 :]), f) for i, f in enumerate(fs))
        case Div(top, bottom):
            below = neg(div(top, mul(bottom, bottom)))
            return summed([scaled(div(ONE, bottom), top), scaled(below, bottom)])
        case Pow(base, Num(n)):
            return scaled(mul(num(n), power(base, num(n - 1))), base)
        case If(_, then, Undefined()):
            return readings(then, is_part)
        case If(_, left, right) | Min(left, right) | Max(left, right):
            ways = readings(left, is_part) + readings(right, is_part)
            return ways if any(ways) else [[]]
        case Call("abs", inner):
            return readings(Max(inner, neg(inner)), is_part)
    return [[]]


def split(weight: Term) -> tuple[Fraction, Term]:
    """A weight as a number times the rest."""
    match weight:
        case Num(value):
            return value, ONE
        case Mul((Num(value), *rest)):
            return value, mul(*rest)
    return Fraction(1), weight


def collected(pairs: Iterable[tuple[Term, Term]]) -> Weighted:
    """Each part once."""
    totals: dict[Term, dict[Term, Fraction]] = {}
    for weight, part in pairs:
        number, rest = split(weight)
        multiples = totals.setdefault(part, {})
        multiples[rest] = multiples.get(rest, Fraction(0)) + number
    weights = (
        (add(*(mul(num(n), rest) for rest, n in multiples.items() if n)), part)
        for part, multiples in totals.items()
    )
    return [(weight, part) for weight, part in weights if weight != ZERO]


def signings(pairs: Weighted, sample: Mapping[str, Term]) -> list[tuple[int, Weighted]]:
    """The sum without its weights' common factor, for each sign that the factor may have, and how
    much less likely that sign is. `sample` holds values that the parameters can take."""
    numbers, rests = zip(*(split(weight) for weight, _ in pairs), strict=True)
    if len(set(rests)) > 1:
        return [(0, pairs)]
    scale = abs(numbers[0])
    plain: Weighted = [(num(n / scale), part) for n, (_, part) in zip(numbers, pairs, strict=True)]
    if rests[0] == ONE:
        return [(0, plain)]
    guess = substitute(rests[0], sample)
    if not isinstance(guess, Num) or guess == ZERO:
        return [(0, plain), (1, negated(plain))]
    likely, unlikely = (plain, negated(plain)) if guess.value > 0 else (negated(plain), plain)
    return [(0, likely), (3, unlikely)]


def negated(pairs: Sequence[tuple[Term, Term]]) -> Weighted:
    return [(neg(weight), part) for weight, part in pairs]
