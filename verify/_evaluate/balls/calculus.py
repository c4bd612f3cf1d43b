"""Substituting in forms and differentiating them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import count
from math import prod
from typing import Any, TypeAlias

from verify._evaluate.balls.budget import STEPS_PER_TERM, remembered, spend
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Binder,
    Exp,
    Exponent,
    Form,
    Integral,
    Log,
    Root,
    Special,
    Symbol,
    assemble,
    exponentials,
    total,
)
from verify._evaluate.balls.functions import (
    HALF,
    cancelled,
    cleared,
    exp,
    factors,
    formula,
    is_high,
    log,
    power,
    special,
)
from verify._semantics.budget import Unsupported

Sign: TypeAlias = Callable[[Form], int]
"""The sign of a form on the cell at hand."""


class Singular(Unsupported):
    """A formula has no value at a point, though it may have a limit there."""


def fresh(forms: Iterable[Form], above_zero: bool = True) -> Symbol:
    levels = [symbol.level for form in forms for symbol in form.symbols]
    return Symbol(max([0, *levels]) + 1, above_zero)


def bind(kind: type[Binder], x: Symbol, body: Form, lower: Form, upper: Form) -> Form:
    """Bind x under a name that depends only on the body, so that equal binders are one atom."""
    names = (Symbol(-depth, x.above_zero) for depth in count(1 + body.height))
    dummy = next(name for name in names if name not in body.symbols)
    body = substitute(body, {x: Form.of(dummy)})
    size = abs(body.ordered[0][1]) if kind is Root else body.ordered[0][1]
    atom = Form.of(kind(dummy, body.scaled(1 / size), lower, upper))
    return atom if kind is Root else atom.scaled(size)


def opened(atom: Binder, avoiding: Iterable[Form] = ()) -> tuple[Symbol, Form]:
    x = fresh([atom.body, atom.lower, atom.upper, *avoiding], atom.dummy.above_zero)
    return x, substitute(atom.body, {atom.dummy: Form.of(x)})


def integral(x: Symbol, body: Form, lower: Form, upper: Form) -> Form:
    """A convergent integral as one atom, with the factors that are free of x outside it."""
    if not body.terms or lower == upper:
        return ZERO
    if x not in body.symbols:
        return body * (upper - lower)
    least = [(atom, exponent) for atom, exponent in body.least_powers() if x not in atom.symbols]
    inverse = [(atom, -exponent) for atom, exponent in least]
    body = total(assemble((*each, *inverse), c) for each, c in body.terms.items())
    return assemble(least) * bind(Integral, x, body, lower, upper)


@remembered
def shifted(form: Form, x: Symbol, end: Form | None, side: int, h: Symbol) -> Form:
    """The form as h falls to 0 and x tends to an end: from above if side is 1, from below if -1.

    An end of None is infinitely far away.
    """
    step = Form.of(h).scaled(side)
    return substitute(form, {x: power(Form.of(h), -1).scaled(-side) if end is None else end + step})


def growth_factored(form: Form, h: Symbol, sign: Sign) -> Form:
    """The same function, with the exponential that grows fastest as h falls to 0 taken out of each
    base and logarithm: 1 + exp(1/h) becomes exp(1/h)*(exp(-1/h) + 1). It is no longer in normal
    form, but the exponentials that are left meet in one place, where they can cancel."""

    def factor(atom: Atom, exponent: Exponent) -> Form:
        if isinstance(atom, Base | Log) and h in atom.symbols:
            inner = growth_factored(atom.parts[0], h, sign)
            fastest = reduce(faster, (exponentials(each)[0] for each in inner.collect(h)))
            if growth(fastest):
                rest = inner * exp(-fastest)
                if isinstance(atom, Log):
                    return (fastest + Form.of(Log(rest))) ** int(exponent)
                return exp(fastest.scaled(exponent)) * assemble([(Base(rest), exponent)])
        return assemble([(atom, exponent)])

    def faster(one: Form, other: Form) -> Form:
        return other if growth(other - one) > 0 else one

    def growth(argument: Form) -> int:
        """A guess at the sign of its infinite limit. Any choice gives the same function."""
        poles = {
            monomial[0][1]: c
            for monomial, c in argument.collect(h).items()
            if len(monomial) == 1 and monomial[0][0] is h and monomial[0][1] < 0
        }
        return sign(poles[min(poles)]) if poles else 0

    inside = (each for atom in form.atoms for part in atom.parts for each in part.walk())
    if not any(isinstance(each, Exp) and h in each.symbols for each in inside):
        return form
    return total(
        prod((factor(*each) for each in monomial), start=Form.number(c))
        for monomial, c in form.ordered
    )


def slope_steps(form: Form) -> int:
    """A rough cost of differentiating a form. A root's slope holds the root, so it costs more."""
    return 1 + len(form.terms) // 10 + 5 * any(isinstance(atom, Root) for atom in form.walk())


