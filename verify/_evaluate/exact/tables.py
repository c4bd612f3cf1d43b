"""A data table as measures with an atom at each score."""

from functools import lru_cache
from math import nan
from typing import Literal, TypeAlias

from flint import fmpq

from verify._core import build
from verify._core.model import Span, Table
from verify._core.terms import Add, Div, If, Mean, Mul, Node, Rate, Term, Var
from verify._core.tree import rewrite, walk
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, Real
from verify._evaluate.exact.measures import NOTHING, Measure
from verify._evaluate.exact.space import Space

_Part: TypeAlias = Literal["everyone", "positives", "with y = 0", "with y = 1"]


def summands(table: Table, span: Span, node: Mean, split: bool) -> list[tuple[Measure, Term]]:
    """Integrals whose sum is the mean. There are none if there is nobody to take it over.

    If `split`, a body that is affine in the rate is taken at each outcome, which is much quicker.
    That may give `oo - oo` where the mean has a value, as for `(2*rate(l) - 1)*oo`.
    """
    if node.positives:
        return [(_measure(table, span, "positives"), node.body)] if any(table.positives) else []
    if not split or (bodies := by_outcome(node)) is None:
        return [(_measure(table, span, "everyone"), node.body)]
    negatives, positives = _measure(table, span, "with y = 0"), _measure(table, span, "with y = 1")
    return [(negatives, bodies[0]), (positives, bodies[1])]


def rate(space: Space, table: Table, span: Span, score: Real) -> Quantity:
    everyone, positives = _measure(table, span, "everyone"), _measure(table, span, "with y = 1")
    index, between = divmod(space.locate(score, everyone.knots, everyone.knots), 2)
    if between or not everyone.masses[index]:
        return nan
    return positives.masses[index] / everyone.masses[index]


@lru_cache(maxsize=16)
def _measure(table: Table, span: Span, part: _Part) -> Measure:
    counts = table.weights if part == "everyone" else table.positives
    if part == "with y = 0":
        counts = tuple(all_ - ones for all_, ones in zip(table.weights, counts, strict=True))
    whole = sum(table.positives if part == "positives" else table.weights)
    knots = [fmpq(score, table.scale) for score in table.scores]
    masses = [fmpq(count, whole) for count in counts]
    lo, hi = map(ring.rational, span)
    if lo < knots[0]:
        knots, masses = [lo, *knots], [ring.ZERO, *masses]
    if knots[-1] < hi:
        knots, masses = [*knots, hi], [*masses, ring.ZERO]
    return Measure(knots, masses, [NOTHING] * (len(knots) - 1))


@lru_cache(maxsize=1024)
def by_outcome(node: Mean) -> tuple[Term, Term] | None:
    """The body with the person's own rate at 0 and at 1, if it is affine in that rate."""
    own = Rate(node.law, Var(node.variable))

    def degree(part: Node) -> int:
        match part:
            case Add(terms):
                return max(map(degree, terms))
            case Mul(factors):
                return sum(map(degree, factors))
            case Div(top, bottom) if not degree(bottom):
                return degree(top)
            case If(test, then, otherwise) if not degree(test):
                return max(degree(then), degree(otherwise))
        return 1 if part == own else 2 * (own in walk(part))

    def at(value: Term) -> Term:
        return rewrite(node.body, lambda part: value if part == own else part)

    return (at(build.ZERO), at(build.ONE)) if degree(node.body) == 1 else None
