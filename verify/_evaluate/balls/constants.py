"""Constant forms: their signs, by balls if they are not 0 and by algebra if they are; their
enclosures and their terms in the language; and simple fractions between them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from math import inf

from flint import arb, ctx

from verify._core import build, terms
from verify._core.evidence import Extended, Value
from verify._core.terms import Term
from verify._evaluate.balls.arbs import bounds, sign_of
from verify._evaluate.balls.budget import remembered
from verify._evaluate.balls.calculus import Sign, opened, replaced, substitute, vanishes
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exp,
    Form,
    Integral,
    Log,
    Monomial,
    Pi,
    Prime,
    Root,
    Special,
    assemble,
    exponentials,
    to_fraction,
    total,
)
from verify._evaluate.balls.functions import cleared, factors, is_high, reciprocal
from verify._evaluate.balls.integrals import Range, definite, on_unit_interval
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Unsupported

_BITS_PER_DIGIT = 3.33
_DOUBLINGS = 5
_FAR_OUT = 4
_LONGEST_EXACT = 12
_SMALL_DENOMINATOR = 10**6


@remembered
def constant_sign(form: Form) -> int:
    if form.evident_sign is not None:
        return form.evident_sign
    for precision in (64, 256) if form.height else (64, 512, 4096):
        with ctx.workprec(precision):
            if found := sign_of(Box().of(form)):
                return found
        if precision == 64:
            if is_tie(form):
                return 0
            form = _with_tails(form)
    raise Unsupported("two numbers agree to many digits, and could not be shown to be equal")


def _with_tails(form: Form) -> Form:
    """The same constant with erf written by erfc far from 0, so that its limits cancel exactly."""
    for atom in dict.fromkeys(form.walk()):
        if isinstance(atom, Special) and atom.name == "erf" and not atom.symbols:
            ball = Box().of(atom.argument)
            if abs(ball) > _FAR_OUT and (side := sign_of(ball)):
                tail = Form.of(Special("erfc", atom.argument.scaled(side), 0))
                form = replaced(form, atom, (ONE - tail).scaled(side))
    return form


def is_tie(form: Form) -> bool:
    """Whether a constant is certainly 0."""
    if vanishes(form):
        return True
    for factor, _ in factors(form)[1]:
        with suppress(Unsupported):
            if any(against_root(factor, root, constant_sign) == 0 for root in roots_of(factor)[:1]):
                return True
    with suppress(Unsupported):
        if (simpler := _with_fewer_roots(form)) is not None:
            return is_tie(simpler)
        return any(map(vanishes, _rewritings(cleared(form)[1])))
    return False


def _with_fewer_roots(form: Form) -> Form | None:
    """The form with one root replaced by an equal fraction, or an equal constant that it holds."""
    atoms = list(dict.fromkeys(atom for atom in form.walk() if not atom.symbols))
    roots = sorted((atom for atom in atoms if isinstance(atom, Root)), key=lambda a: -a.height)
    ends = [end for atom in atoms if isinstance(atom, Integral) for end in atom.parts[1:]]
    with ctx.workprec(64):
        for root in roots:
            others = [each for each in [*ends, *map(Form.of, roots)] if root not in each.walk()]
            for guess in guesses(Box().of(Form.of(root)), others):
                if against_root(Form.of(root) - guess, root, constant_sign) == 0:
                    return replaced(form, root, guess)
    return None


def named(zero: Form, landmarks: list[Form]) -> Form:
    """A root under the name that it already has, so that what is built on it cancels."""
    if zero.symbols or zero.rational is not None or zero in landmarks:
        return zero
    if zero.height:
        with ctx.workprec(64):
            for guess in guesses(Box().of(zero), landmarks):
                if is_tie(zero - guess):
                    return guess
    landmarks.append(zero)
    return zero


def guesses(ball: arb, landmarks: list[Form]) -> Iterator[Form]:
    """What a number in a narrow ball may be: a simple fraction, or one met before."""
    if ball.is_finite():
        lower, upper = bounds(ball)
        fraction = simplest(lower, upper) if lower < upper else lower
        if fraction.denominator <= _SMALL_DENOMINATOR:
            yield Form.number(fraction)
        yield from (each for each in landmarks if ball.overlaps(Box().of(each)))


def roots_of(form: Form) -> list[Root]:
    """The roots among its atoms, those that are built on others first."""
    return sorted((a for a in form.atoms if isinstance(a, Root)), key=lambda root: -root.height)


def against_root(form: Form, root: Root, sign: Sign) -> int | None:
    """The sign of a form that is linear in a root, by putting its zero into the root's equation."""
    slope = total(assemble((*each, (root, -1)), c) for each, c in form.ordered if (root, 1) in each)
    rest = form - slope * Form.of(root)
    if root in (*slope.walk(), *rest.walk()):
        return None
    if not (side := sign(slope)):
        return sign(rest)
    zero = -rest * reciprocal(slope, side)
    if sign(zero - root.lower) <= 0:
        return side
    if sign(zero - root.upper) >= 0:
        return -side
    return -side * sign(substitute(root.body, {root.dummy: zero}))


def _rewritings(form: Form) -> Iterator[Form]:
    """The form with its integrals in shapes that don't depend on how they were arrived at."""
    integrals = [atom for atom in form.atoms if isinstance(atom, Integral)]
    if integrals:
        for rewrite in (_cut, _completed, _rescaled):
            images = {atom: rewrite(atom, integrals) for atom in integrals}
            yield total(
                _with_images(Form({monomial: c}), images) for monomial, c in form.terms.items()
            )


def _with_images(term: Form, images: dict[Integral, Form]) -> Form:
    for atom, exponent in next(iter(term.terms)):
        if isinstance(atom, Integral) and isinstance(exponent, int):
            term = term * assemble([(atom, -exponent)]) * images[atom] ** exponent
    return term


