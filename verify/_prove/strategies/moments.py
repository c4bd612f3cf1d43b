"""Relations between means, from the moments of the cells into which their integrands divide people.

Each mean is a weighted sum of moments E(m if in the cell else 0), for monomials m. Whatever holds
pointwise on a cell, as a bound or a product of two bounds, holds of its moments, and so does the
Cauchy-Schwarz inequality. This is the Sherali-Adams relaxation, and it leaves the weights of a
proof, which may depend on the parameters, to the solver.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement, islice, permutations
from itertools import product as choices

from verify._core.build import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    choose,
    div,
    implies,
    is_infinite,
    mul,
    neg,
    negate,
    sub,
)
from verify._core.terms import Apply, Call, Compare, Cost, Div, Mean, Statement, Term, Var
from verify._core.tree import free, substitute, walk
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.context import MisuseError
from verify._prove.kernel.notation import (
    Average,
    Curve,
    Law,
    Measure,
    Sum,
    average,
    both,
    eq,
    integrand_of,
    le,
    lt,
    mass,
    measure_of,
)
from verify._prove.strategies import polynomials
from verify._prove.strategies.pointwise import TypicalPoint, atomless_law, thresholds
from verify._prove.strategies.polynomials import UNIT, Monomial, Polynomial, Ring, TooLargeError
from verify._prove.strategies.sequents import Conjecture, Situation, closed_terms

Piecewise = dict[Statement, Polynomial]
LINEAR, QUADRATIC, CENTRED = range(3)
"""The ranks of the conjectures, by their degree. The solver tries the linear ones alone first."""
_MOST_CELLS, _MOST_MONOMIALS, _MOST_BOUNDS = 12, 16, 10


def relations(situation: Situation, averages: Sequence[Average]) -> list[tuple[int, Conjecture]]:
    """Conjectures with their ranks."""
    groups: dict[Measure, list[Average]] = {}
    for each in averages:
        groups.setdefault(reweighted(situation, each, averages) or measure_of(each), []).append(
            each
        )
    found: list[tuple[int, Conjecture]] = []
    for measure, members in groups.items():
        with suppress(TooLargeError):
            found += list(_Moments(situation, measure, members).conjectures())
    return found


def reweighted(situation: Situation, mean: Average, among: Sequence[Average]) -> Law | None:
    """Everyone's law, if this is a mean over the positives that has to be compared with it."""
    if not isinstance(mean, Mean) or not mean.positives:
        return None
    everyone = Law(mean.law, False)
    with suppress(MisuseError):
        rules.positives(situation.context, mean.law, integrand_of(mean))
        return everyone if everyone in map(measure_of, among) else None
    return None


def rate_of(situation: Situation, law: Law) -> Curve:
    return Curve("l", situation.context.model.populations[law.name].rate)


def _negated(h: Sum) -> Sum:
    return Sum(tuple((neg(weight), curve) for weight, curve in h.parts))


@dataclass(frozen=True)
class _Bound:
    """A polynomial that is never negative on a cell."""

    polynomial: Polynomial
    strict: bool


