"""The pictures of a bound: the band against a threshold, and the extreme laws. And the region of
two parameters in which a claim holds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from verify._check import workers
from verify._check.bounds import band
from verify._check.regions import own_parameters, ranges_of
from verify._check.settings import Settings
from verify._core.bounds import Bounds, End
from verify._core.build import all_of, negate, num
from verify._core.claim import Claim
from verify._core.latex_notation import symbol
from verify._core.laws import Atom
from verify._core.model import Mixture, Model
from verify._core.terms import Exists, Num, Statement
from verify._core.tree import substitute
from verify._evaluate import where
from verify._inspect.curves import Arc
from verify._report.plots.chart import Band, Chart, Panel, Series
from verify._report.plots.curves import written
from verify._report.plots.standard import THRESHOLD, distributions
from verify._report.typeset.inline import Math

_STEPS, _COLUMNS = 16, 120
_NO_MODEL = Model({}, {})


def chart(found: Bounds, settings: Settings) -> Chart | None:
    panels = [*_band(found, settings)]
    ends = [(name, end) for name, end in found.named_ends.items() if end.reached]
    tasks = [partial(_laws, found.question.claim, *each) for each in ends]
    laws = dict(workers.run(tasks, timeout=settings.timeout, jobs=settings.jobs))
    panels += (each for _, each in sorted(laws.items()) if isinstance(each, Panel))
    return Chart(tuple(panels)) if panels else None


def _band(found: Bounds, settings: Settings) -> Iterator[Panel]:
    question = found.question
    if len(question.variables) != 1 or not found.named_ends:
        return
    model = question.claim.model
    (lo, hi), ends = model.span.window, found.named_ends.values()
    # A path may run off to infinity, and would take the picture with it.
    points = [x.reached.point for x in ends if x.reached and (model.span.is_bounded or not x.path)]
    peaks = [x.value for each in points for x in each.at.values() if isinstance(x, Num)]
    laws = (each.law for point in points for each in point.model.people.values())
    shapes = (shape for law in laws if isinstance(law, Mixture) for _, shape in law.parts)
    atoms = [x.x.value for x in shapes if isinstance(x, Atom) and isinstance(x.x, Num)]
    lo, hi = min(lo, hi, *peaks, *atoms), max(lo, hi, *peaks, *atoms)
    places = sorted({*peaks, *(lo + (hi - lo) * Fraction(k, _STEPS) for k in range(_STEPS + 1))})
    xs, (lows, highs) = tuple(map(float, places)), band(question, places, settings)
    sides = (("greatest", highs), ("least", lows))
    curves = tuple(Series(name, (Arc(xs, ys, True, True),)) for name, ys in sides)
    [name] = question.variables
    across = THRESHOLD if name == "t" else Math(symbol(name))
    yield Panel(across, written(question.text), curves, bands=(Band(xs, lows, highs),))


def _laws(claim: Claim, name: str, end: End) -> Panel | None:
    assert end.reached
    if claim.model.features is not None or all(x.law for x in claim.model.people.values()):
        return None
    [panel] = distributions(replace(claim, model=end.reached.point.model)).panels
    return replace(panel, title=f"At the {name} value")


def region(claim: Claim, condition: Statement) -> Chart | None:
    """For two parameters: where the condition holds, in a window around its corners."""
    if len(names := own_parameters(claim)) != 2:
        return None
    (x, y), ranges = names, ranges_of(claim)
    inside, outside = all_of([ranges, condition]), all_of([ranges, negate(condition)])
    (left, right), (bottom, top) = (_window(*each, [inside, outside]) for each in ((x, y), (y, x)))
    xs = [left + (right - left) * Fraction(2 * k + 1, 2 * _COLUMNS) for k in range(_COLUMNS)]
    columns = [_heights(substitute(inside, {x: num(each)}), y, bottom, top) for each in xs]
    bands = []
    for index in range(max(map(len, columns))):
        ends = [each[index] if each[index:] else (math.nan, math.nan) for each in columns]
        bands.append(Band(tuple(map(float, xs)), *zip(*ends, strict=True)))
    window = tuple(map(float, (left, right, bottom, top)))
    labels = Math(symbol(x)), Math(symbol(y))
    return Chart(
        (
            Panel(
                *labels,
                (),
                bands=tuple(bands),
                title="The claim holds where it is shaded",
                window=window,
            ),
        )
    )


def _window(name: str, other: str, sets: Sequence[Statement]) -> tuple[Fraction, Fraction]:
    shadows = (where(Exists((other,), each, all_of([])), name, _NO_MODEL) for each in sets)
    ends = [
        x.lower
        for each in shadows
        if isinstance(each, tuple)
        for y in each
        for x in (y.lower, y.upper)
    ]
    finite = [each for each in ends if isinstance(each, Fraction)] or [Fraction(0)]
    room = (max(finite) - min(finite)) / 2 or Fraction(2)
    below, above = (not ends or side * math.inf in ends for side in (-1, 1))
    return min(finite) - room * below, max(finite) + room * above


def _heights(
    inside: Statement, name: str, bottom: Fraction, top: Fraction
) -> list[tuple[float, float]]:
    found = where(inside, name, _NO_MODEL)
    ends = ((x.lower.lower, x.upper.upper) for x in found) if isinstance(found, tuple) else ()
    return [
        (float(max(low, bottom)), float(min(high, top)))
        for low, high in ends
        if low <= top and bottom <= high
    ]
