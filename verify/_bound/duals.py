"""Dual weights: why a form can't be negative."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import fmpq

from verify._bound import numbers
from verify._bound.forms import Form, combined, simplified
from verify._bound.orders import Order, spline
from verify._bound.program import Program, Row
from verify._bound.relaxation import Relaxation, Solution
from verify._core.build import ONE, ZERO, add, mul, neg, num, sub
from verify._core.terms import Mean, Term
from verify._prove.kernel.notation import Curve, Sum

_MARGIN = num(1, 10**8)


@dataclass(frozen=True)
class Dual:
    """`bound*scale - objective` is the sum of the weighted rows, of the mean of a function that is
    never negative for each group, and of a `rest` that is not negative.

    A group's function is what the rows leave of its moments, plus its constant.
    """

    program: Program
    bound: Term
    weights: Mapping[Row, Term]
    constants: Mapping[str, Term]

    @property
    def target(self) -> Form:
        return combined([(self.bound, self.program.scale), (neg(ONE), self.program.objective.top)])

    @property
    def left(self) -> Form:
        return combined([(ONE, self.target), *((neg(w), x.form) for x, w in self.weights.items())])

    @property
    def rest(self) -> Term:
        return simplified(sub(self.left.get(None, ZERO), add(*self.constants.values())))

    def share(self, group: str) -> Form:
        """The mean of a group's function."""
        own: Form = {x: w for x, w in self.left.items() if isinstance(x, Mean) and x.law == group}
        total = self.program.reader.groups[group].total
        return combined([(self.constants.get(group, ZERO), {total: ONE}), (ONE, own)])

    def function(self, group: str) -> Sum:
        means = ((x, w) for x, w in self.share(group).items() if isinstance(x, Mean))
        return Sum(tuple((weight, Curve(x.variable, x.body)) for x, weight in means))

    def raised(self, bound: Term) -> Dual:
        """For a higher bound. The groups share the room that it gives."""
        room = mul(sub(bound, self.bound), self.program.scale.get(None, ZERO))
        each = mul(num(1, len(self.constants) or 1), room)
        constants = {name: simplified(add(x, each)) for name, x in self.constants.items()}
        return replace(self, bound=bound, constants=constants)

    def through(self, order: Order) -> Dual | None:
        """With the order taking all that the other rows leave of one group's moments. That needs no
        knots, so it serves whatever the parameters are."""
        reader = self.program.reader
        if any(reader.groups.get(x.name, x) is x for x in (order.low, order.high)):
            return None
        plain = replace(self, weights={x: w for x, w in self.weights.items() if not x.order})
        h = replace(plain, constants={}).function(order.low.name)
        sizes = (row.order[2] for row in self.weights if row.order and row.order[0] == order)
        lo, hi = reader.model.span.ends
        is_fall = order.kind == "first" and reader.model.span.is_bounded
        size = simplified(sub(h(lo), h(hi))) if is_fall else next(sizes, ZERO)
        size = ZERO if order.slack == ZERO else size
        row = self.program.order_row(order, Curve(reader.variable, h(reader.x)), size)
        nothing = dict.fromkeys(self.constants, ZERO)
        return (
            replace(plain, weights={**plain.weights, row: ONE}, constants=nothing) if row else None
        )


def dual_of(
    relaxation: Relaxation, solution: Solution, rounded: Callable[[fmpq], fmpq] = lambda x: x
) -> Dual:
    """The rows of each order become one, whose function is their weighted sum."""
    program, x = relaxation.program, relaxation.program.reader.x
    found = {row: numbers.term(rounded(weight)) for row, weight in solution.weights.items()}
    weights: dict[Row, Term] = {row: w for row, w in found.items() if not row.order and w != ZERO}
    for order in program.orders:
        own = [(w, row.order) for row, w in found.items() if row.order and row.order[0] == order]
        whole = relaxation.integrand(add(*(mul(weight, phi.body) for weight, (_, phi, _) in own)))
        phi = Curve(x.name, spline(whole, x, relaxation.into_tails(relaxation.knots)))
        size = add(*(mul(weight, size) for weight, (_, _, size) in own))
        if phi.body != ZERO and (row := program.order_row(order, phi, size)):
            weights[row] = ONE
    constants = {name: numbers.term(rounded(each)) for name, each in solution.constants.items()}
    bound = numbers.term(rounded(solution.value)) if solution.is_optimal else neg(ONE)
    return Dual(program, bound, weights, constants)


def exact_dual(relaxation: Relaxation, solution: Solution) -> Dual | None:
    """The weights, if all of them are plain fractions or tend to such."""
    every = [solution.value, *solution.weights.values(), *solution.constants.values()]
    if all(each.q < 10**15 for each in every):
        return dual_of(relaxation, solution)
    plain = {each: numbers.recognised(each, 16) for each in every}
    if None in plain.values():
        return None
    return dual_of(relaxation, solution, lambda each: plain[each] or fmpq(0))


def loose_duals(relaxation: Relaxation, solution: Solution) -> Iterator[Dual]:
    """Weights for a bound that is a little higher, first rounded to read better."""
    places = 10**9
    above = Fraction(int((solution.value * places).ceil()), places)
    for rounded in (lambda x: numbers.near(x, numbers.tiny(11)), lambda x: x):
        yield dual_of(relaxation, solution, rounded).raised(add(num(above), _MARGIN))
