"""Means over a table. As a function of one variable, each row is swept once and the sums kept."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cmp_to_key, partial
from itertools import pairwise
from math import isnan, nan

from verify._core.model import Table
from verify._core.shapes.goals import as_function
from verify._core.terms import Mean
from verify._core.tree import free
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import substitute
from verify._evaluate.balls.cells import Cell, Chart, Split, sweep
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import ONE, ZERO, Form, Quantity, Symbol
from verify._semantics.budget import Unsupported


@dataclass(frozen=True)
class _Row:
    score: Form
    share: Form

    def part(self, scope: BallContext, node: Mean) -> Quantity:
        value = scope.bound(node.variable, self.score).value(node.body)
        return scope.multiply([value, self.share])


@dataclass(frozen=True)
class _Sum:
    """A sum from which parts can be taken again, infinite and undefined ones too."""

    finite: Form = ZERO
    beyond: Counter[float] = field(default_factory=Counter)

    def plus(self, part: Quantity, times: int) -> _Sum:
        if isinstance(part, Form):
            return _Sum(self.finite + part.scaled(times), self.beyond)
        return _Sum(self.finite, self.beyond + Counter({nan if isnan(part) else part: times}))


@dataclass(frozen=True)
class _Profile:
    """On `cell`, the mean is `sums[i]` just before `cuts[i]`.

    `turning[i]` has the rows whose formula changes at that cut, and `steady[i]` the others' sum.
    """

    cell: Cell
    cuts: list[Form]
    sums: list[_Sum]
    turning: list[list[_Row]]
    steady: list[_Sum]


def mean(scope: BallContext, node: Mean, table: Table) -> Quantity:
    weights = table.positives if node.positives else table.weights
    if not (mass := sum(weights)):
        return nan

    def rows() -> list[_Row]:
        spend(2 * len(weights))
        return [
            _Row(Form.number(Fraction(score, table.scale)), Form.number(Fraction(weight, mass)))
            for score, weight in zip(table.scores, weights, strict=True)
            if weight
        ]

    names = free(node) - scope.parameters.keys()
    if len(names) == 1 and not any(each.symbols for each in scope.parameters.values()):
        [name], outermost = names, scope.cell.home(())
        x, key = scope.variables[name], (_Profile, as_function(node, name))
        known = outermost.results.setdefault((*key, *scope.parameters.values()), [])
        if not x.symbols:
            if profile := next((p for p in known if _is_inside(scope, x, p.cell)), None):
                return _at_point(scope, node, profile, x)
        elif x == Form.of((cell := scope.cell.home(x.symbols)).symbol) and cell.has_fixed_ends:
            if not (profile := next((p for p in known if _covers(scope, p.cell, cell)), None)):
                known.append(profile := _widest_profile(scope, node, name, rows(), cell))
            return _on_cell(scope.on(cell), profile)
    return scope.add([row.part(scope, node) for row in rows()])


def _is_inside(scope: BallContext, x: Form, cell: Cell) -> bool:
    ends = ((cell.lower, 1), (cell.upper, -1))
    return all(end is None or scope.sign(x - end) == side for end, side in ends)


def _covers(scope: BallContext, outer: Cell, inner: Cell) -> bool:
    ends = ((outer.lower, inner.lower, 1), (outer.upper, inner.upper, -1))
    return all(a is None or (b is not None and scope.sign(b - a) != -side) for a, b, side in ends)


def _widest_profile(
    scope: BallContext, node: Mean, name: str, rows: list[_Row], cell: Cell
) -> _Profile:
    """A cell is often one of many that another mean has cut, so one profile should serve them all.

    It covers the span on the cell's side of 0, unless the cell is beyond it or that is too hard.
    """
    (lo, hi), above_zero = scope.model.span.window, cell.symbol.above_zero
    ends = (max(lo, Fraction(0)), hi) if above_zero else (lo, min(hi, Fraction(0)))
    outermost = cell.home(())
    wide = outermost.inside(Form.number(ends[0]), Form.number(ends[1]), above_zero)
    if _covers(scope, wide, cell):
        with suppress(Unsupported):
            return _profile(scope.on(wide), node, name, rows)
    return _profile(
        scope.on(outermost.inside(cell.lower, cell.upper, above_zero)), node, name, rows
    )


def _profile(scope: BallContext, node: Mean, name: str, rows: list[_Row]) -> _Profile:
    cell, running = scope.cell, _Sum()
    scope = scope.formula(**{name: Form.of(cell.symbol)})
    changes: list[tuple[Form, _Row, Quantity, Quantity]] = []
    for row in rows:
        whole = cell.narrowed(cell.lower, cell.upper)
        pieces = list(sweep([whole], partial(_part_on, scope, node, row)))
        running = running.plus(pieces[0][1], 1)
        changes += [(at.lower or ZERO, row, old, new) for (_, old), (at, new) in pairwise(pieces)]
    place = cmp_to_key(partial(_compare, scope))
    changes.sort(key=lambda change: place(change[0]))
    found = _Profile(cell, [], [running], [], [])
    for cut, row, old, new in changes:
        if not found.cuts or scope.sign(cut - found.cuts[-1]):
            found.cuts.append(cut)
            found.turning.append([])
            found.steady.append(found.sums[-1])
            found.sums.append(found.sums[-1])
        found.turning[-1].append(row)
        found.steady[-1] = found.steady[-1].plus(old, -1)
        found.sums[-1] = found.sums[-1].plus(old, -1).plus(new, 1)
    return found


def _compare(scope: BallContext, first: Form, second: Form) -> int:
    return scope.sign(first - second)


def _part_on(scope: BallContext, node: Mean, row: _Row, cell: Cell) -> Quantity:
    return row.part(scope.on(cell), node)


def _total(parts: _Sum, x: Symbol, value: Form) -> Quantity:
    if parts.beyond:
        return BallContext.add(list(parts.beyond))
    return parts.finite if value == Form.of(x) else substitute(parts.finite, {x: value})


def _on_cell(scope: BallContext, profile: _Profile) -> Quantity:
    cell, cuts = scope.cell, profile.cuts
    lower, upper = cell.lower, cell.upper
    first = bisect_right(cuts, 0, key=lambda cut: scope.sign(cut - lower)) if lower else 0
    last = bisect_left(cuts, 0, key=lambda cut: scope.sign(cut - upper)) if upper else len(cuts)
    if first < last:
        raise Split(cell, ONE, Chart(tuple(cuts[first:last]), (1,) * (last - first + 1)))
    return _total(profile.sums[first], profile.cell.symbol, Form.of(cell.symbol))


def _at_point(scope: BallContext, node: Mean, profile: _Profile, x: Form) -> Quantity:
    index = bisect_left(profile.cuts, 0, key=lambda cut: scope.sign(cut - x))
    if index == len(profile.cuts) or scope.sign(profile.cuts[index] - x):
        return _total(profile.sums[index], profile.cell.symbol, x)
    steady = _total(profile.steady[index], profile.cell.symbol, x)
    return scope.add([steady, *(row.part(scope, node) for row in profile.turning[index])])
