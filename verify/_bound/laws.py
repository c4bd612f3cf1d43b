"""Extreme laws: the relaxation's knots as atoms, with some of them `eps` from a jump or from 0."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from flint import fmpq

from verify._bound import numbers
from verify._bound.forms import Ratio, combined
from verify._bound.program import Row
from verify._bound.relaxation import Column, Relaxation, Solution
from verify._core.build import ONE, ZERO, neg
from verify._core.model import Mixture, Population
from verify._core.terms import Compare


def extreme_laws(
    relaxation: Relaxation, eps: fmpq, *, beside: bool, spread: bool = False
) -> Mapping[str, Population] | None:
    """The best laws on the knots, and with `beside` also next to the breaks. To `spread` them is to
    have narrow uniform laws and no atoms. A strict assumption holds by `eps`."""
    places = sorted(set(_places(relaxation, eps, beside, spread)))
    groups, width = relaxation.program.reader.groups, eps * spread
    columns = [Column(group, x, width=width) for group in groups for x in places]
    ends = sorted({fmpq(0), *places, *(x + width for x in places), fmpq(1)})
    rows = [_with_room(each, eps) for each in relaxation.rows(ends, 0)]
    found = relaxation.solved(columns, rows)
    if found.status == "unbounded":
        floor = combined([(ONE, relaxation.program.scale), (neg(numbers.term(eps)), {None: ONE})])
        found = relaxation.solved(columns, [*rows, Row(Compare("<=", ZERO, ONE), Ratio(floor))])
    if not found.is_optimal or {x.group for x in found.masses} != groups.keys():
        return None
    return {name: _population(relaxation, name, found) for name in groups}


def _places(relaxation: Relaxation, eps: fmpq, beside: bool, spread: bool) -> Iterator[fmpq]:
    knots: Sequence[fmpq] = relaxation.knots
    plain = {x: x if x.q < 10**60 else numbers.near(x, numbers.tiny(50)) for x in knots}
    if spread:
        places = [x + step * eps for x in plain.values() for step in (-2, 1)]
    else:
        places = [*plain.values(), *(numbers.between(*cell) for cell in pairwise(knots))]
        places += (plain[x] + side * eps for x in relaxation.breaks for side in (-1, 1) if beside)
    return (x for x in places if 0 < x <= 1)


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
    return Population(law, of_positives, reader.model.populations[name].rate)
