"""Counting distinct models honestly: every doubt makes the count smaller, never larger."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from hashlib import blake2b

from verify._core.build import L, add, mul, num, power
from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Apply, Cost, Mean, Num, Term
from verify._core.tree import free
from verify._evaluate import value
from verify._search.needs import is_self_contained

_MOVES = (1, 96), (3, 40), (20, 29), (30, 69), (44, 53), (56, 92), (76, 85)


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def fingerprint(part: Model) -> bytes:
    """The same for the same costs, laws and functions, however they are written."""
    if any(free(each) - _bound(part) or not is_self_contained(each) for each in part.formulas()):
        return digest(repr(part).encode())
    readings = [value(probe, part) for probe in _probes(part)]
    numbers = [each.lower if isinstance(each, Value) else None for each in readings]
    return digest(repr([*numbers, *part.values.values()]).encode())


def _bound(part: Model) -> set[str]:
    return {"l", "t"}.union(*(each.arguments for each in part.functions.values()))


def _probes(part: Model) -> Iterator[Term]:
    for owner in sorted(part.costs):
        yield _cost_probe(owner, part.span)
    for name, population in sorted(part.populations.items()):
        yield _law_probe(name, population.of_positives)
    for name, function in part.functions.items():
        yield _function_probe(name, len(function.arguments))


def _weighted(terms: list[Term]) -> Term:
    return add(*(mul(num(101**index), term) for index, term in enumerate(terms)))


@cache
def _cost_probe(owner: str, span: tuple[Fraction, Fraction]) -> Term:
    lo, hi = span
    moves = ([Num(lo + (hi - lo) * x / 97) for x in move] for move in _MOVES)
    return _weighted([Cost(owner, l, t) for l, t in moves])


@cache
def _law_probe(name: str, of_positives: bool) -> Term:
    return Mean(name, of_positives, "l", _weighted([power(L, num(n)) for n in (1, 2, 5)]))


@cache
def _function_probe(name: str, arity: int) -> Term:
    points = [num(x, 97) for x in (-150, *range(3, 97, 6), 130, 450)]
    rows = (
        tuple(points[index * (1 + 5 * place) % len(points)] for place in range(arity))
        for index in range(len(points))
    )
    return _weighted([Apply(name, row) for row in rows])


class Sieve:
    """A Bloom filter: a set of digests in fixed memory that may take a new one for an old one."""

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
