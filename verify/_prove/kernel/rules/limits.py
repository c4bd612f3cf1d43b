"""Rules for continuity, and for what holds at a point near enough to another."""

from verify._core.build import ONE, ZERO, implies
from verify._core.terms import Continuous, Cost, If, Inf, Mean, Statement, Sup, Term, Var
from verify._core.tree import substitute
from verify._prove.kernel import calculus, side_conditions
from verify._prove.kernel.context import NEIGHBOUR, Context, Near, require
from verify._prove.kernel.notation import Curve, both, eq, finite, forall, given, le, lt, ne
from verify._prove.kernel.rules.quantifiers import of_nothing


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
        region = both(lt(context.lo, points[0]), le(points[0], context.hi), region)
    match body:
        case Cost(_, l, t) if (l, t) == points:
            _, formula = calculus.unfolded(context, body)
            joined = implies(eq(l, t), eq(formula, ZERO))
            needs = implies(
                le(l, t), both(side_conditions.continuous(context, formula, moving), joined)
            )
        case Mean(law, of_positives, person, f) if person not in moving:
            # Dominated convergence. The bound is for likelihoods, so x = lo is checked apart.
            broken = If(side_conditions.continuous(context, f, moving), ZERO, ONE)
            capped = side_conditions.bounded(context, f, {person, *moving})
            needs = both(capped, finite(body), eq(Mean(law, of_positives, person, broken), ZERO))
        case _:
            needs = side_conditions.continuous(context, body, moving)
    return given(forall(points, region, needs), then=whole)
