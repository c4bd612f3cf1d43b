"""Balls around the values of a form, at Arb's working precision."""

from __future__ import annotations

from collections.abc import Mapping

from flint import acb, arb, ctx

from verify._evaluate.balls.arbs import NAN, raised, rising, sign_of, whole_power
from verify._evaluate.balls.budget import STEPS_PER_TERM, remembered, spend
from verify._evaluate.balls.calculus import differentiate
from verify._evaluate.balls.forms import (
    Atom,
    Base,
    Form,
    Integral,
    Log,
    Monomial,
    Pi,
    Prime,
    Root,
    Special,
    Symbol,
    exponentials,
)
from verify._evaluate.balls.quadrature import quadrature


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
