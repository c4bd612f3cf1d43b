"""Floats that draw a term against one variable, with its jumps. They never decide anything."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from math import ceil, floor, isfinite, log10, nan, pi, sinh

from verify import _evaluate
from verify._core.build import ONE, ZERO, L, T, choose, compare
from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Mean, Num, Term
from verify._core.tree import substitute
from verify._evaluate import sample_of
from verify._evaluate.submodels import has_many_scores
from verify._semantics.budget import Unsupported

# A limit is read this share of the span from a break point, and a smaller step than this share of
# the curve's height is no jump.
_HAIR, _JUMP = Fraction(1, 10**14), 1e-4
_LARGEST = 10**300
# The share of people in each tail that a plot may leave out, and the grid on which they are found.
_TAIL, _REACH, _FINENESS = 0.05, 30, 4096


@dataclass(frozen=True)
class Arc:
    """A continuous piece of a curve. An end is closed if the term has that value there."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]
    closed_left: bool
    closed_right: bool


@lru_cache(maxsize=32)
def viewport(model: Model, *points: Fraction) -> tuple[Fraction, Fraction]:
    """The span, or if that is unbounded a part of it that shows most people, and these points."""
    if model.span.is_bounded:
        return model.span.window
    marks = [*points]
    for name, population in model.people.items():
        below = Mean(name, population.of_positives, "l", choose(compare("<=", L, T), ONE, ZERO))
        marks += (_quantile(below, level, model) for level in (_TAIL, 1 - _TAIL))
    margin = (max(marks) - min(marks)) / 3 or Fraction(1)
    step = Fraction(10) ** floor(log10(margin))
    lo, hi = model.span
    low = lo if isinstance(lo, Fraction) else step * floor((min(marks) - margin) / step)
    return low, hi if isinstance(hi, Fraction) else step * ceil((max(marks) + margin) / step)


def _quantile(share_below: Term, level: float, model: Model) -> Fraction:
    """Roughly where the share, a term in `t`, reaches the level."""

    def score(index: int) -> Fraction:
        return Fraction(sinh(index / _FINENESS))

    def is_reached(index: int) -> bool:
        share = _evaluate.value(
            substitute(share_below, {T.name: Num(score(index))}), model, digits=3
        )
        return _float(share) >= level

    indices = range(-_REACH * _FINENESS, _REACH * _FINENESS)
    return score(indices.start + bisect_left(indices, True, key=is_reached))


def curve(
    term: Term,
    variable: str,
    model: Model,
    *,
    points: int = 200,
    window: tuple[Fraction, Fraction] | None = None,
) -> tuple[Arc, ...]:
    """The term from left to right, where it is finite, over a `window` in the model's span. By
    default that is its `viewport`.

    There are about `points` points, and one more on each side of each break point. A value that
    neither neighbour tends to is an arc of one point. A large table gives only a grid.
    """
    lo, hi = ends = window or viewport(model)
    if has_many_scores(term, model):
        from verify._evaluate import tabular

        with suppress(Unsupported):
            xs = _grid(float(lo), float(hi), 4 * points)
            ys = tabular.heights(
                tabular.reduced(term, sample_of(model)), variable, sample_of(model), xs
            )
            return tuple(_finite_parts(Arc(tuple(xs), tuple(ys), True, True)))
    from verify._inspect.piecewise_formulas import sketch_of

    width, sketch = hi - lo, sketch_of(term, variable, model, ends)

    def direct(x: Fraction) -> float:
        return _float(_evaluate.value(substitute(term, {variable: Num(x)}), model, digits=8))

    cuts = sketch.breaks if sketch else tuple(Value(end, end) for end in ends)
    height = sketch.height if sketch else direct
    pieces = [_piece(start, stop, height, width, points) for start, stop in pairwise(cuts)]
    values = [*map(sketch.at_break, range(len(cuts)))] if sketch else [*map(direct, ends)]
    return _joined(pieces, values)


def _grid(lo: float, hi: float, points: int) -> list[float]:
    """The ends, and points between them that are unlikely to be scores."""
    return [lo, *(lo + (hi - lo) * (k + 1 / pi) / points for k in range(points)), hi]


def _float(value: object) -> float:
    return (
        float(value.lower)
        if isinstance(value, Value) and -_LARGEST < value.lower < _LARGEST
        else nan
    )


def _piece(
    start: Value, stop: Value, height: Callable[[Fraction], float], width: Fraction, points: int
) -> Arc:
    a, b = Fraction(start.upper), Fraction(stop.lower)
    steps, hair = max(ceil(points * (b - a) / width), 1), min(width * _HAIR, (b - a) / 4)
    # Short numbers keep exact arithmetic quick.
    inner = [(a + (b - a) * step / steps).limit_denominator(10**6) for step in range(1, steps)]
    ys = [height(x) for x in (a + hair, *inner, b - hair)]
    if steps > 1:
        # Next to a pole the value is out of all proportion, and would flatten the plot.
        bound = 1e4 * max((abs(y) for y in ys[1:-1] if isfinite(y)), default=0)
        ys = [y if abs(y) <= bound or abs(y) < 1 else nan for y in ys]
    return Arc(tuple(map(float, (a, *inner, b))), tuple(ys), False, False)


def _joined(pieces: Sequence[Arc], values: Sequence[float]) -> tuple[Arc, ...]:
    """Join pieces that meet. `values` are those at the break points."""
    heights = [abs(y) for piece in pieces for y in piece.ys if isfinite(y)]
    tolerance = _JUMP * (max(heights, default=0) or 1)
    arcs: list[Arc] = []
    for before, value, after in zip([None, *pieces], values, [*pieces, None], strict=True):
        left, right = before.ys[-1] if before else nan, after.ys[0] if after else nan
        from_left, from_right = (abs(limit - value) <= tolerance for limit in (left, right))
        if from_left:
            arcs[-1] = replace(arcs[-1], ys=(*arcs[-1].ys[:-1], value), closed_right=True)
        elif isfinite(value) and not from_right:
            x = before.xs[-1] if before else pieces[0].xs[0]
            arcs.append(Arc((x,), (value,), True, True))
        if after and from_left and from_right:
            last = arcs[-1]
            arcs[-1] = Arc(last.xs + after.xs[1:], last.ys + after.ys[1:], last.closed_left, False)
        elif after:
            arcs.append(
                Arc(after.xs, (value if from_right else right, *after.ys[1:]), from_right, False)
            )
    return tuple(part for arc in arcs for part in _finite_parts(arc))


def _finite_parts(arc: Arc) -> list[Arc]:
    parts: list[Arc] = []
    for is_finite, group in groupby(range(len(arc.xs)), key=lambda index: isfinite(arc.ys[index])):
        indices = list(group)
        start, stop = indices[0], indices[-1] + 1
        if is_finite:
            closed = arc.closed_left and not start, arc.closed_right and stop == len(arc.xs)
            parts.append(Arc(arc.xs[start:stop], arc.ys[start:stop], *closed))
    return parts
