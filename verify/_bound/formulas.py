"""Guessing an end as a formula in the scalars, from its digits at one irregular point.

A polynomial relation with small whole coefficients between the scalars and the value is found by
lattice reduction. It is at most quadratic in the value, which covers Scarf's bound and Cantelli's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations, product
from math import log10, prod
from random import Random

import sympy as sp
from flint import fmpq, fmpz_mat

from verify._bound import numbers
from verify._bound.landscape import Landscape
from verify._bound.scalars import Values, inner_points
from verify._core.build import TRUE, all_of, compare
from verify._core.model import Model
from verify._core.terms import Num, Statement, Term, Var
from verify._core.tree import substitute, walk
from verify._symbolic.bridge import symbol
from verify._symbolic.writing import written

_DIGITS, _SPARE_DIGITS = 40, 8
_MOST_POINTS, _MOST_MONOMIALS, _MOST_GUESSES = 16, 45, 4
_CLOSE = numbers.tiny(6)


@dataclass(frozen=True)
class Guess:
    """A formula for the end, which it seems to have `at` a plain point. It
    seems to be a bound under each of the `conditions`, of which the weakest come first."""

    formula: Term
    at: Values
    conditions: tuple[Statement, ...]


def guesses(landscape: Landscape) -> Iterator[Guess]:
    """One for each part of the scalars' range in which the value seems to have its own formula."""
    points = inner_points(landscape.question.scalars, landscape.limits)
    scored = ((x, landscape.score(x)) for x in islice(points, 4 * _MOST_POINTS))
    samples = list(
        islice(((x, y) for x, y in scored if y is not None and abs(y) < 10**9), _MOST_POINTS)
    )
    left, tries = list(samples), 0
    while left and tries < 2 * _MOST_GUESSES:
        at, _ = left.pop(0)
        tries += 1
        formula = _formula(landscape, at)
        if formula is None:
            continue
        excess = [(x, y, _excess(landscape.question.signed(formula), x, y)) for x, y in samples]
        met = [x for x, _, gap in excess if abs(gap) <= _CLOSE]
        left = [each for each in left if each[0] not in met]
        broken = [x for x, _, gap in excess if gap < -_CLOSE]
        conditions = (
            each
            for each in _conditions(landscape)
            if substitute(each, met[0]) == TRUE and all(substitute(each, x) != TRUE for x in broken)
        )
        if met:
            yield Guess(formula, met[0], tuple(conditions))


def _excess(formula: Term, at: Values, value: fmpq) -> fmpq:
    found = numbers.number(substitute(formula, at), Model({}, {}), 20)
    return fmpq(-1) if found is None else found - value


def _conditions(landscape: Landscape) -> Iterator[Statement]:
    """None, and then the order of a scalar against another or against a number in the claim."""
    question = landscape.question
    stated = all_of(each.statement for each in question.claim.assumptions)
    constants = [
        x for tree in (stated, question.expression) for x in walk(tree) if isinstance(x, Num)
    ]
    yield TRUE
    sides: list[Term] = [*map(Var, question.scalars), *dict.fromkeys(constants)]
    for left, right in permutations(sides, 2):
        if isinstance(left, Var) or isinstance(right, Var):
            yield compare("<=", left, right)


def _formula(landscape: Landscape, near: Values) -> Term | None:
    random = Random(0)
    at = {
        name: numbers.rational(x.value) + fmpq(random.getrandbits(150), 2**157)
        for name, x in near.items()
        if isinstance(x, Num)
    }
    found = landscape.solved({name: numbers.term(x) for name, x in at.items()}, _DIGITS)
    if not found or not (found[1].is_optimal and found[2].is_optimal):
        return None
    value, doubt = found[1].value, found[1].value - found[2].value
    digits = next((n for n in range(_DIGITS, 0, -1) if doubt <= numbers.tiny(n)), 0)
    level, names = sp.Dummy(), [*map(symbol, at)]
    for powers in _monomials(len(at)):
        point = [*at.values(), value]
        sizes = [
            prod((x**n for x, n in zip(point, each, strict=True)), start=fmpq(1)) for each in powers
        ]
        if weights := _relation(sizes, digits):
            terms = (sp.Mul(*map(sp.Pow, [*names, level], each)) for each in powers)
            roots = sp.solve(sp.Add(*(w * x for w, x in zip(weights, terms, strict=True))), level)
            side, there = landscape.question.side, {k: numbers.term(x) for k, x in at.items()}
            for root in (written(side * each) for each in roots):
                if abs(_excess(landscape.question.signed(root), there, value)) <= _CLOSE:
                    return root
    return None


def _monomials(count: int) -> list[list[tuple[int, ...]]]:
    """Sets of powers of the scalars and of the value, the smallest set first."""
    found = []
    for degree, highest in product(range(1, 7), (1, 2)):
        every = product(*[range(degree + 1)] * count, range(highest + 1))
        found.append([each for each in every if sum(each) <= degree])
    return sorted((each for each in found if len(each) <= _MOST_MONOMIALS), key=len)


def _relation(sizes: Sequence[fmpq], digits: int) -> list[int] | None:
    """Whole weights under which the numbers cancel to far more digits than chance allows."""
    rows = [
        [*(int(i == j) for j in range(len(sizes))), int((x * 10**digits).floor())]
        for i, x in enumerate(sizes)
    ]
    *weights, _ = map(int, fmpz_mat(rows).lll().tolist()[0])
    bits = sum(log10(2 + 2 * abs(each)) for each in weights)
    return weights if bits < digits - _SPARE_DIGITS else None
