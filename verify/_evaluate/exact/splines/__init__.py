"""An optional fast path, for functions of one variable that are finite and break at rationals.

The general method gives the same answers, and `ENABLED` turns all of this off. Each function here
gives None, or False, where it does not apply.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any, TypeVar

from flint import fmpq, fmpq_poly

from verify._core.terms import Statement, Term
from verify._evaluate.exact import ring
from verify._evaluate.exact.context import ExactContext, Setting
from verify._evaluate.exact.decomposition import Cell, Segment, Space
from verify._evaluate.exact.monotone_pieces import MonotonePiece, cut_at_turning_points
from verify._evaluate.exact.splines import building, termwise
from verify._evaluate.exact.splines.spline import NotSpline, Spline, aligned, ends
from verify._evaluate.order_automaton import MIXED, Behaviour

ENABLED = True
_HALVINGS = 12
T = TypeVar("T")


def holds_termwise(setting: Setting, statement: Statement) -> bool:
    return ENABLED and termwise.holds_termwise(setting, statement)


def spline_of(run: ExactContext, term: Term, variable: str) -> Spline | None:
    with suppress(NotSpline):
        return building.spline(run.setting, term, variable) if ENABLED else None
    return None


def cells(
    run: ExactContext, span: Segment, statement: Statement, variable: str
) -> Iterator[Cell[bool]] | None:
    """The cells of a span, each with the truth of a statement there."""
    with suppress(NotSpline):
        part = _part(run, span)
        return _cells(building.indicator(run.setting, statement, variable).restricted(*part), span)
    return None


def pieces(
    run: ExactContext,
    span: Segment,
    variable: str,
    labels: Sequence[Statement],
    functions: Sequence[Term],
    *,
    rough: bool,
) -> Iterator[MonotonePiece] | None:
    """The pieces of a span on which each label is constant and each function monotone."""
    with suppress(NotSpline):
        setting, part = run.setting, _part(run, span)
        curves = [building.spline(setting, f, variable).restricted(*part) for f in functions]
        truths = [building.indicator(setting, s, variable).restricted(*part) for s in labels]
        if curves or truths:
            return _spline_pieces(run.space, span, truths, curves, rough=rough)
    return None


def _part(run: ExactContext, span: Segment) -> tuple[fmpq, fmpq]:
    """The ends of a span that has more than a point, if no other variable is bound."""
    (lo, hi), lower, upper = ends(run.setting), span.lower, span.upper
    if ENABLED and not (run.env or run.setting.varied):
        if lower is lo and upper is hi and lo != hi:
            return lo, hi
        if isinstance(lower, fmpq) and isinstance(upper, fmpq) and lo <= lower < upper <= hi:
            return lower, upper
    raise NotSpline


def _cells(truth: Spline, span: Segment) -> Iterator[Cell[bool]]:
    if span.lower_closed:
        yield Cell(span.lower, span.lower, bool(truth.points[0]), is_point=True)
    for (start, stop, poly), point in zip(truth.pieces(), truth.points[1:], strict=True):
        yield Cell(start, stop, bool(poly))
        if span.upper_closed or stop != span.upper:
            yield Cell(stop, stop, bool(point), is_point=True)


def _spline_pieces(
    space: Space,
    span: Segment,
    labels: Sequence[Spline],
    functions: Sequence[Spline],
    *,
    rough: bool,
) -> Iterator[MonotonePiece]:
    """The pieces of splines that have the span's ends, where the labels are indicators.

    If `rough`, turning points are only bracketed, and the slope inside a bracket is MIXED.
    """
    splines = aligned([*labels, *functions])
    labels, functions, knots = splines[: len(labels)], splines[len(labels) :], splines[0].knots
    defined, still = (True,) * len(functions), (0,) * len(functions)
    jumps = chain([still], _across([each.jumps() for each in functions]))
    points = _across([each.points for each in functions])
    polys = _across([each.polys for each in functions])
    true_at = _across([map(bool, each.points) for each in labels])
    true_on = _across([map(bool, each.polys) for each in labels])
    last = len(knots) - 1
    for index, knot in enumerate(knots):
        values, behaviour = next(points), Behaviour(next(true_at), defined, next(jumps), None)
        if (index or span.lower_closed) and (index < last or span.upper_closed):
            yield Cell(knot, knot, values, True), behaviour
        if index == last:
            return
        cell, truths, entry = Cell(knot, knots[index + 1], next(polys)), next(true_on), next(jumps)
        behaviour = Behaviour(truths, defined, entry, _slopes(cell))
        if MIXED not in (behaviour.slopes or ()):
            yield cell, behaviour
        elif rough:
            yield from _bracketed(cell, behaviour)
        else:
            formulas = [ring.in_slot(poly, space.slot) for poly in cell.result]
            unknown = behaviour._replace(slopes=None)
            yield from cut_at_turning_points(
                space, Cell(knot, cell.upper, (truths, formulas)), unknown
            )


def _across(rows: Sequence[Iterable[T]]) -> Iterator[tuple[T, ...]]:
    return zip(*rows, strict=True) if rows else repeat(())


def _slopes(cell: Cell[tuple[fmpq_poly, ...]]) -> tuple[int, ...]:
    start, stop, signs = cell.lower, cell.upper, []
    assert isinstance(start, fmpq) and isinstance(stop, fmpq)
    for poly in cell.result:
        slope = poly.derivative()
        signs.append((ring.evident_sign(slope, start, stop) or MIXED) if slope else 0)
    return tuple(signs)


def _bracketed(whole: Cell[tuple[fmpq_poly, ...]], entry: Behaviour) -> Iterator[MonotonePiece]:
    """Halve the parts with a mixed slope, until each such function is seen to rise and to fall."""
    parts = [(whole, entry.slopes or ())]
    for _ in range(_HALVINGS):
        seen = map(set, zip(*[slopes for _, slopes in parts], strict=True))
        if all(MIXED not in signs or signs >= {-1, 1} for signs in seen):
            break
        parts = [
            half for part in parts for half in (_halves(part[0]) if MIXED in part[1] else [part])
        ]
    labels, defined, jumps, _ = entry
    for cell, slopes in parts:
        if cell.lower is not whole.lower:
            jumps = (0,) * len(jumps)
            yield (
                Cell(cell.lower, cell.lower, cell.result, True),
                Behaviour(labels, defined, jumps, None),
            )
        yield cell, Behaviour(labels, defined, jumps, slopes)


def _halves(cell: Cell[tuple[fmpq_poly, ...]]) -> list[tuple[Cell[Any], tuple[int, ...]]]:
    assert isinstance(cell.lower, fmpq) and isinstance(cell.upper, fmpq)
    middle = (cell.lower + cell.upper) / 2
    halves = Cell(cell.lower, middle, cell.result), Cell(middle, cell.upper, cell.result)
    return [(half, _slopes(half)) for half in halves]
