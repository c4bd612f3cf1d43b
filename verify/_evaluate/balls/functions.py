"""Powers, logarithms and special functions of forms, and the factors of a form."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, prod

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from verify._core import terms
from verify._core.functions import FUNCTIONS, X
from verify._evaluate.balls.budget import remembered
from verify._evaluate.balls.forms import (
    ONE,
    PI,
    ZERO,
    Atom,
    Base,
    Exp,
    Exponent,
    Form,
    Log,
    Monomial,
    Prime,
    Special,
    assemble,
    require_writable,
    to_fmpq,
    to_fraction,
    total,
)
from verify._semantics.budget import Unsupported

HALF = Fraction(1, 2)
_MOST_EXPANDED = 200
_MOST_WRITTEN = 50_000
_MOST_FACTORED_TERMS = 120
_MOST_GAMMA_STEPS = 2_000


def primitive(form: Form) -> tuple[fmpq, Monomial, Form]:
    """A positive number, the positive atoms common to all terms, and what is left of the form.

    What is left has no negative exponent, and its first coefficient is 1 or -1.
    """
    common: list[tuple[Atom, Exponent]] = []
    number = fmpq(1)
    while True:
        least = [(atom, exponent) for atom, exponent in form.least_powers() if atom.positive]
        if not least:
            number = abs(form.ordered[0][1])
            return number, tuple(common), form.scaled(1 / number)
        common += least
        inverse = [(atom, -exponent) for atom, exponent in least]
        form = total(assemble((*each, *inverse), c) for each, c in form.terms.items())
        if not form.terms:
            return number, (), ZERO


@remembered
def power(base: Form, exponent: Exponent) -> Form:
    """A power of a positive form."""
    if exponent == 1 or not exponent:
        return base if exponent else ONE
    number, common, rest = primitive(base)
    if not rest.terms or rest == -ONE:
        raise Unsupported("a power's base is not positive")
    powers = [(atom, each * exponent) for atom, each in common]
    if rest != ONE:
        powers.append((Base(rest), exponent))
    if is_high(exponent) and (number.height_bits() - 1) * max(exponent, -exponent) > _MOST_WRITTEN:
        return assemble(powers) * exp(log(Form.number(number)).scaled(exponent))
    require_writable(number.height_bits(), exponent)
    if exponent.denominator == 1:
        return assemble(powers, number**exponent.numerator)
    return assemble([*powers, *((Prime(p), each * exponent) for p, each in _primes(number))])


def is_high(exponent: Exponent) -> bool:
    """Such a power of a sum is never multiplied out, and that of a number only if it is short."""
    return not -_MOST_EXPANDED <= exponent <= _MOST_EXPANDED


def reciprocal(form: Form, sign: int) -> Form:
    """One over a form that has this sign, which is not 0."""
    return power(form.scaled(sign), -1).scaled(sign)


def _primes(number: fmpq) -> list[tuple[int, int]]:
    """Small primes and a cofactor: any factors are right, and finer ones only show more ties."""
    if number == 1:
        return []
    top, bottom = (fmpz(each).factor_smooth(12) for each in (number.p, number.q))
    return [(int(p), int(n)) for p, n in top] + [(int(p), -int(n)) for p, n in bottom]


@remembered
def exp(form: Form) -> Form:
    parts: list[Form] = []
    powers: list[tuple[Atom, Exponent]] = []
    for monomial, c in form.terms.items():
        exponent = to_fraction(c)
        match monomial:
            case ((Log(argument), 1),) if not is_high(exponent):
                parts.append(power(argument, exponent))
            case _:
                powers.append((Exp(Form({monomial: fmpq(1)})), exponent))
    return prod(parts, start=assemble(powers))


@remembered
def log(form: Form) -> Form:
    """The logarithm of a positive form."""
    number, common, rest = primitive(form)
    if not rest.terms or rest == -ONE:
        raise Unsupported("a logarithm's argument is not positive")
    parts = [_log_atom(atom).scaled(exponent) for atom, exponent in common]
    parts += [_log_atom(Prime(p)).scaled(exponent) for p, exponent in _primes(number)]
    return total(parts if rest == ONE else [*parts, Form.of(Log(rest))])


def _log_atom(atom: Atom) -> Form:
    match atom:
        case Exp(argument):
            return argument
        case Base(form):
            return Form.of(Log(form))
        case Prime(number):
            return Form.of(Log(Form.number(number)))
    return Form.of(Log(Form.of(atom)))


def special(name: str, argument: Form, order: int = 0) -> Form:
    if name == "gamma" and (x := argument.rational) is not None:
        return gamma(x)
    if name in ("sin", "cos") and (turns := (argument * power(PI, -1)).rational) is not None:
        return _sine(turns + HALF * (name == "cos"))
    record = (atom := Special(name, argument, order)).record
    if (x := argument.rational) is not None and x in record.values:
        return formula(record.values[x], atom)
    if record.definition:
        return formula(record.definition, atom)
    if record.parity and argument.terms and argument.ordered[0][1] < 0:
        return special(name, -argument).scaled(1 if record.parity == "even" else -1)
    return Form.of(atom)


def formula(term: terms.Term, atom: Special) -> Form:
    """A formula from a function's record, at the atom's argument."""
    match term:
        case terms.Num(value):
            return Form.number(value)
        case terms.Pi():
            return PI
        case terms.Var():
            return atom.argument if term == X else special(atom.name, atom.argument)
        case terms.Add(parts):
            return total(formula(part, atom) for part in parts)
        case terms.Mul(parts):
            return prod((formula(part, atom) for part in parts), start=ONE)
        case terms.Div(top, bottom):
            return formula(top, atom) * power(formula(bottom, atom), -1)
        case terms.Pow(base, terms.Num(n)) if n.denominator > 1:
            return power(formula(base, atom), n)
        case terms.Call("exp", argument):
            return exp(formula(argument, atom))
        case terms.Call(name, argument) if FUNCTIONS[name].is_analytic_on_line:
            return special(name, formula(argument, atom))
    raise Unsupported(f"a formula for {atom.name} is not smooth by its shape")


def gamma(x: Fraction) -> Form:
    """The gamma function at a positive rational, from its value in (0, 1]."""
    steps = ceil(x) - 1
    if steps > _MOST_GAMMA_STEPS:
        return Form.of(Special("gamma", Form.number(x), 0))
    first = x - steps
    rising = prod((to_fmpq(first) + step for step in range(steps)), start=fmpq(1))
    if first.denominator <= 2:
        return power(PI, 1 - first).scaled(rising)
    return Form.of(Special("gamma", Form.number(first), 0)).scaled(rising)


def _sine(turns: Fraction) -> Form:
    """sin(pi*turns)."""
    sign, turns = (-1 if floor(turns) % 2 else 1), turns % 1
    turns = min(turns, 1 - turns)
    quarters = {Fraction(1, 6): 1, Fraction(1, 4): 2, Fraction(1, 3): 3, HALF: 4}
    if turns in quarters:
        return power(Form.number(Fraction(quarters[turns], 4)), HALF).scaled(sign)
    return Form.of(Special("sin", PI.scaled(turns), 0)).scaled(sign) if turns else ZERO


def cleared(form: Form) -> tuple[Form, Form]:
    """A positive scale and a form with no denominator, of which this one is the product.

    Whole powers of sums are multiplied out, which shows zeros that the normal form hides.
    """
    scale: list[tuple[Atom, Exponent]] = []
    size = fmpq(1)
    while form.terms:
        number, common, rest = primitive(form)
        scale, size = [*scale, *common], size * number
        if (form := total(_expanded(each, c) for each, c in rest.terms.items())) == rest:
            break
    return assemble(scale, size), form


def _expanded(monomial: Monomial, coefficient: fmpq) -> Form:
    result = Form({monomial: coefficient})
    for atom, exponent in monomial:
        if isinstance(atom, Base) and 1 <= exponent <= _MOST_EXPANDED:
            whole = floor(exponent)
            result = result * assemble([(atom, -whole)]) * atom.form**whole
    return result


@remembered
def factors(form: Form) -> tuple[Form, tuple[tuple[Form, int], ...]]:
    """A form whose sign is evident, and factors with their multiplicities."""
    scale, rest = cleared(form)
    if rest.rational is not None:
        return scale * rest, ()
    found: list[tuple[Form, int]] = []
    for factor, times in _polynomial_factors(rest):
        first = factor.ordered[0][1]
        scale = scale.scaled(first**times)
        if factor.rational is None:
            found.append((factor.scaled(1 / first), times))
    return scale, tuple(found)


def cancelled(form: Form) -> Form:
    """The form in lowest terms. The normal form multiplies sums out, which hides common factors."""
    scale, found = factors(form)
    if len(scale.terms) != 1:
        return form
    [(monomial, number)], rest = scale.terms.items(), ONE
    below = {atom.form: atom for atom, e in monomial if isinstance(atom, Base) and e < 0}
    powers = list(monomial)
    for factor, times in found:
        if side := next((side for side in (1, -1) if factor.scaled(side) in below), 0):
            powers.append((below[factor.scaled(side)], times))
            number *= side**times
        else:
            rest *= factor**times
    return assemble(powers, number) * rest if len(powers) > len(monomial) else form


def _polynomial_factors(form: Form) -> list[tuple[Form, int]]:
    """Factor with each atom, and each root or exponential of one, as an unknown of its own."""
    if len(form.terms) > _MOST_FACTORED_TERMS:
        return [(form, 1)]
    rows = [
        (dict(part for each in monomial for part in _unknowns(*each)), c)
        for monomial, c in form.ordered
    ]
    unknowns = list(dict.fromkeys(unknown for row, _ in rows for unknown in row))
    ring = fmpq_mpoly_ctx.get(("x", len(unknowns)))
    polynomial = ring.from_dict({tuple(row.get(u, 0) for u in unknowns): c for row, c in rows})
    constant, irreducible = polynomial.factor()

    def term(degrees: tuple[int, ...], c: fmpq) -> Form:
        pairs = zip(unknowns, degrees, strict=True)
        return assemble([(atom, unit * int(n)) for (atom, unit), n in pairs], c)

    found = [(total(term(*each) for each in p.terms()), int(n)) for p, n in irreducible]
    return [(Form.number(constant), 1), *found]


def _unknowns(atom: Atom, exponent: Exponent) -> list[tuple[tuple[Atom, Exponent], int]]:
    if exponent > _MOST_EXPANDED or (isinstance(atom, Exp) and exponent.denominator > 1):
        return [((atom, exponent), 1)]
    whole, part = floor(exponent), exponent % 1
    return [((atom, 1), whole)] * bool(whole) + [((atom, part), 1)] * bool(part)
