"""Where a function rises and falls: by its derivative on each piece, and its jumps between them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from verify._core.terms import Var
from verify._prove.family.notes import NoteTaker, Related, sign_parts
from verify._prove.family.shapes import Curved, Graph, Monotone, Unimodal
from verify._semantics.budget import Unsupported, outcome, settled
from verify._symbolic import arithmetic
from verify._symbolic.bridge import Expr
from verify._symbolic.facts import NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, ZERO
from verify._symbolic.intervals import Between, Piece, along, junctions
from verify._symbolic.normal import normal
from verify._symbolic.region import Region
from verify._symbolic.rolle import point_off_zero

R = TypeVar("R")


def is_monotone(scope: NoteTaker, shape: Monotone) -> bool:
    """Exactly when it is so on each piece and no jump goes the other way."""

    def test(inner: NoteTaker, interval: Between, slope: Expr) -> bool | Unsupported:
        _note_slope(inner, interval, slope, "derivative")
        return outcome(partial(_rises, inner, interval, shape.direction * slope, shape.strictly))

    pieces, verdicts = _survey(scope, shape.graph, test)
    if False in verdicts:
        return False
    for jump in _jumps(scope, shape.graph, pieces):
        verdicts.append(outcome(partial(scope.require, shape.direction * jump, NOT_NEGATIVE)))
    return settled(verdicts, decisive=False)


def _note_slope(scope: NoteTaker, interval: Between, slope: Expr, name: str) -> None:
    parts = sign_parts(slope, interval.knowledge(slope))
    scope.note(f"sign of the {name}", f"its {name} in ", interval.x, " is ", *parts)


def _rises(scope: NoteTaker, interval: Between, slope: Expr, strictly: bool) -> bool:
    known = interval.knowledge(slope)
    if known.changes and known.along is interval:
        return False
    may_touch = strictly and known.signs == NOT_NEGATIVE
    if may_touch and (point := point_off_zero(interval.line, slope)) is not None:
        scope.note("isolated zeros", "the derivative is not zero at ", point)
        return True
    return scope.require(slope, POSITIVE if strictly else NOT_NEGATIVE)


def is_curved(scope: NoteTaker, shape: Curved) -> bool:
    """Convex exactly when the slope never falls, and the only jumps are upwards at a closed end."""
    graph, sign = shape.graph, shape.direction

    def test(inner: NoteTaker, interval: Between, slope: Expr) -> bool | Unsupported:
        bend = normal(slope.diff(interval.x))
        _note_slope(inner, interval, bend, "second derivative")
        return outcome(partial(_rises, inner, interval, sign * bend, shape.strictly))

    pieces, verdicts = _survey(scope, graph, test)
    if False in verdicts:
        return False
    jumps = _jumps(scope, graph, pieces)
    for index, jump in enumerate(jumps):
        first = index == 0 and pieces[0].region is None
        last = index == len(jumps) - 1 and pieces[-1].region is None
        allowed = NOT_POSITIVE if first else NOT_NEGATIVE if last else ZERO
        verdicts.append(outcome(partial(scope.require, sign * jump, allowed)))
    slopes = [replace(p, result=p.result.diff(p.region.x)) for p in pieces if p.region]
    for point, before, after in junctions(slopes):
        kink = arithmetic.gap(before, after)
        if arithmetic.is_infinite(before) and before is after:
            raise Unsupported("the slope is infinite at a break")
        verdicts.append(outcome(partial(scope.require, sign * kink, NOT_NEGATIVE)))
        parts = sign_parts(kink, scope.region.knowledge(kink))
        scope.note(
            "kink",
            "at ",
            Related("==", Var(graph.variable), point),
            " its slope changes by ",
            *parts,
        )
    return settled(verdicts, decisive=False)


def is_unimodal(scope: NoteTaker, shape: Unimodal) -> bool:
    """Quasiconcave exactly when no rise comes after a fall."""

    def slopes(inner: NoteTaker, interval: Between, slope: Expr) -> tuple[int, ...]:
        _note_slope(inner, interval, slope, "derivative")
        known = interval.knowledge(slope)
        return (
            known.changes if known.changes and known.along is interval else (interval.sign(slope),)
        )

    pieces, found = _survey(scope, shape.graph, slopes)
    on_pieces, jumps = iter(found), iter(_jumps(scope, shape.graph, pieces))
    moves: list[int] = []
    for piece in pieces:
        moves += next(on_pieces) if piece.region else ()
        moves += [scope.region.sign(next(jumps))] if piece is not pieces[-1] else []
    turns = [shape.direction * move for move in moves if move]
    words = dict.fromkeys("rises" if move > 0 else "falls" for move in moves if move)
    scope.note("one turn", shape.graph.term, " " + (" and then ".join(words) or "is constant"))
    return turns == sorted(turns, reverse=True)


def _survey(
    scope: NoteTaker, graph: Graph, test: Callable[[NoteTaker, Between, Expr], R]
) -> tuple[list[Piece[Expr]], list[R]]:
    """The function's finite value on each piece, and what `test` makes of each open one's slope."""

    def look(region: Region, x: Expr) -> tuple[Expr, list[R]] | None:
        inner = scope.within(region, graph.variable, x)
        if not inner.truth(graph.limits):
            return None
        if not arithmetic.is_finite(value := inner.value(graph.term)):
            raise Unsupported("the function is not finite")
        if region is scope.region:
            return value, []
        assert isinstance(region, Between)
        slope = normal(value.diff(x))
        inner.note("closed form", Related("==", graph.term, value))
        return value, [test(inner, region, slope)]

    seen = [piece for piece in along(scope.region, graph.variable, look) if piece.result]
    pieces = [Piece(p.region, p.lower, p.upper, p.result[0]) for p in seen if p.result]
    return pieces, [verdict for p in seen if p.result for verdict in p.result[1]]


def _jumps(scope: NoteTaker, graph: Graph, pieces: Sequence[Piece[Expr]]) -> list[Expr]:
    """The step from each piece's last value, or limit, to the next one's first."""
    jumps = [(point, arithmetic.gap(before, after)) for point, before, after in junctions(pieces)]
    real = [(point, jump) for point, jump in jumps if not scope.region.surely(jump, ZERO)]
    for point, jump in real:
        parts = sign_parts(jump, scope.region.knowledge(jump))
        scope.note(
            "jump",
            graph.term,
            " jumps at ",
            Related("==", Var(graph.variable), point),
            " by ",
            *parts,
        )
    rest = " has no other jump" if real else " has no jump at a break or an end"
    if pieces[1:]:
        scope.note("one-sided limits", graph.term, rest)
    return [jump for _, jump in jumps]
