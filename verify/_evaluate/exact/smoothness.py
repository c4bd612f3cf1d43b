"""Derivatives at a point, and continuity in one variable or two."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import nan

from verify._core.terms import Continuous, Derivative
from verify._core.tree import free
from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd, surd, variables
from verify._evaluate.exact.context import ExactContext
from verify._evaluate.exact.decomposition import Cell, Segment, Space
from verify._semantics.budget import Unsupported


def inner_derivative(run: ExactContext, node: Derivative) -> Quantity | None:
    """The derivative at a swept variable on which nothing else depends. The point is then inside a
    cell of the body, where no limit need be taken."""
    if not (isinstance(at := run.value(node.at), ring.Poly) and at in ring.GENERATORS):
        return None
    slot, name = ring.GENERATORS.index(at), node.variable
    fixed = [run.env[each] for each in free(node.body) if each != name and each in run.env]
    if any(slot in variables(each) for each in (*fixed, *run.setting.varied.values())):
        return None
    here = run.varied(name, at).value(node.body)
    return nan if isinstance(here, float) else calculus.derivative(here, slot)


def continuous(run: ExactContext, node: Continuous) -> bool:
    space, (lo, hi) = run.space, run.setting.span

    def body(*point: Real) -> Quantity:
        return run.at(dict(zip(node.variables, point, strict=True))).value(node.body)

    if len(node.variables) == 1:
        return _along(space, Segment(lo, hi), body)
    likelihoods, thresholds = Segment(lo, hi, lower_closed=False), Segment(lo, hi)
    rows = space.pieces(thresholds, lambda t: _along(space, likelihoods, lambda l: body(l, t)))
    columns = space.pieces(likelihoods, lambda l: _along(space, thresholds, partial(body, l)))
    if not all(cell.result for lines in (rows, columns) for cell in lines):
        return False
    # Formulas that agree along every edge agree at the corners, if each is continuous up to them.
    for strip in space.cells(lo, hi, lambda t: list(space.cells(lo, hi, lambda l: body(l, t)))):
        for index, cell in enumerate(strip.result):
            if isinstance(cell.result, Surd) and not _is_tame(run, cell.result, strip, index):
                raise Unsupported("it may be discontinuous at a corner")
    return True


def _along(space: Space, span: Segment, body: Callable[[Real], Quantity]) -> bool:
    before: Cell[Quantity] | None = None
    for cell in space.pieces(span, body):
        if isinstance(cell.result, float):
            return False
        if before is not None:
            point, interval, end = (cell, before, 1) if cell.is_point else (before, cell, -1)
            if space.compare(calculus.limit(space, interval.result, interval, end), point.result):
                return False
        before = cell
    return True


def _is_tame(
    run: ExactContext, formula: Surd, strip: Cell[list[Cell[Quantity]]], index: int
) -> bool:
    """Whether the formula's roots are bounded and its bottom is not 0 on the closure of one of the
    strip's cells."""
    space, (lo, _), cells = run.space, run.setting.span, strip.result
    slot = space.slot
    leading = [ring.coefficients(root.equation, ring.UNKNOWN)[-1] for root in formula.roots]
    bottom = surd(formula.bottom, ring.UNIT, formula.roots)
    if isinstance(bottom, Surd) or not all(each.is_constant() for each in leading):
        return False

    # An end that is not a polynomial may not be continuous, so go out to the next one that is.
    outwards = (c.lower for c in cells[index::-1]), (c.upper for c in cells[index:])
    ends = [next(end for end in side if not isinstance(end, Surd)) for side in outwards]

    def clear_at(t: Real) -> bool:
        lower, upper = (calculus.substitute(space, end, slot, t) for end in ends)
        at_t = calculus.substitute(space, bottom, slot, t)

        def clear(l: Real) -> bool:
            value = calculus.substitute(space, at_t, slot - 1, l)
            return space.compare(l, lo) == 0 or space.sign(value) != 0

        return all(each.result for each in space.pieces(Segment(lower, upper), clear))

    return all(each.result for each in space.pieces(Segment(strip.lower, strip.upper), clear_at))
