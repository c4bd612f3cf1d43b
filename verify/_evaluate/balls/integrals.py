"""Definite integrals of forms: infinite, from a small table of rules, or kept for quadrature."""

from __future__ import annotations

from fractions import Fraction
from math import inf

from verify._evaluate.balls.arithmetic import BallArithmetic
from verify._evaluate.balls.calculus import Sign, differentiate, fresh, integral, substitute
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Base,
    Form,
    Integral,
    Log,
    Monomial,
    Quantity,
    Symbol,
    assemble,
    total,
)
from verify._evaluate.balls.functions import gamma, log, power, reciprocal
from verify._evaluate.balls.limits import Approach

_MOST_DEGREE = 64


def definite(x: Symbol, body: Form, lower: Form | None, upper: Form | None, sign: Sign) -> Quantity:
    """The integral of a body that is analytic for lower < x < upper. An end of None is infinite."""
    if lower is None or upper is None:
        start, side = (lower, 1) if upper is None else (upper, -1)
        assert start is not None, "every sweep is cut at 0"
        if start == ZERO and Approach(x, start, side, sign).plain(body) is None:
            # The map below would make a singular point at 0 much harder to read.
            halves = [(ZERO, ONE), (ONE, None)] if side > 0 else [(-ONE, ZERO), (None, -ONE)]
            return BallArithmetic.add([definite(x, body, a, b, sign) for a, b in halves])
        s = fresh([Form.of(x)])
        inverse = power(Form.of(s), -1)
        mapped = substitute(body, {x: start + (inverse - ONE).scaled(side)}) * inverse * inverse
        return definite(s, mapped, ZERO, ONE, sign)
    ends = Approach(x, lower, 1, sign), Approach(x, upper, -1, sign)
    terms = body.collect(x)
    if not body.coefficients(x):
        singular = [end for end in ends if end.plain(body) is None]
        if any(end.divergence(assemble(each)) for end in singular for each in terms):
            # Terms may diverge and yet cancel, and then they must stay together.
            infinite = {end.divergence(body) for end in singular} - {0}
            return (
                sum(inf * side for side in infinite) if infinite else _kept(x, body, lower, upper)
            )
    return total(c * _of_monomial(each, x, lower, upper, sign) for each, c in terms.items())


def on_unit_interval(x: Symbol, body: Form, lower: Form, upper: Form) -> tuple[Symbol, Form]:
    """The same integral over (0, 1), where singular ends stay put as other symbols move."""
    s = fresh([Form.of(x), body])
    return s, substitute(body, {x: lower + (upper - lower) * Form.of(s)}) * (upper - lower)


def _kept(x: Symbol, body: Form, lower: Form, upper: Form) -> Form:
    if body.symbols <= {x}:
        return integral(x, body, lower, upper)
    return integral(*on_unit_interval(x, body, lower, upper), ZERO, ONE)


def _of_monomial(monomial: Monomial, x: Symbol, lower: Form, upper: Form, sign: Sign) -> Form:
    body = assemble(monomial)
    found: Quantity | None = None
    if (primitive := _antiderivative(body, x, sign)) is not None:
        found = _between(primitive, x, lower, upper, sign)
    elif body.height:
        found = _by_parts(monomial, x, lower, upper, sign)
    if not isinstance(found, Form):
        found = _beta(monomial, x, lower, upper)
    if found is None and not body.symbols <= {x} and (lower, upper) != (ZERO, ONE):
        found = definite(*on_unit_interval(x, body, lower, upper), ZERO, ONE, sign)
    return found if isinstance(found, Form) else _kept(x, body, lower, upper)


def _between(primitive: Form, x: Symbol, lower: Form, upper: Form, sign: Sign) -> Form | None:
    first = Approach(x, lower, 1, sign).limit(primitive)
    last = Approach(x, upper, -1, sign).limit(primitive)
    return last - first if isinstance(first, Form) and isinstance(last, Form) else None


def _antiderivative(body: Form, x: Symbol, sign: Sign) -> Form | None:
    """An antiderivative of a sum of terms u^a * log(u)^k, where u is linear in x."""
    if (direct := _of_powers(body, x)) is not None:
        return direct
    others = [atom for atom in body.atoms if atom is not x]
    degree = max(dict(monomial).get(x, 0) for monomial in body.terms)
    if degree > _MOST_DEGREE or not all(isinstance(atom, Base | Log) for atom in others):
        return None
    line, u = others[0].parts[0], fresh([Form.of(x), body])
    match line.coefficients(x):
        case [start, slope] if side := sign(slope):
            inverse = reciprocal(slope, side)
            found = _of_powers(substitute(body, {x: (Form.of(u) - start) * inverse}), u)
            return found and substitute(found, {u: line}) * inverse
    return None


def _of_powers(body: Form, x: Symbol) -> Form | None:
    parts: list[Form] = []
    for monomial, c in body.collect(x).items():
        exponents = dict(monomial)
        rise = Fraction(exponents.pop(x, 0) + 1)
        logs = int(exponents.pop(Log(Form.of(x)), 0))
        if exponents:
            return None
        if not rise:
            parts.append(c * (log(Form.of(x)) ** (logs + 1)).scaled(Fraction(1, logs + 1)))
            continue
        term = c * assemble([(x, rise)])
        for left in range(logs, -1, -1):
            parts.append(term.scaled(1 / rise) * Form.of(Log(Form.of(x))) ** left)
            term = term.scaled(-left / rise)
    return total(parts)


def _by_parts(
    monomial: Monomial, x: Symbol, lower: Form, upper: Form, sign: Sign
) -> Quantity | None:
    """∫ p*I = [P*I] - ∫ P*I', which takes an integral I up to x out of the integrand."""
    inner = [each for each in monomial if each[0].height]
    match inner:
        case [(Integral() as atom, 1)] if atom.moving_ends(x):
            rest = assemble(each for each in monomial if each not in inner)
            if (primitive := _antiderivative(rest, x, sign)) is not None:
                ends = _between(primitive * Form.of(atom), x, lower, upper, sign)
                left = definite(x, primitive * differentiate(Form.of(atom), x), lower, upper, sign)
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
