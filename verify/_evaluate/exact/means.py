"""Means: a population as a measure, and the integral of a body against it, cell by cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import comb, nan

from flint import fmpq, fmpq_poly

from verify._core.build import L
from verify._core.errors import InputError
from verify._core.laws import Atom, Beta, Cdf, Density, Shape, Uniform
from verify._core.model import Mixture, Population, Table
from verify._core.terms import Compare, If, Mean, Num, Statement, Term, Var
from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, horner, plain
from verify._evaluate.exact.context import ExactContext, Setting, or_raise
from verify._evaluate.exact.decomposition import Cell
from verify._evaluate.exact.measures import NOTHING, Law, Mass, Measure, Piece, table_integrals
from verify._evaluate.exact.ring import ONE, ZERO, X, polynomial
from verify._evaluate.submodels import submodel
from verify._semantics.budget import GaveUp, Unsupported

_FEW_KNOTS = 6
_LARGEST_BETA = 500


def integrals(setting: Setting, node: Mean, *, split: bool = True) -> list[tuple[Law, Term]]:
    """Integrals whose sum is the mean. There are none if it is over nobody."""
    model = setting.model
    population = model.populations[node.law]
    if isinstance(population.law, Table):
        return table_integrals(population.law, model.span, node, split)
    if not (model.values or model.functions):
        return [(or_raise(_cached_law(setting.blank, population, node.positives)), node.body)]
    part = submodel(model, laws=[node.law])
    if not part.values.keys().isdisjoint(setting.varied):
        raise Unsupported("it has a derivative in a parameter of a law")
    return [(or_raise(_cached_law(setting.part(part), population, node.positives)), node.body)]


@lru_cache(maxsize=1024)
def _cached_law(setting: Setting, population: Population, positives: bool) -> Law | GaveUp:
    return setting.attempt(lambda run: _law(run, population, positives))


def _law(run: ExactContext, population: Population, positives: bool) -> Law:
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
    return Law(ONE / _mass(atoms, pieces), Measure.of(atoms, pieces))


def is_density(run: ExactContext, formula: Term) -> bool:
    """Whether a formula is evidently positive on some intervals and 0 on the others."""
    pieces = [(poly, start, stop) for start, stop, poly in _pieces(run, formula) if poly]
    return bool(pieces) and all(ring.evident_sign(*piece) > 0 for piece in pieces)


def _shape(run: ExactContext, shape: Shape) -> tuple[list[Mass], list[Piece]]:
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


def _pieces(run: ExactContext, formula: Term, *ends: fmpq) -> list[Piece]:
    """A formula in l on the open intervals between its break points, by default in the span."""
    start, stop = ends or run.setting.span
    if isinstance(formula, If) and (cut := _cut(formula.test)):
        at, is_below = cut
        below = formula.then if is_below else formula.otherwise
        above = formula.otherwise if is_below else formula.then
        if start < at < stop:
            return _pieces(run, below, start, at) + _pieces(run, above, at, stop)
        return _pieces(run, above if at <= start else below, start, stop)
    if (whole := polynomial(formula, "l")) is not None:
        return [(start, stop, whole)]
    pieces = []
    for cell in run.space.cells(start, stop, lambda l: run.formula(l=l).value(formula)):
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


def _constant(run: ExactContext, term: Term) -> fmpq:
    return ring.number(term) if isinstance(term, Num) else _rational(run.value(term))


def _at(run: ExactContext, formula: Term, l: fmpq) -> fmpq:
    return _rational(run.formula(l=l).value(formula))


def _rational(value: Quantity) -> fmpq:
    if isinstance(value, float) or not isinstance(value := plain(value), fmpq):
        raise Unsupported("one of its laws is not piecewise polynomial with rational break points")
    return value


def mean(run: ExactContext, node: Mean) -> Quantity:
    def against(law: Law, body: Term) -> Quantity:
        measure = law.measure
        shares: list[Quantity]
        if (poly := polynomial(body, node.variable)) is not None:
            shares = [each * measure.moment(k).up_to[-1] for k, each in enumerate(poly.coeffs())]
        else:
            shares = [*_shares(run, measure, lambda l: run.bound(node.variable, l).value(body))]
        return run.multiply([law.scale, run.add(shares)])

    def summed(parts: list[tuple[Law, Term]]) -> Quantity:
        return run.add([against(*each) for each in parts]) if parts else nan

    result = summed(parts := integrals(run.setting, node))
    if len(parts) > 1 and run.is_undefined(result):
        return summed(integrals(run.setting, node, split=False))
    return result


def _shares(
    run: ExactContext, measure: Measure, body: Callable[[Real], Quantity]
) -> Iterator[Quantity]:
    """What each cell and each atom at a cell's end adds to the mean."""
    space, knots = run.space, measure.knots

    def atom(position: int) -> Iterator[Quantity]:
        if position % 2 == 0 and (mass := measure.masses[position // 2]):
            yield run.multiply([mass, body(knots[position // 2])])

    if len(knots) <= _FEW_KNOTS and not any(measure.densities):
        for index in range(len(knots)):
            yield from atom(2 * index)
        return
    yield from atom(start := 0)
    for cell in space.cells(knots[0], knots[-1], body):
        assert not isinstance(cell.upper, float)
        stop = space.locate(cell.upper, knots, knots)
        yield _over_cell(run, measure, cell, start, stop)
        yield from atom(start := stop)


def _over_cell(
    run: ExactContext, measure: Measure, cell: Cell[Quantity], start: int, stop: int
) -> Quantity:
    """`start` and `stop` are the positions of the open cell's ends among the knots."""
    space, lower, upper, formula = run.space, cell.lower, cell.upper, cell.result
    assert not isinstance(lower, float) and not isinstance(upper, float)

    def moment(power: int) -> Real:
        sums = measure.moment(power)
        below = (
            horner(sums.between[stop // 2].coeffs(), upper) if stop % 2 else sums.below[stop // 2]
        )
        up_to = (
            horner(sums.between[start // 2].coeffs(), lower)
            if start % 2
            else sums.up_to[start // 2]
        )
        return below - up_to

    if isinstance(formula, float):
        return formula if space.sign(moment(0)) else ring.ZERO
    if (powers := calculus.powers(formula, space.slot)) is not None:
        return run.add([each * moment(power) for power, each in enumerate(powers) if each])
    shares: list[Quantity] = []
    for index in range(start // 2, (stop + 1) // 2):
        space.budget.spend()
        is_first, is_last = index == start // 2, index == (stop - 1) // 2
        knot, mass = measure.knots[index], measure.masses[index]
        if mass and not is_first:
            shares.append(
                run.multiply([mass, calculus.substitute(space, formula, space.slot, knot)])
            )
        if density := measure.densities[index]:
            part = Cell(
                lower if is_first else knot, upper if is_last else measure.knots[index + 1], None
            )
            shares.append(
                calculus.integral(space, formula * ring.in_slot(density, space.slot), part)
            )
    return run.add(shares)
