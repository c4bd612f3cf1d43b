"""Goals of monotonicity and convexity, decided in one sweep along a line that holds all their
variables. Each solver gives None if no point meets the goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import groupby, pairwise
from typing import TypeAlias

from flint import arb

from verify._core.shapes.convex import Turn
from verify._core.shapes.goals import Goal, bounds
from verify._core.shapes.monotone import Trend
from verify._core.tree import free
from verify._evaluate import order_automaton
from verify._evaluate.balls.arbs import sign_of
from verify._evaluate.balls.calculus import differentiate, substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.constants import between, fractions, spread
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import Binder, Form, Quantity, to_fmpq
from verify._evaluate.balls.functions import power
from verify._evaluate.balls.monotone_means import direction
from verify._evaluate.order_automaton import MIXED, Behaviour
from verify._semantics.budget import Unsupported

_CLOSENESS = (1, 2, 3, 4, 5)
Point: TypeAlias = dict[str, Form]


def meets(scope: BallContext, goal: Goal, point: Point) -> bool:
    """Whether the point certainly meets the goal."""
    for name, value in point.items():
        scope = scope.bound(name, value)
    with suppress(Unsupported):
        return not scope.any_is(False, goal.conditions)
    return False


def hull(scope: BallContext, goal: Goal) -> tuple[Form | None, Form | None]:
    """A closed interval that holds all the goal's variables."""
    lower, upper = _hull(scope, goal, -1), _hull(scope, goal, 1)
    if lower and upper and scope.sign(upper - lower) <= 0:
        raise Unsupported("a range has no room in it")
    return lower, upper


def _hull(scope: BallContext, goal: Goal, side: int) -> Form | None:
    ends: list[Form] = []
    for name in goal.variables:
        values = (scope.value(each.term) for each in bounds(goal, name, side))
        if (end := next((each for each in values if isinstance(each, Form)), None)) is None:
            return None
        ends.append(end)
    return reduce(lambda a, b: a if scope.sign(a - b) == side else b, ends)


@dataclass(frozen=True)
class _Piece:
    """A point, or a cell on which each label is constant and each function is monotone."""

    place: Form | Cell
    labels: tuple[bool, ...]
    values: tuple[Quantity, ...]
    slopes: tuple[int, ...] | None = None


def solve_monotone(scope: BallContext, trend: Trend) -> Point | None:
    """A point that meets a goal that compares functions with themselves, found from where each
    rises, falls and jumps."""
    with suppress(order_automaton.Perhaps):
        if (seen := order_automaton.can_meet(trend, _behaviours(scope, trend))) is None:
            return None
        places = [piece.place for piece, _ in seen]
        avoided = (i for i, x in enumerate(places) if isinstance(x, Form) and x.rational is None)
        placed = order_automaton.placement(trend, tuple(how for _, how in seen), frozenset(avoided))
        for closeness in _CLOSENESS:
            values = list(_values(places, placed, closeness))
            point = {x: values[i] for x, i in zip(trend.goal.variables, placed.ranks, strict=True)}
            if meets(scope, trend.goal, point):
                return point
    raise Unsupported("the answer depends on more than where functions rise and fall")


def _behaviours(scope: BallContext, trend: Trend) -> Iterator[tuple[_Piece, Behaviour]]:
    latest: dict[int, _Piece] = {}
    for piece in _pieces(scope, trend):
        if trend.subtracted and not all(isinstance(each, Form) for each in piece.values):
            raise Unsupported("it takes differences of values that are not finite")
        defined = tuple(not scope.is_undefined(each) for each in piece.values)
        jumps = tuple(
            _jump(scope, trend, i, latest[i], piece) if is_defined and i in latest else 0
            for i, is_defined in enumerate(defined)
        )
        latest |= {i: piece for i, is_defined in enumerate(defined) if is_defined}
        yield piece, Behaviour(piece.labels, defined, jumps, piece.slopes)


def _pieces(scope: BallContext, trend: Trend) -> Iterator[_Piece]:
    def at_point(at: BallContext, x: Form) -> _Piece:
        at = at.bound(trend.goal.point, x)
        values = tuple(map(at.value, trend.functions))
        return _Piece(x, tuple(map(at.truth, trend.labels)), values)

    def inside(at: BallContext, x: Form) -> _Piece:
        piece = at_point(at, x)
        slopes = tuple(_slope(at, trend, *pair) for pair in enumerate(piece.values))
        return _Piece(at.cell, piece.labels, piece.values, slopes)

    lower, upper = hull(scope, trend.goal)
    if lower:
        yield at_point(scope, lower)
    for cell, piece in scope.sweep(lower, upper, inside):
        yield piece
        if cell.upper:
            yield at_point(scope, cell.upper)


