"""One-sided limits of forms, from their leading terms, exactly and with other symbols left free."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import inf, prod

from flint import arb, ctx

from verify._core import build
from verify._evaluate.balls.calculus import (
    Sign,
    Singular,
    differentiate,
    fresh,
    growth_factored,
    shifted,
    slope_steps,
    substitute,
)
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Form,
    Integral,
    Log,
    Monomial,
    Quantity,
    Special,
    Symbol,
    assemble,
    exponentials,
    total,
)
from verify._evaluate.balls.functions import exp, formula, log, power, reciprocal
from verify._semantics.budget import Unsupported

_MOST_STEPS = 24
_NO_LIMIT = "the limit at an end could not be found"
_WITHOUT_LEAD = (build.ZERO, build.OO, build.neg(build.OO), build.UNDEFINED)


@dataclass(frozen=True)
class Lead:
    """coefficient * h^order * L^logs * exp(exponent) as h falls to 0, where L = -log(h). The
    coefficient is not 0.

    The exponent is 0 or outgrows L. The `rank` is 1 if that makes the term smaller than every power
    of h, and -1 if larger.
    """

    coefficient: Form
    order: Form = ZERO
    logs: Exponent = 0
    rank: int = 0
    exponent: Form = ZERO


class Approach:
    """The symbol x on its way to an end (None for infinity), from above if side is 1."""

    def __init__(self, x: Symbol, end: Form | None, side: int, sign: Sign) -> None:
        self.x, self.end, self.side, self.sign = x, end, side, sign
        self.h = fresh([Form.of(x), end or ZERO])
        self._patience = _MOST_STEPS
        self._leads: dict[Atom, Lead] = {}

    def limit(self, form: Form) -> Quantity:
        if (value := self.plain(form)) is not None:
            return value
        # Terms that each tend to 0 need not be weighed against each other.
        terms = [c * assemble(each) for each, c in form.collect(self.x).items()]
        lead = self.lead(total(each for each in terms if not (terms[1:] and self._fades(each))))
        if lead is None or (growth := self._growth(lead)) < 0:
            return ZERO
        return inf * self.sign(lead.coefficient) if growth else lead.coefficient

    def _fades(self, term: Form) -> bool:
        with suppress(Unsupported):
            return (lead := self.lead(term)) is None or self._growth(lead) < 0
        return False

    def divergence(self, form: Form) -> int:
        """The sign of the form's integral up to this end if that is infinite, else 0."""
        if self.end and self.plain(form) is not None:
            return 0
        near, self._patience = self._near(form), _MOST_STEPS
        if self.end is None:
            near *= power(Form.of(self.h), -2)
        # Terms that are each integrable need not be weighed against each other.
        with suppress(Unsupported):
            if not any(self._divergence(self._majorant(each)) for each in near.collect(self.h)):
                return 0
        self._patience = _MOST_STEPS
        return self._divergence(near)

    def _majorant(self, monomial: Monomial) -> Form:
        """A term without the bounded factors that have no limit, such as sines."""
        return assemble(
            (atom, exponent)
            for atom, exponent in monomial
            if not (isinstance(atom, Special) and atom.record.bound and not atom.record.increasing)
            or self._at_zero(atom.argument) is not None
        )

    def _divergence(self, near: Form) -> int:
        if (lead := self._lead(near)) is None:
            return 0
        excess = lead.rank or self.sign(lead.order + ONE)
        return self.sign(lead.coefficient) if excess < 0 or (not excess and lead.logs >= -1) else 0

    def plain(self, form: Form) -> Form | None:
        """The limit, if the form is built from functions that are all continuous at the end."""
        if self.end is None or not all(self._recurs(a, form) for a in _integrals(form, self.x)):
            return self._at_zero(self._near(form))
        try:
            return substitute(form, {self.x: self.end}, self.sign)
        except Singular:
            return None

    def _recurs(self, atom: Integral, form: Form) -> bool:
        """Whether the form also holds the integral at an end that is a symbol, as f(x) - f(t) does.

        It is analytic there, then, as the whole form is.
        """
        match self.end and self.end.atoms:
            case (Symbol() as t,) if self.end == Form.of(t) and atom.symbols == {self.x}:
                return set(substitute(Form.of(atom), {self.x: Form.of(t)}).atoms) <= set(form.atoms)
        return False

    def lead(self, form: Form) -> Lead | None:
        """The leading term in the distance from the end, or None if the form is 0 throughout."""
        self._patience = _MOST_STEPS
        return self._lead(self._near(form))

    def _near(self, form: Form) -> Form:
        return shifted(form, self.x, self.end, self.side, self.h)

    def _at_zero(self, form: Form) -> Form | None:
        for atom in _integrals(form, self.h):
            if self.h in atom.body.symbols:
                _require_dominated(atom, self.h)
            elif self._diverges(atom):
                return None
        try:
            return substitute(form, {self.h: ZERO}, self.sign)
        except Singular:
            return None

    def _diverges(self, atom: Integral) -> bool:
        """Whether an end of the integral runs into a point where the body is not integrable."""
        inner = Approach(self.h, ZERO, 1, self.sign)
        return any(
            inner.divergence(substitute(atom.body, {atom.dummy: end}) * differentiate(end, self.h))
            for end in atom.moving_ends(self.h)
        )

    def _spend(self, steps: int) -> None:
        self._patience -= steps
        if self._patience < 0:
            raise Unsupported(_NO_LIMIT)

    def _growth(self, lead: Lead) -> int:
        """1 if the term tends to infinity, -1 if to 0, and 0 if to its coefficient."""
        return -lead.rank or -self.sign(lead.order) or (lead.logs > 0) - (lead.logs < 0)

    def _lead(self, form: Form) -> Lead | None:
        """Each power of log(h) is taken apart, since derivatives would never get rid of it."""
        logarithm = Log(Form.of(self.h))
        by_logs: dict[Exponent, list[Form]] = {}
        for monomial, c in growth_factored(form, self.h, self.sign).ordered:
            times = dict(monomial).get(logarithm, 0)
            rest = tuple(each for each in monomial if each[0] is not logarithm)
            by_logs.setdefault(times, []).append(Form({rest: -c if times % 2 else c}))
        leads = [
            replace(lead, logs=lead.logs + times)
            for times, terms in by_logs.items()
            if (lead := self._sum_lead(total(terms)))
        ]
        if not leads:
            return None
        if self.sign((largest := self._largest(leads)).coefficient):
            return largest
        return self._vanishing(form, largest)

    def _sum_lead(self, form: Form) -> Lead | None:
        terms = [(each, c) for each, c in form.collect(self.h).items() if self.sign(c)]
        if not terms:
            return None
        lead = self._largest([self._term_lead(*term) for term in terms])
        if self.sign(lead.coefficient):
            return lead
        if lead.logs or (order := lead.order.rational) is None:
            return self._vanishing(form, lead)
        rest = self._from_slope(form * assemble([(self.h, -order)]) * exp(-lead.exponent))
        return rest and self._product([rest, replace(lead, coefficient=ONE)])

    def _vanishing(self, form: Form, cancelled: Lead) -> Lead | None:
        """A form whose largest terms cancel tends to 0 if they stay finite."""
        if self._growth(cancelled) > 0:
            raise Unsupported(_NO_LIMIT)
        return self._from_slope(form)

    def _from_slope(self, form: Form) -> Lead | None:
        """L'Hôpital's rule, for a form that tends to 0 or to infinity."""
        self._spend(slope_steps(form))
        slope = self._lead(differentiate(form, self.h))
        if slope is None:
            return None
        if slope.rank:
            # The integral of exp(u) times slower factors is it divided by u'.
            rate = self._lead(differentiate(slope.exponent, self.h))
            assert rate is not None
            inverse = reciprocal(rate.coefficient, slope.rank)
            return self._product([slope, _raised(rate, -1, inverse)])
        order = slope.order + ONE
        if side := self.sign(order):
            return Lead(slope.coefficient * reciprocal(order, side), order, slope.logs)
        if slope.logs == -1:
            raise Unsupported(_NO_LIMIT)
        logs = slope.logs + 1
        return Lead(slope.coefficient.scaled(-1 / Fraction(logs)), ZERO, logs)

    def _largest(self, leads: list[Lead]) -> Lead:
        """The sum of the terms of the greatest size. Its coefficient may be 0."""

        def larger(first: Lead, second: Lead) -> Lead:
            if first.rank != second.rank:
                return first if first.rank < second.rank else second
            if first.exponent != second.exponent:
                ratio = self._exponential_lead(second.exponent - first.exponent)
                if ratio.rank:
                    return first if ratio.rank > 0 else second
                size, order = second.coefficient * ratio.coefficient, second.order + ratio.order
                second = replace(first, coefficient=size, order=order, logs=second.logs)
            if ahead := self.sign(second.order - first.order) or first.logs - second.logs:
                return first if ahead > 0 else second
            return replace(first, coefficient=first.coefficient + second.coefficient)

        best = min(lead.rank for lead in leads)
        return reduce(larger, [lead for lead in leads if lead.rank == best])

    def _term_lead(self, monomial: Monomial, coefficient: Form) -> Lead:
        argument, others = exponentials(monomial)
        factors = [Lead(coefficient), self._exponential_lead(argument)]
        for atom, exponent in others:
            if atom not in self._leads:
                self._leads[atom] = self._atom_lead(atom)
            c = (lead := self._leads[atom]).coefficient
            size = power(c, exponent) if atom.positive else c ** int(exponent)
            factors.append(_raised(lead, exponent, size))
        return self._product(factors)

    def _product(self, leads: list[Lead]) -> Lead:
        steep = [lead for lead in leads if lead.rank]
        exponent = total(lead.exponent for lead in steep)
        if len(ranks := {lead.rank for lead in steep}) > 1:
            joint = self._exponential_lead(exponent)
        else:
            joint = Lead(ONE, rank=sum(ranks), exponent=exponent)
        return replace(
            joint,
            coefficient=prod((lead.coefficient for lead in leads), start=joint.coefficient),
            order=total(lead.order for lead in (joint, *leads)),
            logs=sum(lead.logs for lead in leads),
        )

    def _exponential_lead(self, argument: Form) -> Lead:
        lead = self._lead(argument)
        if lead is None or (growth := self._growth(lead)) < 0:
            return Lead(ONE)
        if not growth:
            return Lead(exp(lead.coefficient))
        if lead.rank or self.sign(lead.order) or lead.logs > 1:
            return Lead(ONE, rank=-self.sign(lead.coefficient), exponent=argument)
        if lead.logs < 1:
            raise Unsupported(_NO_LIMIT)
        self._spend(1)
        rest = argument + lead.coefficient * log(Form.of(self.h))
        factor = self._exponential_lead(rest)
        return replace(factor, order=factor.order - lead.coefficient)

    def _atom_lead(self, atom: Atom) -> Lead:
        found: Lead | None = None
        match atom:
            case Symbol():
                return Lead(ONE, ONE)
            case Base(form):
                found = self._lead(form)
            case Log(argument):
                found = self._log_lead(argument)
            case Special(_, argument) if atom.record.limits and self._at_zero(argument) is None:
                if (inner := self._lead(argument)) and self._growth(inner) > 0:
                    end = atom.record.limits[self.sign(inner.coefficient) > 0]
                    if end not in _WITHOUT_LEAD:
                        found = Lead(formula(end, atom))
            case Integral() if len(atom.moving_ends(self.h)) == 1 and self._diverges(atom):
                found = self._from_slope(Form.of(atom))
            case _ if (limit := self._at_zero(Form.of(atom))) is not None:
                is_zero = not self.sign(limit)
                found = self._from_slope(Form.of(atom)) if is_zero else Lead(limit)
        if found is None:
            raise Unsupported(_NO_LIMIT)
        return found

    def _log_lead(self, argument: Form) -> Lead | None:
        inner = self._lead(argument)
        if inner is None or inner.rank:
            return inner and self._lead(inner.exponent)
        if self.sign(inner.order):
            return Lead(-inner.order, ZERO, 1)
        if inner.logs:
            return None
        if self.sign(inner.coefficient - ONE):
            return Lead(log(inner.coefficient))
        return self._lead(argument - ONE)


def _raised(lead: Lead, n: Exponent, coefficient: Form) -> Lead:
    """A power of a lead, given that of its coefficient."""
    rank = lead.rank if n > 0 else -lead.rank
    return Lead(coefficient, lead.order.scaled(n), lead.logs * n, rank, lead.exponent.scaled(n))


def _integrals(form: Form, x: Symbol) -> list[Integral]:
    """The integrals that depend on x, but for those in the body of another."""
    found: list[Integral] = []
    for atom in form.atoms:
        if x in atom.symbols:
            parts = (atom.lower, atom.upper) if isinstance(atom, Integral) else atom.parts
            found += [atom] if isinstance(atom, Integral) else []
            found += [each for part in parts for each in _integrals(part, x)]
    return found


def _require_dominated(atom: Integral, h: Symbol) -> None:
    """Raise unless dominated convergence shows that the integral tends to that of its body's limit
    as h falls to 0."""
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
