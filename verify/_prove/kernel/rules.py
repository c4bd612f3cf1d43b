"""The rules. Each returns a statement that is true in every model of the class.

A proof applies some of them, and the solver shows that what they return can't hold together with
the assumptions and the negated conclusion. A side condition is either checked here by `require`,
or is part of the statement, where the solver has to establish it. docs/trust.md argues each rule.
"""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from verify._core.build import (
    HALF,
    ONE,
    OO,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    div,
    implies,
    is_polynomial,
    mul,
    neg,
    negate,
    sub,
)
from verify._core.terms import (
    Add,
    Apply,
    Call,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Exists,
    Forall,
    If,
    Inf,
    Integral,
    Mean,
    Pow,
    Rate,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import free, substitute
from verify._prove.kernel import calculus, conditions, evaluation
from verify._prove.kernel.phrases import (
    Average,
    Curve,
    Law,
    Length,
    Measure,
    Sum,
    average,
    both,
    eq,
    finite,
    forall,
    given,
    integrand_of,
    le,
    lt,
    measure_of,
    ne,
)
from verify._prove.kernel.scope import (
    APPROACHING,
    NEIGHBOUR,
    PERSON,
    Near,
    Scope,
    Typical,
    require,
)

Rule: TypeAlias = Callable[..., Statement]
_R = TypeVar("_R", bound=Rule)
RULES: dict[str, Rule] = {}


def rule(function: _R) -> _R:
    RULES[function.__name__] = function
    return function


# Quantifiers and bounds


@rule
def instance(_: Scope, whole: Forall | Exists, points: tuple[Term, ...]) -> Statement:
    at = dict(zip(whole.variables, points, strict=True))
    limits, body = both(finite(*points), substitute(whole.range, at)), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(whole, implies(limits, body))
    return implies(negate(whole), implies(limits, negate(body)))


@rule
def witness(scope: Scope, whole: Forall | Exists) -> Statement:
    at = {name: scope.choose(name, whole) for name in whole.variables}
    limits, body = substitute(whole.range, at), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(negate(whole), both(limits, negate(body)))
    return implies(whole, both(limits, body))


def _within(bound: Sup | Inf, x: Term) -> Statement:
    return le(x, bound) if isinstance(bound, Sup) else le(bound, x)


def _of_nothing(bound: Sup | Inf) -> Term:
    return neg(OO) if isinstance(bound, Sup) else OO


@rule
def member(_: Scope, bound: Sup | Inf, x: Term) -> Statement:
    return given(
        finite(x), substitute(bound.condition, {bound.variable: x}), then=_within(bound, x)
    )


@rule
def approach(scope: Scope, bound: Sup | Inf) -> Statement:
    x = scope.choose("s", bound, APPROACHING, Near(bound))
    belongs = substitute(bound.condition, {bound.variable: x})
    return any_of([eq(bound, _of_nothing(bound)), both(belongs, _within(bound, x))])


@rule
def scaling(_: Scope, factor: Term, terms: tuple[Term, ...]) -> Statement:
    """The solver could find this itself, but multiplying out is what it does worst."""
    plain, scaled = add(*terms), add(*(mul(factor, each) for each in terms))
    signs = (
        both(implies(le(ZERO, x), le(ZERO, y)), implies(lt(ZERO, x), lt(ZERO, y)))
        for x, y in ((plain, scaled), (neg(plain), neg(scaled)))
    )
    return given(finite(factor, *terms), lt(ZERO, factor), then=all_of(signs))


# The class of models


@rule
def never_negative(scope: Scope, cost: Cost) -> Statement:
    return given(_is_priced(scope, cost), then=le(ZERO, cost))


@rule
def never_falls(scope: Scope, cost: Cost, higher: Term) -> Statement:
    limits = both(_is_priced(scope, cost), le(cost.t, higher), le(higher, scope.hi))
    return given(limits, then=le(cost, Cost(cost.owner, cost.l, higher)))


def _is_priced(scope: Scope, cost: Cost) -> Statement:
    unknown = scope.model.costs[cost.owner] is None
    lowest = le(scope.lo, cost.l) if unknown else lt(scope.lo, cost.l)
    return both(lowest, le(cost.l, scope.hi), scope.in_span(cost.t))


@rule
def definition(scope: Scope, term: Cost | Apply) -> Statement:
    applies, formula = calculus.unfolded(scope, term)
    return given(applies, Defined(formula), then=eq(term, formula))


@rule
def compactness(scope: Scope, owner: str) -> Statement:
    l, t = scope.bound("l t")
    _, formula = calculus.unfolded(scope, Cost(owner, l, t))
    triangle = both(le(scope.lo, l), le(l, t), le(t, scope.hi))
    is_continuous = conditions.continuous(scope, formula, {l.name, t.name})
    require(not scope.has_table)
    return given(
        forall((l, t), triangle, is_continuous), then=conditions.cost_is_bounded(scope, owner)
    )


@rule
def outcome_rate(scope: Scope, law: Law, person: Var) -> Statement:
    require(scope.is_typical(person, law))
    if scope.has_table:
        return given(
            Defined(rate := Rate(law.name, person)), then=both(le(ZERO, rate), le(rate, ONE))
        )
    return both(lt(ZERO, _rate(scope, law)(person)), le(_rate(scope, law)(person), ONE))


def _rate(scope: Scope, law: Law) -> Curve:
    # Given positives may have no population behind them, if its mass would be infinite.
    population = scope.model.populations[law.name]
    require(not scope.has_table and not (population.of_positives and population.law))
    return Curve("l", population.rate)


@rule
def evaluated(scope: Scope, statement: Statement) -> Statement:
    require(evaluation.certifies(scope, statement))
    return statement


# Typical points


def _pick(
    scope: Scope, measure: Measure, after: object, lowest: Sum | None = None
) -> tuple[Var, Statement]:
    name = "p" if isinstance(measure, Law) else "z"
    point = scope.choose(name, (measure, after), PERSON, Typical(measure, lowest))
    if isinstance(measure, Law):
        return point, scope.is_likelihood(point)
    inside = both(lt(measure.lower, point), lt(point, measure.upper))
    return point, given(_has_mass(measure), then=inside)


def _has_mass(measure: Measure) -> Statement:
    if isinstance(measure, Law):
        return TRUE
    return both(finite(measure.lower, measure.upper), lt(measure.lower, measure.upper))


def _weighed(measure: Measure, value: Term) -> Term:
    return value if isinstance(measure, Law) else mul(sub(measure.upper, measure.lower), value)


@rule
def typical(scope: Scope, measure: Measure, h: Sum, after: tuple[Var, ...] = ()) -> Statement:
    """Someone is at or below the mean, and below it if anyone is."""
    p, lies = _pick(scope, measure, (h, after), h)
    low = both(h.is_finite_at(p), le(_weighed(measure, h(p)), h.over(measure)))
    return both(lies, given(_has_mass(measure), h.is_finite_over(measure), then=low))


@rule
def balance(scope: Scope, lowest: Var, other: Var) -> Statement:
    """If a typical point is off the mean, the lowest one is strictly below it."""
    role = scope.roles.get(lowest.name)
    require(isinstance(role, Typical) and role.lowest)
    assert isinstance(role, Typical) and role.lowest
    measure, h = role.measure, role.lowest
    require(scope.is_typical(other, measure, h, measure))
    off = ne(_weighed(measure, h(other)), h.over(measure))
    below = lt(_weighed(measure, h(lowest)), h.over(measure))
    sides = both(h.is_finite_at(other), implies(off, below))
    return given(_has_mass(measure), h.is_finite_over(measure), then=sides)


def is_atomless(scope: Scope, law: Law) -> Statement:
    (x,) = scope.bound("x")
    return Continuous((x.name,), law.up_to(x))


@rule
def no_atom(scope: Scope, law: Law, person: Var, x: Term) -> Statement:
    require(scope.is_typical(person, law, x) and not scope.has_table)
    return given(is_atomless(scope, law), then=negate(eq(person, x)))


@rule
def pooled_atoms(scope: Scope, weights: tuple[tuple[Term, Law], ...]) -> Statement:
    """Distribution functions only jump upwards, so their jumps can't cancel."""
    (x,) = scope.bound("x", weights)
    pooled = Continuous((x.name,), add(*(mul(weight, law.up_to(x)) for weight, law in weights)))
    each = (given(lt(ZERO, weight), then=is_atomless(scope, law)) for weight, law in weights)
    return given(pooled, *(le(ZERO, weight) for weight, _ in weights), then=all_of(each))


@rule
def confined(scope: Scope, whole: Average, most: Term) -> Statement:
    measure, f = measure_of(whole), integrand_of(whole)
    p, lies = _pick(scope, measure, (whole, most))
    capped = conditions.bounded(scope, f.body, {f.variable}, everywhere=False)
    if isinstance(measure, Length):
        capped = both(capped, scope.in_span(measure.lower), scope.in_span(measure.upper))
    small = any_of([both(capped, finite(f(p))), le(Call("abs", f(p)), most)])
    return both(lies, given(_has_mass(measure), finite(most), small, then=finite(whole)))


@rule
def monotone(scope: Scope, law: Law, f: Curve, g: Curve) -> Statement:
    """The one comparison that holds for infinite means too."""
    p, lies = _pick(scope, law, (f, g))
    means = both(le(ZERO, law.mean(f)), le(law.mean(f), law.mean(g)))
    return both(lies, given(le(ZERO, f(p)), le(f(p), g(p)), then=means))


@rule
def linearity(scope: Scope, whole: Average, h: Sum) -> Statement:
    measure = measure_of(whole)
    p, lies = _pick(scope, measure, (whole, h))
    agree = given(_has_mass(measure), then=eq(integrand_of(whole)(p), h(p)))
    ends = (measure.lower, measure.upper) if isinstance(measure, Length) else (ZERO, ONE)
    needs = both(finite(*ends), le(*ends), h.is_finite_over(measure), agree)
    usual = given(_has_mass(measure), h.is_finite_over(measure), then=h.is_finite_at(p))
    return both(lies, usual, given(needs, then=eq(whole, h.over(measure))))


@rule
def empty_integral(_: Scope, whole: Integral) -> Statement:
    ends = both(finite(whole.lower), eq(whole.lower, whole.upper))
    return given(ends, Defined(whole), then=eq(whole, ZERO))


@rule
def additivity(_: Scope, f: Curve, start: Term, middle: Term, end: Term) -> Statement:
    first, second, whole = (
        average(Length(*ends), f) for ends in ((start, middle), (middle, end), (start, end))
    )
    ordered = both(finite(start, end), le(start, middle), le(middle, end))
    return given(ordered, finite(whole), then=eq(add(first, second), whole))


@rule
def positives(scope: Scope, law: str, f: Curve) -> Statement:
    """The positives' law is everyone's, weighted by the rate."""
    everyone = Law(law, False)
    rate, (x,) = _rate(scope, everyone), scope.bound("l", f)
    weighted = everyone.mean(Curve(x.name, mul(rate(x), f(x))))
    base_rate, mean = everyone.mean(rate), Law(law, True).mean(f)
    return given(finite(mean), then=both(finite(base_rate), eq(mul(base_rate, mean), weighted)))


@rule
def base_rate(scope: Scope, law: str) -> Statement:
    """Undoing that weighting gives back a mass of 1."""
    rate = _rate(scope, Law(law, False))
    undone = Law(law, True).mean(Curve(rate.variable, div(ONE, rate.body)))
    return both(finite(undone), eq(mul(Law(law, False).mean(rate), undone), ONE))


@rule
def selection(scope: Scope, law: str, h: Sum) -> Statement:
    """Chebyshev's inequality: what falls with the rate is lower among the positives."""
    everyone, chosen = Law(law, False), Law(law, True)
    rate, (k, l) = _rate(scope, everyone), scope.bound("k l", h)
    pairs = both(scope.is_likelihood(k), scope.is_likelihood(l), lt(rate(k), rate(l)))
    needs = both(h.is_finite_over(everyone), h.is_finite_over(chosen))
    falls = forall((k, l), pairs, le(h(l), h(k)))
    return given(needs, falls, then=le(h.over(chosen), h.over(everyone)))


# Dominance


def _never_rises(scope: Scope, h: Sum | Curve, top: Term) -> Statement:
    k, l = scope.bound("k l", h, top)
    return forall((k, l), both(scope.is_likelihood(k), lt(k, l), le(l, top)), le(h(l), h(k)))


def _dominates(scope: Scope, high: Law, low: Law, h: Sum) -> Statement:
    (x,) = scope.bound("x")
    # Distribution functions are continuous from the right, so this covers a table's lo too.
    inside = both(lt(scope.lo, x), lt(x, scope.hi))
    ahead = forall((x,), inside, le(high.up_to(x), low.up_to(x)))
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return both(means, ahead, _never_rises(scope, h, scope.hi))


@rule
def dominance(scope: Scope, high: Law, low: Law, h: Sum) -> Statement:
    return given(_dominates(scope, high, low, h), then=le(h.over(high), h.over(low)))


@rule
def strict_dominance(scope: Scope, high: Law, low: Law, h: Sum, x: Term) -> Statement:
    """The gap between distribution functions lasts to the right of x, where h must drop."""
    (l,) = scope.bound("l", h, x)
    drops = forall((l,), both(lt(x, l), le(l, scope.hi)), lt(h(l), h(x)))
    gap = both(scope.is_likelihood(x), lt(high.up_to(x), low.up_to(x)))
    return given(_dominates(scope, high, low, h), gap, drops, then=lt(h.over(high), h.over(low)))


@rule
def second_order(scope: Scope, high: Law, low: Law, h: Sum) -> Statement:
    """For a monotone function, convexity at midpoints is convexity."""
    x, k, l = scope.bound("x k l", h)
    ahead = forall((x,), scope.in_span(x), le(high.shortfall(x), low.shortfall(x)))
    ordered = both(scope.is_likelihood(k), lt(k, l), le(l, scope.hi))
    chord = le(h(mul(HALF, add(k, l))), mul(HALF, add(h(k), h(l))))
    shape = both(_never_rises(scope, h, scope.hi), forall((k, l), ordered, chord))
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return given(means, ahead, shape, then=le(h.over(high), h.over(low)))


# Limits and continuity


@rule
def beside(scope: Scope, x: Term, to_the_right: bool) -> Statement:
    near = scope.choose("r" if to_the_right else "q", x, NEIGHBOUR, Near(x))
    return given(finite(x), then=lt(x, near) if to_the_right else lt(near, x))


@rule
def limit(scope: Scope, near: Var, f: Curve, level: Term) -> Statement:
    """A continuous function that is strictly off a level stays so at a point near enough."""
    x = scope.centre(near)
    require(scope.is_later(near, f, level))
    unbroken = conditions.continuous(scope, f.body, {f.variable})
    at_both = (substitute(unbroken, {f.variable: each}) for each in (x, near))
    above = implies(lt(level, f(x)), lt(level, f(near)))
    below = implies(lt(f(x), level), lt(f(near), level))
    # A set that is unbounded is approached too, by points beyond every level.
    is_identity = f.body == Var(f.variable)
    centred = ne(x, _of_nothing(x)) if is_identity and isinstance(x, Sup | Inf) else finite(x)
    return given(centred, *at_both, then=both(above, below))


@rule
def continuity(scope: Scope, whole: Continuous) -> Statement:
    moving, points = set(whole.variables), tuple(map(Var, whole.variables))
    region, body = scope.in_span(points[-1]), whole.body
    if len(points) == 2:
        region = both(lt(scope.lo, points[0]), le(points[0], scope.hi), region)
    match body:
        case Cost(_, l, t) if (l, t) == points:
            _, formula = calculus.unfolded(scope, body)
            joined = implies(eq(l, t), eq(formula, ZERO))
            needs = implies(le(l, t), both(conditions.continuous(scope, formula, moving), joined))
        case Mean(law, of_positives, person, f) if person not in moving:
            # Dominated convergence. The bound is for likelihoods, so x = lo is checked apart.
            broken = If(conditions.continuous(scope, f, moving), ZERO, ONE)
            capped = conditions.bounded(scope, f, {person, *moving})
            needs = both(capped, finite(body), eq(Mean(law, of_positives, person, broken), ZERO))
        case _:
            needs = conditions.continuous(scope, body, moving)
    return given(forall(points, region, needs), then=whole)


# Derivatives and integrals


def _slope(h: Sum, at: Term, one_sided: bool = True) -> Term:
    return add(*(mul(a, Derivative(g.variable, g.body, at, one_sided)) for a, g in h.parts))


def _unbroken(scope: Scope, g: Curve, x: Var, limits: Statement) -> Statement:
    require(conditions.is_smooth(scope, g.body, {g.variable}))
    return forall((x,), limits, conditions.continuous(scope, g(x), {x.name}))


@rule
def tangent(scope: Scope, near: Var, h: Sum, level: Term, one_sided: bool) -> Statement:
    """A slope that is strictly off a level keeps a short enough chord off it too."""
    x = scope.centre(near)
    require(scope.is_later(near, h, level))
    slope, rise, run = _slope(h, x, one_sided), sub(h(near), h(x)), mul(level, sub(near, x))
    allowed = both(scope.in_span(x), scope.in_span(near)) if one_sided else TRUE
    weights = finite(x, level, *(weight for weight, _ in h.parts))
    chords = (
        given(steeper, side, then=lt(run, rise) if agree else lt(rise, run))
        for steeper, up in ((lt(level, slope), True), (lt(slope, level), False))
        for side, agree in ((lt(x, near), up), (lt(near, x), not up))
    )
    return given(weights, allowed, then=all_of(chords))


@rule
def mean_value(scope: Scope, h: Sum, start: Term, end: Term) -> Statement:
    """What rises over an interval has a positive slope somewhere in it, and likewise for >=."""
    (z,) = scope.bound("z", h, start, end)
    unbroken = (_unbroken(scope, g, z, both(le(start, z), le(z, end))) for _, g in h.parts)
    slope = _slope(h, z)
    signs = implies(lt(h(start), h(end)), lt(ZERO, slope)), le(ZERO, slope)
    somewhere = Exists((z.name,), both(lt(start, z), lt(z, end)), both(*signs))
    needs = both(finite(start, end, *(a for a, _ in h.parts)), lt(start, end), le(h(start), h(end)))
    return given(needs, *unbroken, then=somewhere)


@rule
def differentiate(scope: Scope, whole: Derivative) -> Statement:
    applies, formula = calculus.derivative(scope, whole)
    return given(applies, finite(formula), then=eq(whole, formula))


@rule
def elementary(_: Scope, term: Call | Pow, other: Call | Pow) -> Statement:
    return calculus.order(term, other)


@rule
def convexity(_: Scope, term: Call, other: Call) -> Statement:
    return calculus.tangent_line(term, other)


@rule
def leibniz(scope: Scope, whole: Derivative) -> Statement:
    mean, x = whole.body, whole.variable
    require(isinstance(mean, Mean) and whole.one_sided)
    assert isinstance(mean, Mean)
    require(mean.variable not in {x, *free(whole.at)})
    law, slope = Law(mean.law, mean.positives), Derivative(x, mean.body, whole.at)
    exists = eq(law.mean(Curve(mean.variable, If(Defined(slope), ZERO, ONE))), ZERO)
    bounded = conditions.lipschitz(scope, mean.body, mean.variable, x)
    inside = law.mean(Curve(mean.variable, slope))
    return given(bounded, scope.in_span(whole.at), exists, then=eq(whole, inside))


@rule
def area(scope: Scope, law: Law, x: Term) -> Statement:
    (z,) = scope.bound("z")
    under = Integral(z.name, law.up_to(z), scope.lo, x)
    return given(scope.in_span(x), then=eq(under, law.shortfall(x)))


@rule
def by_parts(scope: Scope, law: Law, g: Curve, x: Term) -> Statement:
    """For a bounded, continuous g that is monotone or a polynomial, so that g' is integrable."""
    require(not scope.has_table)
    (z,) = scope.bound("z", g, x)
    cut = law.mean(Curve(z.name, If(le(z, x), g(z), ZERO)))
    slope = Derivative(g.variable, g.body, z)
    rest = Integral(z.name, mul(slope, law.up_to(z)), scope.lo, x)
    monotonic = (_never_rises(scope, each, x) for each in (g, Curve(g.variable, neg(g.body))))
    needs = both(
        scope.is_likelihood(x),
        conditions.bounded(scope, g.body, {g.variable}),
        _unbroken(scope, g, z, both(lt(scope.lo, z), le(z, x))),
        TRUE if is_polynomial(g.body) else any_of(monotonic),
    )
    return given(needs, then=both(finite(rest), eq(Add((cut, rest)), mul(g(x), law.up_to(x)))))