def _cut(atom: Integral, others: list[Integral]) -> Form:
    """An integral cut at each end of the others that have its body."""
    ends = [end for each in others if each.body == atom.body for end in (each.lower, each.upper)]
    inner = [
        end
        for end in dict.fromkeys(ends)
        if constant_sign(end - atom.lower) > 0 and constant_sign(atom.upper - end) > 0
    ]
    inner.sort(key=cmp_to_key(lambda a, b: constant_sign(a - b)))
    pairs = pairwise([atom.lower, *inner, atom.upper])
    return total(Form.of(Integral(atom.dummy, atom.body, *pair)) for pair in pairs)


def _completed(atom: Integral, others: list[Integral]) -> Form:
    """An integral as what another leaves of a whole that is in the table, such as Euler's."""
    for first in others:
        if (first.body, first.upper) == (atom.body, atom.lower):
            whole = _rescaled(Integral(atom.dummy, atom.body, first.lower, atom.upper), others)
            if not whole.height:
                return whole - Form.of(first)
    return Form.of(atom)


def _rescaled(atom: Integral, _: list[Integral]) -> Form:
    """An integral over (0, 1), looked up in the table again."""
    s, body = on_unit_interval(*opened(atom), atom.lower, atom.upper)
    found = definite(body, Range(s, ZERO, ONE, constant_sign))
    return found if isinstance(found, Form) else Form.of(atom)


def enclosed(form: Form, digits: int) -> Value:
    """A constant to that many significant digits, or as many places if it may be 0."""
    if (number := form.rational) is not None:
        return Value(number, number, terms.Num(number))
    precision = round(digits * _BITS_PER_DIGIT) + 24
    steady = _with_tails(form)
    for attempt in range(_DOUBLINGS + 1):
        with ctx.workprec(precision << attempt):
            ball = Box().of(steady)
            tolerance = arb(10) ** -(digits + 1)
            if ball.contains(0) and not attempt and is_tie(form):
                return Value(Fraction(0), Fraction(0), build.ZERO)
            if ball.rad() < tolerance * (1 if attempt > 1 and ball.contains(0) else abs(ball)):
                exact = None if _is_huge(form) else as_term(form, _LONGEST_EXACT)
                return Value(*bounds(ball), exact)
        if attempt and not ball.is_finite() and form.height:
            break
    raise Unsupported(f"no enclosure with {digits} digits was reached")


def _is_huge(form: Form) -> bool:
    """Whether it has a power or a factorial that was too long to write out, as sympy would."""
    return any(
        (isinstance(atom, Exp) and is_high(exponent) and Log in map(type, atom.argument.atoms))
        or (
            isinstance(atom, Special) and atom.name == "gamma" and (atom.argument.rational or 0) > 1
        )
        for monomial in form.terms
        for atom, exponent in monomial
    )


def as_term(form: Form, most_terms: float = inf) -> Term | None:
    """A constant in the core, unless it is long or holds an integral or an equation's root."""
    atoms = list(form.walk())
    if form.height or len(form.terms) > most_terms:
        return None
    if any(isinstance(atom, Special) and atom.name == "polygamma" for atom in atoms):
        return None
    return _term(form)


def _term(form: Form) -> Term:
    ordered = sorted(form.ordered, key=lambda term: term[1] < 0)
    return build.add(*(_product(each, to_fraction(c)) for each, c in ordered))


def _product(monomial: Monomial, coefficient: Fraction) -> Term:
    argument, others = exponentials(monomial)
    top: list[Term] = [terms.Call("exp", _term(argument))] if argument.terms else []
    bottom: list[Term] = []
    for atom, exponent in others:
        (top if exponent > 0 else bottom).append(
            build.power(_atom(atom), build.num(max(exponent, -exponent)))
        )
    return build.div(build.mul(build.num(coefficient), *top), build.mul(build.ONE, *bottom))


def _atom(atom: Atom) -> Term:
    match atom:
        case Prime(number):
            return build.num(number)
        case Base(form):
            return _term(form)
        case Log(argument):
            return terms.Call("log", _term(argument))
        case Special(name, argument):
            return terms.Call(name, _term(argument))
    assert isinstance(atom, Pi)
    return terms.Pi()


def between(lower: Form | None, upper: Form | None) -> tuple[Extended, Extended]:
    """Rationals lower <= a < b <= upper that leave out little of the interval."""
    if any(end.symbols for end in (lower, upper) if end):
        raise Unsupported("an interval's ends depend on other variables")
    for digits in (15, 60, 240):
        a = enclosed(lower, digits).upper if lower else -inf
        b = enclosed(upper, digits).lower if upper else inf
        if a < b:
            return a, b
    raise Unsupported("an interval is too short to find a fraction in")


def fractions(lower: Extended, upper: Extended, count: int) -> list[Fraction]:
    """Simple fractions strictly between the ends, in rising order."""
    if not count:
        return []
    middle, before = simplest(lower, upper), (count - 1) // 2
    return [
        *fractions(lower, middle, before),
        middle,
        *fractions(middle, upper, count - 1 - before),
    ]


def spread(lower: Form | None, upper: Form | None, count: int) -> Iterator[list[Form]]:
    """Sets of fractions in an interval: the simplest, then some ever closer to either end."""
    a, b = between(lower, upper)
    yield [Form.number(each) for each in fractions(a, b, count)]
    for share in (Fraction(1, 10), Fraction(1, 10**4)) if lower and upper else ():
        for ends in ((a, a + (b - a) * share), (b - (b - a) * share, b)):
            yield [Form.number(each) for each in fractions(*ends, count)]
