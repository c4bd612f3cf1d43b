"""Rules for means and integrals, most of which speak through a typical point."""

from verify._core.build import ONE, TRUE, ZERO, add, all_of, any_of, implies, mul, negate
from verify._core.terms import Call, Continuous, Defined, Integral, Mean, Statement, Term, Var
from verify._prove.kernel import side_conditions
from verify._prove.kernel.context import PERSON, Context, Typical, require
from verify._prove.kernel.notation import (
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
    mass,
    measure_of,
    ne,
)
from verify._prove.kernel.side_conditions import Moving

_NOTHING = Sum(())


def pick(
    context: Context, measure: Measure, after: object, lowest: Sum | None = None
) -> tuple[Var, Statement]:
    """A new typical point, and where it lies."""
    require(not isinstance(measure, Law) or context.has_people(measure))
    name = "p" if isinstance(measure, Law) else "z"
    point = context.choose(name, (measure, after), PERSON, Typical(measure, lowest))
    if isinstance(measure, Law):
        return point, context.model.has_mass_at(measure.name, point)
    inside = both(lt(measure.lower, point), lt(point, measure.upper))
    return point, given(has_mass(measure), then=inside)


def has_mass(measure: Measure) -> Statement:
    if isinstance(measure, Law):
        return TRUE
    return both(finite(measure.lower, measure.upper), lt(measure.lower, measure.upper))


def _weighed(measure: Measure, value: Term) -> Term:
    return mul(mass(measure), value)


def typical(context: Context, measure: Measure, h: Sum, after: tuple[Var, ...] = ()) -> Statement:
    """There is a typical point at which h is at most its mean.

    Needs: for an integral, the ends are finite and in order.
    """
    p, lies = pick(context, measure, (h, after), h)
    low = both(h.is_finite_at(p), le(_weighed(measure, h(p)), h.over(measure)))
    return both(lies, given(has_mass(measure), h.is_finite_over(measure), then=low))


def balance(context: Context, lowest: Var, other: Var) -> Statement:
    """If h is off its mean at some typical point, it is below its mean at the point that `typical`
    chose.

    Needs: the other point was chosen after h was written.
    """
    role = context.roles.get(lowest.name)
    require(isinstance(role, Typical) and role.lowest)
    assert isinstance(role, Typical) and role.lowest
    measure, h = role.measure, role.lowest
    require(context.is_typical(other, measure, h, measure))
    off = ne(_weighed(measure, h(other)), h.over(measure))
    below = lt(_weighed(measure, h(lowest)), h.over(measure))
    sides = both(h.is_finite_at(other), implies(off, below))
    return given(has_mass(measure), h.is_finite_over(measure), then=sides)


def _is_atomless(context: Context, law: Law) -> Statement:
    context.require_scores(law)
    (x,) = context.bound("x")
    return Continuous((x.name,), law.up_to(x))


def no_atom(context: Context, law: Law, person: Var, x: Term) -> Statement:
    """A typical person is not at a point that was chosen earlier.

    Needs: F is continuous; no table.
    """
    require(context.is_typical(person, law, x) and not context.has_table)
    return given(_is_atomless(context, law), then=negate(eq(person, x)))


def pooled_atoms(context: Context, weights: tuple[tuple[Term, Law], ...]) -> Statement:
    """If a weighted sum of distribution functions is continuous, so is each.

    Needs: no weight is negative, and its own is positive.

    They only jump upwards, so their jumps can't cancel.
    """
    (x,) = context.bound("x", weights)
    pooled = Continuous((x.name,), add(*(mul(weight, law.up_to(x)) for weight, law in weights)))
    each = (given(lt(ZERO, weight), then=_is_atomless(context, law)) for weight, law in weights)
    return given(pooled, *(le(ZERO, weight) for weight, _ in weights), then=all_of(each))