def _known_direction(scope: BallContext, trend: Trend, index: int, form: Form) -> int | None:
    """A function's direction on the whole line, asked only if its slope is costly to enclose."""
    is_costly = form.is_long or any(
        isinstance(atom, Binder) and atom.body.symbols != {atom.dummy} for atom in form.walk()
    )
    # No series gives the sign of an integral's tail.
    if not (is_costly or (form.height and not scope.model.span.is_bounded)):
        return None
    function, x = trend.functions[index], trend.goal.point
    names = sorted(free(function) - {x})
    return scope.remembered((direction, function, x), names, lambda at: direction(at, function, x))


def _slope(scope: BallContext, trend: Trend, index: int, form: Quantity) -> int:
    if not isinstance(form, Form):
        return 0
    cell = scope.cell
    if _known_direction(scope, trend, index, form) is not None and cell.has_fixed_ends:
        # An analytic function that never turns back is constant or strictly monotone.
        points = fractions(*between(cell.lower, cell.upper), 2)
        if form.symbols == {cell.symbol}:
            start, stop = (Box({cell.symbol: arb(to_fmpq(each))}).of(form) for each in points)
            if way := sign_of(stop - start):
                return way
        first, last = (substitute(form, {cell.symbol: Form.number(each)}) for each in points)
        return scope.sign(last - first)
    return scope.sign(differentiate(form, cell.symbol))


def _jump(scope: BallContext, trend: Trend, index: int, before: _Piece, after: _Piece) -> int:
    """The sign of a function's change from the end of one piece to the start of a later one.

    A jump that can only have the direction of a cell next to it changes no order, and counts as 0.
    """
    left, right = before.values[index], after.values[index]
    if not (isinstance(left, Form) and isinstance(right, Form)):
        return scope.order(right, left) or 0
    for piece, form in ((before, left), (after, right)):
        if (
            piece.slopes
            and piece.slopes[index]
            and piece.slopes[index] == _known_direction(scope, trend, index, form)
        ):
            return 0
    with suppress(Unsupported):
        start, stop = (
            scope.approach(piece.place, side).limit(form) if isinstance(piece.place, Cell) else form
            for piece, form, side in ((before, left, -1), (after, right, 1))
        )
        return scope.order(stop, start) or 0
    return MIXED


def _values(
    places: Sequence[Form | Cell], placed: order_automaton.Placement, closeness: int
) -> Iterator[Form]:
    """A number for each rank. Those near an end of a cell get nearer as `closeness` grows."""
    far = 2**2**closeness
    for (index, site), same in groupby(placed.places):
        if isinstance(place := places[index], Form):
            yield place
            continue
        a, b = between(place.lower, place.upper)
        start, stop = (
            Fraction(a if place.lower else b - far),
            Fraction(b if place.upper else a + far),
        )
        near = (stop - start) / far
        windows = {
            -1: (start, start + near),
            0: (start + near, stop - near),
            1: (stop - near, stop),
        }
        yield from map(Form.number, fractions(*windows[site], len(list(same))))


_UNCLEAR = "a curve's turns could not be told from its slopes"


def solve_convex(scope: BallContext, goal: Goal, shape: Turn) -> Point | None:
    """A point that meets a goal of convexity, or of the hazard-rate or likelihood-ratio order.

    Each says that some vectors along a curve (g, f) only turn left: its chords, or its points. If
    it has no jumps, they do when its tangents, or its points, stay in a half-plane and their slope
    never falls.
    """
    of_chords = len(shape.points) == 3

    def curve(at: BallContext, x: Form) -> tuple[Form, Form]:
        at = at.bound(goal.point, x)
        return at.real(shape.g), at.real(shape.f)

    def survey(at: BallContext, x: Form) -> tuple[tuple[Form, Form], int, Form | None]:
        """The curve, the way that its vector turns, and that vector's slope if it points right."""
        g, f = position = curve(at, x)
        if of_chords:
            g, f = (differentiate(each, at.cell.symbol) for each in position)
        way = at.sign(g * differentiate(f, at.cell.symbol) - f * differentiate(g, at.cell.symbol))
        return position, way, f * power(g, -1) if way >= 0 and at.sign(g) > 0 else None

    lower, upper = hull(scope, goal)
    slopes: list[tuple[Cell, Form]] = []
    is_clear = of_chords or not shape.strict
    for cell, (position, way, slope) in scope.sweep(lower, upper, survey):
        if way < shape.strict:
            for values in spread(cell.lower, cell.upper, len(shape.points)):
                if meets(scope, goal, point := dict(zip(shape.points, values, strict=True))):
                    return point
        if slope is None or way < shape.strict:
            is_clear = False
        elif is_clear:
            slopes.append((cell, slope))
            for side, end in ((1, cell.lower), (-1, cell.upper)):
                for form, value in zip(position, curve(scope, end), strict=True) if end else ():
                    is_clear &= scope.order(scope.approach(cell, side).limit(form), value) == 0
    if not is_clear:
        raise Unsupported(_UNCLEAR)
    for (before, first), (after, second) in pairwise(slopes):
        limits = scope.approach(before, -1).limit(first), scope.approach(after, 1).limit(second)
        if scope.order(*limits) not in (-1, 0):
            raise Unsupported(_UNCLEAR)
    return None
