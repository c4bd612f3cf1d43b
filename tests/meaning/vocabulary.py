"""The built-in names, written from the manual's words. A name that starts with `_` is a helper.

`_unsure(1)` stands where the manual is silent, and `_unbroken(RANGE: e)` says that `e` is finite
and continuous along the range. `_in_span(x)` says that `x` is a point of the span.
"""

from verify._language.parser import parse_definition


def _read(text):
    found = map(parse_definition, text.replace("\n    ", " ").strip().splitlines())
    return {each.name: each for each in found}


EVERYWHERE = _read("""
base_rate = E(y)
F(x) = P_pos(l <= x) if _in_span(x) else _unsure(1)
F_all(x) = P(l <= x) if _in_span(x) else _unsure(1)
full_support = increasing(F_all)
atomless = continuous(F_all) and (lo == -oo or F_all(lo) == 0)
ln(x) = log(x)
Phi(x) = (1 + erf(x/sqrt(2)))/2
""")

ON_A_LINE = EVERYWHERE | _read("""
B(t) = E_pos(c(l, t))
B_all(t) = E(c(l, t))
S(t) = E_pos(max(benefit - c(l, t), 0))
S_all(t) = E(max(benefit - c(l, t), 0))
U(t) = 1 - E(false_positive_penalty*(1 - y) if c(l, t) <= benefit else false_negative_penalty*y)
    if _in_span(t) else 1/0
G(t) = B_b(t) - B_a(t)
_loss(t) = E(false_positive_penalty*(1 - y) if l >= t else false_negative_penalty*y)
_even = false_positive_penalty/(false_positive_penalty + false_negative_penalty)
_reached = inf(lo < x <= hi: _least_rate(x) >= _even)
_least = minimum(lo <= t <= hi: _loss(t))
_first = argmin(lo <= t <= hi: _loss(t))
_lowest_best = _first if not _in_span(_first) or _loss(_first) == _least
    else min(hi, inf(lo <= t <= hi: t > _first and _loss(t) > _least))
_sorts_everyone(t) = E(1) > 0 and forall lo < x <= hi:
    _least_rate(x) >= _even if x >= t else _greatest_rate(x) <= _even
tau_0 = _even if _calibrated else _best_listed if from_data else _reached
    if _in_span(_reached) and (_sorts_everyone(_reached) or _loss(_reached) == _least)
    else _lowest_best
tau_star = sup(lo <= t <= hi: c(tau_0, t) <= benefit)
_pool(x, t) = x <= t and c(x, t) <= benefit
_passes(t) = P(t < l < _even) == 0 and P(l > _even and c(l, t) > benefit) == 0
    and E(y - _even if _pool(l, t) else 0) >= 0
nash(t) = _passes(t) if _one_calibrated_group and lo <= t <= hi else _unsure(1)
tau_N = inf(lo <= t <= hi: nash(t))
_peopled(x) = x > lo or from_data
positive_cost = forall lo <= x < t <= hi: _peopled(x) implies c(x, t) > 0
cost_falls_with_l = forall lo <= x < z < t <= hi: _peopled(x) implies c(x, t) > c(z, t)
cost_rises_with_t = forall lo <= x < t < u <= hi: _peopled(x) implies c(x, t) < c(x, u)
outcome_monotonic = positive_cost and cost_falls_with_l and cost_rises_with_t
likelihood_condition = forall lo <= x < t < u <= hi:
    _peopled(x) implies diff(c(x, u), x) <= diff(c(x, t), x)
_continuous_cost = (forall lo <= x <= hi: _peopled(x) implies _unbroken(lo <= t <= hi: c(x, t)))
    and (forall lo <= t <= hi: _unbroken(lo <= x <= hi, _peopled(x): c(x, t)))
_cost_in_class = (forall lo <= x < t <= hi: _peopled(x) implies c(x, t) >= 0)
    and (forall lo <= x < t < u <= hi: _peopled(x) implies c(x, t) <= c(x, u))
_cost_bounded = (maximum(lo <= x <= hi, _peopled(x): c(x, hi)) if hi < oo
    else maximum(lo < x < t < hi: c(x, t))) < oo
_rate_in_class = from_data or forall lo < x <= hi: 0 <= rate(x) <= 1
_rate_is_positive = from_data or forall lo < x <= hi: rate(x) > 0
_from(x) = P_pos(l >= x)
_short(x) = E_pos(max(x - l, 0)) if lo > -oo or E_pos(max(-l, 0)) < oo else _unsure(1)
disadvantaged_in_features = forall lo < x < hi: F_b(x) > F_a(x)
first_order_dominance = forall lo <= x <= hi: F_b(x) >= F_a(x)
second_order_dominance = forall lo <= x <= hi: _short_b(x) >= _short_a(x)
hazard_rate_order = forall lo <= x < z <= hi: _from_a(z)*_from_b(x) >= _from_a(x)*_from_b(z)
likelihood_ratio_order = forall lo <= x < z <= w <= hi:
    (_from_a(x) - _from_a(z))*(_from_b(z) + F_b(w) - 1)
    <= (_from_b(x) - _from_b(z))*(_from_a(z) + F_a(w) - 1)
""")