def confined(context: Context, whole: Average, most: Term, h: Sum = _NOTHING) -> Statement:
    """Either a mean is finite, or its integrand breaks a bound at some typical point.

    Needs: the bound is a finite number plus the size of h, or follows from the integrand's shape.
    """
    measure, f = measure_of(whole), integrand_of(whole)
    p, lies = pick(context, measure, (whole, most, h))
    moving = (
        Moving.over(context, measure.name, f.variable)
        if isinstance(measure, Law)
        else Moving.nearby(context, f.variable)
    )
    capped = side_conditions.bounded(context, f.body, moving, everywhere=False)
    if isinstance(measure, Length):
        capped = both(capped, context.in_span(measure.lower), context.in_span(measure.upper))
    roof = add(most, Call("abs", h(p))) if h.parts else most
    small = any_of([both(capped, finite(f(p))), le(Call("abs", f(p)), roof)])
    return both(
        lies,
        given(
            has_mass(measure), finite(most), h.is_finite_over(measure), small, then=finite(whole)
        ),
    )


def monotone(context: Context, law: Law, f: Curve, g: Curve) -> Statement:
    """Either 0 ≤ E f ≤ E g, or some typical person doesn't have 0 ≤ f ≤ g.

    Needs: nothing: the means may be infinite.
    """
    p, lies = pick(context, law, (f, g))
    means = both(le(ZERO, law.mean(f)), le(law.mean(f), law.mean(g)))
    return both(lies, given(le(ZERO, f(p)), le(f(p), g(p)), then=means))


def linearity(context: Context, whole: Average, h: Sum) -> Statement:
    """Either a mean equals the mean of h, or their integrands differ at some typical point.

    Needs: for an integral, the ends are finite and in order.
    """
    measure = measure_of(whole)
    p, lies = pick(context, measure, (whole, h))
    agree = given(has_mass(measure), then=eq(integrand_of(whole)(p), h(p)))
    ends = (measure.lower, measure.upper) if isinstance(measure, Length) else (ZERO, ONE)
    needs = both(finite(*ends), le(*ends), h.is_finite_over(measure), agree)
    usual = given(has_mass(measure), h.is_finite_over(measure), then=h.is_finite_at(p))
    return both(lies, usual, given(needs, then=eq(whole, h.over(measure))))


def empty_integral(_: Context, whole: Integral) -> Statement:
    """An integral over one point is 0.

    Needs: it is defined.
    """
    ends = both(finite(whole.lower), eq(whole.lower, whole.upper))
    return given(ends, Defined(whole), then=eq(whole, ZERO))


def additivity(_: Context, f: Curve, start: Term, middle: Term, end: Term) -> Statement:
    """Integrals over adjoining intervals add.

    Needs: the whole is finite, and the three ends are finite and in order.
    """
    first, second, whole = (
        average(Length(*ends), f) for ends in ((start, middle), (middle, end), (start, end))
    )
    ordered = both(finite(start, end), le(start, middle), le(middle, end))
    return given(ordered, finite(whole), then=eq(add(first, second), whole))


def fubini(context: Context, whole: Integral) -> Statement:
    """The integral of a mean is the mean of the integral.

    Needs: the ends are finite and in order, and the integrand is bounded by its shape, or is never
    negative while one of the two sides is finite.
    """
    require(isinstance(whole.body, Mean))
    x, l = context.bound("x l", whole)
    mean = integrand_of(whole)(x)
    assert isinstance(mean, Mean)
    law, f = Law(mean.law, mean.positives), integrand_of(mean)(l)
    require(context.has_people(law))
    swapped = law.mean(Curve(l.name, Integral(x.name, f, whole.lower, whole.upper)))
    inside = both(lt(whole.lower, x), lt(x, whole.upper), context.model.has_mass_at(law.name, l))
    tonelli = both(forall((x, l), inside, le(ZERO, f)), any_of([finite(whole), finite(swapped)]))
    in_span = both(context.in_span(whole.lower), context.in_span(whole.upper))
    moving = Moving.nearby(context, x.name) | Moving.over(context, law.name, l.name)
    bounded = both(in_span, side_conditions.bounded(context, f, moving))
    ordered = both(finite(whole.lower, whole.upper), lt(whole.lower, whole.upper))
    return given(ordered, any_of([bounded, tonelli]), then=both(finite(whole), eq(whole, swapped)))
