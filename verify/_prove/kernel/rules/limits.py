"""Rules for continuity, and for what holds at a point near enough to another."""

from verify._core.build import ONE, ZERO, any_of, between, implies, up_to
from verify._core.terms import Compare, Continuous, Cost, If, Inf, Mean, Statement, Sup, Term, Var
from verify._core.tree import substitute
from verify._prove.kernel import calculus, side_conditions
from verify._prove.kernel.context import NEIGHBOUR, Context, Near, require
from verify._prove.kernel.notation import Curve, Law, both, eq, finite, forall, given, le, lt, ne
from verify._prove.kernel.rules.quantifiers import of_nothing
from verify._prove.kernel.side_conditions import Moving


def beside(context: Context, x: Term, to_the_right: bool) -> Statement:
    """There is a near point on either side of x.

    Needs: x is finite.
    """
    near = context.choose("r" if to_the_right else "q", x, NEIGHBOUR, Near(x))
    return given(finite(x), then=lt(x, near) if to_the_right else lt(near, x))


def limit(context: Context, near: Var, f: Curve, level: Term) -> Statement:
    """A strict inequality on a function at x holds at a point near x.

    Needs: the function is continuous at both, and was written before the point was chosen.
    """
    x = context.centre(near)
    require(context.is_later(near, f, level))
    unbroken = side_conditions.continuous(context, f.body, {f.variable})
    at_both = (substitute(unbroken, {f.variable: each}) for each in (x, near))
    above = implies(lt(level, f(x)), lt(level, f(near)))
    below = implies(lt(f(x), level), lt(f(near), level))
    # A set that is unbounded is approached too, by points beyond every level.
    is_identity = f.body == Var(f.variable)
    centred = ne(x, of_nothing(x)) if is_identity and isinstance(x, Sup | Inf) else finite(x)
    return given(centred, *at_both, then=both(above, below))


def continuity(context: Context, whole: Continuous) -> Statement:
    """A term, a given cost or a mean is continuous.

    Needs: its parts are. A cost is 0 on the diagonal. An integrand is bounded, and breaks on a set
    of no mass.
    """
    moving, points = set(whole.variables), tuple(map(Var, whole.variables))
    region, body = context.in_span(points[-1]), whole.body
    if len(points) == 2:
        region = both(lt(context.lo, points[0]), up_to(points[0], context.hi), region)

    def pasted(l: Term, t: Term, formula: Term) -> Statement:
        joined = implies(eq(l, t), eq(formula, ZERO))
        return implies(le(l, t), both(side_conditions.continuous(context, formula, moving), joined))

    match body:
        case Cost(_, l, t) if (l, t) == points:
            needs = pasted(l, t, calculus.unfolded(context, body)[1])
        case If(Compare("<", l, t), formula, rest) if (l, t) == points and rest == ZERO:
            needs = pasted(l, t, formula)  # A cost with traits is written out so.
        case Mean(law, of_positives, person, f) if person not in moving:
            # Dominated convergence. The bound is for likelihoods, so x = lo is checked apart.
            broken = If(side_conditions.continuous(context, f, moving), ZERO, ONE)
            everyone = Moving.nearby(context, *moving) | Moving.over(context, law, person)
            capped = side_conditions.bounded(context, f, everyone)
            needs = both(capped, finite(body), eq(Mean(law, of_positives, person, broken), ZERO))
        case _:
            needs = side_conditions.continuous(context, body, moving)
    return given(forall(points, region, needs), then=whole)


def right_continuity(context: Context, near: Var, law: Law, g: Curve, level: Term) -> Statement:
    """If P(g ≤ x) is below a level, so is P(g ≤ r) at a point r near x. If P(g < x) is above a
    level, so is P(g ≤ r).

    Needs: x is finite, and g and the level were written before the point was chosen.
    """
    x = context.centre(near)
    require(context.is_later(near, g, level) and context.has_people(law))
    (l,) = context.bound("l", g, x, near)
    at_most, below, nearby = (
        law.mean(Curve(l.name, If(test, ONE, ZERO)))
        for test in (le(g(l), x), lt(g(l), x), le(g(l), near))
    )
    sides = implies(lt(at_most, level), lt(nearby, level))
    return given(finite(x), then=both(sides, implies(lt(level, below), lt(level, nearby))))


def is_continuous_on(context: Context, f: Curve, start: Term, end: Term) -> Statement:
    (x,) = context.bound("x", f, start, end)
    unbroken = side_conditions.continuous(context, f(x), {x.name})
    return both(finite(start, end), le(start, end), forall((x,), between(start, x, end), unbroken))


def changes_sign(f: Curve, start: Term, end: Term) -> Statement:
    return any_of(both(le(f(a), ZERO), le(ZERO, f(b))) for a, b in ((start, end), (end, start)))


def intermediate_value(context: Context, f: Curve, start: Term, end: Term) -> Statement:
    """A function that is at most 0 at one end of an interval, and at least 0 at the other, has a
    zero in it.

    Needs: the interval is closed and bounded, and the function is continuous on it.
    """
    z = context.choose("z", (f, start, end))
    needs = both(is_continuous_on(context, f, start, end), changes_sign(f, start, end))
    return given(needs, then=both(between(start, z, end), eq(f(z), ZERO)))


def extreme_value(context: Context, f: Curve, start: Term, end: Term) -> Statement:
    """A function has a greatest value on an interval.

    Needs: as for `intermediate_value`.
    """
    z = context.choose("z", (f, start, end))
    (u,) = context.bound("u", f, start, end, z)
    best = both(finite(f(z)), forall((u,), between(start, u, end), le(f(u), f(z))))
    return given(is_continuous_on(context, f, start, end), then=both(between(start, z, end), best))
