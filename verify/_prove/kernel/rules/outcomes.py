"""Rules for the outcome rate, which ties the positives' law to everyone's."""

from verify._core.build import ONE, TRUE, ZERO, any_of, div, mul
from verify._core.terms import Defined, Rate, Statement, Var
from verify._prove.kernel.context import Context, require
from verify._prove.kernel.notation import Curve, Law, Sum, both, eq, finite, forall, given, le, lt


def _rate(context: Context, law: Law) -> Curve:
    # Given positives may have no population behind them, if its mass would be infinite.
    population = context.model.populations[law.name]
    require(not context.has_table and not (population.of_positives and population.law))
    return Curve("l", population.rate)


def outcome_rate(context: Context, law: Law, person: Var) -> Statement:
    """The rate is at most 1 and never negative. Outside a table it is positive, for a positive or
    if it can't vanish.

    Needs: the person is typical. Outside a table, the positives' law is not given.
    """
    require(context.is_typical(person, law))
    if context.has_table:
        return given(
            Defined(rate := Rate(law.name, person)), then=both(le(ZERO, rate), le(rate, ONE))
        )
    above = le if context.rate_may_vanish(law) and not law.positives else lt
    return both(above(ZERO, _rate(context, law)(person)), le(_rate(context, law)(person), ONE))


def positives(context: Context, law: str, f: Curve) -> Statement:
    """E_pos(f)·E(rate) = E(rate·f).

    Needs: one of the two sides is finite, and if the rate may be 0 the right one is defined; no
    table; the positives' law is not given.
    """
    everyone = Law(law, False)
    rate, (x,) = _rate(context, everyone), context.bound("l", f)
    weighted = everyone.mean(Curve(x.name, mul(rate(x), f(x))))
    base_rate, mean = everyone.mean(rate), Law(law, True).mean(f)
    tied = both(finite(base_rate, mean), eq(mul(base_rate, mean), weighted))
    # f may be undefined where the rate is 0.
    counted = Defined(weighted) if context.rate_may_vanish(everyone) else TRUE
    return given(any_of([finite(mean), finite(weighted)]), counted, then=tied)


def base_rate(context: Context, law: str) -> Statement:
    """E_pos(1/rate)·E(rate) = 1.

    Needs: the rate can't be 0; no table; the positives' law is not given.
    """
    require(not context.rate_may_vanish(Law(law, False)))
    rate = _rate(context, Law(law, False))
    undone = Law(law, True).mean(Curve(rate.variable, div(ONE, rate.body)))
    return both(finite(undone), eq(mul(Law(law, False).mean(rate), undone), ONE))


def selection(context: Context, law: str, h: Sum) -> Statement:
    """E_pos(h) ≤ E(h), which is Chebyshev's sum inequality.

    Needs: h never rises with the rate; no table; the positives' law is not given.
    """
    everyone, chosen = Law(law, False), Law(law, True)
    rate, (k, l) = _rate(context, everyone), context.bound("k l", h)
    pairs = both(context.is_likelihood(k), context.is_likelihood(l), lt(rate(k), rate(l)))
    needs = both(h.is_finite_over(everyone), h.is_finite_over(chosen))
    falls = forall((k, l), pairs, le(h(l), h(k)))
    return given(needs, falls, then=le(h.over(chosen), h.over(everyone)))
