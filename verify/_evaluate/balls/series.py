"""Certified expansions of a form for 0 < h <= reach, in powers of h and of L = -log(h).

A germ maps (order, logs) to a ball. At each such h, the form is the sum of c * h^order * L^logs
for some numbers c in those balls, so a remainder is just a term whose ball is wide.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from math import floor
from operator import methodcaller
from typing import Any, Protocol, TypeAlias

from flint import arb

from verify._evaluate.balls.arbs import NAN, bounds, raised, sign_of, taylor
from verify._evaluate.balls.budget import STEPS_PER_TERM, spend
from verify._evaluate.balls.calculus import (
    Sign,
    differentiate,
    fresh,
    growth_factored,
    slope_steps,
    substitute,
    vanishes,
)
from verify._evaluate.balls.forms import (
    ZERO,
    Atom,
    Base,
    Exponent,
    Form,
    Integral,
    Log,
    Monomial,
    Special,
    Symbol,
    assemble,
    exponentials,
    to_fmpq,
    total,
)
from verify._evaluate.balls.functions import HALF, formula, power, special
from verify._semantics.budget import Unsupported

Size: TypeAlias = tuple[Exponent, Exponent]
Germ: TypeAlias = dict[Size, arb]

_CONSTANT: Size = (0, 0)
_MOST_DERIVATIVES = 24
_NO_EXPANSION = "no expansion was found at an end"
_UNIT = arb(0).union(arb(1))


def _largest(germ: Germ) -> Size:
    return min(germ, key=lambda size: (size[0], -size[1]), default=_CONSTANT)


def _moved(germ: Germ, order: Exponent, logs: Exponent = 0, factor: arb | int = 1) -> Germ:
    return {(a + order, k + logs): c * factor for (a, k), c in germ.items()}


def _with_powers_of(form: Form, atom: Atom, value: Form) -> Form:
    """The form with a value for the atom wherever that has a whole, positive exponent."""
    return total(
        assemble((p for p in monomial if p[0] is not atom), c) * value**times
        if isinstance(times := dict(monomial).get(atom), int) and times > 0
        else Form({monomial: c})
        for monomial, c in form.ordered
    )


class Enclosing(Protocol):
    """Balls for the symbols other than h, such as `enclosure.Box`."""

    def of(self, form: Form) -> arb: ...

    def at(self, symbol: Symbol, ball: arb) -> Enclosing: ...


class Germs:
    """Expansions to about `terms` terms. `reach` is exact and at most 1/4."""

    def __init__(
        self, h: Symbol, reach: arb, terms: int, box: Enclosing, sign: Sign | None = None
    ) -> None:
        self.h, self.reach, self.terms, self.box, self.sign = h, reach, terms, box, sign
        self._ranges: dict[Size, arb] = {_CONSTANT: arb(1)}
        self._atoms: dict[Atom, Germ] = {}
        self._patience = _MOST_DERIVATIVES

    def constant_sign(self, germ: Germ) -> int | None:
        """The sign on all of (0, reach], if the largest term outweighs the rest there."""
        order, logs = _largest(germ)
        return sign_of(self._range(_moved(germ, -order, -logs)))

    def area(self, germ: Germ) -> arb:
        """The integral from 0 to the reach."""
        result, depth = arb(0), -self.reach.log()
        for (order, logs), c in germ.items():
            rate = arb(to_fmpq(order + 1))
            if order > -1 and not logs:
                result += c * raised(self.reach, order + 1) / rate
            elif order > -1:
                whole = (rate * depth).gamma_upper(arb(to_fmpq(logs + 1)))
                result += c * whole / raised(rate, logs + 1)
            elif order == -1 and logs < -1:
                result -= c * raised(depth, logs + 1) / to_fmpq(logs + 1)
            else:
                return NAN
        return result

    def of(self, form: Form) -> Germ:
        """A germ whose largest term is, if possible, certainly not 0."""
        germ = self._termwise(form)
        order, logs = _largest(germ)
        if germ and not sign_of(germ[order, logs]):
            # Balls can't show that a leading term cancels. But a form that tends to 0 is ∫f'.
            scaled = form * assemble([(self.h, -order)])
            with suppress(Unsupported):
                if not logs and not self._algebraic_sign(self._limit(scaled)):
                    return _moved(self._change(scaled), order)
                if order > 0 and self.sign:
                    return self._change(form)
        return germ

    def _termwise(self, form: Form) -> Germ:
        form, box = self._near_limits(form)
        terms = growth_factored(form, self.h, self._algebraic_sign).collect(self.h)
        germ = self._sum(self._term(each, box.of(c)) for each, c in terms.items())
        if not all(c.is_finite() for c in germ.values()):
            raise Unsupported(_NO_EXPANSION)
        return germ

    def _change(self, form: Form) -> Germ:
        """The form less its limit at 0."""
        self._patience -= slope_steps(form)
        if self._patience < 0:
            raise Unsupported(_NO_EXPANSION)
        return self._antiderivative(self.of(differentiate(form, self.h)))

    def _limit(self, form: Form) -> Form:
        return substitute(form, {self.h: ZERO}, self._algebraic_sign)

    def _algebraic_sign(self, form: Form) -> int:
        if self.sign:
            return self.sign(form)
        found = 0 if vanishes(form) else form.evident_sign or sign_of(self.box.of(form))
        if found is None:
            raise Unsupported(_NO_EXPANSION)
        return found

    def _term(self, monomial: Monomial, coefficient: arb) -> Germ:
        argument, others = exponentials(monomial)
        germ = {_CONSTANT: coefficient}
        if argument.terms:
            germ = self._product(germ, self._exponential_of(argument))
        for atom, exponent in others:
            if atom is not self.h:
                germ = self._product(germ, self._power(self._atom(atom), exponent))
        return _moved(germ, dict(others).get(self.h, 0))

    def _atom(self, atom: Atom) -> Germ:
        if atom not in self._atoms:
            self._atoms[atom] = self._expand(atom)
        return self._atoms[atom]

    def _expand(self, atom: Atom) -> Germ:
        match atom:
            case Base(form):
                return self.of(form)
            case Log(argument):
                (order, logs), c, unit = self._factored(self.of(argument))
                if not logs:
                    first: Germ = {_CONSTANT: c.log(), (0, 1): arb(to_fmpq(-order))}
                    return self._sum([first, self._composed(methodcaller("log"), unit)])
            case Special(name, argument) if name != "polygamma":
                inner, bound = self._termwise(argument), atom.record.bound
                if bound is None or self._range(inner).is_finite():
                    return self._composed(atom.enclosed, inner)
                return {_CONSTANT: arb(0, 1) * self.box.of(formula(bound, atom))}
            case Integral() if len(atom.moving_ends(self.h)) == 1:
                change = self._change(Form.of(atom))
                limit = self._limit(Form.of(atom))
                return self._sum([{_CONSTANT: self.box.of(limit)}, change])
        return {_CONSTANT: self.box.at(self.h, _UNIT * self.reach).of(Form.of(atom))}

    def _near_limits(self, form: Form) -> tuple[Form, Enclosing]:
        """The form with each atom that has a tail written as its limit, which may then cancel, less
        the tail. A new symbol stands for the share that a tail is of its bound."""
        box = self.box
        for atom in form.atoms:
            if self.h not in atom.symbols:
                continue
            if isinstance(atom, Integral) and self._is_widening(atom):
                whole, tail = (
                    Form.of(Integral(atom.dummy, atom.body, ZERO, end))
                    for end in (atom.upper, atom.lower)
                )
                form = _with_powers_of(form, atom, whole - tail)
            elif isinstance(atom, Special) and (side := self._escape(atom)):
                record, size = atom.record, atom.argument.scaled(side)
                assert record.limits and record.tail
                if atom.name == "atan":
                    tail = special("atan", power(size, -1))
                else:
                    box = box.at(share := fresh([form]), _UNIT)
                    tail = Form.of(share) * formula(record.tail, Special(atom.name, size, 0))
                limit = formula(record.limits[side > 0], atom)
                form = _with_powers_of(form, atom, limit - tail.scaled(side))
        return form, box

    def _is_widening(self, atom: Integral) -> bool:
        """Whether only its lower end moves, and that falls to 0."""
        if atom.dummy.above_zero and self.h not in atom.body.symbols | atom.upper.symbols:
            with suppress(Unsupported):
                return self._limit(atom.lower) == ZERO
        return False

    def _escape(self, atom: Special) -> int | None:
        """The sign of the argument, if that is unbounded and the function rises to a limit."""
        if not (atom.record.increasing and atom.record.limits and atom.record.tail):
            return None
        inner = self._termwise(atom.argument)
        return None if self._range(inner).is_finite() else self.constant_sign(inner)

    def _factored(self, germ: Germ) -> tuple[Size, arb, Germ]:
        """A positive germ as its largest term times a germ that starts at 1."""
        order, logs = size = _largest(germ)
        if not germ or not germ[size] > 0:
            raise Unsupported(_NO_EXPANSION)
        unit = _moved(germ, -order, -logs, 1 / germ[size]) | {_CONSTANT: arb(1)}
        if not self._range(unit) > 0:
            raise Unsupported(_NO_EXPANSION)
        return size, germ[size], unit

    def _power(self, germ: Germ, exponent: Exponent) -> Germ:
        if isinstance(exponent, int) and exponent > 0:
            if exponent == 1:
                return germ
            half = self._power(germ, exponent // 2)
            square = self._product(half, half)
            return self._product(square, germ) if exponent % 2 else square
        (order, logs), c, unit = self._factored(germ)
        times = arb(to_fmpq(exponent))
        series = self._composed(lambda x: x**times, unit)
        return _moved(series, order * exponent, logs and logs * exponent, raised(c, exponent))

    def _exponential_of(self, argument: Form) -> Germ:
        """An exponential that is taken away in the argument may grow, as in a Gumbel tail.
        For g >= 0, exp(g) is at least g^2/2, which gives a bound."""
        try:
            return self._exponential(self._termwise(argument))
        except Unsupported:
            for monomial, c in argument.collect(self.h).items():
                g, others = exponentials(monomial)
                is_taken_away = not others and self._algebraic_sign(c) < 0
                if is_taken_away and self.constant_sign(self._termwise(g)) == 1:
                    larger = argument + c * ((g * g).scaled(HALF) - assemble(monomial))
                    return _moved(self._exponential_of(larger), 0, 0, _UNIT)
            raise

    def _exponential(self, germ: Germ) -> Germ:
        order, logs = _largest(germ)
        if order < 0 <= logs and self.constant_sign(germ) == -1:
            # The germ is below -c*h^order, and exp(-c*h^order)/h^terms rises up to the reach.
            depth = -self._range(_moved(germ, -order, -logs)).upper() * raised(self.reach, order)
            if depth * to_fmpq(-order) > self.terms:
                return {(self.terms, 0): _UNIT * (-depth).exp() / self.reach**self.terms}
        if order == 0 and logs > 1 and self.constant_sign(germ) == -1:
            # The germ is below -c*L^logs, so below -n*L for the n that it has at the reach.
            c = -self._range(_moved(germ, 0, -logs)).upper()
            return {(floor(bounds(c * raised(-self.reach.log(), logs - 1))[0]), 0): _UNIT}
        rest = {size: c for size, c in germ.items() if size != (0, 1)}
        series = self._composed(methodcaller("exp"), rest)
        if (0, 1) not in germ:
            return series
        # exp(c*L) is h^-c, which is at most a slightly lower rational power of h.
        below = Fraction(floor(bounds(-germ[0, 1])[0] * 1024), 1024)
        return _moved(series, below, 0, _UNIT)

    def _composed(self, function: Callable[[Any], Any], germ: Germ) -> Germ:
        """Taylor's theorem about the constant term, with Lagrange's remainder."""
        if not (everywhere := self._range(germ)).is_finite():
            raise Unsupported(_NO_EXPANSION)
        small = {size: c for size, c in germ.items() if size != _CONSTANT}
        count = self.terms if small else 0
        result = {_CONSTANT: taylor(function, everywhere, count + 1)[count]}
        for c in reversed(taylor(function, germ.get(_CONSTANT, arb(0)), count + 1)[:count]):
            result = self._sum([self._product(result, small), {_CONSTANT: c}])
        return result

    def _antiderivative(self, germ: Germ) -> Germ:
        """The integral from 0. Each term keeps one sign, so its ball may be taken outside."""
        parts: list[Germ] = []
        for (order, logs), c in germ.items():
            if order <= -1 or logs < 0 or logs.denominator > 1:
                raise Unsupported(_NO_EXPANSION)
            for left in range(int(logs), -1, -1):
                c = c / to_fmpq(order + 1)
                parts.append({(order + 1, left): c})
                c = c * left
        return self._sum(parts)

    def _product(self, left: Germ, right: Germ) -> Germ:
        return self._sum(_moved(left, *size, c) for size, c in right.items())

    def _sum(self, germs: Iterable[Germ]) -> Germ:
        """The sum, with its smallest terms taken into the last one that is kept."""
        result: Germ = {}
        for germ in germs:
            spend(len(germ) * STEPS_PER_TERM)
            for size, c in germ.items():
                result[size] = result[size] + c if size in result else c
        result = {size: c for size, c in result.items() if not c.is_zero()}
        if len(result) > self.terms + 1:
            cut = sorted(order for order, _ in result)[self.terms]
            for order, logs in [size for size in result if size[0] > cut]:
                small = result.pop((order, logs)) * self._size_range(order - cut, logs)
                result[cut, 0] = result.get((cut, 0), arb(0)) + small
        return result

    def _range(self, germ: Germ) -> arb:
        return sum((c * self._size_range(*size) for size, c in germ.items()), arb(0))

    def _size_range(self, order: Exponent, logs: Exponent) -> arb:
        """The values of h^order * L^logs."""
        if (order, logs) not in self._ranges:
            depth = -self.reach.log()
            if order < 0 or (order == 0 and logs > 0):
                top = NAN
            elif logs <= 0 or depth * to_fmpq(order) > to_fmpq(logs):
                top = raised(self.reach, order) * raised(depth, logs)
            else:
                top = raised(arb(to_fmpq(Fraction(logs) / order)) / arb(1).exp(), logs)
            self._ranges[order, logs] = _UNIT * top
        return self._ranges[order, logs]
