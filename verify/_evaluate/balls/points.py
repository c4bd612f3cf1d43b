"""Numbers for people: enclosures of constants, and simple fractions between them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from flint import arb, ctx

from verify._core import build, terms
from verify._core.evidence import Extended, Value
from verify._core.terms import Term
from verify._evaluate.balls.arbs import bounds
from verify._evaluate.balls.constants import is_tie
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import (
    Atom,
    Base,
    Exp,
    Form,
    Log,
    Monomial,
    Pi,
    Prime,
    Special,
    exponentials,
    to_fraction,
)
from verify._evaluate.balls.functions import is_high
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Unsupported

_BITS_PER_DIGIT = 3.33
_DOUBLINGS = 5
_LONGEST_EXACT = 12


def enclosed(form: Form, digits: int) -> Value:
    """A constant to that many significant digits, or as many places if it may be 0."""
    if (number := form.rational) is not None:
        return Value(number, number, terms.Num(number))
    precision = round(digits * _BITS_PER_DIGIT) + 24
    for attempt in range(_DOUBLINGS + 1):
        with ctx.workprec(precision << attempt):
            ball = Box().of(form)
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
