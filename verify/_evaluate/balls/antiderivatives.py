"""A table of antiderivatives: of powers and logarithms, and of what the usual tails are made of."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import Sign, differentiate, fresh, substitute, vanishes
from verify._evaluate.balls.forms import (
    ONE,
    PI,
    ZERO,
    Base,
    Exp,
    Form,
    Log,
    Monomial,
    Special,
    Symbol,
    assemble,
    exponentials,
    total,
)
from verify._evaluate.balls.functions import HALF, exp, log, power, reciprocal, special
from verify._semantics.budget import Unsupported

_MOST_DEGREE = 64
_DEEPEST = 10
_NO_RULE = "no rule of integration fits"


def of_powers(body: Form, x: Symbol, sign: Sign) -> Form | None:
    """An antiderivative of a sum of terms u^a * log(u)^k, where u is linear in x."""
    if (direct := _of_own_powers(body, x)) is not None:
        return direct
    others = [atom for atom in body.atoms if atom is not x]
    degree = max(dict(monomial).get(x, 0) for monomial in body.terms)
    if degree > _MOST_DEGREE or not all(isinstance(atom, Base | Log) for atom in others):
        return None
    line, u = others[0].parts[0], fresh([Form.of(x), body])
    match line.coefficients(x):
        case [start, slope] if side := sign(slope):
            inverse = reciprocal(slope, side)
            found = _of_own_powers(substitute(body, {x: (Form.of(u) - start) * inverse}), u)
            return found and substitute(found, {u: line}) * inverse
    return None


def _of_own_powers(body: Form, x: Symbol) -> Form | None:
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


def of_tails(body: Form, x: Symbol, sign: Sign) -> Form | None:
    """An antiderivative by any rule, which has been checked by differentiation."""
    with suppress(Unsupported):
        if vanishes(differentiate(found := _of_sum(body, x, sign, 0), x) - body):
            return found
    return None


def _of_sum(body: Form, x: Symbol, sign: Sign, depth: int) -> Form:
    if depth > _DEEPEST or any(x in atom.symbols for atom in body.atoms if atom.height):
        raise Unsupported(_NO_RULE)
    return total(c * _of_term(each, x, sign, depth + 1) for each, c in body.collect(x).items())


def _of_term(monomial: Monomial, x: Symbol, sign: Sign, depth: int) -> Form:
    spend()
    body = assemble(monomial)
    if (found := of_powers(body, x, sign)) is not None:
        return found
    degree = dict(monomial).get(x, 0)
    if not (isinstance(degree, int) and abs(degree) <= _MOST_DEGREE):
        raise Unsupported(_NO_RULE)
    argument, others = exponentials(tuple(each for each in monomial if each[0] is not x))
    for atom, times in others:
        if isinstance(atom, Special) and atom.record.increasing and isinstance(times, int):
            return _by_parts(body * assemble([(atom, -times)]), atom, times, x, sign, depth)
    if not others and degree >= 0:
        return _exponential(degree, argument, x, sign)
    if any(isinstance(atom, Exp) and x in atom.symbols for atom in body.walk()):
        return _in_an_exponential(body, degree, x, sign, depth)
    match others:
        case [(Base(form), int(n))] if n < 0 <= degree and len(form.coefficients(x) or ()) == 3:
            return _over_a_quadratic(degree, form, -n, x, sign)
    return _partial_fractions(monomial, x, sign, depth)


def _by_parts(rest: Form, call: Special, times: int, x: Symbol, sign: Sign, depth: int) -> Form:
    """Of rest * call^times, where the call is an erf or an arctangent of a linear form."""
    if len(line := call.argument.coefficients(x) or []) != 2 or not (side := sign(line[1])):
        raise Unsupported(_NO_RULE)
    function = Form.of(call)
    slope = differentiate(function, x)
    if x not in (ratio := rest * reciprocal(slope, side)).symbols:
        return ratio * (function ** (times + 1)).scaled(Fraction(1, times + 1))
    inner = _of_sum(rest, x, sign, depth)
    left = inner * differentiate(function**times, x)
    return inner * function**times - _of_sum(left, x, sign, depth + _DEEPEST // 3)


def _exponential(degree: int, argument: Form, x: Symbol, sign: Sign) -> Form:
    """Of x^degree * exp(a*x^2 + b*x), with a <= 0."""
    match argument.coefficients(x):
        case [_, b] if side := sign(b):
            inverse, term, parts = reciprocal(b, side), ONE, []
            for n in range(degree, -1, -1):
                parts.append((term := term * inverse) * Form.of(x) ** n)
                term = term.scaled(-n)
            return total(parts) * exp(argument)
        case [_, b, a] if sign(a) < 0:
            spread, width = power(a.scaled(-2), -1), power(-a, HALF)
            height = exp((b * b * spread).scaled(HALF)) * power(PI, HALF) * power(width, -1)
            before, found = ZERO, height * special("erf", width * (Form.of(x) - b * spread))
            found = found.scaled(HALF)
            # The derivative of x^n*exp(..) is (n*x^(n - 1) + b*x^n + 2*a*x^(n + 1))*exp(..).
            for n in range(degree):
                rest = before.scaled(n) + b * found - Form.of(x) ** n * exp(argument)
                before, found = found, rest * spread
            return found
    raise Unsupported(_NO_RULE)


def _in_an_exponential(body: Form, degree: int, x: Symbol, sign: Sign, depth: int) -> Form:
    """Of x^degree times a function of one exponential, as a logistic density is."""
    if degree:
        if degree < 0:
            raise Unsupported(_NO_RULE)
        inner, factor = (
            _of_sum(body * assemble([(x, -degree)]), x, sign, depth),
            Form.of(x) ** degree,
        )
        return factor * inner - _of_sum(differentiate(factor, x) * inner, x, sign, depth + 2)
    forms = [body, *(part for atom in body.walk() for part in atom.parts)]
    powers = [p for form in forms for each in form.terms for p in each if x in p[0].symbols]
    atoms = {atom for atom, _ in powers if isinstance(atom, Exp)}
    exponents = [Fraction(exponent) for atom, exponent in powers if atom in atoms]
    unit = Fraction(
        gcd(*(e.numerator for e in exponents)), lcm(*(e.denominator for e in exponents))
    )
    argument, y = atoms.pop().argument.scaled(unit), fresh([Form.of(x), body])
    match argument.coefficients(x):
        case [_, rate] if not atoms and (side := sign(rate)):
            inverse = reciprocal(rate, side)
            mapped = substitute(body, {x: log(Form.of(y)) * inverse}) * power(Form.of(y), -1)
            if not any(isinstance(atom, Exp) and y in atom.symbols for atom in mapped.walk()):
                return substitute(_of_sum(mapped, y, sign, depth), {y: exp(argument)}) * inverse
    raise Unsupported(_NO_RULE)


def _over_a_quadratic(degree: int, quadratic: Form, times: int, x: Symbol, sign: Sign) -> Form:
    """Of x^degree/quadratic^times, where the quadratic has no real root."""
    c, b, a = quadratic.coefficients(x) or []
    if times > _MOST_DEGREE or sign(gap := (a * c).scaled(4) - b * b) <= 0:
        raise Unsupported(_NO_RULE)
    slope, known = differentiate(quadratic, x), dict[tuple[int, int], Form]()

    def of(n: int, m: int) -> Form:
        if (n, m) not in known:
            known[n, m] = reduced(n, m)
        return known[n, m]

    def reduced(n: int, m: int) -> Form:
        if not m:
            return (Form.of(x) ** (n + 1)).scaled(Fraction(1, n + 1))
        if n > 1:
            return (of(n - 2, m - 1) - b * of(n - 1, m) - c * of(n - 2, m)) * power(a, -1)
        if n:
            whole = power(quadratic, 1 - m).scaled(Fraction(1, 1 - m)) if m > 1 else log(quadratic)
            return (whole - b * of(0, m)) * power(a.scaled(2), -1)
        if m == 1:
            return special("atan", slope * power(gap, -HALF)) * power(gap, -HALF).scaled(2)
        rest = slope * power(quadratic, 1 - m) + a * of(0, m - 1).scaled(4 * m - 6)
        return rest * power(gap.scaled(m - 1), -1)

    return of(degree, times)


def _partial_fractions(monomial: Monomial, x: Symbol, sign: Sign, depth: int) -> Form:
    """For linear denominators u = p*x + q and v = r*x + s, 1 is (p*v - r*u)/(p*s - q*r)."""
    lines = [
        (atom, line)
        for atom, exponent in monomial
        if isinstance(atom, Symbol | Base) and isinstance(exponent, int) and exponent < 0
        if len(line := (atom.form if isinstance(atom, Base) else Form.of(x)).coefficients(x) or ())
        == 2
    ]
    match lines:
        case [(u, [q, p]), (v, [s, r]), *_] if side := sign(determinant := p * s - q * r):
            apart = p * assemble([*monomial, (v, 1)]) - r * assemble([*monomial, (u, 1)])
            return _of_sum(apart, x, sign, depth) * reciprocal(determinant, side)
    raise Unsupported(_NO_RULE)
