"""Tactics for means and integrals: which sums to find typical people for, and to compare."""

from dataclasses import dataclass, field
from itertools import combinations, permutations

from verify._core.build import HALF, ONE, ZERO, add, mul, neg, sub
from verify._core.terms import (
    Compare,
    Continuous,
    Derivative,
    If,
    Integral,
    Mean,
    Mul,
    Num,
    Rate,
    Term,
    Var,
)  # fmt: skip
from verify._core.tree import free, walk
from verify._prove.finder import linear
from verify._prove.finder.board import Board, Move, Sighting
from verify._prove.finder.linear import Weighted
from verify._prove.kernel import conditions, rules
from verify._prove.kernel.checker import Use
from verify._prove.kernel.phrases import (
    Average,
    Curve,
    Law,
    Measure,
    Sum,
    average,
    integrand_of,
    le,
    measure_of,
)  # fmt: skip
from verify._prove.kernel.shapes import shape


def is_average(term: Term) -> bool:
    return isinstance(term, Mean | Integral)


def cdf_point(term: Term) -> Term | None:
    """The x of a mean that is a distribution function at x."""
    match term:
        case Mean(law, positives, _, If(Compare("<=", _, x))):
            return x if shape(term) == shape(Law(law, positives).up_to(x)) else None
    return None


def _as_sum(pairs: Weighted) -> Sum:
    return Sum(tuple((a, integrand_of(m)) for a, m in pairs if isinstance(m, Mean | Integral)))


@dataclass(frozen=True)
class Person:
    point: Var
    measure: Measure
    h: Sum
    price: int