class _Moments:
    def __init__(self, situation: Situation, measure: Measure, averages: Sequence[Average]) -> None:
        self.situation, self.measure = situation, measure
        (self.x,) = (x,) = situation.new("l" if isinstance(measure, Law) else "x")
        self.averages = list(averages)
        if isinstance(measure, Law) and any(measure_of(each) != measure for each in averages):
            self.averages.append(measure.mean(rate_of(situation, measure)))
        self.bodies = [self._body(each) for each in self.averages]
        self.ring = Ring(situation.context, lambda node: x.name in free(node))
        self.cuts = thresholds(x, self.bodies)
        shapes = (part for body in self.bodies for part in closed_terms(body))
        # A function's value at a threshold bounds it on either side, if it is monotone.
        self.levels = [
            (part, substitute(part, {x.name: cut}))
            for part in dict.fromkeys(shapes)
            for cut in self.cuts
            if isinstance(part, Apply | Cost) and x.name in free(part)
        ]
        terms = [*self.bodies, *(level for _, level in self.levels)]
        self.point = TypicalPoint(situation, measure, x, terms)

    def _body(self, average: Average) -> Term:
        body = integrand_of(average)(self.x)
        if isinstance(self.measure, Law) and measure_of(average) != self.measure:
            return mul(rate_of(self.situation, self.measure)(self.x), body)
        return body

    def conjectures(self) -> Iterator[tuple[int, Conjecture]]:
        divided = polynomials.in_each_cell(
            lambda cell: [self.ring.of(body, cell) for body in self.bodies],
            lambda cell: not self.point.entails(polynomials.condition(cell), FALSE),
        )
        cells = {polynomials.condition(c): forms for c, forms in islice(divided, _MOST_CELLS + 1)}
        wanted = {
            divisor: None
            for forms in cells.values()
            for form in forms
            for monomial in self.ring.grouped(form)
            for divisor in _divisors(monomial)
        } | {(): None}
        if len(cells) > _MOST_CELLS or len(wanted) > _MOST_MONOMIALS:
            raise TooLargeError
        for index, each in enumerate(self.averages):
            yield from self._expansion(each, {cell: x[index] for cell, x in cells.items()})
        if len(cells) > 1:
            h = self._sum(dict.fromkeys(cells, UNIT))
            total = eq(h.over(self.measure), mass(self.measure))
            yield LINEAR, self._pointwise(total, "the cases leave nobody out", h, _negated(h))
        pairs = self._comparable([*wanted], [*cells])
        for cell in cells:
            yield from self._on_cell(cell, [*wanted], pairs)
        yield from self._variances(cells, wanted.keys())

    def _variances(
        self, cells: dict[Statement, list[Polynomial]], wanted: Set[Monomial]
    ) -> Iterator[tuple[int, Conjecture]]:
        """No variance is negative, and no correlation is above 1."""

        def times(f: Piecewise, g: Piecewise) -> Sum | None:
            forms = {cell: polynomials.product(f[cell], g[cell]) for cell in cells}
            is_known = all(self.ring.grouped(each).keys() <= wanted for each in forms.values())
            return self._sum(forms) if is_known else None

        one = self._sum(dict.fromkeys(cells, UNIT))
        if len(cells) > 1:
            for index in range(len(self.averages)):
                f = {cell: forms[index] for cell, forms in cells.items()}
                if square := times(f, f):
                    yield QUADRATIC, self._cauchy_schwarz(self._sum(f), one, square)
        elif isinstance(self.measure, Law):
            parts = ({cell: {each: Fraction(1)} for cell in cells} for each in wanted if each)
            for f, g in combinations(parts, 2):
                sums = [
                    self._centred(product, self._sum(a), self._sum(b))
                    for a, b in ((f, g), (f, f), (g, g))
                    if (product := times(a, b))
                ]
                if len(sums) == 3:
                    yield CENTRED, self._cauchy_schwarz(*sums)

    def _centred(self, product: Sum, f: Sum, g: Sum) -> Sum:
        """(f - E f)·(g - E g)"""
        a, b = f.over(self.measure), g.over(self.measure)
        cross = ((neg(mul(m, w)), curve) for m, h in ((a, g), (b, f)) for w, curve in h.parts)
        return Sum((*product.parts, *cross, (mul(a, b), Curve(self.x.name, ONE))))

    def _cauchy_schwarz(self, *sums: Sum) -> Conjecture:
        middle, first, second = (each.over(self.measure) for each in sums)
        squared = le(mul(middle, middle), mul(first, second))

        def opening(state: Saturation) -> None:
            self._make(state, rules.cauchy_schwarz, self.measure, *sums)

        statement = both(le(ZERO, first), le(ZERO, second), squared)
        return Conjecture(statement, "Cauchy-Schwarz", opening)

    def _sum(self, forms: Piecewise) -> Sum:
        ring = self.ring
        return Sum(
            tuple(
                (ring.term(weight), Curve(self.x.name, choose(cell, self._term(monomial), ZERO)))
                for cell, form in forms.items()
                for monomial, weight in ring.grouped(form).items()
            )
        )

    def _term(self, monomial: Monomial) -> Term:
        return self.ring.term({monomial: Fraction(1)})

    def _expansion(self, average: Average, forms: Piecewise) -> Iterator[tuple[int, Conjecture]]:
        measure, h = self.measure, self._sum(forms)
        whole, value = average, h.over(measure)
        if is_reweighted := isinstance(measure, Law) and measure_of(average) != measure:
            assert isinstance(measure, Law)
            whole = measure.mean(Curve(self.x.name, self._body(average)))
            value = div(value, measure.mean(rate_of(self.situation, measure)))

        def opening(state: Saturation) -> None:
            self._make(state, rules.linearity, whole, h)
            if is_reweighted and isinstance(average, Mean):
                state.offer(0, rules.positives, average.law, integrand_of(average))
                rate = rate_of(self.situation, Law(average.law, False))
                state.offer(0, rules.typical, measure, Sum(((ONE, rate),)))

        yield LINEAR, Conjecture(eq(average, value), "linearity", opening)

    def _make(self, state: Saturation, rule: rules.Rule, *arguments: object) -> None:
        """Use a rule that chooses a typical point. With no atoms, that is at no threshold."""

        def apart(point: Var) -> None:
            for cut in self.cuts:
                state.offer(0, rules.no_atom, law, point, cut)

        state.offer(0, rule, *arguments)
        if law := atomless_law(self.situation, self.measure):
            state.upon((rule, arguments), apart)

    def _pointwise(self, statement: Statement, method: str, *sums: Sum) -> Conjecture:
        """One that follows from the lowest point of each sum. The first answers to the others."""
        lowest, *others = ((rules.typical, (self.measure, h)) for h in sums)

        def opening(state: Saturation) -> None:
            def compare(point: Var) -> None:
                for other in others:
                    state.upon(other, partial(state.offer, 0, rules.balance, point))

            for h in sums:
                self._make(state, rules.typical, self.measure, h)
            state.upon(lowest, compare)
            for _, f in sums[0].parts if self.cuts else ():
                if any(isinstance(each, Div) for each in walk(f.body)):
                    most = add(*(Call("abs", f(cut)) for cut in self.cuts))
                    state.offer(0, rules.confined, average(self.measure, f), most)

        return Conjecture(statement, method, opening)

    def _comparable(
        self, wanted: Sequence[Monomial], cells: Sequence[Statement]
    ) -> list[tuple[Term, Term]]:
        """Pairs of terms that may be in order on a cell."""
        ring, context = self.ring, self.situation.context
        stated = (x for each in (*cells, *self.point.facts) for x in walk(each))
        pairs = [
            (each.left, each.right)
            for each in dict.fromkeys(stated)
            if isinstance(each, Compare)
            and not any(map(is_infinite, (each.left, each.right)))
            and self.x.name in free(each)
            and free(each) <= {self.x.name, *self.situation.variables}
        ]
        for monomial in (each for each in wanted if len(each) == 1 and abs(each[0][1]) == 1):
            atom = self._term(monomial)
            ends = (context.lo, context.hi) if atom == self.x else (ZERO, ONE)
            pairs += [(end, atom) for end in ends if not is_infinite(end)]
        return [*pairs, *((part, level) for part, level in self.levels if part in ring.atoms)]

    def _bounds(
        self, cell: Statement, wanted: Sequence[Monomial], pairs: Sequence[tuple[Term, Term]]
    ) -> Iterator[_Bound]:
        seen: list[Polynomial] = []

        def is_possible(ways: polynomials.Cell) -> bool:
            return not self.point.entails(cell, negate(polynomials.condition(ways)))

        for first, second in pairs:
            reading = partial(self.ring.of, sub(second, first))
            (ways, form), *_ = *islice(polynomials.in_each_cell(reading, is_possible), 1), ({}, {})
            groups = self.ring.grouped(form)
            if ways or not any(groups) or not set(groups) <= set(wanted):
                continue
            scale = form[max(form)]
            if (scaled := {each: number / scale for each, number in form.items()}) in seen:
                continue
            seen.append(scaled)
            for low, high, sign in ((first, second, 1), (second, first, -1)):
                if self.point.entails(cell, le(low, high)):
                    strict = self.point.entails(cell, lt(low, high))
                    yield _Bound(polynomials.plus({}, form, sign), strict)

    def _on_cell(
        self, cell: Statement, wanted: Sequence[Monomial], pairs: Sequence[tuple[Term, Term]]
    ) -> Iterator[tuple[int, Conjecture]]:
        measure, unit = self.measure, _Bound(UNIT, strict=True)
        bounds = [unit, *islice(self._bounds(cell, wanted, pairs), _MOST_BOUNDS)]

        def lifted(form: Polynomial) -> tuple[Sum, Term]:
            return (h := self._sum({cell: form})), h.over(measure)

        reciprocals = [
            each.polynomial
            for each in bounds
            if len(each.polynomial) == 1 and any(n < 0 for _, n in max(each.polynomial))
        ]
        for one, other in combinations_with_replacement(bounds, 2):
            form = polynomials.product(one.polynomial, other.polynomial)
            for lowered in (polynomials.product(form, each) for each in reciprocals):
                if one is not unit and set(self.ring.grouped(lowered)) <= set(wanted):
                    h, mean = lifted(lowered)
                    yield QUADRATIC, self._pointwise(le(ZERO, mean), "a pointwise inequality", h)
            if not set(self.ring.grouped(form)) <= set(wanted):
                continue
            rank, (h, mean) = LINEAR if one is unit else QUADRATIC, lifted(form)
            yield rank, self._pointwise(le(ZERO, mean), "a pointwise inequality", h)
            for strict, rest in ((one, other), (other, one)):
                if strict.strict and strict is not unit:
                    g, part = lifted(rest.polynomial)
                    positive = implies(lt(ZERO, part), lt(ZERO, mean))
                    yield rank, self._pointwise(positive, "a strict inequality", h, _negated(g))
        everyone, share = lifted(UNIT)
        moments = {monomial: lifted({monomial: Fraction(1)}) for monomial in wanted}
        for h, mean in (moments[each] for each in wanted if each):
            null = implies(le(share, ZERO), eq(mean, ZERO))
            yield LINEAR, self._pointwise(null, "a case with no mass", everyone, h, _negated(h))
        for first, second in permutations(self.cuts, 2):
            order = lt(first, second)
            if self.point.entails(cell, order) and not self.point.entails(TRUE, order):
                between = implies(lt(ZERO, share), order)
                yield LINEAR, self._pointwise(between, "a case with mass", _negated(everyone))
        signed = [
            each
            for each in wanted
            if all(n % 2 == 0 for _, n in each)
            or self.point.entails(cell, le(ZERO, self._term(each)))
        ]
        for (a, b), m in choices(combinations(signed, 2), wanted):
            if polynomials.times(m, m) == polynomials.times(a, b):
                yield QUADRATIC, self._cauchy_schwarz(*(moments[x][0] for x in (m, a, b)))
        for a, b in combinations((each for each in wanted if each), 2):
            difference = {a: Fraction(1), b: Fraction(-1)}
            square = polynomials.product(difference, difference)
            if square.keys() <= set(wanted):
                h, mean = lifted(square)
                yield QUADRATIC, self._pointwise(le(ZERO, mean), "a pointwise inequality", h)


def _divisors(monomial: Monomial) -> Iterator[Monomial]:
    powers = ([(atom, k) for k in (range(n + 1) if n > 0 else range(n, 1))] for atom, n in monomial)
    return (tuple(pair for pair in each if pair[1]) for each in choices(*powers))
