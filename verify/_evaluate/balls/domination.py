"""Dominated convergence: when an integral tends to that of its body's limit as h falls to 0."""

from __future__ import annotations

from flint import arb, ctx

from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import ONE, Base, Form, Integral, Monomial, Symbol, assemble
from verify._evaluate.balls.functions import power
from verify._semantics.budget import Unsupported


def require_continuous(atom: Integral, h: Symbol) -> None:
    if atom.symbols == {h}:
        bounds = (_bound(monomial, atom.dummy, h) for monomial in atom.body.terms)
        if _is_bounded(atom.body, atom, h) or all(_is_bounded(each, atom, h) for each in bounds):
            return
    raise Unsupported("an integral's singular points meet at an end")


def _is_bounded(body: Form, atom: Integral, h: Symbol) -> bool:
    """A finite enclosure for all small h comes from a bound on the body that is integrable."""
    family = Integral(atom.dummy, body, atom.lower, atom.upper)
    with ctx.workprec(48):
        boxes = (Box({h: arb(0).union(arb(2) ** -n)}) for n in (6, 20))
        return any(box.afresh(family).is_finite() for box in boxes)


def _bound(monomial: Monomial, x: Symbol, h: Symbol) -> Form:
    """A multiple of this bounds the monomial.

    A polynomial base that grows with h is bounded above, and is at least what it is at h = 0.
    """
    result = ONE
    for atom, exponent in monomial:
        factor = assemble([(atom, exponent)])
        if isinstance(atom, Base) and x in atom.symbols:
            match atom.form.coefficients(h):
                case [start, slope] if slope.evident_sign == 1 and _is_polynomial(atom.form, x, h):
                    factor = ONE if exponent > 0 else power(start, exponent)
        result *= factor
    return result


def _is_polynomial(form: Form, x: Symbol, h: Symbol) -> bool:
    return all(each.coefficients(x) for each in form.coefficients(h) or ())
