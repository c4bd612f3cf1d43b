"""A question as a linear program over the unknown laws: a generalised problem of moments.

Assumptions that aren't linear are left out, so its bound holds but may not be sharp.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from flint import fmpq

from verify._bound import numbers
from verify._bound.forms import Form, Group, Ratio, Reader, negated
from verify._bound.orders import Order, orders_in
from verify._core.build import HALF, ONE, TRUE, ZERO, L, conjuncts, sub
from verify._core.dependencies import needs
from verify._core.evidence import Holds
from verify._core.model import Model
from verify._core.terms import Compare, Forall, Mean, Statement, Term
from verify._core.tree import canonical, free, fresh, substitute, walk
from verify._evaluate import decide
from verify._extremal.clauses import pieces
from verify._prove.kernel.notation import Curve, Law, lt

_MOST_READINGS = 9


@dataclass(frozen=True, eq=False)
class Row:
    """The constraint that the top of `ratio`, which is the gap in `source`, is at least 0 or is 0.

    The source follows from the `assumption`: outright, as the `instance` of a part of it at a
    point, or by an `order` for a function and its size.
    """

    source: Compare
    ratio: Ratio
    assumption: Statement = TRUE
    instance: tuple[Forall, Term] | None = None
    order: tuple[Order, Curve, Term] | None = None

    @property
    def form(self) -> Form:
        return self.ratio.top

    @property
    def is_equation(self) -> bool:
        return self.source.relation == "=="


@dataclass(frozen=True, eq=False)
class Program:
    """Maximise `objective`. `universals` hold at each point of a range, and come with their
    assumptions."""

    reader: Reader
    objective: Ratio
    rows: tuple[Row, ...] = ()
    orders: tuple[Order, ...] = ()
    universals: tuple[tuple[Forall, Statement], ...] = ()

    @property
    def scale(self) -> Form:
        return self.objective.bottom or {None: ONE}

    def row(self, source: Compare, assumption: Statement) -> Row | None:
        gap = sub(source.right, source.left)
        ratio = self.reader.ratio(gap) or self.reader.ratio(gap, pinned=True)
        return Row(source, _oriented(self.reader, ratio), assumption) if ratio else None

    def order_row(self, order: Order, phi: Curve, size: Term) -> Row | None:
        row = self.row(order.inequality(phi, size), order.assumption)
        return row and replace(row, order=(order, phi, size))

    def instances(self, points: Sequence[fmpq], values: Mapping[str, Term]) -> Iterator[Row]:
        for (whole, assumption), point in product(self.universals, map(numbers.term, points)):
            at = {whole.variables[0]: point}
            inside = substitute(substitute(whole.range, at), values)
            if isinstance(decide(inside, self.reader.model), Holds):
                rows = (self.row(x, assumption) for x in _comparisons(substitute(whole.body, at)))
                yield from (replace(row, instance=(whole, point)) for row in rows if row)


def linear_program(
    model: Model, objective: Term, assumptions: Sequence[Statement]
) -> Program | None:
    """None unless the objective is linear in the laws, or a ratio. Each group's unit is chosen so
    that the most assumptions are linear too."""
    if model.span.is_closed or model.features is not None:
        return None
    trees = (objective, *assumptions)
    variable = fresh("l", frozenset[str]().union(*map(free, trees)))
    # The positives' own law says already that there are some.
    rates = (Mean(name, False, L.name, each.rate) for name, each in model.people.items())
    idle = {canonical(lt(ZERO, each)) for each in rates}
    telling = (each for each in trees if canonical(each) not in idle)
    means = [each for tree in telling for each in walk(tree) if isinstance(each, Mean)]
    unknown = dict.fromkeys(x.law for x in means if model.populations[x.law].law is None)
    bare = Reader(model, variable, {})
    options = [_units(bare, law, {x.positives for x in means if x.law == law}) for law in unknown]
    pinned = dict(_pins(bare, assumptions))
    # With many groups there are too many ways, so all take the same kind of unit.
    alike = ([each[min(k, len(each) - 1)] for each in options] for k in range(3))
    ways = product(*options) if prod(map(len, options)) <= _MOST_READINGS else alike
    choices = (dict(zip(unknown, groups, strict=True)) for groups in ways)
    readers = (Reader(model, variable, groups, pinned) for groups in choices)
    programs = (_read(each, objective, assumptions) for each in readers)
    return max(filter(None, programs), key=_merit, default=None)


def _units(reader: Reader, law: str, positives: set[bool]) -> list[Group]:
    one, everyone = Curve(reader.variable, ONE), Law(law, False)
    if len(positives) == 1:
        return [Group(Law(law, *positives), one)]
    return [Group(everyone, one), Group(everyone, reader.rate(law)), Group(Law(law, True), one)]


def _pins(
    reader: Reader, assumptions: Sequence[Statement]
) -> Iterator[tuple[Mean, tuple[Term, Compare]]]:
    for part in (part for each in assumptions for part in conjuncts(each)):
        if isinstance(part, Compare) and part.relation == "==":
            for mean, value in (part.left, part.right), (part.right, part.left):
                is_open = isinstance(mean, Mean) and bool(needs(mean, reader.model))
                if isinstance(mean, Mean) and is_open and not needs(value, reader.model):
                    yield reader.named(mean), (value, part)


def _merit(program: Program) -> tuple[int, bool]:
    count = len(program.rows) + len(program.orders) + len(program.universals)
    return count, program.objective.bottom is None


def _read(reader: Reader, objective: Term, assumptions: Sequence[Statement]) -> Program | None:
    readings = filter(None, (reader.ratio(objective, pinned=each) for each in (False, True)))
    if not (ratio := min(readings, key=lambda each: each.bottom is not None, default=None)):
        return None
    program = Program(reader, _oriented(reader, ratio))
    rows, orders, universals = list[Row](), list[Order](), list[tuple[Forall, Statement]]()
    probe = Curve(reader.variable, reader.x)
    for assumption in assumptions:
        for part in (each for each in conjuncts(assumption) if needs(each, reader.model)):
            rows += filter(None, (program.row(each, assumption) for each in _comparisons(part)))
            own = [*orders_in(part, assumption, reader.model)]
            orders += (each for each in own if program.order_row(each, probe, ONE))
            if isinstance(part, Forall) and len(part.variables) == 1 and not own:
                is_linear = any(program.row(x, assumption) for x in _comparisons(part.body))
                universals += [(part, assumption)] * is_linear
    return Program(reader, program.objective, tuple(rows), tuple(orders), tuple(universals))


def _comparisons(statement: Statement) -> Iterator[Compare]:
    """Comparisons that follow from the statement, with no `abs` or `max` on their lower sides."""
    for part in conjuncts(statement):
        match part:
            case Compare("=="):
                yield part
            case Compare("<" | "<=" as relation, left, right):
                for sides in product(pieces(left, 1), pieces(right, -1)):
                    yield Compare(relation, *sides)


def _oriented(reader: Reader, ratio: Ratio) -> Ratio:
    """With a denominator that is positive for uniform laws, and so hopefully for all."""
    if ratio.bottom is None:
        return ratio
    model = reader.model
    bottom = reader.term(ratio.bottom)
    names = free(bottom).union(*map(free, model.formulas())) - {"l", "t"}
    plain = replace(model.plainly_filled(), values=dict.fromkeys(names, HALF))
    size = numbers.number(substitute(bottom, dict.fromkeys(free(bottom), HALF)), plain)
    if size is None or size >= 0:
        return ratio
    return replace(ratio, top=negated(ratio.top), bottom=negated(ratio.bottom))
