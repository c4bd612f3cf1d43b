"""Means and integrals, cell by cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import nan
from typing import TYPE_CHECKING

from verify._core.terms import Integral, Mean, Term
from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, horner
from verify._evaluate.exact.arithmetic import is_undefined, product, total
from verify._evaluate.exact.measures import Measure, Multiple
from verify._evaluate.exact.polynomials import polynomial
from verify._evaluate.exact.space import Cell, Space

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Env, Interpreter

_FEW_KNOTS = 6


def mean(run: Interpreter, node: Mean, env: Env) -> Quantity:
    def against(measure: Measure, body: Term) -> Quantity:
        if (poly := polynomial(body, node.variable)) is not None:
            return total(each * measure.moment(k).up_to[-1] for k, each in enumerate(poly.coeffs()))
        return total(
            _shares(run.space, measure, lambda l: run.value(body, {**env, node.variable: l}))
        )

    def summed(integrals: list[tuple[Multiple, Term]]) -> Quantity:
        parts = [product(run.space, [k, against(each, body)]) for (k, each), body in integrals]
        return total(parts) if parts else nan

    result = summed(integrals := run.setting.summands(node))
    if len(integrals) > 1 and is_undefined(result):
        return summed(run.setting.summands(node, split=False))
    return result


def _shares(space: Space, measure: Measure, body: Callable[[Real], Quantity]) -> Iterator[Quantity]:
    """What each cell and each atom at a cell's end adds to the mean."""
    knots = measure.knots

    def atom(position: int) -> Iterator[Quantity]:
        if position % 2 == 0 and (mass := measure.masses[position // 2]):
            yield product(space, [mass, body(knots[position // 2])])

    if len(knots) <= _FEW_KNOTS and not any(measure.densities):
        for index in range(len(knots)):
            yield from atom(2 * index)
        return
    yield from atom(start := 0)
    for cell in space.cells(knots[0], knots[-1], body):
        assert not isinstance(cell.upper, float)
        stop = space.locate(cell.upper, knots, knots)
        yield _over_cell(space, measure, cell, start, stop)
        yield from atom(start := stop)


def _over_cell(
    space: Space, measure: Measure, cell: Cell[Quantity], start: int, stop: int
) -> Quantity:
    """`start` and `stop` are the positions of the open cell's ends among the knots."""
    lower, upper, formula = cell.lower, cell.upper, cell.result
    assert not isinstance(lower, float) and not isinstance(upper, float)

    def moment(power: int) -> Real:
        sums = measure.moment(power)
        below = (
            horner(sums.between[stop // 2].coeffs(), upper) if stop % 2 else sums.below[stop // 2]
        )
        up_to = (
            horner(sums.between[start // 2].coeffs(), lower)
            if start % 2
            else sums.up_to[start // 2]
        )
        return below - up_to

    if isinstance(formula, float):
        return formula if space.sign(moment(0)) else ring.ZERO
    if (powers := calculus.powers(formula, space.slot)) is not None:
        return total(each * moment(power) for power, each in enumerate(powers) if each)
    shares: list[Quantity] = []
    for index in range(start // 2, (stop + 1) // 2):
        space.budget.spend()
        is_first, is_last = index == start // 2, index == (stop - 1) // 2
        knot, mass = measure.knots[index], measure.masses[index]
        if mass and not is_first:
            shares.append(
                product(space, [mass, calculus.substitute(space, formula, space.slot, knot)])
            )
        if density := measure.densities[index]:
            part = Cell(
                lower if is_first else knot, upper if is_last else measure.knots[index + 1], None
            )
            shares.append(
                calculus.integral(space, formula * ring.in_slot(density, space.slot), part)
            )
    return total(shares)


def integral(run: Interpreter, node: Integral, env: Env) -> Quantity:
    space = run.space
    lower, upper = run.value(node.lower, env), run.value(node.upper, env)
    if is_undefined(lower) or is_undefined(upper):
        return nan
    if not (direction := space.compare(upper, lower)):
        return ring.ZERO
    lower, upper = (lower, upper)[::direction]
    cells = space.cells(lower, upper, lambda x: run.value(node.body, {**env, node.variable: x}))
    shares = (
        cell.result
        if isinstance(cell.result, float)
        else calculus.integral(space, cell.result, cell)
        for cell in cells
    )
    return product(space, [ring.ONE * direction, total(shares)])