def vanishes(form: Form) -> bool:
    """Whether algebra shows the form to be 0, given that each root solves its equation."""
    if form.evident_sign is not None:
        return not form.evident_sign
    if not cleared(form)[1].terms:
        return True
    roots = dict.fromkeys(atom for atom in form.walk() if isinstance(atom, Root))
    for root in roots:
        if all(symbol.level > 0 for symbol in root.symbols):
            _, zeros = factors(substitute(root.body, {root.dummy: Form.of(root)}))
            suspects = {zero for zero, _ in zeros if zero.evident_sign is None}
            if suspects and suspects <= _factors_and_logarithms(form):
                return True
    return False


def _factors_and_logarithms(form: Form) -> set[Form]:
    """Forms that make this one 0 if they are. An equation m = n may be kept as log(m) = log(n)."""
    found = {factor for factor, _ in factors(form)[1]}
    for factor in list(found):
        top, bottom = (
            Form({monomial: c * side for monomial, c in factor.terms.items() if c * side > 0})
            for side in (1, -1)
        )
        if top.evident_sign and bottom.evident_sign:
            found.update(each for each, _ in factors(log(top) - log(bottom))[1])
    return found


def substitute(form: Form, values: Mapping[Symbol, Form], sign: Sign | None = None) -> Form:
    """The form at other values of its symbols.

    Without `sign`, they must lie where the form is analytic. With it they may lie on the edge, and
    the result is the limit there, or Singular is raised. Integrals are taken to stay convergent.
    """
    if form.symbols.isdisjoint(values):
        return form
    return _Substitution(values, sign, lambda atom: not atom.symbols.isdisjoint(values)).form(form)


def replaced(form: Form, old: Atom, new: Form) -> Form:
    """The form with a constant written in another way."""

    def holds_old(atom: Atom) -> bool:
        return atom is old or any(old in part.walk() for part in atom.parts)

    return _Substitution({old: new}, None, holds_old).form(form)


class _Substitution:
    """`bound` has the symbols of the binders around it, about which `sign` knows nothing."""

    def __init__(
        self,
        values: Mapping[Any, Form],
        sign: Sign | None,
        changes: Callable[[Atom], bool],
        bound: frozenset[Symbol] = frozenset(),
    ) -> None:
        self.values, self.sign, self.changes, self.bound = values, sign, changes, bound
        self.images: dict[Atom, Form] = dict(values)

    def form(self, form: Form) -> Form:
        spend(len(form.terms) * STEPS_PER_TERM)
        terms = []
        for monomial, c in form.ordered:
            kept = tuple(each for each in monomial if not self.changes(each[0]))
            term = Form({kept: c})
            for each in monomial:
                if each not in kept:
                    term *= self.raised(*each)
            terms.append(term)
        return total(terms)

    def raised(self, atom: Atom, exponent: Exponent) -> Form:
        if isinstance(atom, Exp) and self.is_power_of_zero(atom, exponent):
            return ZERO
        if atom not in self.images:
            self.images[atom] = self.image(atom)
        image = self.images[atom]
        if isinstance(atom, Exp):
            return exp(image.scaled(exponent))
        stays_a_power = isinstance(atom, Base) or (atom.positive and is_high(exponent))
        if isinstance(exponent, int) and exponent > 0 and not stays_a_power:
            return image**exponent
        if not self.is_zero(image):
            return power(image, exponent)
        if exponent < 0:
            raise Singular("a denominator vanishes")
        return ZERO

    def is_power_of_zero(self, atom: Exp, exponent: Exponent) -> bool:
        """x^q is kept as exp(q*log(x)) if q is irrational, and is 0 at x = 0 if q is positive."""
        [monomial] = atom.argument.terms
        match [each for each in monomial if not each[0].positive or each[0].symbols]:
            case [(Log(base), 1)] if exponent > 0:
                return self.is_zero(self.form(base))
        return False

    def is_zero(self, form: Form) -> bool:
        if self.sign is None or not self.bound.isdisjoint(form.symbols):
            return not form.terms
        return self.sign(form) == 0

    def image(self, atom: Atom) -> Form:
        """What the atom becomes; for a base or an exponential, what its argument becomes."""
        match atom:
            case Base(inner) | Exp(inner):
                return self.form(inner)
            case Log(argument):
                return log(self.nonzero(argument))
            case Special(name, argument, order):
                inside = self.form if atom.record.domain == "line" else self.nonzero
                return special(name, inside(argument), order)
        assert isinstance(atom, Binder)
        lower, upper = self.form(atom.lower), self.form(atom.upper)
        if self.is_zero(upper - lower):
            return lower if isinstance(atom, Root) else ZERO
        if (
            isinstance(atom, Integral)
            and atom.body.symbols <= {atom.dummy}
            and not atom.body.height
        ):
            return Form.of(Integral(atom.dummy, atom.body, lower, upper))
        x, body = opened(atom, [*self.values.values(), *map(Form.of, [*self.values, *self.bound])])
        body = _Substitution(self.values, self.sign, self.changes, self.bound | {x}).form(body)
        if isinstance(atom, Root):
            return self.root(x, body, lower, upper)
        return integral(x, body, lower, upper)

    def nonzero(self, form: Form) -> Form:
        if self.is_zero(image := self.form(form)):
            raise Singular("a function is taken at its pole")
        return image

    def root(self, x: Symbol, body: Form, lower: Form, upper: Form) -> Form:
        """On the edge of its cell, a root may have run into an end of its bracket."""
        if x not in body.symbols:
            raise Unsupported("an equation degenerates")
        root = bind(Root, x, body, lower, upper)
        if self.sign is None:
            return root
        if not self.bound.isdisjoint(root.symbols):
            raise Unsupported("a root inside an integral or an equation may leave its bracket")
        ends = [(lower, upper, -1), (upper, lower, 1)]
        reached = [each[0] for each in ends if not _is_short_of(x, body, *each, self.sign)]
        if len(reached) == 2:
            raise Unsupported("an equation degenerates")
        return reached[0] if reached else root


