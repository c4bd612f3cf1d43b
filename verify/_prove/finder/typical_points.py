"""Typical people: whose existence to invoke, and which sums each of them should weigh on."""

from dataclasses import dataclass, field

from verify._core.build import ONE, ZERO, L, mul, neg, num
from verify._core.terms import Compare, If, Inf, Integral, Mean, Num, Statement, Sup, Term, Var
from verify._core.tree import free, walk
from verify._prove.finder import linear
from verify._prove.finder.linear import Weighted
from verify._prove.finder.saturation import Saturation, Trigger
from verify._prove.kernel import rules
from verify._prove.kernel.context import Typical
from verify._prove.kernel.notation import (
    Curve,
    Law,
    Measure,
    Sum,
    average,
    integrand_of,
    measure_of,
)
from verify._prove.kernel.skeletons import skeleton


def as_sum(pairs: Weighted) -> Sum:
    return Sum(tuple((a, integrand_of(m)) for a, m in pairs if isinstance(m, Mean | Integral)))


def extreme_share(atom: Statement) -> tuple[Mean, Term] | None:
    """For P(p) == 0 the share and 1, and for P(p) == 1 the share and -1."""
    match atom:
        case Compare("==" | "<=", Mean(body=If(_, Num(), Num())) as mean, level) if level == ZERO:
            return mean, ONE
        case Compare("==", Mean(body=If(_, Num(), Num())) as mean, level) if level == ONE:
            return mean, neg(ONE)
    return None


def has_inner_bound(term: Term) -> bool:
    """Whether each person has a sup or an inf of their own, which may be infinite."""
    if not isinstance(term, Mean):
        return False
    return any(isinstance(x, Sup | Inf) and term.variable in free(x) for x in walk(term.body))


@dataclass(frozen=True)
class Person:
    point: Var
    measure: Measure
    h: Sum
    depth: int


@dataclass
class TypicalPoints:
    """A sum whose mean is said to be strictly negative *shows* that some set has mass. One that is
    only said not to be positive has to *answer* to everyone who is shown to exist."""

    state: Saturation
    # The sums that take one value for almost everyone, and every typical point with its depth.
    _constant: list[tuple[Measure, Sum]] = field(default_factory=list)
    _others: list[tuple[Var, int]] = field(default_factory=list)
    _people: list[Person] = field(default_factory=list)
    _shows: dict[tuple[Measure, Sum], int] = field(default_factory=dict)
    _answers: dict[tuple[Measure, Sum], int] = field(default_factory=dict)
    _paired: set[tuple[Var, Var]] = field(default_factory=set)
    _set_apart_at: set[tuple[Var, int]] = field(default_factory=set)
    # The level at which pairs were last offered, unless there has been news since.
    _settled_at: int | None = None

    def seek(self, measure: Measure, pairs: Weighted, depth: int, strict: bool | None) -> None:
        """Ask for the lowest person of a sum, and of each part of it with a common weight."""
        if not pairs:
            return
        if any(has_inner_bound(part) for _, part in pairs):
            depth += 3
        factor = linear.split(pairs[0][0])[1]
        if len(pairs) > 1 and {linear.split(weight)[1] for weight, _ in pairs} == {factor} != {ONE}:
            terms = tuple(mul(num(linear.split(weight)[0]), part) for weight, part in pairs)
            self.state.offer(depth, rules.scaling, factor, terms)
        for extra, each in linear.signings(pairs, self.state.sample):
            key = measure, as_sum(each)
            self.state.offer(depth + extra, rules.typical, *key)
            if strict is not None:
                role = self._shows if strict else self._answers
                role[key] = min(depth + extra, role.get(key, depth + extra))
                self._settled_at = None
        by_factor: dict[Term, Weighted] = {}
        for weight, part in pairs:
            by_factor.setdefault(linear.split(weight)[1], []).append((weight, part))
        for group in by_factor.values() if len(by_factor) > 1 else ():
            self.seek(measure, group, depth + 1, strict)

    def on_point(self, point: Var, role: Typical, depth: int) -> None:
        context = self.state.context
        law = role.measure
        if isinstance(law, Law) and (
            context.has_table or context.model.populations[law.name].rate not in (L, ONE)
        ):
            self.state.offer(depth, rules.outcome_rate, law, point)
        if role.lowest:
            self._people.append(Person(point, role.measure, role.lowest, depth))
            self._settled_at = None
        self._others.append((point, depth))
        for key in self._constant:
            self._avoid(key, point, depth)

    def on_comparison(self, trigger: Trigger, atom: Compare) -> None:
        """A share of 0 or 1 says what holds of every typical point."""
        if (
            (share := extreme_share(atom))
            and trigger.holds
            and skeleton(atom) in self.state.assumed
        ):
            mean, sign = share
            self._constant.append(key := (measure_of(mean), as_sum([(sign, mean)])))
            for other in self._others:
                self._avoid(key, *other)

    def _avoid(self, key: tuple[Measure, Sum], point: Var, depth: int) -> None:
        state = self.state
        if state.context.is_typical(point, key[0], key[1]):
            state.offer(depth, rules.typical, *key)
            state.upon(
                (rules.typical, key),
                lambda lowest: state.offer(depth, rules.balance, lowest, point),
            )

    def offer_pairs(self, level: int) -> None:
        if self._settled_at == level:
            return
        self._settled_at = level
        state = self.state
        sums = [(each, self._answers.get((each.measure, each.h))) for each in self._people]
        for other in self._people:
            shows = self._shows.get((other.measure, other.h))
            if shows is not None:
                self._set_apart(other, max(shows, other.depth))
            for lowest, answers in sums:
                depth = max(other.depth, lowest.depth, shows or 0, answers or 0)
                depth += 2 * (shows is None) + 2 * (answers is None)
                if depth > level or lowest is other or (lowest.point, other.point) in self._paired:
                    continue
                self._paired.add((lowest.point, other.point))
                is_related = state.lineages(lowest.h) <= state.lineages(other.point)
                if is_related and state.context.is_typical(other.point, lowest.measure):
                    state.offer(depth, rules.balance, lowest.point, other.point)

    def _set_apart(self, person: Person, depth: int) -> None:
        """With no atoms, a person has a twin, and neither sits at a threshold of their sum."""
        state, measure = self.state, person.measure
        name = measure.name if isinstance(measure, Law) else None
        law = next((law for law in state.atomless if law.name == name), None)
        if law is None or (person.point, depth) in self._set_apart_at:
            return
        self._set_apart_at.add((person.point, depth))
        first = next(p for p in self._people if (p.measure, p.h) == (measure, person.h))
        if first is person:
            # A side condition that a boundary has no mass is there only to be met this way.
            depth += 0 if _is_boundary(person.h) else 2
            state.offer(depth, rules.typical, measure, person.h, (person.point,))
        arguments = (x for _, f in person.h.parts for x in skeleton(average(measure, f))[1])
        for x in dict.fromkeys([*filter(state.is_threshold, arguments), first.point]):
            state.offer(depth, rules.no_atom, law, person.point, x)
        for x in (state.context.hi, *state.anchors):
            state.offer(depth + 1, rules.no_atom, law, person.point, x)


def _is_boundary(h: Sum) -> bool:
    match h.parts:
        case ((_, Curve(_, If(_, then, otherwise))),):
            return (then, otherwise) == (ZERO, ONE)
    return False
