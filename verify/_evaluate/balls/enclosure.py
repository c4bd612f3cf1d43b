"""Balls around the values of a form, at Arb's working precision.

An integral is enclosed by Arb's Gauss-Legendre method inside, and by a series at a singular end.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import inf, isqrt, prod
from typing import Any, TypeAlias, cast

from flint import acb, acb_poly, arb, ctx

from verify._evaluate.balls.arbs import NAN, is_wide, raised, rising, sign_of, whole_power
from verify._evaluate.balls.budget import STEPS_PER_TERM, remembered, spend
from verify._evaluate.balls.calculus import (
    differentiate,
    fresh,
    growth_factored,
    shifted,
    substitute,
)
from verify._evaluate.balls.forms import (
    EXPANDED_DEGREE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Form,
    Integral,
    Log,
    Monomial,
    Pi,
    Prime,
    Root,
    Special,
    Symbol,
    assemble,
    exponentials,
    to_fmpq,
    total,
)
from verify._evaluate.balls.functions import HALF, is_high
from verify._evaluate.balls.series import Germs
from verify._semantics.budget import Unsupported

_TAIL_ATTEMPTS = 6


class Box:
    """A ball for each symbol. `of` encloses a form at those of its points that are in the cell."""

    def __init__(self, balls: Mapping[Symbol, arb] | None = None) -> None:
        self.balls = balls or {}
        self._seen: dict[Atom, arb] = {}

    def at(self, symbol: Symbol, ball: arb) -> Box:
        return Box({**self.balls, symbol: ball})

    def of(self, form: Form) -> arb:
        spend(len(form.terms) * STEPS_PER_TERM)
        result = arb(0)
        for monomial, c in form.ordered:
            result += self._product(monomial) * c
        return result

    def _product(self, monomial: Monomial) -> arb:
        argument, others = exponentials(monomial)
        result = rising(arb.exp, self._exponent(argument)) if argument.terms else arb(1)
        for atom, exponent in others:
            if atom.positive:
                result *= raised(self._atom(atom), exponent)
            else:
                result *= whole_power(self._atom(atom), int(exponent))
        return result

    def _exponent(self, form: Form) -> arb:
        """With the square completed, or a narrow normal density would be enclosed uselessly."""
        if len(form.symbols) == 1:
            [x] = form.symbols
            if (found := form.coefficients(x)) and len(found) == 3:
                c, b, a = map(self.of, found)
                return a * whole_power(self.balls[x] + b / (2 * a), 2) + c - b * b / (4 * a)
        return self.of(form)

    def _atom(self, atom: Atom) -> arb:
        if not atom.symbols:
            return _constant(atom, ctx.prec)
        if atom not in self._seen:
            self._seen[atom] = self.afresh(atom)
        return self._seen[atom]

    def afresh(self, atom: Atom) -> arb:
        match atom:
            case Symbol():
                return self.balls[atom]
            case Pi():
                return arb.pi()
            case Prime(number):
                return arb(number)
            case Base(form):
                return self.of(form)
            case Log(argument):
                return rising(arb.log, self.of(argument))
            case Special("polygamma", argument):
                ball = self.of(argument)
                return arb(atom.enclosed(acb(ball)).real) if ball > 0 else NAN
            case Special(_, argument):
                value: arb = atom.enclosed(self.of(argument))
                return value
            case Integral():
                return quadrature(atom, self)
        assert isinstance(atom, Root)
        return self._root(atom)

    def _root(self, root: Root) -> arb:
        """Narrow the bracket by Newton's interval method, or by halves until that takes hold."""
        x, slope = root.dummy, differentiate(root.body, root.dummy)
        first, last = self.of(root.lower), self.of(root.upper)
        lower, upper = first.lower(), last.upper()
        for _ in range(ctx.prec + 40):
            width = upper - lower
            for share in (0.5, 0.25, 0.75):
                middle = (lower + (upper - lower) * share).mid()
                # The body is known to rise only between the ends.
                if not first < middle < last:
                    continue
                value = self.at(x, middle).of(root.body)
                rise = self.at(x, lower.union(upper)).of(slope)
                if side := sign_of(value):
                    lower, upper = (middle, upper) if side < 0 else (lower, middle)
                if rise > 0 and (step := middle - value / rise).is_finite():
                    lower, upper = lower.max(step.lower()), upper.min(step.upper())
                if side or rise > 0:
                    break
            if not upper - lower < width * 0.9:
                break
        return lower.union(upper)


@remembered
def _constant(atom: Atom, precision: int) -> arb:
    with ctx.workprec(precision):
        return Box().afresh(atom)


Analytic: TypeAlias = Callable[[acb], acb]
"""A function whose value is finite only on a ball where it is analytic, as Arb's method needs."""


