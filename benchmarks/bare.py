"""The baselines' question answered exactly by a script that knows its shape.

It has no trees and no cases, so it shows about how fast FLINT can be driven from Python.
"""

from itertools import pairwise

from flint import fmpq, fmpq_poly

from benchmarks.baselines import Example
from verify._evaluate.exact.ring import evident_sign, rational

_HALVINGS = 30


def grows_by_flint(example: Example) -> bool:
    w1, w2, w3, w4 = map(rational, example.cost)
    spans = list(pairwise(map(rational, example.knots)))
    # The cost's derivative in t, by powers of l.
    columns = [*map(fmpq_poly, ([w1, 2 * w2, 3 * (w3 + w4)], [-2 * w2, -6 * w3], [3 * w3]))]
    a, b = (
        [fmpq_poly([0, *map(rational, piece)]) for piece in group]
        for group in (example.a, example.b)
    )
    mass_a, mass_b = _mass(a, spans), _mass(b, spans)
    moments = [fmpq(0)] * len(columns)
    for ours, theirs, (start, stop) in zip(a, b, spans, strict=True):
        density, slope = theirs * mass_a - ours * mass_b, fmpq_poly()
        for power, column in enumerate(columns):
            moment = density.left_shift(power).integral()
            moment += moments[power] - moment(start)
            moments[power] = moment(stop)
            slope += column * moment
        if not _is_positive(slope, start, stop):
            return False
    return True


def _mass(densities: list[fmpq_poly], spans: list[tuple[fmpq, fmpq]]) -> fmpq:
    integrals = zip(map(fmpq_poly.integral, densities), spans, strict=True)
    return sum((each(stop) - each(start) for each, (start, stop) in integrals), fmpq(0))


def _is_positive(poly: fmpq_poly, start: fmpq, stop: fmpq, depth: int = _HALVINGS) -> bool:
    if poly(stop) < 0 or (sign := evident_sign(poly, start, stop)) < 0:
        return False
    middle = (start + stop) / 2
    halves = (start, middle), (middle, stop)
    return sign > 0 or not depth or all(_is_positive(poly, *half, depth - 1) for half in halves)
