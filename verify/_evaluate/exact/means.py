"""Means: the integral of a body against a population's law, cell by cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import nan

from verify._core.model import Population, Table
from verify._core.terms import Mean, Term
from verify._evaluate.exact import calculus, ratios, ring
from verify._evaluate.exact.algebraic import Quantity, Real, horner
from verify._evaluate.exact.context import ExactContext, Setting, or_raise
from verify._evaluate.exact.decomposition import Cell, Space
from verify._evaluate.exact.laws import laws_of
from verify._evaluate.exact.measures import Law, Measure, Stretch, table_integrals
from verify._evaluate.exact.ring import polynomial
from verify._evaluate.submodels import submodel
from verify._semantics.budget import GaveUp, Unsupported

_FEW_KNOTS = 6


def integrals(setting: Setting, node: Mean, *, split: bool = True) -> list[tuple[Law, Term]]:
    """Integrals whose sum is the mean. There are none if it is over nobody."""
    model = setting.model
    population = model.populations[node.law]
    if isinstance(population.law, Table):
        return table_integrals(population.law, model.span, node, split)
    if not (model.values or model.functions):
        home = setting.blank
    elif (part := submodel(model, laws=[node.law])).values.keys().isdisjoint(setting.varied):
        home = setting.part(part)
    else:
        raise Unsupported("it has a derivative in a parameter of a law")
    return [(law, node.body) for law in or_raise(_cached_laws(home, population, node.positives))]


@lru_cache(maxsize=1024)
def _cached_laws(setting: Setting, population: Population, positives: bool) -> list[Law] | GaveUp:
    return setting.attempt(lambda run: laws_of(run, population, positives))


def mean(run: ExactContext, node: Mean) -> Quantity:
    def against(law: Law, body: Term) -> Quantity:
        measure, curve = law.measure, lambda l: run.bound(node.variable, l).value(body)
        shares: list[Quantity | None]
        if (poly := polynomial(body, node.variable)) is not None:
            shares = [each * measure.moment(k).up_to[-1] for k, each in enumerate(poly.coeffs())]
        else:
            shares = [*_shares(run, measure, curve)]
        shares += _further_shares(run.space, law.further, curve)
        return run.multiply([law.scale, calculus.total(shares)])

    def summed(parts: list[tuple[Law, Term]]) -> Quantity:
        return run.add([against(*each) for each in parts]) if parts else nan

    result = summed(parts := integrals(run.setting, node))
    if len(parts) > 1 and run.is_undefined(result):
        return summed(integrals(run.setting, node, split=False))
    return result


def _further_shares(
    space: Space, densities: Sequence[Stretch], body: Callable[[Real], Quantity]
) -> Iterator[Quantity | None]:
    for start, stop, function in densities:
        density = ratios.in_slot(function, space.slot)
        for cell in space.cells(start, stop, body):
            if isinstance(formula := cell.result, float):
                yield formula
            else:
                yield calculus.integral(space, density * formula, cell)


def _shares(
    run: ExactContext, measure: Measure, body: Callable[[Real], Quantity]
) -> Iterator[Quantity | None]:
    """What each cell and each atom at a cell's end adds to the mean."""
    space, knots = run.space, measure.knots

    def atom(position: int) -> Iterator[Quantity]:
        if position % 2 == 0 and (mass := measure.masses[position // 2]):
            yield run.multiply([mass, body(knots[position // 2])])

    if len(knots) <= _FEW_KNOTS and not any(measure.densities):
        for index in range(len(knots)):
            yield from atom(2 * index)
        return
    yield from atom(start := 0)
    for cell in space.cells(knots[0], knots[-1], body):
        assert not isinstance(cell.upper, float)
        stop = space.locate(cell.upper, knots, knots)
        yield from _over_cell(run, measure, cell, start, stop)
        yield from atom(start := stop)


def _over_cell(
    run: ExactContext, measure: Measure, cell: Cell[Quantity], start: int, stop: int
) -> Sequence[Quantity | None]:
    """`start` and `stop` are the positions of the open cell's ends among the knots."""
    space, lower, upper, formula = run.space, cell.lower, cell.upper, cell.result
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
        return [formula] if space.sign(moment(0)) else []
    if (powers := calculus.powers(formula, space.slot)) is not None:
        return [run.add([each * moment(power) for power, each in enumerate(powers) if each])]
    shares: list[Quantity | None] = []
    for index in range(start // 2, (stop + 1) // 2):
        space.budget.spend()
        is_first, is_last = index == start // 2, index == (stop - 1) // 2
        knot, mass = measure.knots[index], measure.masses[index]
        if mass and not is_first:
            shares.append(
                run.multiply([mass, calculus.substitute(space, formula, space.slot, knot)])
            )
        if density := measure.densities[index]:
            part = Cell(
                lower if is_first else knot, upper if is_last else measure.knots[index + 1], None
            )
            shares.append(
                calculus.integral(space, formula * ring.in_slot(density, space.slot), part)
            )
    return shares