def _is_short_of(x: Symbol, body: Form, end: Form, other: Form, side: int, sign: Sign) -> bool:
    """Whether a rising body has the sign `side` next to that end, as it must to have a zero."""
    try:
        return sign(substitute(body, {x: end}, sign)) == side
    except Singular:
        nearby = (end + (other - end).scaled(HALF**halvings) for halvings in (1, 4, 16, 64))
        if body.symbols == {x} and any(sign(substitute(body, {x: at})) == side for at in nearby):
            return True
        raise


@remembered
def differentiate(form: Form, x: Symbol) -> Form:
    return total(
        assemble((*monomial, (atom, -1)), c).scaled(exponent) * _slope(atom, x)
        for monomial, c in form.ordered
        for atom, exponent in monomial
        if x in atom.symbols
    )


def _slope(atom: Atom, x: Symbol) -> Form:
    match atom:
        case Symbol():
            return ONE
        case Base(inner):
            return differentiate(inner, x)
        case Exp(argument):
            return Form.of(atom) * differentiate(argument, x)
        case Log(argument):
            return power(argument, -1) * differentiate(argument, x)
        case Special():
            return _outer_slope(atom) * differentiate(atom.argument, x)
        case Root(dummy, body):
            ratio = differentiate(body, x) * power(differentiate(body, dummy), -1)
            return -substitute(ratio, {dummy: Form.of(atom)})
    assert isinstance(atom, Integral)
    if x in atom.body.symbols:
        y, body = opened(atom)
        return integral(y, differentiate(body, x), atom.lower, atom.upper)
    # The body's singular points are fixed, so an end that moves is not one of them.
    return total(
        _flux(atom, end, x).scaled(side)
        for end, side in ((atom.upper, 1), (atom.lower, -1))
        if x in end.symbols
    )


@remembered
def _flux(atom: Integral, end: Form, x: Symbol) -> Form:
    """The body at an end, times that end's slope. A tail's end is a quotient, which cancels."""
    flux = substitute(atom.body, {atom.dummy: end}) * differentiate(end, x)
    is_quotient = any(isinstance(a, Base) and e == -1 for a, e in end.least_powers())
    return cancelled(flux) if is_quotient else flux


def _outer_slope(atom: Special) -> Form:
    if atom.name == "gamma":
        return Form.of(atom) * special("polygamma", atom.argument)
    if atom.name == "polygamma":
        return special("polygamma", atom.argument, atom.order + 1)
    if atom.record.derivative is None:
        raise Unsupported(f"{atom.name} has no known derivative")
    return formula(atom.record.derivative, atom)
