"""Tactics for means: which sums to bound, and which to carry from one law to another."""

from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, permutations

from verify._core.build import FALSE, HALF, ONE, add, div, mul, neg, sub
from verify._core.terms import Compare, Continuous, Exists, If, Integral, Mean, Num, Term, Var
from verify._core.tree import free, walk
from verify._prove.finder import integrals, linear
from verify._prove.finder.board import Board, Sighting
from verify._prove.finder.integrals import cdf_point
from verify._prove.finder.linear import Weighted
from verify._prove.finder.people import People, as_sum, has_inner_bound
from verify._prove.kernel import conditions, rules
from verify._prove.kernel.phrases import Average, Curve, Law, Measure, Sum, integrand_of, measure_of
from verify._prove.kernel.shapes import shape

_MOST_GAPS = 8


@dataclass
class Means:
    """`linked` says whether anything is known that relates two groups' laws, and `by_areas`
    whether that may be dominance of the second order."""

    board: Board
    people: People
    linked: bool
    by_areas: bool
    _averages: list[Average] = field(default_factory=list)
    _gaps: list[tuple[Weighted, bool]] = field(default_factory=list)

    def on_comparison(self, seen: Sighting, atom: Compare) -> None:
        """To contradict `left < right`, show that left - right is not negative, and so on."""
        is_order = atom.relation in ("<", "<=")
        strict = (atom.relation in ("<", "!=")) == seen.holds
        difference = sub(atom.left, atom.right)
        for reading in linear.readings(difference, lambda part: isinstance(part, Mean | Integral)):
            gap = self._collected(reading)
            ways = [gap] if seen.holds or not is_order else []
            ways += [linear.negated(gap)] if not seen.holds or not is_order else []
            for each in ways if gap else ():
                self._bound_below(each, seen.price, strict)
                if not seen.price and not self.board.families(atom):
                    self._chain(each, strict)

    def _collected(self, pairs: Weighted) -> Weighted:
        known = ((weight, self.board.known(part)) for weight, part in pairs)
        return sorted(linear.collected(known), key=lambda pair: self.board.serial(pair[1]))

    def _chain(self, gap: Weighted, strict: bool) -> None:
        """Two inequalities on one measure at two thresholds may be refuted by their sum."""

        def outline(pairs: Weighted) -> list[tuple[str, str]]:
            return sorted((repr(weight), shape(part)[0]) for weight, part in pairs)

        if len(self._gaps) < _MOST_GAPS:
            for other, was_strict in self._gaps:
                if outline(other) == outline(linear.negated(gap)):
                    total = self._collected([*gap, *other])
                    self.board.defer(1, partial(self._bound_below, total, 1, strict or was_strict))
            self._gaps.append((gap, strict))

    def _bound_below(self, gap: Weighted, price: int, strict: bool) -> None:
        groups: dict[Measure, Weighted] = {}
        for weight, part in gap:
            assert isinstance(part, Mean | Integral)
            groups.setdefault(measure_of(part), []).append((weight, part))
        if len(groups) > 1 and all(cdf_point(part) for _, part in gap):
            price += 3
        for measure, pairs in groups.items():
            is_worthwhile = len(groups) == 1 or len(pairs) > 1
            self.people.seek(measure, pairs, price + (not is_worthwhile), strict)
        for high, low in permutations([each for each in groups if isinstance(each, Law)], 2):
            if high.name == low.name:
                dearer = 1 if high.positives else None
            else:
                is_usable = self.linked and high.positives == low.positives
                dearer = 2 * (high.name > low.name) if is_usable else None
            if dearer is not None:
                across = partial(self._across, high, low, groups, price + dearer, strict)
                self.board.defer(price + dearer, across)

    def _across(
        self, high: Law, low: Law, groups: dict[Measure, Weighted], price: int, strict: bool
    ) -> None:
        """Carry one law's integrand over to the other, and compare what is left there."""
        options = (linear.negated(groups[high]), low), (groups[low], high)
        for dearer, (carried, rest) in enumerate(options, price):
            for extra, each in linear.signings(carried, self.board.sample):
                self._compare(high, low, as_sum(each), dearer + extra, needs_strict=not strict)
            both = (*groups[high], *groups[low])
            moved: Weighted = [
                (a, rest.mean(integrand_of(m))) for a, m in both if isinstance(m, Mean)
            ]
            self.people.seek(rest, self._collected(moved), dearer, strict)

    def _compare(self, high: Law, low: Law, h: Sum, price: int, *, needs_strict: bool) -> None:
        board, lo = self.board, self.board.scope.lo
        if high.name == low.name:
            board.offer(price, rules.selection, high.name, h)
            return
        if self.by_areas:
            board.offer(price, rules.second_order, high, low, h)
            price += 2
        board.offer(price, rules.dominance, high, low, h)
        if not needs_strict:
            return
        arguments = (x for _, f in h.parts for x in shape(high.mean(f))[1])
        thresholds = list(filter(board.is_threshold, dict.fromkeys(arguments)))
        for ends in combinations([lo, *thresholds, board.scope.hi], 2):
            outer = (ends[0] == lo) * (len(thresholds) > 1) + 2 * (ends[1] == board.scope.hi)
            middle = mul(HALF, add(*ends))
            board.offer(
                price + outer * bool(thresholds), rules.strict_dominance, high, low, h, middle
            )
        for x in thresholds:
            board.defer(price + 2, partial(self._just_below, x, price + 2, high, low, h))

    def _just_below(self, x: Term, price: int, high: Law, low: Law, h: Sum) -> None:
        """An integrand that is capped may fall only close to its threshold."""
        self.board.offer(price, rules.beside, x, False)
        self.board.upon(
            (rules.beside, (x, False)),
            lambda near: self.board.offer(price, rules.strict_dominance, high, low, h, near),
        )

    def on_average(self, seen: Sighting, term: Average) -> None:
        board, measure = self.board, measure_of(term)
        price = seen.price + bool(board.families(term)) + (not seen.wanted)
        is_constant = not free(term) and not any(map(board.is_threshold, shape(term)[1]))
        for sign in (ONE, neg(ONE)):
            self.people.seek(
                measure, [(sign, term)], seen.price if is_constant else price + 1, None
            )
        if isinstance(term, Integral):
            board.offer(seen.price + 2, rules.confined, term, ONE)
            integrals.take_apart(board, seen.price, term)
        else:
            self._on_mean(seen, term)
        if term not in self._averages:
            board.defer(price + 2, partial(self._pair_up, term, price, len(self._averages)))
            self._averages.append(term)

    def _on_mean(self, seen: Sighting, mean: Mean) -> None:
        board, law, f = self.board, Law(mean.law, mean.positives), integrand_of(mean)
        if seen.wanted and not board.families(mean):
            integrals.multiply_out(board, seen.price + 2, mean)
            if mean.positives:
                mixed = any(measure_of(each) == Law(mean.law, False) for each in self._averages)
                board.offer(seen.price + (2 if mixed else 4), rules.positives, mean.law, f)
        if seen.wanted:
            self._relate_to_distribution(seen.price, law, mean)
        sure = conditions.bounded(board.scope, mean.body, {mean.variable})
        board.scan(sure, seen.price + 1, holds=False)
        if sure == FALSE or any(isinstance(part, Exists) for part in walk(sure)):
            is_wild = has_inner_bound(mean)
            board.offer(seen.price + 3 * is_wild, rules.confined, mean, ONE)
            board.offer(seen.price + 1 + 2 * is_wild, rules.monotone, law, f, f)
            for other in self._averages:
                if measure_of(other) == law and len(board.families(mean, other)) <= 1:
                    price, g = max(seen.price, board.prices[other]), integrand_of(other)
                    board.offer(price + (not is_wild), rules.monotone, law, f, g)
                    board.offer(price + (not is_wild), rules.monotone, law, g, f)

    def _relate_to_distribution(self, price: int, law: Law, mean: Mean) -> None:
        """A tail is the rest of a distribution function, and the positives fix the base rate."""
        board, scope = self.board, self.board.scope
        match mean.body:
            case If(Compare("<", x, Var(person)), Num(), Num()) if person == mean.variable:
                if person not in free(x):
                    pair = self._collected([(ONE, mean), (ONE, law.up_to(x))])
                    for each in (pair, linear.negated(pair)):
                        self.people.seek(law, each, price, None)
        rate = Curve("l", scope.model.populations[law.name].rate)
        if self.linked and not law.positives and shape(mean) == shape(law.mean(rate)):
            board.offer(price + 1, rules.base_rate, law.name)
            h = Sum(((ONE, Curve("l", div(ONE, rate.body))),))
            for other in (name for name in scope.model.populations if name != law.name):
                high, low = Law(law.name, True), Law(other, True)
                self._compare(high, low, h, price + 1, needs_strict=True)

    def _pair_up(self, term: Average, price: int, earlier: int) -> None:
        """The difference of two means that no comparison brings together, and even their sum."""
        board, measure = self.board, measure_of(term)
        for other in self._averages[:earlier]:
            if measure_of(other) == measure and len(board.families(term, other)) <= 1:
                alike = shape(other)[0] == shape(term)[0]
                dearer = max(price, board.prices[other]) + (2 if alike else 3)
                for extra, weight in enumerate([neg(ONE)] if alike else [neg(ONE), ONE]):
                    pair = self._collected([(ONE, term), (weight, other)])
                    for each in (pair, linear.negated(pair)):
                        seek = partial(self.people.seek, measure, each, dearer + extra, None)
                        board.defer(dearer + extra, seek)

    def on_continuous(self, seen: Sighting, whole: Continuous) -> None:
        x = Var(whole.variables[0])
        for reading in linear.readings(whole.body, lambda part: cdf_point(part) == x):
            weights = tuple((a, Law(m.law, m.positives)) for a, m in reading if isinstance(m, Mean))
            self.people.atomless.extend(law for _, law in weights)
            if len(weights) > 1:
                self.board.offer(seen.price, rules.pooled_atoms, weights)
