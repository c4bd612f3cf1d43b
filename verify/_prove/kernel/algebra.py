"""Terms as rational functions of their other parts, with FLINT's polynomials."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add, mul

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify._core.build import ZERO, all_of
from verify._core.terms import Add, Compare, Div, Mul, Num, Pow, Statement, Term
from verify._prove.kernel.context import require
from verify._prove.kernel.notation import both, finite, ne

_LARGEST_POWER = 16


@dataclass(frozen=True)
class Quotient:
    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
        require(not bottom.is_zero())
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Quotient(top, bottom) if bottom.is_one() else Quotient(top / common, bottom / common)

    def __add__(self, other: Quotient) -> Quotient:
        top = self.top * other.bottom + other.top * self.bottom
        return Quotient.reduced(top, self.bottom * other.bottom)

    def __mul__(self, other: Quotient) -> Quotient:
        return Quotient.reduced(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Quotient) -> Quotient:
        return Quotient.reduced(self.top * other.bottom, self.bottom * other.top)

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)


def operands(term: Term) -> tuple[Term, ...] | None:
    """What a term is made from by arithmetic alone, or None if it is an atom."""
    match term:
        case Num():
            return ()
        case Add(parts) | Mul(parts):
            return parts
        case Div(top, bottom):
            return top, bottom
        case Pow(base, Num(n)) if n.denominator == 1 and 0 < abs(n) <= _LARGEST_POWER:
            return (base,)
    return None


class Field:
    """The rational functions in the atoms of some terms, less those that have been solved for.

    If `is_regular` holds, and so does each equation that was solved, then each term has the value
    of its function, whose denominator is not 0.
    """

    def __init__(self, terms: Iterable[Term]) -> None:
        self.atoms: list[Term] = []
        self.divisors: list[Term] = []
        self._seen: set[Term] = set()
        for term in terms:
            self._gather(term)
        self.ring = fmpq_mpoly_ctx.get(("x", max(len(self.atoms), 1)), "degrevlex")
        self.one = self.ring.constant(1)
        generators = (Quotient(each, self.one) for each in self.ring.gens())
        self._values = dict(zip(self.atoms, generators, strict=False))
        self._known: dict[Term, Quotient] = {}

    def _gather(self, term: Term) -> None:
        if term in self._seen:
            return
        self._seen.add(term)
        if (parts := operands(term)) is None:
            self.atoms.append(term)
        for part in parts or ():
            self._gather(part)
        match term:
            case Div(_, divisor):
                self.divisors.append(divisor)
            case Pow(divisor, Num(n)) if parts and n < 0:
                self.divisors.append(divisor)

    @property
    def is_regular(self) -> Statement:
        return both(finite(*self.atoms), all_of(ne(each, ZERO) for each in self.divisors))

    def of(self, term: Term) -> Quotient:
        if term not in self._known:
            self._known[term] = self._of(term)
        return self._known[term]

    def _of(self, term: Term) -> Quotient:
        if (parts := operands(term)) is None:
            return self._values[term]
        values, unit = [self.of(each) for each in parts], Quotient(self.one, self.one)
        match term:
            case Num(value):
                return Quotient(self.one * fmpq(value.numerator, value.denominator), self.one)
            case Pow(_, Num(n)):
                power = reduce(mul, values * abs(n.numerator))
                return power if n > 0 else unit / power
            case Div():
                return values[0] / values[1]
        return reduce(add if isinstance(term, Add) else mul, values)

    def gap(self, comparison: Compare) -> Quotient:
        return self.of(comparison.right) + -self.of(comparison.left)

    def solution(self, equation: Compare, atom: Term) -> Quotient | None:
        """The atom's value, if the equation has only a number times it."""
        index, gap = self.atoms.index(atom), self.gap(equation)
        slope = Quotient.reduced(gap.top.derivative(index), gap.bottom)
        if gap.bottom.degrees()[index] or gap.top.degrees()[index] != 1:
            return None
        if not (slope.top.is_constant() and slope.bottom.is_constant()):
            return None
        return Quotient(self.ring.gen(index), self.one) + -(gap / slope)

    def solve(self, equation: Compare, atom: Term) -> None:
        value = self.solution(equation, atom)
        require(equation.relation == "==" and value)
        assert value is not None
        index = self.atoms.index(atom)

        def filled(polynomial: fmpq_mpoly) -> Quotient:
            if polynomial.degrees()[index] <= 0:
                return Quotient(polynomial, self.one)
            multiple, rest = divmod(polynomial, self.ring.gen(index))
            return filled(multiple) * value + Quotient(rest, self.one)

        self._values = {
            each: filled(x.top) / filled(x.bottom)
            if x.top.degrees()[index] > 0 or x.bottom.degrees()[index]
            else x
            for each, x in self._values.items()
        }
        self._known = {}