@dataclass
class Means:
    """`linked` says whether anything is known that relates two groups' laws, and `by_areas`
    whether that may be dominance of the second order."""

    board: Board
    linked: bool
    by_areas: bool
    atomless: list[Law] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    averages: list[Average] = field(default_factory=list)
    # By sum: the price at which its lowest point shows that some set has mass, and the price at
    # which it has to answer to such points.
    _shows: dict[tuple[Measure, Sum], int] = field(default_factory=dict)
    _answers: dict[tuple[Measure, Sum], int] = field(default_factory=dict)
    _paired: set[tuple[Var, Var, int]] = field(default_factory=set)
    _is_settled: bool = True

    def on_comparison(self, seen: Sighting, atom: Compare) -> None:
        """To contradict `left < right`, show that left - right is not negative, and so on."""
        relation = atom.relation
        for reading in linear.readings(sub(atom.left, atom.right), is_average):
            gap = linear.collected((a, self.board.known(m)) for a, m in reading)
            if relation in ("<", "<="):
                strict = (relation == "<") == seen.holds
                self._bound_below(gap if seen.holds else linear.negated(gap), seen.price, strict)
            else:
                for each in (gap, linear.negated(gap)):
                    self._bound_below(each, seen.price, (relation == "!=") == seen.holds)

    def _bound_below(self, gap: Weighted, price: int, strict: bool) -> None:
        groups: dict[Measure, Weighted] = {}
        for weight, part in gap:
            assert isinstance(part, Mean | Integral)
            groups.setdefault(measure_of(part), []).append((weight, part))
        if len(groups) > 1 and all(cdf_point(part) for _, part in gap):
            price += 2
        for measure, pairs in groups.items():
            alone = len(groups) == 1 or len(pairs) > 1
            self._lowest(measure, pairs, price + (not alone), strict)
        laws = [each for each in groups if isinstance(each, Law)]
        for high, low in permutations(laws, 2):
            self._across(high, low, groups, price, needs_strict=not strict)

    def _lowest(self, measure: Measure, pairs: Weighted, price: int, strict: bool | None) -> None:
        if not pairs:
            return
        plain, is_signed = linear.reduced(pairs)
        for each in [plain] if is_signed else [plain, linear.negated(plain)]:
            key = measure, _as_sum(each)
            self.board.offer(price, rules.typical, *key)
            if strict is not None:
                role = self._shows if strict else self._answers
                role[key], self._is_settled = min(price, role.get(key, price)), False
        by_factor: dict[Term, Weighted] = {}
        for weight, part in pairs:
            by_factor.setdefault(linear.split(weight)[1], []).append((weight, part))
        for group in by_factor.values() if len(by_factor) > 1 else ():
            self._lowest(measure, group, price + 1, strict)

    def _across(
        self, high: Law, low: Law, groups: dict[Measure, Weighted], price: int, needs_strict: bool
    ) -> None:
        """Carry one group's integrand over to the other, and compare what is left there."""
        if high.name == low.name and not high.positives:
            return
        if high.name != low.name:
            if not self.linked or high.positives != low.positives:
                return
            price += 2 * (high.name > low.name)
        options = (linear.negated(groups[high]), low), (groups[low], high)
        for extra, (carried, rest) in enumerate(options):
            plain, is_signed = linear.reduced(carried)
            self._compare(high, low, _as_sum(plain), price + extra, needs_strict)
            if not is_signed:
                opposite = _as_sum(linear.negated(plain))
                self._compare(high, low, opposite, price + extra + 1, needs_strict)
            moved = (
                (a, self.board.known(rest.mean(integrand_of(m))))
                for a, m in (*groups[high], *groups[low])
                if isinstance(m, Mean)
            )
            self._lowest(rest, linear.collected(moved), price + extra, not needs_strict)

    def _compare(self, high: Law, low: Law, h: Sum, price: int, needs_strict: bool) -> None:
        board = self.board
        if high.name == low.name:
            board.offer(price, rules.selection, high.name, h)
            return
        board.offer(price + self.by_areas, rules.dominance, high, low, h)
        if self.by_areas:
            board.offer(price, rules.second_order, high, low, h)
        arguments = (x for _, f in h.parts for x in shape(high.mean(f))[1])
        thresholds = [x for x in dict.fromkeys(arguments) if is_threshold(board, x)]
        for ends in combinations([board.scope.lo, *thresholds], 2) if needs_strict else ():
            middle = mul(HALF, add(*ends))
            dearer = self.by_areas + (len(thresholds) > 1 and ends[0] == board.scope.lo)
            board.offer(price + dearer, rules.strict_dominance, high, low, h, middle)
        if needs_strict:
            board.offer(price + 1 + bool(thresholds), rules.strict_dominance, high, low, h, HALF)

    def on_average(self, seen: Sighting, term: Average) -> None:
        board, measure = self.board, measure_of(term)
        family = board.families(term)
        price = seen.price + bool(family) + (not seen.wanted)
        for sign in (ONE, neg(ONE)):
            self._lowest(measure, [(sign, term)], price + 1, None)
        is_unsure = isinstance(term, Mean) and self._may_be_infinite(term, seen.price)
        if is_unsure or isinstance(term, Integral):
            board.offer(seen.price + (not is_unsure) * 2, rules.confined, term, ONE)
        for other in self.averages:
            if measure_of(other) != measure or len(family | board.families(other)) > 1:
                continue
            alike = shape(other)[0] == shape(term)[0]
            dearer = max(price, board.prices[other]) + (2 if alike else 3)
            for signs in ((1, -1), (-1, 1), *(() if alike else ((1, 1), (-1, -1)))):
                weights = (ONE if sign > 0 else neg(ONE) for sign in signs)
                pair = linear.collected(zip(weights, (term, other), strict=True))
                self._lowest(measure, pair, dearer + (signs[0] == signs[1]), None)
            for f, g in permutations([term, other]) if is_unsure else ():
                cheap = max(seen.price, board.prices[other]) + 1
                board.offer(cheap, rules.monotone, measure, integrand_of(f), integrand_of(g))
        if is_unsure:
            f = integrand_of(term)
            board.offer(seen.price + 1, rules.monotone, measure, f, f)
        if isinstance(term, Mean) and term.positives and seen.wanted:
            uses_everyone = any(measure_of(m) == Law(term.law, False) for m in self.averages)
            board.offer(
                price + 3 - 2 * uses_everyone, rules.positives, term.law, integrand_of(term)
            )
        if isinstance(term, Integral):
            self._on_integral(seen.price, term)
        if term not in self.averages:
            self.averages.append(term)

    def _may_be_infinite(self, mean: Mean, price: int) -> bool:
        scope = self.board.scope
        sure = conditions.bounded(scope, mean.body, {mean.variable})
        self.board.scan(sure, price + 1, holds=False)
        unknown_bound = any(isinstance(part, rules.Exists) for part in walk(sure))
        return sure == conditions.FALSE or unknown_bound

    def _on_integral(self, price: int, whole: Integral) -> None:
        """Split an integral of distribution functions into those that have a rule."""
        board, z = self.board, Var(whole.variable)
        board.offer(price + 1, rules.empty_integral, whole)
        for reading in linear.readings(whole.body, lambda part: cdf_point(part) == z):
            parts = []
            for weight, cdf in reading:
                assert isinstance(cdf, Mean)
                law = Law(cdf.law, cdf.positives)
                factors = weight.factors if isinstance(weight, Mul) else (weight,)
                fixed = mul(*(each for each in factors if z.name not in free(each)))
                match [each for each in factors if z.name in free(each)]:
                    case []:
                        board.offer(price, rules.area, law, whole.upper)
                        parts.append((fixed, Curve(z.name, law.up_to(z))))
                    case [Derivative(x, body, at) as slope] if at == z:
                        self._by_parts(price, law, Curve(x, body), whole.upper)
                        parts.append((fixed, Curve(z.name, mul(slope, law.up_to(z)))))
            pieces = [shape(average(measure_of(whole), curve)) for _, curve in parts]
            if parts and pieces != [shape(whole)]:
                board.offer(price, rules.linearity, whole, Sum(tuple(parts)))

    def _by_parts(self, price: int, law: Law, g: Curve, x: Term) -> None:
        (z,) = self.board.scope.bound("z", g, x)
        cut = Curve(z.name, If(le(z, x), g(z), ZERO))
        self.board.offer(price, rules.by_parts, law, g, x)
        self.board.offer(price, rules.linearity, law.mean(g), Sum(((ONE, cut),)))

    def on_continuous(self, seen: Sighting, whole: Continuous) -> None:
        x = Var(whole.variables[0])
        for reading in linear.readings(whole.body, lambda part: cdf_point(part) == x):
            weights = tuple((a, measure_of(m)) for a, m in reading if isinstance(m, Mean))
            self.atomless.extend(law for _, law in weights if isinstance(law, Law))
            if len(weights) > 1:
                self.board.offer(seen.price, rules.pooled_atoms, weights)

    def on_use(self, price: int, move: Move, use: Use) -> None:
        if not use.points or move.rule is rules.witness:
            return
        board, point = self.board, Var(use.points[0])
        role = board.scope.roles.get(point.name)
        if not isinstance(role, rules.Typical):
            return
        if isinstance(law := role.measure, Law):
            is_plain = board.scope.model.populations[law.name].rate == Var("l")
            if not is_plain or any(
                isinstance(part, Rate) for part in walk(board.facts[-1].statement)
            ):
                board.offer(price, rules.outcome_rate, law, point)
        if role.lowest:
            self.people.append(Person(point, role.measure, role.lowest, price))
            self._is_settled = False

    def offer_pairs(self) -> None:
        """Let each person who shows that a set has mass weigh on the sums that may feel it."""
        if self._is_settled:
            return
        self._is_settled = True
        for other in self.people:
            shows = self._shows.get((other.measure, other.h))
            if shows is not None:
                self._set_apart(other, max(shows, other.price))
            for lowest in self.people:
                answers = self._answers.get((lowest.measure, lowest.h))
                if lowest is other or not self.board.scope.is_typical(other.point, lowest.measure):
                    continue
                price = max(other.price, lowest.price, shows or 0, answers or 0)
                price += 2 * (shows is None) + 2 * (answers is None)
                if (lowest.point, other.point, price) not in self._paired:
                    self._paired.add((lowest.point, other.point, price))
                    if self.board.families(lowest.h) <= self.board.families(other.point):
                        self.board.offer(price, rules.balance, lowest.point, other.point)

    def _set_apart(self, person: Person, price: int) -> None:
        """With no atoms, a person has a twin, and neither sits at a threshold of their sum."""
        board, measure = self.board, person.measure
        laws = [
            law for law in self.atomless if isinstance(measure, Law) and law.name == measure.name
        ]
        if not laws or (person.point, person.point, price) in self._paired:
            return
        self._paired.add((person.point, person.point, price))
        first = next(p for p in self.people if (p.measure, p.h) == (measure, person.h))
        if first is person:
            # A side condition that a boundary has no mass is there only to be met this way.
            price += 0 if is_boundary(person.h) else 2
            board.offer(price, rules.typical, measure, person.h, (person.point,))
        arguments = (x for _, f in person.h.parts for x in shape(average(measure, f))[1])
        spots = [x for x in arguments if is_threshold(board, x)]
        for x in dict.fromkeys([*spots, first.point]):
            board.offer(price, rules.no_atom, laws[0], person.point, x)
        for x in (board.scope.hi, *board.anchors):
            board.offer(price + 2, rules.no_atom, laws[0], person.point, x)


def is_boundary(h: Sum) -> bool:
    match h.parts:
        case ((_, Curve(_, If(_, then, otherwise))),):
            return (then, otherwise) == (ZERO, ONE)
    return False


def is_threshold(board: Board, x: Term) -> bool:
    if isinstance(x, Num):
        return board.scope.model.span[0] < x.value < board.scope.model.span[1]
    return not free(x) or not free(x) <= set(board.scope.parameters)
