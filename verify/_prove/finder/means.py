"""Tactics for means: which sums to bound, and which to carry from one law to another."""

from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, permutations

from verify._core.build import FALSE, HALF, ONE, ZERO, add, div, is_infinite, mul, neg, num, sub
from verify._core.terms import Call, Compare, Continuous, Exists, If, Integral, Mean, Num, Term, Var
from verify._core.tree import free, walk
from verify._prove.finder import integrals, linear
from verify._prove.finder.integrals import cdf_point
from verify._prove.finder.linear import Weighted
from verify._prove.finder.saturation import Saturation, Trigger
from verify._prove.finder.typical_points import TypicalPoints, as_sum, has_inner_bound
from verify._prove.kernel import rules, side_conditions
from verify._prove.kernel.notation import (
    Average,
    Curve,
    Law,
    Measure,
    Sum,
    integrand_of,
    measure_of,
)
from verify._prove.kernel.skeletons import skeleton

_MOST_GAPS = 8


def inside(start: Term, end: Term) -> Term:
    """A point between two others, which may be infinite."""
    if is_infinite(start):
        return ZERO if is_infinite(end) else sub(end, ONE)
    return add(start, ONE) if is_infinite(end) else mul(HALF, add(start, end))


@dataclass
class Means:
    """`linked` says whether anything is known that relates two groups' laws, and `by_areas`
    whether that may be dominance of the second order."""

    state: Saturation
    people: TypicalPoints
    linked: bool
    by_areas: bool
    _averages: list[Average] = field(default_factory=list)
    _gaps: list[tuple[Weighted, bool]] = field(default_factory=list)

    def on_comparison(self, trigger: Trigger, atom: Compare) -> None:
        """To contradict `left < right`, show that left - right is not negative, and so on."""
        is_order = atom.relation in ("<", "<=")
        strict = (atom.relation in ("<", "!=")) == trigger.holds
        difference = sub(atom.left, atom.right)
        for reading in linear.readings(difference, lambda part: isinstance(part, Mean | Integral)):
            gap = self._collected(reading)
            ways = [gap] if trigger.holds or not is_order else []
            ways += [linear.negated(gap)] if not trigger.holds or not is_order else []
            for each in ways if gap else ():
                self._bound_below(each, trigger.depth, strict)
                if not trigger.depth and not self.state.lineages(atom):
                    self._chain(each, strict)

    def _collected(self, pairs: Weighted) -> Weighted:
        known = ((weight, self.state.known(part)) for weight, part in pairs)
        return sorted(linear.collected(known), key=lambda pair: self.state.serial(pair[1]))

    def _chain(self, gap: Weighted, strict: bool) -> None:
        """Two inequalities on one measure at two thresholds may be refuted by their sum."""

        def outline(pairs: Weighted) -> list[tuple[str, str]]:
            return sorted((repr(weight), skeleton(part)[0]) for weight, part in pairs)

        if len(self._gaps) < _MOST_GAPS:
            for other, was_strict in self._gaps:
                if outline(other) == outline(linear.negated(gap)):
                    total = self._collected([*gap, *other])
                    self.state.defer(1, partial(self._bound_below, total, 1, strict or was_strict))
            self._gaps.append((gap, strict))

    def _bound_below(self, gap: Weighted, depth: int, strict: bool) -> None:
        groups: dict[Measure, Weighted] = {}
        for weight, part in gap:
            assert isinstance(part, Mean | Integral)
            groups.setdefault(measure_of(part), []).append((weight, part))
        if len(groups) > 1 and all(cdf_point(part) for _, part in gap):
            depth += 3
        for measure, pairs in groups.items():
            is_worthwhile = len(groups) == 1 or len(pairs) > 1
            self.people.seek(measure, pairs, depth + (not is_worthwhile), strict)
        for high, low in permutations([each for each in groups if isinstance(each, Law)], 2):
            if high.name == low.name:
                deeper = 1 if high.positives else None
            else:
                is_usable = self.linked and high.positives == low.positives
                deeper = 2 * (high.name > low.name) if is_usable else None
            if deeper is not None:
                across = partial(self._across, high, low, groups, depth + deeper, strict)
                self.state.defer(depth + deeper, across)

    def _across(
        self, high: Law, low: Law, groups: dict[Measure, Weighted], depth: int, strict: bool
    ) -> None:
        """Carry one law's integrand over to the other, and compare what is left there."""
        options = (linear.negated(groups[high]), low), (groups[low], high)
        for deeper, (carried, rest) in enumerate(options, depth):
            for extra, each in linear.signings(carried, self.state.sample):
                self._compare(high, low, as_sum(each), deeper + extra, needs_strict=not strict)
            both = (*groups[high], *groups[low])
            moved: Weighted = [
                (a, rest.mean(integrand_of(m))) for a, m in both if isinstance(m, Mean)
            ]
            self.people.seek(rest, self._collected(moved), deeper, strict)

    def _compare(self, high: Law, low: Law, h: Sum, depth: int, *, needs_strict: bool) -> None:
        state, lo = self.state, self.state.context.lo
        if high.name == low.name:
            state.offer(depth, rules.selection, high.name, h)
            return
        if self.by_areas:
            state.offer(depth, rules.second_order, high, low, h)
            depth += 2
        state.offer(depth, rules.dominance, high, low, h)
        if not needs_strict:
            return
        arguments = (x for _, f in h.parts for x in skeleton(high.mean(f))[1])
        thresholds = list(filter(state.is_threshold, dict.fromkeys(arguments)))
        for ends in combinations([lo, *thresholds, state.context.hi], 2):
            outer = (ends[0] == lo) * (len(thresholds) > 1) + 2 * (ends[1] == state.context.hi)
            middle = inside(*ends)
            state.offer(
                depth + outer * bool(thresholds), rules.strict_dominance, high, low, h, middle
            )
        for x in thresholds:
            state.defer(depth + 2, partial(self._just_below, x, depth + 2, high, low, h))

    def _just_below(self, x: Term, depth: int, high: Law, low: Law, h: Sum) -> None:
        """An integrand that is capped may fall only close to its threshold."""
        self.state.offer(depth, rules.beside, x, False)
        self.state.upon(
            (rules.beside, (x, False)),
            lambda near: self.state.offer(depth, rules.strict_dominance, high, low, h, near),
        )

    def on_average(self, trigger: Trigger, term: Average) -> None:
        state, measure = self.state, measure_of(term)
        depth = trigger.depth + bool(state.lineages(term)) + (not trigger.wanted)
        is_constant = not free(term) and not any(map(state.is_threshold, skeleton(term)[1]))
        for sign in (ONE, neg(ONE)):
            self.people.seek(
                measure, [(sign, term)], trigger.depth if is_constant else depth + 1, None
            )
        if isinstance(term, Integral):
            state.offer(trigger.depth + 2, rules.confined, term, ONE)
            integrals.take_apart(state, trigger.depth, term)
        else:
            self._on_mean(trigger, term)
        if term not in self._averages:
            state.defer(depth + 2, partial(self._pair_up, term, depth, len(self._averages)))
            self._averages.append(term)

    def _on_mean(self, trigger: Trigger, mean: Mean) -> None:
        state, law, f = self.state, Law(mean.law, mean.positives), integrand_of(mean)
        if trigger.wanted and not state.lineages(mean):
            integrals.multiply_out(state, trigger.depth + 2, mean)
            if mean.positives:
                mixed = any(measure_of(each) == Law(mean.law, False) for each in self._averages)
                state.offer(trigger.depth + (2 if mixed else 4), rules.positives, mean.law, f)
        if trigger.wanted:
            self._relate_to_distribution(trigger.depth, law, mean)
        person = side_conditions.Moving.over(state.context, mean.law, mean.variable)
        sure = side_conditions.bounded(state.context, mean.body, person)
        state.scan(sure, trigger.depth + 1, holds=False)
        if sure == FALSE or any(isinstance(part, Exists) for part in walk(sure)):
            is_wild = has_inner_bound(mean)
            state.offer(trigger.depth + 3 * is_wild, rules.confined, mean, ONE)
            state.offer(trigger.depth + 1 + 2 * is_wild, rules.monotone, law, f, f)
            for other in self._averages:
                if measure_of(other) == law and len(state.lineages(mean, other)) <= 1:
                    depth, g = max(trigger.depth, state.depths[other]), integrand_of(other)
                    state.offer(depth + (not is_wild), rules.monotone, law, f, g)
                    state.offer(depth + (not is_wild), rules.monotone, law, g, f)
                    if not state.context.model.span_of(law.name).is_bounded:
                        self._dominate(mean, other, depth + 1)
                        self._dominate(other, mean, depth + 1)

    def _dominate(self, mean: Average, by: Average, depth: int) -> None:
        """Far out, an integrand may be below a multiple of one whose mean is finite. Its values at
        0 and just below its thresholds suggest the multiple."""
        f, thresholds = integrand_of(mean), filter(self.state.is_threshold, skeleton(mean)[1])
        near = (Call("abs", f(sub(x, ONE))) for x in thresholds)
        most, weight = (mul(num(2), add(ONE, *x)) for x in ([Call("abs", f(ZERO))], near))
        self.state.offer(depth, rules.confined, mean, most, Sum(((weight, integrand_of(by)),)))

    def _relate_to_distribution(self, depth: int, law: Law, mean: Mean) -> None:
        """A tail is the rest of a distribution function, and the positives fix the base rate."""
        state, context = self.state, self.state.context
        match mean.body:
            case If(Compare("<", x, Var(person)), Num(), Num()) if person == mean.variable:
                if person not in free(x):
                    pair = self._collected([(ONE, mean), (ONE, law.up_to(x))])
                    for each in (pair, linear.negated(pair)):
                        self.people.seek(law, each, depth, None)
        rate = Curve("l", context.model.populations[law.name].rate)
        if self.linked and not law.positives and skeleton(mean) == skeleton(law.mean(rate)):
            state.offer(depth + 1, rules.base_rate, law.name)
            h = Sum(((ONE, Curve("l", div(ONE, rate.body))),))
            for other in (name for name in context.model.people if name != law.name):
                high, low = Law(law.name, True), Law(other, True)
                self._compare(high, low, h, depth + 1, needs_strict=True)

    def _pair_up(self, term: Average, depth: int, earlier: int) -> None:
        """The difference of two means that no comparison brings together, and even their sum."""
        state, measure = self.state, measure_of(term)
        for other in self._averages[:earlier]:
            if measure_of(other) == measure and len(state.lineages(term, other)) <= 1:
                alike = skeleton(other)[0] == skeleton(term)[0]
                deeper = max(depth, state.depths[other]) + (2 if alike else 3)
                for extra, weight in enumerate([neg(ONE)] if alike else [neg(ONE), ONE]):
                    pair = self._collected([(ONE, term), (weight, other)])
                    for each in (pair, linear.negated(pair)):
                        seek = partial(self.people.seek, measure, each, deeper + extra, None)
                        state.defer(deeper + extra, seek)

    def on_continuous(self, trigger: Trigger, whole: Continuous) -> None:
        x = Var(whole.variables[0])
        for reading in linear.readings(whole.body, lambda part: cdf_point(part) == x):
            weights = tuple((a, Law(m.law, m.positives)) for a, m in reading if isinstance(m, Mean))
            self.state.atomless.extend(law for _, law in weights)
            if len(weights) > 1:
                self.state.offer(trigger.depth, rules.pooled_atoms, weights)
