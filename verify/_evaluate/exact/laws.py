"""A population's law, if it has rational atoms and a piecewise rational density."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import comb, inf

from flint import fmpq, fmpq_poly

from verify._core.build import L
from verify._core.errors import InputError
from verify._core.laws import Atom, Beta, Cdf, Density, Shape, Uniform
from verify._core.model import Mixture, Population, Span
from verify._core.terms import Compare, If, Num, Statement, Term, Var
from verify._evaluate.exact import calculus, ratios, ring
from verify._evaluate.exact.algebraic import Quantity, Surd, plain
from verify._evaluate.exact.context import ExactContext, ends_of
from verify._evaluate.exact.decomposition import Cell
from verify._evaluate.exact.measures import NOTHING, Law, Mass, Measure, Piece, Stretch
from verify._evaluate.exact.ratios import Rational
from verify._evaluate.exact.ring import ONE, ZERO, End, X, is_before, polynomial
from verify._semantics.budget import Unsupported

_LARGEST_BETA = 500


def laws_of(run: ExactContext, population: Population, positives: bool) -> list[Law]:
    """The law of everyone, or of the positives. There is none if nobody is a positive."""
    assert isinstance(population.law, Mixture)
    span = population.span or run.model.span
    atoms, stretches = _mixture(run, population.law, span)
    if positives != population.of_positives:
        atoms, stretches = _reweighted(run, atoms, stretches, population.rate, span, positives)
    pieces, further = _sorted_out(stretches)
    mass = _mass(run, atoms, pieces, further)
    if isinstance(mass, float) and mass == inf and population.of_positives and not positives:
        raise InputError(
            "no population has these positives: it would be proportional to their law divided "
            "by the outcome rate, which has infinite mass. E_pos and the measures built on it "
            "still work; for E and for pooling, give `population` instead."
        )
    if not (total := _rational(mass)):
        return []
    ends = [end for end in ends_of(span) if isinstance(end, fmpq)]
    return [Law(ONE / total, Measure.of(atoms, pieces, ends), further)]


def is_density(run: ExactContext, formula: Term, span: Span) -> bool:
    """Whether a formula is evidently positive on some bounded intervals and 0 on the others."""
    pieces, further = _sorted_out(_stretches(run, formula, *ends_of(span)))
    signs = {ring.evident_sign(poly, start, stop) for start, stop, poly in pieces if poly}
    return signs == {1} and not further


def _mixture(run: ExactContext, law: Mixture, span: Span) -> tuple[list[Mass], list[Stretch]]:
    if len(law.parts) == 1:
        return _shape(run, law.parts[0][1], span)
    atoms: list[Mass] = []
    stretches: list[Stretch] = []
    for weight, shape in law.parts:
        if share := _constant(run, weight):
            points, densities = _shape(run, shape, span)
            if isinstance(shape, Density):
                if not (mass := _rational(_mass(run, points, *_sorted_out(densities)))):
                    raise Unsupported("one of its densities has no mass")
                share = share / mass
            atoms += [(at, mass * share) for at, mass in points]
            stretches += [(a, b, ratios.times(f, NOTHING + share)) for a, b, f in densities]
    return atoms, stretches


def _shape(run: ExactContext, shape: Shape, span: Span) -> tuple[list[Mass], list[Stretch]]:
    match shape:
        case Density(formula):
            return [], _stretches(run, formula, *ends_of(span))
        case Atom(at):
            return [(_constant(run, at), ONE)], []
        case Uniform(lower, upper):
            start, stop = _constant(run, lower), _constant(run, upper)
            return [], [(start, stop, NOTHING + 1 / (stop - start))]
        case Beta(first, second):
            p, q = _constant(run, first), _constant(run, second)
            if p.q == q.q == 1 and p + q <= _LARGEST_BETA:
                a, b = int(p.p) - 1, int(q.p) - 1
                start, stop = (_constant(run, end) for end in shape.support(span.ends))
                scale = (a + b + 1) * comb(a + b, a) / (stop - start) ** (a + b + 1)
                return [], [(start, stop, (X - start) ** a * (stop - X) ** b * scale)]
        case Cdf(formula):
            parts = _stretches(run, formula, *ends_of(span))
            after = [*(f for _, _, f in parts[1:]), NOTHING + 1]
            jumps = [
                (stop, later(stop) - f(stop))
                for (_, stop, f), later in zip(parts, after, strict=True)
                if isinstance(stop, fmpq)
            ]
            slopes = [(start, stop, f.derivative()) for start, stop, f in parts]
            return [(at, mass) for at, mass in jumps if mass], slopes
    raise Unsupported("one of its laws is not piecewise rational")


def _sorted_out(stretches: list[Stretch]) -> tuple[list[Piece], list[Stretch]]:
    """The polynomials on bounded intervals, and the sums of the others that are not 0."""
    pieces: list[Piece] = []
    further: dict[tuple[End, End], Rational] = {}
    for start, stop, f in stretches:
        if isinstance(f, fmpq_poly) and isinstance(start, fmpq) and isinstance(stop, fmpq):
            pieces.append((start, stop, f))
        else:
            further[start, stop] = ratios.plus(further.get((start, stop), NOTHING), f)
    return pieces, [(start, stop, f) for (start, stop), f in further.items() if f]


def _mass(
    run: ExactContext, atoms: list[Mass], pieces: list[Piece], further: list[Stretch]
) -> Quantity:
    total, space = ZERO, run.space
    for _, mass in atoms:
        total += mass
    for start, stop, density in pieces:
        antiderivative = density.integral()
        total += antiderivative(stop) - antiderivative(start) if start else antiderivative(stop)
    if not further:
        return total
    areas = [
        calculus.integral(space, ratios.in_slot(f, space.slot), Cell(start, stop, None))
        for start, stop, f in further
    ]
    return calculus.total([total, *areas])


def _reweighted(
    run: ExactContext,
    atoms: list[Mass],
    stretches: list[Stretch],
    rate: Term,
    span: Span,
    positives: bool,
) -> tuple[list[Mass], list[Stretch]]:
    """The measure times the rate if the `positives` are wanted, and else divided by it."""
    chances = [(at, mass, _rational(run.formula(l=at).value(rate))) for at, mass in atoms]
    if positives and rate == L:
        weighted = [(start, stop, ratios.times(f, X)) for start, stop, f in stretches]
        return [(at, mass * at) for at, mass in atoms], weighted
    parts = [*_overlaps(stretches, _stretches(run, rate, *ends_of(span)))] if stretches else []
    if positives:
        weighted = [(start, stop, ratios.times(f, g)) for start, stop, f, g in parts]
        return [(at, mass * chance) for at, mass, chance in chances], weighted
    if not all(each[-1] for each in chances) or any(f and not g for _, _, f, g in parts):
        raise Unsupported("it has positives where the rate is 0")
    divided = [(a, b, ratios.times(f, ratios.inverse(g))) for a, b, f, g in parts if f]
    return [(at, mass / chance) for at, mass, chance in chances], divided


def _overlaps(
    stretches: list[Stretch], others: list[Stretch]
) -> Iterator[tuple[End, End, Rational, Rational]]:
    for start, stop, f in stretches:
        for first, last, g in others:
            lower = first if is_before(start, first) else start
            upper = last if is_before(last, stop) else stop
            if is_before(lower, upper):
                yield lower, upper, f, g


def _stretches(run: ExactContext, formula: Term, start: End, stop: End) -> list[Stretch]:
    """A formula in l on the open intervals between its break points."""
    if isinstance(formula, If) and (cut := _cut(formula.test)):
        at, is_below = cut
        below = formula.then if is_below else formula.otherwise
        above = formula.otherwise if is_below else formula.then
        if (is_later := is_before(start, at)) and is_before(at, stop):
            return _stretches(run, below, start, at) + _stretches(run, above, at, stop)
        return _stretches(run, below if is_later else above, start, stop)
    if (whole := polynomial(formula, "l")) is not None:
        return [(start, stop, whole)]
    found: list[Stretch] = []
    for cell in run.space.cells(start, stop, lambda l: run.formula(l=l).value(formula)):
        lower, upper = (
            x if isinstance(x, float) else _rational(x) for x in (cell.lower, cell.upper)
        )
        found.append((lower, upper, _function(cell.result, run.space.slot)))
    return found


def _function(formula: Quantity, slot: int) -> Rational:
    if isinstance(formula, ring.Poly):
        return ring.univariate(formula, slot) if formula else NOTHING
    if isinstance(formula, Surd) and not formula.roots:
        top, bottom = (ring.univariate(each, slot) for each in (formula.top, formula.bottom))
        return ratios.ratio(top, bottom)
    return NOTHING + _rational(formula)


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


def _rational(value: Quantity) -> fmpq:
    if isinstance(value, float) or not isinstance(value := plain(value), fmpq):
        raise Unsupported("one of its laws is not piecewise rational with rational break points")
    return value
