"""Quantifiers over a table: find a point that meets a goal, or show that there is none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from verify._core import build
from verify._core.build import T
from verify._core.shapes.goals import Goal, bounds
from verify._core.shapes.monotone import Trend, trend
from verify._core.terms import Compare, Not, Num, Statement, Term
from verify._core.tree import substitute
from verify._evaluate import order_automaton
from verify._evaluate.order_automaton import MIXED, Behaviour
from verify._evaluate.rationals import simplest
from verify._evaluate.tabular import steps
from verify._evaluate.tabular.burdens import Burdens
from verify._evaluate.tabular.crossings import Axis, Crossing, axis
from verify._evaluate.tabular.formulas import Floats, compiled, needs_summing
from verify._evaluate.tabular.rows import Sample
from verify._evaluate.tabular.steps import Mask
from verify._semantics.budget import Unsupported

S = TypeVar("S")
Point: TypeAlias = dict[str, Term]

_MOST_HALVINGS = 120
_PROBES = 48


def find(sample: Sample, goal: Goal) -> Point | None:
    """A point at which the goal was checked to be met, or None if there is none."""
    require_span(sample, goal)
    if len(goal.variables) == 1:
        [name] = goal.variables
        found = _one_point(sample, [substitute(each, {name: T}) for each in goal.conditions])
        return None if found is None else _checked(sample, goal, {name: found})
    if not (shape := trend(goal, goal.variables)):
        raise Unsupported
    functions = [substitute(each, {goal.point: T}) for each in shape.functions]
    labels = [substitute(each, {goal.point: T}) for each in shape.labels]
    try:
        return _by_monotonicity(sample, shape, functions, labels)
    except order_automaton.Perhaps:
        if not any(needs_summing(sample, each) for each in functions):
            raise Unsupported from None
    return _probe(sample, shape, functions, labels)


def require_span(sample: Sample, goal: Goal) -> None:
    """An axis covers only the span, so the goal must keep its variables there."""
    for name in goal.variables:
        for side, end in zip((-1, 1), sample.span, strict=True):
            limits = (x.term for x in bounds(goal, name, side) if not sample.variables(x.term))
            pairs = ((x, end) if side > 0 else (end, x) for x in limits)
            if not any(sample.truth(build.compare("<=", *pair)) for pair in pairs):
                raise Unsupported


def members(sample: Sample, statement: Statement, *others: Term) -> tuple[Axis, Mask]:
    """Where a statement in t holds, on an axis that suits the other terms too."""
    cells = axis(
        sample, [x for each in (statement, *others) for x in steps.crossings(sample, each)]
    )
    return cells, steps.truths(cells, statement)


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The first and last cell of each interval on which a mask is true."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(changes[::2].tolist(), (changes[1::2] - 1).tolist(), strict=True))


def _checked(sample: Sample, goal: Goal, point: Point) -> Point:
    if not sample.truth(substitute(build.all_of(goal.conditions), point)):
        raise Unsupported
    return point


def _within(cells: Axis, mask: Mask) -> Term | None:
    """A point of the first interval that is more than a point, if there is one."""
    found = sorted(runs(mask), key=lambda run: run[0] == run[1] and run[0] % 2 == 0)
    return cells.inside(*found[0])[0] if found else None


def _one_point(sample: Sample, conditions: Sequence[Statement]) -> Term | None:
    with suppress(Unsupported):
        return _within(*members(sample, build.all_of(conditions)))
    *others, last = conditions
    comparison = last.statement if isinstance(last, Not) else last
    if not isinstance(comparison, Compare):
        raise Unsupported
    # Both sides are finite if their difference is.
    excess = Burdens.of(sample, build.sub(comparison.left, comparison.right))
    holds, is_denied = build.RELATIONS[comparison.relation], isinstance(last, Not)
    wanted = [sign for sign in (-1, 0, 1) if holds(sign, 0) != is_denied]
    limits, changes = build.all_of(others), _changes(sample, excess.signs)
    cells = axis(sample, [changes[0], *steps.crossings(sample, limits)])
    inside, signs = steps.truths(cells, limits), _on_cells(cells, *changes)
    if excess.constant != build.ZERO:
        signs = np.full(cells.size, MIXED)
    if found := _within(cells, inside & np.isin(signs, wanted)):
        return found
    if not len(rest := np.flatnonzero(inside & (signs == MIXED))):
        return None
    if not needs_summing(sample, comparison):
        raise Unsupported
    ends = Fraction(cells.end(rest[0], -1).lower), Fraction(cells.end(rest[-1], 1).upper)
    return _bisect(excess, wanted, limits, *ends)


def _bisect(
    excess: Burdens, wanted: Sequence[int], limits: Statement, lower: Fraction, upper: Fraction
) -> Term | None:
    """Halve an interval until the sum's bounds on each part leave out the wanted signs."""
    sample, sides = excess.sample, [excess.part(1), excess.part(-1)]
    level = sample.value(excess.constant)

    def signs(start: Fraction, stop: Fraction) -> range:
        (up, down), (up_to, down_to) = (
            [sample.value(substitute(side, {"t": Num(x)}), 15) for side in sides]
            for x in (start, stop)
        )
        least, most = level.lower + up.lower - down_to.upper, level.upper + up_to.upper - down.lower
        return range((least > 0) - (least < 0), (most > 0) - (most < 0) + 1)

    pending = [(lower, upper)]
    for _ in range(_MOST_HALVINGS):
        start, stop = pending.pop(0)
        if any(sign in wanted for sign in signs(start, stop)):
            if start == stop:
                break
            middle = simplest((3 * start + 2 * stop) / 5, (2 * start + 3 * stop) / 5)
            is_met = all(sign in wanted for sign in signs(middle, middle))
            if is_met and sample.truth(substitute(limits, {"t": Num(middle)})):
                return Num(middle)
            pending += [(start, middle), (middle, stop)]
        if not pending:
            return None
    raise Unsupported


