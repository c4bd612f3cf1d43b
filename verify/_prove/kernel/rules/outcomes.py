"""Rules for the outcome rate, which ties the positives' law to everyone's."""

from verify._core.build import ONE, ZERO, div, mul
from verify._core.terms import Defined, Rate, Statement, Var
from verify._prove.kernel.phrases import Curve, Law, Sum, both, eq, finite, forall, given, le, lt
from verify._prove.kernel.scope import Scope, require


def _rate(scope: Scope, law: Law) -> Curve:
    # Given positives may have no population behind them, if its mass would be infinite.
    population = scope.model.populations[law.name]
    require(not scope.has_table and not (population.of_positives and population.law))
    return Curve("l", population.rate)


def outcome_rate(scope: Scope, law: Law, person: Var) -> Statement:
    """The rate is in (0, 1], or in [0, 1] in a table.

    Needs: the person is typical. Outside a table, the positives' law is not given.
    """
    require(scope.is_typical(person, law))
    if scope.has_table:
        return given(
            Defined(rate := Rate(law.name, person)), then=both(le(ZERO, rate), le(rate, ONE))
        )
    return both(lt(ZERO, _rate(scope, law)(person)), le(_rate(scope, law)(person), ONE))


def positives(scope: Scope, law: str, f: Curve) -> Statement:
    """E_pos(f)·E(rate) = E(rate·f).

    Needs: E_pos(f) is finite; no table; the positives' law is not given.
    """
    everyone = Law(law, False)
    rate, (x,) = _rate(scope, everyone), scope.bound("l", f)
    weighted = everyone.mean(Curve(x.name, mul(rate(x), f(x))))
    base_rate, mean = everyone.mean(rate), Law(law, True).mean(f)
    return given(finite(mean), then=both(finite(base_rate), eq(mul(base_rate, mean), weighted)))


def base_rate(scope: Scope, law: str) -> Statement:
    """E_pos(1/rate)·E(rate) = 1.

    Needs: no table; the positives' law is not given.
    """
    rate = _rate(scope, Law(law, False))
    undone = Law(law, True).mean(Curve(rate.variable, div(ONE, rate.body)))
    return both(finite(undone), eq(mul(Law(law, False).mean(rate), undone), ONE))


def selection(scope: Scope, law: str, h: Sum) -> Statement:
    """E_pos(h) ≤ E(h), which is Chebyshev's sum inequality.

    Needs: h never rises with the rate; no table; the positives' law is not given.
    """
    everyone, chosen = Law(law, False), Law(law, True)
    rate, (k, l) = _rate(scope, everyone), scope.bound("k l", h)
    pairs = both(scope.is_likelihood(k), scope.is_likelihood(l), lt(rate(k), rate(l)))
    needs = both(h.is_finite_over(everyone), h.is_finite_over(chosen))
    falls = forall((k, l), pairs, le(h(l), h(k)))
    return given(needs, falls, then=le(h.over(chosen), h.over(everyone)))
