"""Limits, derivatives and continuity of terms, from their formulas on the cells beside a point."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import inf, nan
from typing import TypeVar

from verify._core.terms import Continuous, Derivative
from verify._core.tree import free
from verify._evaluate.balls.calculus import Singular, differentiate, substitute
from verify._evaluate.balls.cells import Cell, Split
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import ONE, Form, Quantity, Symbol
from verify._semantics.budget import Unsupported
from verify._semantics.interpreter import Curve

Run = TypeVar("Run", bound=BallContext)

_NEARBY = Fraction(1, 64)


def _radius(scope: BallContext, point: Form) -> Form:
    """A distance within which the point's neighbours keep its sign."""
    side = scope.sign(point)
    return (point.scaled(side) if side else ONE).scaled(_NEARBY)


def one_sided(
    scope: Run, curve: Curve[Run, Quantity], point: Form, side: int
) -> Iterator[Quantity]:
    """The limits of a curve and then of its slope, from above if side is 1."""
    radius = _radius(scope, point)
    lower, upper = (point, point + radius) if side > 0 else (point - radius, point)
    cell, form = next(scope.sweep(lower, upper, curve, backwards=side < 0))
    if isinstance(form, Form):
        approach = scope.approach(cell, side)
        yield approach.limit(form)
        yield approach.limit(differentiate(form, cell.symbol))
    else:
        yield form


def inner_derivative(scope: BallContext, node: Derivative) -> Quantity | None:
    """The derivative if the point is inside a cell of the body, where no limit need be taken."""
    if not isinstance(point := scope.value(node.at), Form):
        return None
    if found := _moving_freely(scope, node, point) or _around(scope, node, point):
        x, form = found
        if not isinstance(form, Form):
            return nan
        if not node.one_sided or all(scope.order(point, end) for end in scope.span):
            return substitute(differentiate(form, x), {x: point})
    return None


def _moving_freely(
    scope: BallContext, node: Derivative, point: Form
) -> tuple[Symbol, Quantity] | None:
    """If the point is a symbol on which nothing else depends, the cell is open around it."""
    match point.atoms:
        case (Symbol() as x,) if point == Form.of(x):
            names = (free(node.body) | scope.parameters.keys()) - {node.variable}
            others = (scope.variables.get(name) or scope.parameters[name] for name in names)
            if not any(x in each.symbols for each in others):
                return x, scope.bound(node.variable, point).value(node.body)
    return None


def _around(scope: BallContext, node: Derivative, point: Form) -> tuple[Symbol, Quantity] | None:
    """The body's formula on an interval around the point, unless that is a break point."""
    if not scope.sign(point) or (node.one_sided and point in scope.span):
        return None
    radius = _radius(scope, point)
    cell = scope.cell.inside(point - radius, point + radius, scope.sign(point) > 0)
    while True:
        try:
            at = scope.on(cell).bound(node.variable, Form.of(cell.symbol))
            return cell.symbol, at.value(node.body)
        except Split as split:
            if split.cell is not cell:
                raise
            sides = [scope.sign(point - zero) for zero in split.chart.zeros]
            if 0 in sides:
                return None
            cell = split.parts()[sides.count(1)]


def is_continuous(scope: BallContext, node: Continuous) -> bool:
    if len(node.variables) == 2:
        return _is_jointly_continuous(scope, node)
    [name] = node.variables

    def value(at: BallContext, x: Form) -> Quantity:
        return at.bound(name, x).value(node.body)

    return all(
        isinstance(form, Form) and all(_meets(scope, cell, form, side, value) for side in (1, -1))
        for cell, form in scope.sweep(*scope.span, value)
    )


def _meets(
    scope: BallContext,
    cell: Cell,
    form: Form,
    side: int,
    value: Callable[[BallContext, Form], Quantity],
) -> bool:
    """Whether a formula tends to the term's finite value at one end of its cell, if any."""
    approach = scope.approach(cell, side)
    if approach.end is None:
        return True
    there = value(scope, approach.end)
    return isinstance(there, Form) and scope.order(approach.limit(form), there) == 0


def _is_jointly_continuous(scope: BallContext, node: Continuous) -> bool:
    """Each open cell's formula must run continuously into the values on all of its edge."""
    (first, second), (lo, hi) = node.variables, scope.span

    def value(at: BallContext, l: Form, t: Form) -> Quantity:
        return at.bound(first, l).bound(second, t).value(node.body)

    def column(at: BallContext, t: Form) -> list[tuple[Cell, Quantity]] | None:
        pieces = list(at.sweep(lo, hi, lambda inner, l: value(inner, l, t)))
        for cell, form in pieces:
            for side, end in ((1, cell.lower), (-1, cell.upper)):
                if not isinstance(form, Form):
                    return None
                if end and end != lo:
                    if not _meets(at, cell, form, side, lambda there, l: value(there, l, t)):
                        return None
                    _joint_limit(at, form, {cell.symbol: end})
        return pieces

    def closes(strip: Cell, side: int, cell: Cell, form: Form) -> bool:
        """Whether the formula is right on the part of its edge at one end of its strip of t."""
        approach = scope.approach(strip, side)
        if (t := approach.end) is None:
            return True
        lower = approach.limit(cell.lower) if cell.lower else -inf
        upper = approach.limit(cell.upper) if cell.upper else inf

        def agrees(at: BallContext, l: Form) -> bool:
            if not isinstance(there := value(at, l, t), Form):
                return False
            return not at.sign(_joint_limit(at, form, {strip.symbol: t, cell.symbol: l}) - there)

        inside = list(scope.sweep(lower, upper, agrees)) if scope.order(upper, lower) else []
        corners = [lower, *(part.upper for part, _ in inside)]
        return all(each for _, each in inside) and all(
            agrees(scope, l) for l in corners if isinstance(l, Form) and scope.order(l, lo)
        )

    strips = list(scope.sweep(lo, hi, column))
    return all(pieces is not None for _, pieces in strips) and all(
        isinstance(form, Form) and closes(strip, side, cell, form)
        for strip, pieces in strips
        for cell, form in pieces or ()
        for side in (1, -1)
    )


def _joint_limit(scope: BallContext, form: Form, point: dict[Symbol, Form]) -> Form:
    """The limit along every path, which a formula has where all its parts are continuous."""
    if not any(atom.height and atom.symbols for atom in form.atoms):
        with suppress(Singular):
            return substitute(form, point, scope.sign)
    raise Unsupported("a formula is singular on the edge of a piece, where its limit is unknown")
