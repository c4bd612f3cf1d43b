"""A population given by formulas, as a measure."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import comb
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from verify._core.build import L
from verify._core.errors import InputError
from verify._core.laws import Atom, Beta, Cdf, Density, Shape, Uniform
from verify._core.model import Mixture, Population
from verify._core.terms import Compare, If, Num, Statement, Term, Var
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, plain
from verify._evaluate.exact.measures import NOTHING, Mass, Measure, Multiple, Piece
from verify._evaluate.exact.polynomials import X, polynomial
from verify._evaluate.exact.ring import ONE, ZERO
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Interpreter

_LARGEST_BETA = 500


def measure(run: Interpreter, population: Population, positives: bool) -> Multiple:
    """The law of everyone, or of the positives."""
    assert isinstance(population.law, Mixture)
    atoms: list[Mass] = []
    pieces: list[Piece] = []
    if len(parts := population.law.parts) == 1:
        atoms, pieces = _shape(run, parts[0][1])
    else:
        for weight, shape in parts:
            if share := _constant(run, weight):
                own = _shape(run, shape)
                own = _scaled(*own, share / _mass(*own) if isinstance(shape, Density) else share)
                atoms, pieces = atoms + own[0], pieces + own[1]
    if positives != population.of_positives:
        rate, power = population.rate, 1 if positives else -1
        atoms = [(at, mass * _at(run, rate, at) ** power) for at, mass in atoms]
        if positives and rate == L:
            pieces = [(start, stop, density.left_shift(1)) for start, stop, density in pieces]
        else:
            pieces = (_weighted if positives else _divided)(pieces, _pieces(run, rate))
    return ONE / _mass(atoms, pieces), Measure.of(atoms, pieces)


def is_density(run: Interpreter, formula: Term) -> bool:
    """Whether a formula is evidently positive on some intervals and 0 on the others."""
    pieces = [(poly, start, stop) for start, stop, poly in _pieces(run, formula) if poly]
    return bool(pieces) and all(ring.evident_sign(*piece) > 0 for piece in pieces)


def _shape(run: Interpreter, shape: Shape) -> tuple[list[Mass], list[Piece]]:
    match shape:
        case Density(formula):
            return [], _pieces(run, formula)
        case Atom(at):
            return [(_constant(run, at), ONE)], []
        case Uniform(lower, upper):
            start, stop = _constant(run, lower), _constant(run, upper)
            return [], [(start, stop, NOTHING + 1 / (stop - start))]
        case Beta(first, second) if run.setting.span == (ZERO, ONE):
            p, q = _constant(run, first), _constant(run, second)
            if p.q == q.q == 1 and p + q <= _LARGEST_BETA:
                a, b = int(p.p) - 1, int(q.p) - 1
                return [], [(ZERO, ONE, X**a * (1 - X) ** b * ((a + b + 1) * comb(a + b, a)))]
        case Cdf(formula):
            pieces = _pieces(run, formula)
            after = [*(poly(start) for start, _, poly in pieces[1:]), ONE]
            jumps = [
                (stop, y - poly(stop)) for (_, stop, poly), y in zip(pieces, after, strict=True)
            ]
            slopes = [(start, stop, poly.derivative()) for start, stop, poly in pieces]
            return [(at, mass) for at, mass in jumps if mass], slopes
    raise Unsupported("one of its laws is not piecewise polynomial")


def _mass(atoms: list[Mass], pieces: list[Piece]) -> fmpq:
    total = ZERO
    for _, mass in atoms:
        total += mass
    for start, stop, density in pieces:
        antiderivative = density.integral()
        total += antiderivative(stop) - antiderivative(start) if start else antiderivative(stop)
    return total


def _scaled(atoms: list[Mass], pieces: list[Piece], by: fmpq) -> tuple[list[Mass], list[Piece]]:
    return [(at, mass * by) for at, mass in atoms], [(a, b, poly * by) for a, b, poly in pieces]


def _weighted(pieces: list[Piece], rates: list[Piece]) -> list[Piece]:
    return [(start, stop, poly * rate) for start, stop, poly, rate in _overlaps(pieces, rates)]


def _divided(overlapping: list[Piece], rates: list[Piece]) -> list[Piece]:
    positives = Measure.of([], overlapping)
    given = list(zip(positives.knots, positives.knots[1:], positives.densities, strict=False))
    pieces, is_polynomial = [], True
    for start, stop, density, rate in _overlaps(given, rates):
        left_over = rate // rate.gcd(density)
        if left_over(start) == 0 or left_over(stop) == 0:
            raise InputError(
                "no population has these positives: it would be proportional to their law divided "
                "by the outcome rate, which has infinite mass. E_pos and the measures built on it "
                "still work; for E and for pooling, give `population` instead."
            )
        pieces.append((start, stop, density // rate))
        is_polynomial = is_polynomial and left_over.degree() == 0
    if not is_polynomial:
        raise Unsupported("the population behind its positives is not piecewise polynomial")
    return pieces


def _overlaps(
    pieces: list[Piece], others: list[Piece]
) -> Iterator[tuple[fmpq, fmpq, fmpq_poly, fmpq_poly]]:
    for start, stop, poly in pieces:
        for first, last, other in others:
            if (lower := max(start, first)) < (upper := min(stop, last)):
                yield lower, upper, poly, other


def _pieces(run: Interpreter, formula: Term, *ends: fmpq) -> list[Piece]:
    """A formula in l on the open intervals between its break points, by default in the span."""
    start, stop = ends or run.setting.span
    if isinstance(formula, If) and (cut := _cut(formula.test)):
        at, is_below = cut
        below, above = (formula.then, formula.otherwise)[:: 1 if is_below else -1]
        if start < at < stop:
            return _pieces(run, below, start, at) + _pieces(run, above, at, stop)
        return _pieces(run, above if at <= start else below, start, stop)
    if (whole := polynomial(formula, "l")) is not None:
        return [(start, stop, whole)]
    pieces = []
    for cell in run.space.cells(start, stop, lambda l: run.value(formula, {"l": l})):
        if isinstance(poly := cell.result, ring.Poly):
            density = ring.univariate(poly, run.space.slot) if poly else NOTHING
        else:
            density = NOTHING + _rational(poly)
        pieces.append((_rational(cell.lower), _rational(cell.upper), density))
    return pieces


@lru_cache(maxsize=1024)
def _cut(test: Statement) -> tuple[fmpq, bool] | None:
    """The number that a test compares l with, and whether it holds below that."""
    match test:
        case Compare("<" | "<=", Var("l"), Num() as at):
            return ring.number(at), True
        case Compare("<" | "<=", Num() as at, Var("l")):
            return ring.number(at), False
    return None


def _constant(run: Interpreter, term: Term) -> fmpq:
    return ring.number(term) if isinstance(term, Num) else _rational(run.value(term, {}))


def _at(run: Interpreter, formula: Term, l: fmpq) -> fmpq:
    return _rational(run.value(formula, {"l": l}))


def _rational(value: Quantity) -> fmpq:
    if isinstance(value, float) or not isinstance(value := plain(value), fmpq):
        raise Unsupported("one of its laws is not piecewise polynomial with rational break points")
    return value