IN_A_SPACE = EVERYWHERE | _read("""
_fare(x) = minimum(feature(z), accepts(z): move(x, z))
_climb(x, t) = minimum(feature(z), likelihood(z) >= t: move(x, z))
    if lo <= t <= hi else _unsure(1)
_penalty(price, outcome) = false_positive_penalty*(1 - outcome) if price <= benefit
    else false_negative_penalty*outcome
classifier_accuracy = 1 - E(_penalty(_fare(person), y))
classifier_burden = E_pos(_fare(person))
U(t) = 1 - E(_penalty(_climb(person, t), y))
B(t) = E_pos(_climb(person, t))
equivalent_threshold = minimum(feature(z), accepts(z): likelihood(z))
free_downwards = forall feature(x), feature(z): move(x, z) > 0 iff likelihood(z) > likelihood(x)
dearer_from_below = forall feature(x), feature(z), feature(w):
    move(x, w) > move(z, w) > 0 iff likelihood(w) > likelihood(z) > likelihood(x)
dearer_further_up = forall feature(x), feature(z), feature(w):
    move(x, w) > move(x, z) > 0 iff likelihood(w) > likelihood(z) > likelihood(x)
outcome_monotonic = free_downwards and dearer_from_below and dearer_further_up
""")

# `f` is the function, and `x` and `z` put two variables in one of the domains.
SHAPES = {
    "increasing": "forall {x}, {z}, _x < _z: {f}(_x) < {f}(_z)",
    "nondecreasing": "forall {x}, {z}, _x < _z: {f}(_x) <= {f}(_z)",
    "decreasing": "forall {x}, {z}, _x < _z: {f}(_x) > {f}(_z)",
    "nonincreasing": "forall {x}, {z}, _x < _z: {f}(_x) >= {f}(_z)",
    "convex": "forall {x}, {z}, _x < _z: 2*{f}((_x + _z)/2) <= {f}(_x) + {f}(_z)",
    "concave": "forall {x}, {z}, _x < _z: 2*{f}((_x + _z)/2) >= {f}(_x) + {f}(_z)",
    "quasiconcave": "forall {x}, {z}, _x < _w < _z: {f}(_w) >= min({f}(_x), {f}(_z))",
    "continuous": "_unbroken({x}: {f}(_x))",
}
QUANTILE = "inf(lo <= _x <= hi: {f}(_x) >= _level)"
PAPER_NAMES = {"π": "pi", "ℓ": "l", "Φ": "Phi", "τ₀": "tau_0", "τ_": "tau_"}
DOMAINS = ("lo <= {} <= hi", "0 <= {} < oo", "-oo < {} < oo")
