"""Limits, derivatives and continuity of terms, from their formulas on the cells beside a point."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from verify._core.terms import Continuous, Derivative, Term
from verify._core.tree import free
from verify._evaluate.balls.calculus import Singular, differentiate, substitute
from verify._evaluate.balls.cells import Cell, Split
from verify._evaluate.balls.extended import UNDEFINED
from verify._evaluate.balls.forms import ONE, Form, Symbol
from verify._evaluate.balls.limits import Quantity
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

_NEARBY = Fraction(1, 64)


def limit(scope: Scope, body: Term, name: str, point: Form, side: int) -> Quantity:
    """The limit as a variable tends to a point, from above if side is 1."""
    cell, form = _beside(scope, body, name, point, side)
    return scope.approach(cell, side).limit(form) if isinstance(form, Form) else form


def _radius(scope: Scope, point: Form) -> Form:
    """A distance within which the point's neighbours keep its sign."""
    side = scope.sign(point)
    return (point.scaled(side) if side else ONE).scaled(_NEARBY)


def _beside(scope: Scope, body: Term, name: str, point: Form, side: int) -> tuple[Cell, Quantity]:
    lower, upper = (point, point + _radius(scope, point).scaled(side))[::side]
    return next(scope.sweep(lower, upper, lambda at, x: at.bound(name, x).term(body), side < 0))


def derivative(scope: Scope, node: Derivative) -> Quantity:
    if not isinstance(point := scope.term(node.at), Form):
        return UNDEFINED
    if found := _moving_freely(scope, node, point) or _around(scope, node, point):
        x, form = found
        if not isinstance(form, Form):
            return UNDEFINED
        if not node.one_sided or all(scope.sign(point - end) for end in scope.span):
            return substitute(differentiate(form, x), {x: point})
    return _from_the_sides(scope, node, point)


def _moving_freely(scope: Scope, node: Derivative, point: Form) -> tuple[Symbol, Quantity] | None:
    """If the point is a symbol on which nothing else depends, the cell is open around it."""
    match point.atoms:
        case (Symbol() as x,) if point == Form.of(x):
            names = (free(node.body) | scope.parameters.keys()) - {node.variable}
            others = (scope.variables.get(name) or scope.parameters[name] for name in names)
            if not any(x in each.symbols for each in others):
                return x, scope.bound(node.variable, point).term(node.body)
    return None


def _around(scope: Scope, node: Derivative, point: Form) -> tuple[Symbol, Quantity] | None:
    """The body's formula on an interval around the point, unless that is a break point."""
    if not scope.sign(point) or (node.one_sided and point in scope.span):
        return None
    radius = _radius(scope, point)
    cell = scope.cell.inside(point - radius, point + radius, scope.sign(point) > 0)
    while True:
        try:
            at = scope.on(cell).bound(node.variable, Form.of(cell.symbol))
            return cell.symbol, at.term(node.body)
        except Split as split:
            if split.cell is not cell:
                raise
            sides = [scope.sign(point - zero) for zero in split.chart.zeros]
            if 0 in sides:
                return None
            cell = split.parts()[sides.count(1)]


def _from_the_sides(scope: Scope, node: Derivative, point: Form) -> Quantity:
    """At a break point. Next to it the slope is monotone, so its limit is the one-sided one."""
    if not isinstance(value := scope.bound(node.variable, point).term(node.body), Form):
        return UNDEFINED
    slopes: list[Form] = []
    for side, last in ((1, scope.span[1]), (-1, scope.span[0])):
        if node.one_sided and not scope.sign(point - last):
            continue
        cell, form = _beside(scope, node.body, node.variable, point, side)
        approach = scope.approach(cell, side)
        if not isinstance(form, Form) or scope.order(approach.limit(form), value) != 0:
            return UNDEFINED
        if not isinstance(slope := approach.limit(differentiate(form, cell.symbol)), Form):
            return UNDEFINED
        slopes.append(slope)
    return UNDEFINED if scope.sign(slopes[0] - slopes[-1]) else slopes[0]


def is_continuous(scope: Scope, node: Continuous) -> bool:
    if len(node.variables) == 2:
        return _is_jointly_continuous(scope, node)
    [name] = node.variables

    def value(at: Scope, x: Form) -> Quantity:
        return at.bound(name, x).term(node.body)

    return all(
        isinstance(form, Form) and all(_meets(scope, cell, form, side, value) for side in (1, -1))
        for cell, form in scope.sweep(*scope.span, value)
    )


def _meets(
    scope: Scope, cell: Cell, form: Form, side: int, value: Callable[[Scope, Form], Quantity]
) -> bool:
    """Whether a formula tends to the finite value that the term has at one end of its cell."""
    approach = scope.approach(cell, side)
    assert approach.end is not None
    there = value(scope, approach.end)
    return isinstance(there, Form) and scope.order(approach.limit(form), there) == 0


def _is_jointly_continuous(scope: Scope, node: Continuous) -> bool:
    """Each open cell's formula must run continuously into the values on all of its edge."""
    (first, second), (lo, hi) = node.variables, scope.span

    def value(at: Scope, l: Form, t: Form) -> Quantity:
        return at.bound(first, l).bound(second, t).term(node.body)

    def column(at: Scope, t: Form) -> list[tuple[Cell, Quantity]] | None:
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
        assert approach.end and cell.lower and cell.upper
        t, lower, upper = approach.end, approach.limit(cell.lower), approach.limit(cell.upper)
        assert isinstance(lower, Form) and isinstance(upper, Form)

        def agrees(at: Scope, l: Form) -> bool:
            if not isinstance(there := value(at, l, t), Form):
                return False
            return not at.sign(_joint_limit(at, form, {strip.symbol: t, cell.symbol: l}) - there)

        inside = list(scope.sweep(lower, upper, agrees)) if scope.sign(upper - lower) else []
        corners = [lower, *(part.upper for part, _ in inside if part.upper)]
        return all(each for _, each in inside) and all(
            agrees(scope, l) for l in corners if scope.sign(l - lo)
        )

    strips = list(scope.sweep(lo, hi, column))
    return all(pieces is not None for _, pieces in strips) and all(
        isinstance(form, Form) and closes(strip, side, cell, form)
        for strip, pieces in strips
        for cell, form in pieces or ()
        for side in (1, -1)
    )


def _joint_limit(scope: Scope, form: Form, point: dict[Symbol, Form]) -> Form:
    """The limit along every path, which a formula has where all its parts are continuous."""
    if not any(atom.height and atom.symbols for atom in form.atoms):
        with suppress(Singular):
            return substitute(form, point, scope.sign)
    raise Unsupported("a formula is singular on the edge of a piece, where its limit is unknown")
