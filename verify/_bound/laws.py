"""Extreme laws: the relaxation's knots as atoms, with some of them `eps` from a jump or an end,
or on their way to infinity."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from flint import fmpq

from verify._bound import numbers
from verify._bound.columns import Column
from verify._bound.forms import Ratio, combined, simplified
from verify._bound.paths import SMALL
from verify._bound.program import Row
from verify._bound.relaxation import Relaxation, Solution
from verify._core.bounds import EPS
from verify._core.build import ONE, ZERO, L, add, div, neg, num
from verify._core.model import Mixture, Population
from verify._core.terms import Compare, Node, Term, Truth
from verify._core.tree import rewrite, substitute

_REACHES = 1, 8, 64


def extreme_laws(
    relaxation: Relaxation, eps: fmpq, *, beside: bool, spread: bool = False
) -> Mapping[str, Population] | None:
    """The best laws on the knots, and with `beside` also next to the breaks and far out. To
    `spread` them is to have narrow uniform laws. A strict assumption holds by `eps`."""
    near = sorted(set(_places(relaxation, eps, beside, spread)))
    far = [relaxation.beyond(side, reach) for reach in _REACHES for side in relaxation.tails]
    farthest = [side / eps for side in relaxation.tails if beside]
    choices = dict.fromkeys(map(tuple, (near, near + far, near + far + farthest)))
    solutions = (_solved(relaxation, places, eps, eps * spread) for places in choices)
    # Of equal ones this is the first, which keeps nearest.
    if not (found := max(filter(None, solutions), key=lambda each: each.value, default=None)):
        return None
    return {x: _population(relaxation, x, found) for x in relaxation.program.reader.groups}


def _solved(
    relaxation: Relaxation, places: Sequence[fmpq], eps: fmpq, width: fmpq
) -> Solution | None:
    groups = relaxation.program.reader.groups
    everywhere = (Column(group, x, width=width) for group in groups for x in places)
    columns = [*filter(relaxation.admits, everywhere)]
    span = (numbers.rational(x) for x in relaxation.model.span if isinstance(x, Fraction))
    ends = sorted({*span, *(x.x + side * width for x in columns for side in (0, 1))})
    rows = [_with_room(each, eps) for each in relaxation.rows(ends, 0)]
    found = relaxation.solved(columns, rows)
    if found.status == "unbounded":
        floor = combined([(ONE, relaxation.program.scale), (neg(numbers.term(eps)), {None: ONE})])
        found = relaxation.solved(columns, [*rows, Row(Compare("<=", ZERO, ONE), Ratio(floor))])
    return found if found.is_optimal and {x.group for x in found.masses} == groups.keys() else None


def _places(relaxation: Relaxation, eps: fmpq, beside: bool, spread: bool) -> list[fmpq]:
    knots: Sequence[fmpq] = relaxation.knots
    plain = {x: x if x.q < 10**60 else numbers.near(x, numbers.tiny(50)) for x in knots}
    if spread:
        places = [x + step * eps for x in plain.values() for step in (-2, 1)]
    else:
        places = [*plain.values(), *(numbers.between(*cell) for cell in pairwise(knots))]
        places += (plain[x] + side * eps for x in relaxation.breaks for side in (-1, 1) if beside)
    return places


def _with_room(row: Row, eps: fmpq) -> Row:
    if row.source.relation != "<":
        return row
    form = combined([(ONE, row.form), (neg(numbers.term(eps)), {None: ONE})])
    return replace(row, ratio=Ratio(form))


def _population(relaxation: Relaxation, name: str, found: Solution) -> Population:
    reader = relaxation.program.reader
    masses = {column: mass for column, mass in found.masses.items() if column.group == name}
    total = sum(masses.values())
    law = Mixture(tuple((numbers.term(mass / total), x.shape) for x, mass in masses.items()))
    of_positives = reader.groups[name].law.positives
    return replace(reader.model.populations[name], law=law, of_positives=of_positives)


def with_everyone(population: Population) -> Population:
    """Where the rate may be 0, the positives' law says nothing of everyone's. So this is the
    plainest population that has these positives."""
    law = population.law
    if not (population.may_vanish and population.of_positives and isinstance(law, Mixture)):
        return population
    rates = (_branch(substitute(population.rate, {L.name: x.fields[0]})) for _, x in law.parts)
    masses = [div(weight, rate) for (weight, _), rate in zip(law.parts, rates, strict=True)]
    weights = (simplified(div(each, add(*masses))) for each in masses)
    parts = zip(weights, (shape for _, shape in law.parts), strict=True)
    return replace(population, law=Mixture(tuple(parts)), of_positives=False)


def _branch(term: Term) -> Term:
    """With each test decided as it is for a small `EPS`."""

    def decided(node: Node) -> Node:
        there = substitute(node, {EPS.name: num(1, SMALL)}) if isinstance(node, Compare) else node
        return there if isinstance(there, Truth) else node

    return rewrite(term, decided)
