"""The laws of `l` that a claim can name: one class each, with all that the engines read of it.

A law is given by terms, which each engine evaluates in its own numbers. `Atom` and `Cdf` may have
atoms, and the engines know them by name. Any other is a `WithDensity`.
"""

from typing import ClassVar, TypeAlias

from verify._core.build import (
    HALF,
    ONE,
    OO,
    TRUE,
    ZERO,
    L,
    add,
    all_of,
    compare,
    div,
    is_infinite,
    mul,
    neg,
    num,
    power,
    sub,
    up_to,
)
from verify._core.interning import Interned, interned
from verify._core.terms import Call, Integral, Num, Pi, Statement, Term

Ends: TypeAlias = tuple[Term, Term]
"""The ends of the span, which may be infinite."""


def is_positive(term: Term) -> Statement:
    finite = TRUE if isinstance(term, Num) else compare("<", term, OO)
    return all_of([compare("<", ZERO, term), finite])


def _is_finite(term: Term) -> Statement:
    return all_of([compare("<", neg(OO), term), compare("<", term, OO)])


class WithDensity(Interned):
    """A law without atoms. Its fields are the arguments that a claim writes."""

    def density(self, span: Ends) -> Term:
        """A formula in `l` to which the density is proportional, on the support."""
        raise NotImplementedError

    def support(self, span: Ends) -> Ends:
        return span

    def mass(self, span: Ends) -> Term:
        """The integral of `density` over the support."""
        return Integral(L.name, self.density(span), *self.support(span))


class Parametric(WithDensity):
    """A law whose arguments are numbers. Its tails fall at least exponentially."""

    needs: ClassVar[str]
    """The condition in words, in which `{span}` is where people may be, and `{lo}` and `{hi}`
    compare a number with its ends."""

    def condition(self, span: Ends) -> Statement:
        """If this holds, the density is positive inside the support, and has a finite mass."""
        raise NotImplementedError


@interned
class Atom(Interned):
    x: Term
    needs: ClassVar = "a point in {span}"

    def condition(self, span: Ends) -> Statement:
        return all_of([compare("<", span[0], self.x), up_to(self.x, span[1])])


@interned
class Cdf(Interned):
    """A formula in `l` that rises from 0 to 1. Its jumps are atoms, whichever side is closed."""

    e: Term


@interned
class Density(WithDensity):
    """Proportional to a formula in `l`."""

    e: Term

    def density(self, span: Ends) -> Term:
        return self.e


@interned
class Uniform(Parametric):
    a: Term
    b: Term
    needs = "{lo} a < b {hi}, so that its mass is in {span}"

    def condition(self, span: Ends) -> Statement:
        a, b = self.a, self.b
        return all_of([up_to(span[0], a), compare("<", a, b), up_to(b, span[1])])

    def density(self, span: Ends) -> Term:
        return ONE

    def support(self, span: Ends) -> Ends:
        return self.a, self.b

    def mass(self, span: Ends) -> Term:
        return sub(self.b, self.a)


@interned
class Beta(Parametric):
    """Stretched over a bounded span, and else on [0, 1]."""

    p: Term
    q: Term
    needs = "two positive numbers, and a span that is bounded or holds [0, 1]"

    def condition(self, span: Ends) -> Statement:
        fits = Uniform(*self.support(span)).condition(span)
        return all_of([is_positive(self.p), is_positive(self.q), fits])

    def density(self, span: Ends) -> Term:
        low, high = self.support(span)
        u = div(sub(L, low), sub(high, low))
        return mul(power(u, sub(self.p, ONE)), power(sub(ONE, u), sub(self.q, ONE)))

    def support(self, span: Ends) -> Ends:
        return (ZERO, ONE) if any(map(is_infinite, span)) else span

    def mass(self, span: Ends) -> Term:
        first, second, both = (Call("gamma", x) for x in (self.p, self.q, add(self.p, self.q)))
        low, high = self.support(span)
        return div(mul(sub(high, low), first, second), both)


@interned
class Normal(Parametric):
    """Cut to the span."""

    m: Term
    s: Term
    needs = "a finite centre and a positive spread"

    def condition(self, span: Ends) -> Statement:
        return all_of([_is_finite(self.m), is_positive(self.s)])

    def density(self, span: Ends) -> Term:
        z = div(sub(L, self.m), self.s)
        return Call("exp", neg(mul(HALF, z, z)))

    def mass(self, span: Ends) -> Term:
        if all(map(is_infinite, span)):
            return mul(self.s, power(mul(num(2), Pi()), HALF))
        return super().mass(span)


@interned
class Logistic(Parametric):
    """Cut to the span."""

    m: Term
    s: Term
    needs = "a finite centre and a positive scale"

    def condition(self, span: Ends) -> Statement:
        return all_of([_is_finite(self.m), is_positive(self.s)])

    def density(self, span: Ends) -> Term:
        odds = Call("exp", div(sub(L, self.m), self.s))
        return div(odds, power(add(ONE, odds), num(2)))

    def mass(self, span: Ends) -> Term:
        return self.s if all(map(is_infinite, span)) else super().mass(span)


@interned
class Exponential(Parametric):
    """On the positive numbers, and cut to the span."""

    rate: Term
    needs = "a positive rate, and a span with positive scores"

    def condition(self, span: Ends) -> Statement:
        return all_of([is_positive(self.rate), compare("<", ZERO, span[1])])

    def support(self, span: Ends) -> Ends:
        return span[0] if compare("<=", ZERO, span[0]) == TRUE else ZERO, span[1]

    def density(self, span: Ends) -> Term:
        return Call("exp", neg(mul(self.rate, L)))


Shape: TypeAlias = Atom | Cdf | Density | Parametric


def is_cut(shape: Shape, span: Ends) -> bool:
    """Whether the span leaves out some of the mass that the law of that name usually has."""
    if not isinstance(shape, Normal | Logistic | Exponential):
        return False
    return shape.support(span) != shape.support((neg(OO), OO))


LAWS: dict[str, type[Shape]] = {
    kind.__name__: kind for kind in (*Parametric.__subclasses__(), Atom, Density, Cdf)
}