def quadrature(atom: Integral, box: Box) -> arb:
    accuracy = (box.balls[symbol].rel_one_accuracy_bits() for symbol in atom.symbols)
    bits = min([ctx.prec - 4, *(max(each, 8) + 12 for each in accuracy)])
    x, body = atom.dummy, atom.body
    lower, upper = box.of(atom.lower), box.of(atom.upper)
    if not (lower.is_finite() and upper.is_finite()):
        return NAN
    whole = _Integrand(body, x, box, bits)
    from_lower = not atom.lower.symbols and whole.is_singular(lower)
    from_upper = not atom.upper.symbols and whole.is_singular(upper)
    if not (from_lower or from_upper):
        return whole.between(lower, upper)
    middle = ((lower + upper) / 2).mid() if from_lower == from_upper else None
    h = fresh([body])
    result = arb(0)
    for is_singular, end, side, length in (
        (from_lower, atom.lower, 1, (upper if middle is None else middle) - lower),
        (from_upper, atom.upper, -1, upper - (lower if middle is None else middle)),
    ):
        if is_singular:
            near = growth_factored(
                shifted(body, x, end, side, h), h, lambda c: sign_of(box.of(c)) or 0
            )
            result += _Integrand(near, h, box, bits).from_zero(length)
    return result


class _Integrand:
    def __init__(self, body: Form, x: Symbol, box: Box, bits: int) -> None:
        self.body, self.x, self.box, self.bits = body, x, box, bits
        self.function = _Continuation(x, box).form(body)
        self.tolerance = arb(2) ** -bits

    def is_singular(self, end: arb) -> bool:
        blur = arb(0, 1) * arb(2) ** -ctx.prec
        return not self.function(acb(end + blur, blur)).is_finite()

    def between(self, lower: arb, upper: arb) -> arb:
        function, a, b = self.function, lower.mid(), upper.mid()
        # A guess at the size, which only steers the effort. Arb raises it on finding a peak.
        samples = [function(acb(a + (b - a) * share)).abs_upper() for share in (0.1, 0.55, 0.9)]
        size = max((each for each in samples if each.is_finite()), default=arb(0))
        interruptions: list[BaseException] = []
        price = len(self.body.terms) * STEPS_PER_TERM

        def guarded(z: acb, _: bool) -> acb:
            # Arb can't unwind, so an interruption waits until it has run out of work.
            try:
                spend(price)
                return acb(0) if interruptions else function(z)
            except BaseException as interruption:
                interruptions.append(interruption)
                return acb(0)

        result: arb = acb.integral(
            guarded,
            a,
            b,
            rel_tol=self.tolerance,
            abs_tol=size * abs(b - a) * self.tolerance,
            eval_limit=self.bits * (self.bits + 100),
            depth_limit=40 * self.bits,
            use_heap=True,
        ).real
        if interruptions:
            raise interruptions[0]
        for end in (lower, upper):
            if not end.is_exact():
                result += self.box.at(self.x, end).of(self.body) * (end - end.mid())
        return result

    def from_zero(self, length: arb) -> arb:
        """The integral from a singular point at 0, with a tail that shrinks until it is sharp."""
        if not length.mid() > 0:
            return NAN
        terms = isqrt(2 * self.bits)
        octaves = self.bits // terms + 2
        cut = (length.mid().min(arb(1)) * arb(2) ** -octaves).mid()
        inner = self.between(cut, length)
        for _ in range(_TAIL_ATTEMPTS):
            try:
                germs = Germs(self.x, cut, terms, self.box)
                tail = germs.area(germs.of(self.body))
            except Unsupported:
                tail = NAN
            allowed = (abs(inner) + abs(tail)).mid() * self.tolerance * 16 + inner.rad() * 4
            if not inner.is_finite() or (tail.is_finite() and tail.rad() <= allowed):
                break
            closer = (cut * arb(2) ** -octaves).mid()
            whole = inner + tail
            inner, cut, octaves = inner + self.between(closer, cut), closer, 2 * octaves
        else:
            return whole
        return inner + tail


def _polynomial(coefficients: list[arb]) -> Analytic:
    """On a wide ball it is expanded about the middle, or a narrow peak would stay hidden."""
    polynomial: Any = acb_poly([acb(each) for each in coefficients])
    if len(coefficients) < 3 or any(map(is_wide, coefficients)):
        return cast(Analytic, polynomial)

    def value(z: acb) -> acb:
        is_narrow = z.rel_accuracy_bits() > ctx.prec // 2
        found: acb = polynomial(z) if is_narrow else polynomial(acb_poly([z.mid(), 1]))(z - z.mid())
        return found

    return value


def _off_the_cuts(z: acb, height: float) -> acb:
    """The ball, unless it may meet the imaginary axis beyond this height."""
    is_clear = height == inf or abs(z.imag) < height or abs(z.real) > 0
    return z if is_clear else acb(NAN, NAN)


