"""Does the gap grow? The question in random models, and how scipy and sympy answer it.

A model has a cubic cost and two populations whose densities are cubic on each of three pieces.
Both baselines are told the break points, and integrate the two groups' difference in one go.
"""

import gc
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from random import Random
from time import process_time
from typing import TypeAlias

import sympy
from scipy.integrate import quad

from verify._core.build import L, T, add, compare, mul, num, power, sub
from verify._core.laws import Density
from verify._core.model import Mixture, Model, Population
from verify._core.terms import If, Num

Cubic: TypeAlias = tuple[Fraction, ...]
THRESHOLDS = [step / 100 for step in range(101)]


@dataclass(frozen=True)
class Example:
    """`cost` has the weights of d, d^2, d^3 and t^3 - l^3, where d = t - l. Each density has its
    coefficients, lowest power first, between each knot and the next."""

    cost: Cubic
    knots: tuple[Fraction, ...]
    a: tuple[Cubic, ...]
    b: tuple[Cubic, ...]

    def model(self) -> Model:
        def population(pieces: Sequence[Cubic]) -> Population:
            *earlier, formula = (
                add(
                    Num(c0),
                    mul(Num(c1), L),
                    mul(Num(c2), power(L, num(2))),
                    mul(Num(c3), power(L, num(3))),
                )
                for c0, c1, c2, c3 in pieces
            )
            for knot, piece in reversed(list(zip(self.knots[1:], earlier, strict=False))):
                formula = If(compare("<", L, Num(knot)), piece, formula)
            return Population(Mixture.of(Density(formula)))

        d = sub(T, L)
        terms = d, power(d, num(2)), power(d, num(3)), sub(power(T, num(3)), power(L, num(3)))
        cost = add(*(mul(Num(weight), term) for weight, term in zip(self.cost, terms, strict=True)))
        return Model({"": cost}, {"a": population(self.a), "b": population(self.b)})


def examples(count: int, seed: int = 0) -> list[Example]:
    """Group a has the higher likelihoods. Some costs are concave, and then the gap may fall."""
    random = Random(seed)

    def size(least: int = 1, most: int = 16) -> Fraction:
        return Fraction(random.randint(least, most), 8)

    def example() -> Example:
        inner = sorted(Fraction(top, 16) for top in random.sample(range(1, 16), 2))
        shared = [(size(), size(0), size(0)) for _ in range(3)]
        tilt, linear = size(), size()

        def tilted(p: Fraction, q: Fraction) -> tuple[Cubic, ...]:
            return tuple((p * x, p * y + q * x, p * z + q * y, q * z) for x, y, z in shared)

        cost = linear, linear * size(-4, 8), size(0, 4), size(0, 2)
        return Example(
            cost,
            (Fraction(0), *inner, Fraction(1)),
            tilted(Fraction(1), tilt),
            tilted(1 + tilt, -tilt),
        )

    return [example() for _ in range(count)]


def _difference(example: Example) -> list[Cubic]:
    """On each piece, b's density of positives less a's, divided by l."""

    def base_rate(pieces: Sequence[Cubic]) -> Fraction:
        ends = zip(pieces, pairwise(example.knots), strict=True)
        terms = (
            c * (y ** (k + 2) - x ** (k + 2)) / (k + 2)
            for cs, (x, y) in ends
            for k, c in enumerate(cs)
        )
        return sum(terms, Fraction(0))

    mass_a, mass_b = base_rate(example.a), base_rate(example.b)
    return [
        tuple(b / mass_b - a / mass_a for a, b in zip(ours, theirs, strict=True))
        for ours, theirs in zip(example.a, example.b, strict=True)
    ]


def grows_by_scipy(example: Example) -> bool:
    """Quadrature at 101 thresholds."""
    w1, w2, w3, w4 = map(float, example.cost)
    inner = [float(knot) for knot in example.knots[1:-1]]
    pieces = [tuple(map(float, piece)) for piece in _difference(example)]

    def integrand(l: float, t: float) -> float:
        d, (c0, c1, c2, c3) = t - l, pieces[bisect_right(inner, l)]
        cost = d * (w1 + d * (w2 + d * w3)) + w4 * (t * t * t - l * l * l)
        return cost * l * (c0 + l * (c1 + l * (c2 + l * c3)))

    gaps = [
        quad(integrand, 0, t, (t,), points=[x for x in inner if x < t] or None)[0]
        for t in THRESHOLDS
    ]
    return all(before < after for before, after in pairwise(gaps))


def grows_by_sympy(example: Example) -> bool:
    """The gap's formula on each piece, and the sign of its derivative between its real roots."""
    l, t = sympy.symbols("l t")
    w1, w2, w3, w4 = map(sympy.Rational, example.cost)
    cost = w1 * (t - l) + w2 * (t - l) ** 2 + w3 * (t - l) ** 3 + w4 * (t**3 - l**3)
    earlier, knots = sympy.Integer(0), map(sympy.Rational, example.knots)
    for piece, (start, stop) in zip(_difference(example), pairwise(knots), strict=True):
        density = sum(sympy.Rational(c) * l ** (k + 1) for k, c in enumerate(piece))
        antiderivative = sympy.integrate(sympy.expand(cost * density), l)
        gap = earlier + antiderivative.subs(l, t) - antiderivative.subs(l, start)
        slope = sympy.Poly(sympy.diff(gap, t), t)
        cuts = [start, *(root for root in slope.real_roots() if start < root < stop), stop]
        if any(
            slope.eval(sympy.Rational(float((x + y) / 2))) <= 0 for x, y in pairwise(cuts) if x != y
        ):
            return False
        earlier += antiderivative.subs(l, stop) - antiderivative.subs(l, start)
    return True


def timed(method: Callable[[Example], bool], among: Sequence[Example]) -> tuple[float, list[bool]]:
    """The processor's seconds for one model, and the answers."""
    gc.collect()  # Each method pays only for its own garbage.
    start = process_time()
    answers = [method(each) for each in among]
    return (process_time() - start) / len(among), answers


def rate(method: Callable[[Example], bool], count: int) -> float:
    """Models a second, without the imports of a first call."""
    first, *rest = examples(1 + count)
    method(first)
    return 1 / timed(method, rest)[0]
