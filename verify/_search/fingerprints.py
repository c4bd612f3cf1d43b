"""Fingerprints of models, for counting distinct ones. Models with one fingerprint count as one."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b

from verify._core.build import ZERO, L, add, mul, num, power
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Value
from verify._core.laws import Shape
from verify._core.model import UNIT_SPAN, Function, Mixture, Model, Population, Span, Table
from verify._core.terms import Add, Mean, Mul, Num, Term
from verify._core.tree import free, substitute
from verify._evaluate import value

_MOVES = (1, 96), (3, 40), (20, 29), (30, 69), (44, 53), (56, 92), (76, 85)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def fingerprint(part: Model) -> bytes:
    """A digest that is equal for equal costs, laws and functions, however they are written.

    Each is reduced to a weighted sum of its values or moments. That is linear, so the terms and
    shapes that models share are evaluated once.
    """
    readings: list[object] = [*part.values.values()]
    readings += [_cost(part.costs[owner] or ZERO, part.span) for owner in sorted(part.costs)]
    for name, each in sorted(part.populations.items()):
        # On another span the generators write each law in only one way, and moments may be oo.
        readings.append(_law(each.law) if part.span_of(name) == UNIT_SPAN else each.law)
    readings += (_function(each, part.span) for each in part.functions.values())
    return digest(repr(readings).encode())


def _cost(formula: Term, span: Span) -> Fraction:
    match formula:
        case Add(terms):
            return sum((_cost(each, span) for each in terms), Fraction(0))
        case Mul((Num(weight), *rest)):
            return weight * _cost(mul(*rest), span)
    return _cost_term(formula, span)


@lru_cache(maxsize=1024)
def _cost_term(formula: Term, span: Span) -> Fraction:
    lo, hi = span.window
    moves = ([Num(lo + (hi - lo) * x / 97) for x in move] for move in _MOVES)
    return _reading([substitute(formula, {"l": l, "t": t}) for l, t in moves], Model({}, {}))


def _law(law: Mixture | Table | None) -> object:
    assert isinstance(law, Mixture)
    total = Fraction(0)
    for weight, shape in law.parts:
        if not isinstance(weight, Num) or (moments := _moments(shape)) is None:
            return law
        total += weight.value * moments
    return total


@lru_cache(maxsize=1024)
def _moments(shape: Shape) -> Fraction | None:
    if any(free(each) - {"l"} or not is_self_contained(each) for each in shape.fields):
        return None
    moments: list[Term] = [Mean("", False, "l", power(L, num(n))) for n in (1, 2, 5)]
    return _reading(moments, Model({}, {"": Population(Mixture.of(shape))}))


def _function(function: Function, span: Span) -> object:
    if function.body is None or not is_self_contained(function.body):
        return function
    points = [num(x, 97) for x in (-150, *range(3, 97, 6), 130, 450)]
    lo, hi = span.window
    points += [Num(lo + (hi - lo) * x.value) for x in points if span != UNIT_SPAN]
    rows = (
        {
            name: points[index * (1 + 5 * i) % len(points)]
            for i, name in enumerate(function.arguments)
        }
        for index in range(len(points))
    )
    return _reading([substitute(function.body, row) for row in rows], Model({}, {}))


def _reading(terms: list[Term], model: Model) -> Fraction:
    found = value(add(*(mul(num(101**index), term) for index, term in enumerate(terms))), model)
    return Fraction(found.lower) if isinstance(found, Value) else Fraction(0)


class BloomFilter:
    """A set of digests in fixed memory, which may mistake a new digest for an old one."""

    def __init__(self) -> None:
        # Written out in full, so that the process doesn't grow as the filter fills.
        self._free = bytearray(b"\xff") * 2**24

    def __contains__(self, key: bytes) -> bool:
        return not any(self._free[byte] & bit for byte, bit in self._places(key))

    def add(self, key: bytes) -> None:
        for byte, bit in self._places(key):
            self._free[byte] &= ~bit

    @staticmethod
    def _places(key: bytes) -> Iterator[tuple[int, int]]:
        for start in range(0, 16, 4):
            yield int.from_bytes(key[start : start + 3]), 1 << key[start + 3] % 8
