"""Terms as polynomials in their other parts. This only guides the search, so it cancels freely."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import TypeAlias, TypeVar

from verify._core import build, terms
from verify._core.build import ONE, ZERO, neg, num
from verify._core.terms import Apply, Cost, If, Node, Num, Statement, Term
from verify._core.tree import canonical
from verify._prove.kernel.calculus import unfolded
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import le, lt

Monomial: TypeAlias = tuple[tuple[int, int], ...]
"""Each atom's number with its power, which may be negative."""
Polynomial: TypeAlias = dict[Monomial, Fraction]
Cell: TypeAlias = Mapping[Statement, bool]
"""Which way each test goes."""
R = TypeVar("R")

UNIT: Polynomial = {(): Fraction(1)}
_MOST_TERMS, _HIGHEST_POWER = 400, 8


class TooLargeError(Exception):
    pass


class _BranchError(Exception):
    def __init__(self, test: Statement) -> None:
        self.test = test


def times(first: Monomial, second: Monomial, power: int = 1) -> Monomial:
    powers = dict(first)
    for atom, n in second:
        powers[atom] = powers.get(atom, 0) + power * n
    return tuple(sorted(pair for pair in powers.items() if pair[1]))


def plus(first: Polynomial, second: Polynomial, multiple: int = 1) -> Polynomial:
    total = dict(first)
    for monomial, number in second.items():
        total[monomial] = total.get(monomial, Fraction(0)) + multiple * number
    return {monomial: number for monomial, number in total.items() if number}


def product(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MOST_TERMS:
        raise TooLargeError
    rows = ({times(a, b): x * y for b, y in second.items()} for a, x in first.items())
    return reduce(plus, rows, {})


def reciprocal(single: Polynomial) -> Polynomial:
    ((monomial, number),) = single.items()
    return {times((), monomial, -1): 1 / number}


def in_each_cell(
    read: Callable[[Cell], R], is_possible: Callable[[Cell], bool] = lambda _: True
) -> Iterator[tuple[Cell, R]]:
    """What is read in each cell into which its tests divide. A cell lists the tests that matter."""

    def below(cell: Cell, shown: Cell) -> Iterator[tuple[Cell, R]]:
        try:
            found = read(cell)
        except _BranchError as branch:
            ways = [way for way in (True, False) if is_possible({**shown, branch.test: way})]
            for way in ways:
                step = {branch.test: way}
                yield from below({**cell, **step}, {**shown, **step} if ways[1:] else shown)
        else:
            yield shown, found

    return below({}, {})


def condition(cell: Cell) -> Statement:
    return build.all_of(test if way else build.negate(test) for test, way in cell.items())


@dataclass
class Ring:
    """A term that `varies` is taken apart at its branches and its given formulas, and any other is
    only multiplied out. `equals` has terms to put in place of some atoms."""

    context: Context
    varies: Callable[[Node], bool]
    equals: Mapping[Node, Term] = field(default_factory=dict)
    atoms: list[Term] = field(default_factory=list)
    _numbers: dict[Node, int] = field(default_factory=dict)

    def of(self, term: Term, cell: Cell) -> Polynomial:
        match term:
            case Num(value):
                return {(): value} if value else {}
            case terms.Add(parts):
                return reduce(plus, (self.of(each, cell) for each in parts))
            case terms.Mul(factors):
                return reduce(product, (self.of(each, cell) for each in factors))
            case terms.Pow(base, Num(n)) if n.denominator == 1 and abs(n) <= _HIGHEST_POWER:
                factor = self.of(base if n > 0 else terms.Div(ONE, base), cell)
                return reduce(product, [factor] * abs(n.numerator), UNIT)
            case terms.Div(top, bottom):
                below = self.of(bottom, cell)
                below = below if len(below) == 1 else self._atom(bottom)
                return product(self.of(top, cell), reciprocal(below))
            case If(_, then, terms.Undefined()):
                return self.of(then, cell)
            case _ if other := self.equals.get(canonical(term)):
                return self.of(other, cell)
        if self.varies(term) and (branching := self._as_branches(term)):
            if not isinstance(branching, If):
                return self.of(branching, cell)
            if branching.test not in cell:
                raise _BranchError(branching.test)
            return self.of(branching.then if cell[branching.test] else branching.otherwise, cell)
        return self._atom(term)

    def _as_branches(self, term: Term) -> Term | None:
        model = self.context.model
        match term:
            case If():
                return term
            case terms.Min(left, right):
                return If(le(left, right), left, right)
            case terms.Max(left, right):
                return If(le(left, right), right, left)
            case terms.Call("abs", inner):
                return If(le(ZERO, inner), inner, neg(inner))
            case Cost(owner, l, t) if model.costs[owner] is not None:
                return If(lt(l, t), unfolded(self.context, term)[1], ZERO)
            case Apply(name) if model.functions[name].body is not None:
                return unfolded(self.context, term)[1]
        return None

    def _atom(self, term: Term) -> Polynomial:
        number = self._numbers.setdefault(canonical(term), len(self.atoms))
        if number == len(self.atoms):
            self.atoms.append(term)
        return {((number, 1),): Fraction(1)}

    def term(self, polynomial: Polynomial) -> Term:
        def part(monomial: Monomial, sign: int) -> Term:
            powers = ((self.atoms[atom], sign * n) for atom, n in monomial)
            return build.mul(*(build.power(atom, num(n)) for atom, n in powers if n > 0))

        quotients = (
            build.div(build.mul(num(number), part(monomial, 1)), part(monomial, -1))
            for monomial, number in polynomial.items()
        )
        return build.add(*quotients)

    def grouped(self, polynomial: Polynomial) -> dict[Monomial, Polynomial]:
        """The coefficient of each monomial in the atoms that vary."""
        found: dict[Monomial, Polynomial] = {}
        for monomial, number in polynomial.items():
            moving = tuple(pair for pair in monomial if self.varies(self.atoms[pair[0]]))
            found.setdefault(moving, {})[times(monomial, moving, -1)] = number
        return found

    def cleared(self, polynomial: Polynomial, cell: Cell) -> Polynomial:
        """The polynomial times its denominators that vary."""
        for atom in range(len(self.atoms)):
            lowest = min((dict(monomial).get(atom, 0) for monomial in polynomial), default=0)
            if lowest < 0 and self.varies(self.atoms[atom]):
                shifted = product(polynomial, {((atom, -lowest),): Fraction(1)})
                polynomial = self.of(self.term(shifted), cell)
        return polynomial
