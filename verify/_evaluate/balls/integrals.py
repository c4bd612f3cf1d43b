"""Definite integrals of forms: infinite, from a small table of rules, or kept for quadrature."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

from verify._evaluate.balls import antiderivatives
from verify._evaluate.balls.calculus import (
    Sign,
    differentiate,
    fresh,
    integral,
    opened,
    replaced,
    substitute,
)
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Base,
    Exp,
    Form,
    Integral,
    Log,
    Monomial,
    Quantity,
    Special,
    Symbol,
    assemble,
    total,
)
from verify._evaluate.balls.functions import cancelled, gamma, power
from verify._evaluate.balls.limits import Approach
from verify._semantics.budget import Unsupported


@dataclass(frozen=True)
class Range:
    """lower < x < upper, on one side of 0. An end of None is infinite.

    It has `tails` if it is part of a line that may go on for ever. An integral over it is then put
    in a shape whose limit at infinity can be read: a closed form, or one over 1/(1 + |x|). On a
    bounded line the integral itself is better, since its terms can't cancel.
    """

    x: Symbol
    lower: Form | None
    upper: Form | None
    sign: Sign
    tails: bool = False

    @property
    def ends(self) -> tuple[Approach, Approach]:
        x, sign = self.x, self.sign
        return Approach(x, self.lower, 1, sign), Approach(x, self.upper, -1, sign)


def definite(body: Form, over: Range) -> Quantity:
    """The integral of a body that is analytic on the range."""
    x, terms = over.x, body.collect(over.x)
    if not (over.lower and over.upper and body.coefficients(x)):
        singular = [end for end in over.ends if end.end is None or end.plain(body) is None]
        if any(end.divergence(assemble(each)) for end in singular for each in terms):
            # Terms may diverge and yet cancel, and then they must stay together.
            if infinite := {end.divergence(body) for end in singular} - {0}:
                return sum(inf * side for side in infinite)
            return _in_closed_form(body, over) or _kept(body, over)
    return total(c * _of_monomial(each, over) for each, c in terms.items())


def is_analytic(form: Form, x: Symbol) -> bool:
    """Whether its shape shows it to be analytic for all x on the symbol's side of 0."""
    return all(
        isinstance(atom, Symbol | Exp)
        or (isinstance(atom, Special) and atom.record.is_analytic_on_line)
        or (isinstance(atom, Base | Log) and atom.parts[0].evident_sign == 1)
        for atom in form.walk()
        if x in atom.symbols
    )


def on_unit_interval(x: Symbol, body: Form, lower: Form, upper: Form) -> tuple[Symbol, Form]:
    """The same integral over (0, 1), where singular ends stay put as other symbols move."""
    s = fresh([Form.of(x), body])
    return s, substitute(body, {x: lower + (upper - lower) * Form.of(s)}) * (upper - lower)


def _kept(body: Form, over: Range) -> Form:
    x, lower, upper = over.x, over.lower, over.upper
    is_alone = body.symbols <= {x}
    if lower and upper and not is_alone:
        return integral(*on_unit_interval(x, body, lower, upper), ZERO, ONE)
    if lower and upper and not over.tails:
        return integral(x, body, lower, upper)
    side, near, far = (1, lower, upper) if x.above_zero else (-1, upper, lower)
    assert near is not None, "every sweep is cut at 0"
    if near == ZERO and is_alone and Approach(x, ZERO, side, over.sign).plain(body) is None:
        # The map below would make a singular point at 0 much harder to read.
        if far and not far.symbols:
            return integral(x, body, *(near, far)[::side])
        if far is None:
            middle = ONE.scaled(side)
            rest = replace(over, lower=middle) if side > 0 else replace(over, upper=middle)
            return integral(x, body, *(near, middle)[::side]) + _kept(body, rest)
    s, start = fresh([Form.of(x), body]), ZERO if is_alone else near
    inverse = power(Form.of(s), -1)
    mapped = substitute(body, {x: start + (inverse - ONE).scaled(side)}) * inverse * inverse
    ends = (power(ONE + (end - start).scaled(side), -1) if end else ZERO for end in (far, near))
    return integral(s, mapped, *ends)