def _changes(sample: Sample, after: NDArray[np.intp]) -> tuple[Crossing, NDArray[np.intp]]:
    """The scores after which a sign changes, and the sign before the first and after each."""
    rows = np.flatnonzero(np.diff(after, prepend=0))
    scores = [sample.rows.scores[row] for row in rows]
    return Crossing.at(sample, scores), np.concatenate([[0], after[rows]])


def _on_cells(cells: Axis, scores: Crossing, signs: NDArray[np.intp]) -> NDArray[np.intp]:
    return signs[cells.count(scores, 1)]


def _by_monotonicity(
    sample: Sample, shape: Trend, functions: Sequence[Term], labels: Sequence[Statement]
) -> Point | None:
    needed = [x for each in labels for x in steps.crossings(sample, each)]
    slopes: dict[Term, tuple[Crossing, NDArray[np.intp]]] = {}
    for each in functions:
        try:
            needed += list(steps.crossings(sample, each))
        except Unsupported:
            slopes[each] = _changes(sample, Burdens.of(sample, each).slopes)
    cells = axis(sample, [*needed, *(scores for scores, _ in slopes.values())])
    still = np.zeros(cells.size, np.intp)
    jumps = [still if each in slopes else _jumps(cells, each) for each in functions]
    rises = [_on_cells(cells, *slopes[each]) if each in slopes else still for each in functions]
    truths = [steps.truths(cells, each) for each in labels]
    if (placed := _placed(shape, _monotone_pieces(truths, jumps, rises, cells.size))) is None:
        return None
    points = [x for run, same in groupby(placed[1]) for x in cells.inside(*run, len([*same]))]
    at = {name: points[rank] for name, rank in zip(shape.goal.variables, placed[0], strict=True)}
    try:
        return _checked(sample, shape.goal, at)
    except Unsupported:
        raise order_automaton.Perhaps from None  # The points had to be nearer to a knot.


def _jumps(cells: Axis, function: Term) -> NDArray[np.intp]:
    tops = np.broadcast_to(steps.values(cells, function).tops, cells.size)
    return np.concatenate([[0], (tops[1:] > tops[:-1]) * 1 - (tops[1:] < tops[:-1])])


