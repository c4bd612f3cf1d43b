"""Rules for multiplying comparisons together, which is what the solver does worst."""

from functools import reduce
from operator import mul as times
from typing import TypeAlias

from verify._core.build import ONE, ZERO, add, all_of, implies, mul, neg, negate
from verify._core.terms import Compare, Num, Statement, Term
from verify._prove.kernel.algebra import Field
from verify._prove.kernel.context import Context, require
from verify._prove.kernel.notation import both, finite, given, le, lt

Summand: TypeAlias = tuple[Num, Term, tuple[Compare, ...]]
"""A weight, a factor and comparisons. It stands for the weight times each right side less its left,
times the factor if one of them is an equation, and otherwise times the factor's square."""


def scaling(_: Context, factor: Term, terms: tuple[Term, ...]) -> Statement:
    """A positive factor keeps the sign of a sum.

    Needs: the factor and the terms are finite.
    """
    plain, scaled = add(*terms), add(*(mul(factor, each) for each in terms))
    signs = (
        both(implies(le(ZERO, x), le(ZERO, y)), implies(lt(ZERO, x), lt(ZERO, y)))
        for x, y in ((plain, scaled), (neg(plain), neg(scaled)))
    )
    return given(finite(factor, *terms), lt(ZERO, factor), then=all_of(signs))


def combination(
    _: Context, solved: tuple[tuple[Compare, Term], ...], summands: tuple[Summand, ...]
) -> Statement:
    """Some comparisons can't all hold, if a weighted sum of their products would then be positive
    and is identically 0. Some may be equations that are first solved, each for one of its parts.

    Needs: each part is finite, no divisor is 0, and FLINT confirms the identity.
    """
    used = [*(each for each, _ in solved), *(x for _, _, factors in summands for x in factors)]
    sides = (side for each in used for side in (each.left, each.right))
    field = Field([*sides, *(factor for _, factor, _ in summands)])
    for equation, atom in solved:
        require(atom in field.atoms)
        field.solve(equation, atom)
    total, is_positive = field.of(ZERO), False
    for weight, factor, comparisons in summands:
        relations = {each.relation for each in comparisons}
        require("==" in relations or (weight.value > 0 and "!=" not in relations))
        is_positive |= relations <= {"<"} and factor == ONE
        factors = [weight, factor] if "==" in relations else [weight, factor, factor]
        total += reduce(times, [*map(field.of, factors), *map(field.gap, comparisons)])
    require(is_positive and total.top.is_zero())
    return negate(both(field.is_regular, *used))