def unfolded(form: Form, sign: Sign) -> Form:
    """The form with each tail in closed form that has one. Differentiating under the integral may
    give it one, as it does for a normal mean of an erf."""
    for atom in form.atoms:
        if not isinstance(atom, Integral) or (atom.lower, atom.upper) != (ZERO, ONE):
            continue
        inverse = power(Form.of(atom.dummy), -1).terms.keys()
        exponents = (each.argument for each in atom.body.atoms if isinstance(each, Exp))
        if atom.symbols and any(inverse <= each.collect(atom.dummy).keys() for each in exponents):
            x, body = opened(atom, [form])
            folded = power(ONE + Form.of(x), -1)
            body = cancelled(substitute(body, {x: folded}) * folded * folded)
            if closed := _in_closed_form(body, Range(x, ZERO, None, sign, tails=True)):
                form = replaced(form, atom, closed)
    return form


def _of_monomial(monomial: Monomial, over: Range) -> Form:
    body, x, lower, upper = assemble(monomial), over.x, over.lower, over.upper
    found: Quantity | None = None
    if (primitive := antiderivatives.of_powers(body, x, over.sign)) is not None:
        found = _between(primitive, over)
    elif body.height:
        found = _by_parts(monomial, over)
    if not isinstance(found, Form):
        found = _beta(monomial, x, lower, upper) if lower and upper else None
    found = found or _in_closed_form(body, over)
    is_moving = not body.symbols <= {x} and (lower, upper) != (ZERO, ONE)
    if found is None and lower and upper and is_moving:
        s, scaled = on_unit_interval(x, body, lower, upper)
        found = definite(scaled, Range(s, ZERO, ONE, over.sign))
    return found if isinstance(found, Form) else _kept(body, over)


def _in_closed_form(body: Form, over: Range) -> Form | None:
    if over.tails and (primitive := antiderivatives.of_tails(body, over.x, over.sign)):
        with suppress(Unsupported):
            return _between(primitive, over)
    return None


def _between(primitive: Form, over: Range) -> Form | None:
    first, last = (end.limit(primitive) for end in over.ends)
    return last - first if isinstance(first, Form) and isinstance(last, Form) else None


def _by_parts(monomial: Monomial, over: Range) -> Quantity | None:
    """∫ p*I = [P*I] - ∫ P*I', which takes an integral I up to x out of the integrand."""
    inner, x = [each for each in monomial if each[0].height], over.x
    match inner:
        case [(Integral() as atom, 1)] if atom.moving_ends(x):
            rest = assemble(each for each in monomial if each not in inner)
            primitive = antiderivatives.of_powers(rest, x, over.sign)
            if primitive is None and over.tails:
                primitive = antiderivatives.of_tails(rest, x, over.sign)
            if primitive is not None:
                ends = _between(primitive * Form.of(atom), over)
                left = definite(primitive * differentiate(Form.of(atom), x), over)
                return ends - left if ends and isinstance(left, Form) else None
    return None


def _beta(monomial: Monomial, x: Symbol, lower: Form, upper: Form) -> Form | None:
    """Euler's integral of a power of the distance from each end."""
    if len(monomial) != 2 or not all(isinstance(atom, Symbol | Base) for atom, _ in monomial):
        return None
    s, body = on_unit_interval(x, assemble(monomial), lower, upper)
    if len(terms := body.collect(s)) != 1:
        return None
    [(scaled, c)] = terms.items()
    exponents = dict(scaled)
    p = Fraction(exponents.pop(s, 0) + 1)
    q = Fraction(exponents.pop(Base(ONE - Form.of(s)), 0) + 1)
    return None if exponents else c * gamma(p) * gamma(q) * power(gamma(p + q), -1)
