"""Rules for quantified statements, and for `sup` and `inf`."""

from verify._core.build import OO, TRUE, any_of, implies, neg, negate
from verify._core.terms import Compare, Exists, Forall, Iff, Inf, Statement, Sup, Term
from verify._core.tree import binding, free, rewrite, substitute, walk
from verify._prove.kernel.context import APPROACHING, Context, MisuseError, Near, require
from verify._prove.kernel.notation import both, eq, finite, given, le


def instance(_: Context, whole: Forall | Exists, points: tuple[Term, ...]) -> Statement:
    """A true universal, or a false existential, holds at any given points.

    Needs: the points are finite and in its range.
    """
    at = dict(zip(whole.variables, points, strict=True))
    limits, body = both(finite(*points), substitute(whole.range, at)), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(whole, implies(limits, body))
    return implies(negate(whole), implies(limits, negate(body)))


def witness(context: Context, whole: Forall | Exists) -> Statement:
    """There are points at which a false universal fails, or a true existential holds.

    Needs: they get new names.
    """
    at = {name: context.choose(name, whole) for name in whole.variables}
    limits, body = substitute(whole.range, at), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(negate(whole), both(limits, negate(body)))
    return implies(whole, both(limits, body))


def rewriting(_: Context, whole: Statement, identity: Forall) -> Statement:
    """One side of an identity may be put for the other, also under a quantifier.

    Needs: it holds for all real values of each of its variables that the statement binds.
    """
    if identity.range != TRUE or not isinstance(equation := identity.body, Compare):
        raise MisuseError
    bound = {name for part in walk(whole) for name in binding(part)[0]}
    require(equation.relation == "==" and free(identity).isdisjoint(bound))
    require(free(equation.right) - free(identity) <= free(equation.left))
    changed = rewrite(whole, lambda node: equation.right if node == equation.left else node)
    return implies(identity, Iff(whole, changed))


def _within(bound: Sup | Inf, x: Term) -> Statement:
    return le(x, bound) if isinstance(bound, Sup) else le(bound, x)


def of_nothing(bound: Sup | Inf) -> Term:
    return neg(OO) if isinstance(bound, Sup) else OO


def member(_: Context, bound: Sup | Inf, x: Term) -> Statement:
    """A member of a set is within the set's `sup` or `inf`.

    Needs: it is finite.
    """
    return given(
        finite(x), substitute(bound.condition, {bound.variable: x}), then=_within(bound, x)
    )


def approach(context: Context, bound: Sup | Inf) -> Statement:
    """A set is empty, or has a member as near its `sup` or `inf` as need be.

    Needs: the member gets a new name.
    """
    x = context.choose("s", bound, APPROACHING, Near(bound))
    belongs = substitute(bound.condition, {bound.variable: x})
    return any_of([eq(bound, of_nothing(bound)), both(belongs, _within(bound, x))])