class _Continuation:
    """Forms as functions of a complex x, on the principal branch, which is right for real x."""

    def __init__(self, x: Symbol, box: Box) -> None:
        self.x, self.box = x, box

    def form(self, form: Form) -> Analytic:
        if coefficients := form.coefficients(self.x):
            return _polynomial([self.box.of(each) for each in coefficients])
        if all(atom is self.x or self.x not in atom.symbols for atom in form.atoms):
            # A polynomial in 1/x, as an exponent is once a tail has been folded up.
            y = fresh([form, Form.of(self.x)])
            if self.x.above_zero and (
                coefficients := substitute(form, {self.x: assemble([(y, -1)])}).coefficients(y)
            ):
                inverted = _polynomial([self.box.of(each) for each in coefficients])
                return lambda z: inverted(1 / z)
        # Terms that differ only in a whole power of x share the rest, which is the dear part.
        polynomials: dict[Monomial, Form] = {}
        for monomial, c in form.collect(self.x).items():
            whole = [
                (a, e)
                for a, e in monomial
                if a is self.x and isinstance(e, int) and 0 < e <= EXPANDED_DEGREE
            ]
            rest = tuple(each for each in monomial if each not in whole)
            polynomials[rest] = polynomials.get(rest, ZERO) + c * assemble(whole)
        terms = [self.term(*each) for each in polynomials.items()]
        return terms[0] if len(terms) == 1 else lambda z: sum((f(z) for f in terms), acb(0))

    def term(self, monomial: Monomial, polynomial: Form) -> Analytic:
        argument, others = exponentials(monomial)
        high = [(a, e) for a, e in others if is_high(e) and isinstance(a, Symbol | Base)]
        high = high if len(high) > 1 else []
        factors = [self.power(*each) for each in others if each not in high]
        if high:
            factors.append(self.peak(high))
        if argument.terms:
            factors.append(self.exponential(argument))
        first = self.form(polynomial)

        def product(z: acb) -> acb:
            result = first(z)
            for factor in factors:
                result = result * factor(z)
            return result

        return product

    def peak(self, powers: Sequence[tuple[Atom, Exponent]]) -> Analytic:
        """A product of high powers, as in a narrow Beta density. Near its peak they offset each
        other, which only the mean value form of its logarithm shows on a wide ball."""
        factors = [self.power(*each) for each in powers]
        bases = [self.atom(atom) for atom, _ in powers]
        forms = [atom.form if isinstance(atom, Base) else Form.of(atom) for atom, _ in powers]
        rise = total(
            prod(forms[:k] + forms[k + 1 :], start=differentiate(forms[k], self.x)).scaled(exponent)
            for k, (_, exponent) in enumerate(powers)
        )
        top = self.form(rise)

        def value(z: acb) -> acb:
            values = [base(z) for base in bases]
            if z.rel_accuracy_bits() > ctx.prec // 2 or not all(each.real > 0 for each in values):
                return prod((factor(z) for factor in factors), start=acb(1))
            slope, middle = top(z) / prod(values, start=acb(1)), z.mid()
            return prod((factor(middle) for factor in factors), start=(slope * (z - middle)).exp())

        return value

    def exponential(self, argument: Form) -> Analytic:
        match [each for each in argument.atoms if each.symbols - {self.x}]:
            case [Symbol() as t] if is_wide(ball := self.box.balls[t]) and argument.coefficients(t):
                # The mean value form in a parameter, since exp magnifies any overestimate.
                middle, offset = self.box.at(t, ball.mid()), acb(ball - ball.mid())
                centre = _Continuation(self.x, middle).exponential(argument)
                slope = self.form(differentiate(argument, t))
                return lambda z: centre(z) * (slope(z) * offset).exp()
        inner = self.form(argument)
        return lambda z: inner(z).exp()

    def power(self, atom: Atom, exponent: Exponent) -> Analytic:
        base = self.atom(atom)
        if exponent == 1:
            return base
        if exponent == HALF:
            return lambda z: base(z).sqrt(analytic=True)
        power = acb(arb(to_fmpq(exponent)))
        if isinstance(exponent, int):
            return lambda z: base(z) ** power
        return lambda z: base(z).pow(power, analytic=True)

    def atom(self, atom: Atom) -> Analytic:
        match atom:
            case Symbol():
                return lambda z: z
            case Base(form):
                return self.form(form)
            case Log(argument):
                inner = self.form(argument)
                return lambda z: inner(z).log(analytic=True)
            case Special(_, argument):
                inner, height = self.form(argument), atom.record.branch_points
                return lambda z: atom.enclosed(_off_the_cuts(inner(z), height))
            case Integral() if atom.body.symbols <= {atom.dummy}:
                return self.nested(atom)
        raise Unsupported("an integrand depends on its variable through an equation or an integral")

    def nested(self, atom: Integral) -> Analytic:
        """An integral with moving ends: its value at a real point, and the mean value theorem."""
        body = _Continuation(atom.dummy, self.box).form(atom.body)
        ends = [self.form(end) for end in atom.moving_ends(self.x)]

        def value(z: acb) -> acb:
            centre = z.real.mid()
            result = acb(self.box.at(self.x, centre).of(Form.of(atom)))
            for end in ends:
                here, there = end(acb(centre)), end(z.union(acb(centre)))
                result += acb(arb(0, 1), arb(0, 1)) * abs(body(there) * (there - here))
            return result

        return value