def _monotone_pieces(
    truths: Sequence[Mask],
    jumps: Sequence[NDArray[np.intp]],
    slopes: Sequence[NDArray[np.intp]],
    size: int,
) -> Iterator[tuple[tuple[int, int], Behaviour]]:
    """Each piece's first and last cell, leaving out the knots at which nothing happens."""
    happens = np.zeros(size, bool)
    happens[[0, -1]] = True
    for change in (*jumps, *(np.diff(each, prepend=each[0]) for each in (*truths, *slopes))):
        happens |= change != 0
    knots = 2 * np.flatnonzero(happens[::2] | np.append(happens[1::2], False))
    firsts = np.stack([knots, knots + 1], axis=1).ravel()[:-1]
    lasts, defined = np.append(firsts[1:] - 1, size - 1), (True,) * len(jumps)

    def across(arrays: Sequence[NDArray[np.generic]]) -> Iterator[tuple[int, ...]]:
        return map(tuple, np.reshape(arrays, (len(arrays), size)).T[firsts].tolist())

    for first, last, holds, jump, slope in zip(
        firsts.tolist(), lasts.tolist(), *map(across, (truths, jumps, slopes)), strict=True
    ):
        labels = tuple(map(bool, holds))
        yield (first, last), Behaviour(labels, defined, jump, slope if first % 2 else None)


def _placed(
    shape: Trend, along: Iterator[tuple[S, Behaviour]]
) -> tuple[tuple[int, ...], list[S]] | None:
    """The rank of each variable, and the piece of each rank, if the points can meet the goal."""
    if (seen := order_automaton.can_meet(shape, along)) is None:
        return None
    # Placing the points is slow, and the last few pieces nearly always hold them all.
    for count in (8**power for power in range(1, 9)):
        with suppress(order_automaton.Perhaps):
            if order_automaton.can_meet(shape, tail := seen[-count:]) is not None:
                break
    behaviours = tuple(behaviour for _, behaviour in tail)
    knots = frozenset(index for index, each in enumerate(behaviours) if each.slopes is None)
    found = order_automaton.placement(shape, behaviours, knots)
    return found.ranks, [tail[index][0] for index, _ in found.places]


def _probe(
    sample: Sample, shape: Trend, functions: Sequence[Term], labels: Sequence[Statement]
) -> Point:
    """Floats propose points: on a grid, and just above some scores, where a cost may be steep."""
    (lo, hi), rows = sample.model.span, sample.rows
    probes = {simplest(*(lo + (hi - lo) * Fraction(k + x, _PROBES) for x in (0, 1)))
              for k in range(_PROBES)}  # fmt: skip
    for row in range(0, len(rows.tops) - 1, len(rows.tops) // _PROBES + 1):
        score, gap = rows.score(row).value, rows.score(row + 1).value - rows.score(row).value
        probes |= {score, score + gap / 10**3, score + gap / 10**6}
    read = [compiled(each, Floats(sample), summing=True) for each in (*labels, *functions)]

    def along(points: Sequence[Fraction]) -> Iterator[tuple[Fraction, Behaviour]]:
        before = None
        for x in points:
            found = [each({"t": np.float64(x)}) for each in read]
            heights = np.array(found[len(labels) :])
            jumps = np.sign(np.nan_to_num(heights - (heights if before is None else before)))
            truths, before = tuple(map(bool, found[: len(labels)])), heights
            yield x, Behaviour(truths, (True,) * len(jumps), tuple(map(int, jumps)), None)

    for points in (sorted(x for x in probes if x.denominator < 1000), sorted(probes)):
        with suppress(order_automaton.Perhaps, Unsupported):
            if placed := _placed(shape, along(points)):
                ranks = zip(shape.goal.variables, placed[0], strict=True)
                return _checked(sample, shape.goal, {x: Num(placed[1][rank]) for x, rank in ranks})
    raise Unsupported
