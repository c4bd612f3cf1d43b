"""Conjectures that compare two laws."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from verify._core.build import OO, ZERO, add, all_of, div, mul, neg
from verify._core.dependencies import VALUES, needs
from verify._core.terms import Compare, Forall, If, Integral, Mean, Statement, Term, Var
from verify._core.tree import free, walk
from verify._prove.finder.integrals import cdf_point
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.context import MisuseError
from verify._prove.kernel.notation import (
    Curve,
    Law,
    Length,
    Sum,
    both,
    forall,
    integrand_of,
    le,
    lt,
    measure_of,
)
from verify._prove.kernel.rules.orders import density, is_ahead, is_ahead_in_ratio, ratio_rises
from verify._prove.strategies.closed_forms import computed
from verify._prove.strategies.gaps import Gap, gaps
from verify._prove.strategies.sequents import Conjecture, Situation, closed_terms, using


def of_given_laws(situation: Situation) -> Iterator[Conjecture]:
    """Two families with parameters may be in order, by the ratio of their densities."""
    context = situation.context
    means = (each for each in walk(situation.goal) if isinstance(each, Mean))
    laws = dict.fromkeys(Law(x.law, x.positives) for x in means if x.law in context.model.people)
    for high, low in permutations(laws, 2):
        ahead = is_ahead(context, high, low)
        if high.name == low.name or needs(ahead, context.model, context.parameters) != {VALUES}:
            continue
        with suppress(MisuseError):
            f, g = density(context, high), density(context, low)
            if isinstance(f.body, If) or isinstance(g.body, If):
                raise MisuseError
            yield from _by_the_ratio(situation, high, low, f, g)
            continue
        yield computed(situation, ahead)


def _by_the_ratio(
    situation: Situation, high: Law, low: Law, f: Curve, g: Curve
) -> Iterator[Conjecture]:
    context, (x, z) = situation.context, situation.new("x z")
    inside = both(lt(context.lo, x), lt(x, context.hi))
    pairs = both(lt(context.lo, x), lt(x, z), lt(z, context.hi))
    positive = forall((x,), inside, all_of(both(lt(ZERO, h(x)), lt(h(x), OO)) for h in (f, g)))
    for below in (lt, le):
        rises = forall((x, z), pairs, below(div(f(x), g(x)), div(f(z), g(z))))
        crossed = ratio_rises(context, f, g, below)

        def opening(
            state: Saturation, rises: Statement = rises, crossed: Statement = crossed
        ) -> None:
            def at(*points: Var) -> None:
                state.offer(0, rules.instance, rises, points)
                for point in points:
                    state.offer(0, rules.instance, positive, (point,))

            state.upon((rules.witness, (crossed,)), at)

        lemmas = computed(situation, rises), computed(situation, positive)
        lemma = Conjecture(crossed, "clearing denominators", opening, lemmas, "alone")
        lower = forall((x,), inside, lt(high.up_to(x), low.up_to(x)))
        order = [is_ahead(context, high, low), is_ahead_in_ratio(context, high, low)]
        for each in (lower,) if below is lt else order:
            use = using(rules.density_ratio, high, low)
            yield Conjecture(
                each, "the ratio of the densities", use, (lemma,), "alone", each != order[1]
            )


def _slacks(situation: Situation) -> list[Term]:
    """What the distance between two distribution functions is compared with."""
    found: list[Term] = []
    for whole in (each for each in situation.known if isinstance(each, Forall)):
        laws = {each.law for each in walk(whole) if isinstance(each, Mean) and cdf_point(each)}
        if len(laws) == 2 and len(whole.variables) == 1 and isinstance(whole.body, Compare):
            sides = (whole.body.left, whole.body.right)
            terms = (part for side in sides for part in getattr(side, "terms", (side,)))
            found += (each for each in terms if whole.variables[0] not in free(each))
    return [each for each in dict.fromkeys(found) if each != ZERO]


def distances(situation: Situation) -> Iterator[Conjecture]:
    """A gap between one function's means under two laws, from the distance between the laws."""
    context = situation.context
    span = Length(context.lo, context.hi)
    areas = [
        x
        for x in situation.averages
        if measure_of(x) == span and any(cdf_point(m) for m in walk(x) if isinstance(m, Mean))
    ]
    slacks = _slacks(situation)
    for gap in gaps(situation, rewritten=False) if areas or slacks else ():
        parts = [(w, means[0]) for w, means in gap.parts or () if len(means) == 1]
        laws = list(dict.fromkeys(Law(m.law, m.positives) for _, m in parts if isinstance(m, Mean)))
        if len(laws) != 2:
            continue
        h = Sum(tuple((w, integrand_of(m)) for w, m in parts if measure_of(m) == laws[0]))
        fallen = Sum(tuple((neg(w), f) for w, f in h.parts))
        # The goal is that h's second mean passes its first by at most this.
        room = add(gap.ring.term(gap.polynomial), fallen.over(laws[0]), h.over(laws[1]))
        for slack in slacks:
            fall = _simplified(gap, div(room, slack))
            for high, low, f in ((laws[1], laws[0], h), (laws[0], laws[1], fallen)):
                statement = le(f.over(high), add(f.over(low), mul(slack, fall)))
                opening = using(rules.dominance, high, low, f, slack, fall)
                yield Conjecture(statement, "dominance up to a margin", opening)
        stated = (
            other
            for area in areas
            for each in situation.known
            if isinstance(each, Compare) and area in (each.left, each.right)
            for other in (each.left, each.right)
        )
        for area, size in ((a, s) for a in areas for s in dict.fromkeys([a, *stated])):
            slope = _simplified(gap, div(room, size))
            if not any(isinstance(each, Mean | Integral) for each in closed_terms(slope)):
                statement = le(h.over(laws[1]), add(h.over(laws[0]), mul(slope, area)))
                opening = using(rules.transport, *laws, h, slope, integrand_of(area))
                yield Conjecture(statement, "the area between the laws", opening, (), "fully")


def _simplified(gap: Gap, term: Term) -> Term:
    return gap.ring.term(gap.ring.of(term, {}))
