"""Conjectures from a goal's degree in means: pointwise bounds, two people and Cauchy-Schwarz."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, permutations

from verify._core.build import HALF, ONE, ZERO, div, implies, mul, neg, num
from verify._core.terms import (
    Compare,
    Forall,
    If,
    Mean,
    Mul,
    Pow,
    Term,
)
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.notation import (
    Average,
    Curve,
    Law,
    Products,
    Sum,
    both,
    integrand_of,
    le,
    lt,
    measure_of,
)
from verify._prove.strategies import polynomials
from verify._prove.strategies.gaps import Gap, gaps, has_average, linear_sum, measures_of
from verify._prove.strategies.pointwise import lies
from verify._prove.strategies.polynomials import Ring, TooLargeError
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    at_its_point,
    using,
)


def pointwise(situation: Situation) -> Iterator[Conjecture]:
    """A goal that is linear in the means of one measure may hold of each point."""
    for gap in gaps(situation):
        parts = gap.parts
        if not parts or any(means[1:] for _, means in parts) or len(measures_of(parts)) != 1:
            continue
        (measure,), (x,) = measures_of(parts), situation.new("l")
        h = linear_sum(parts, measure)
        assert isinstance(situation.goal, Compare)
        sign = lt if situation.goal.relation == "<" else le
        everyone = Forall((x.name,), lies(situation, measure, x), sign(ZERO, h(x)))

        opening = partial(at_its_point, (rules.typical, (measure, h)), everyone)
        lemma = Conjecture(everyone, "a pointwise inequality")
        yield Conjecture(sign(ZERO, h.over(measure)), "averaging", opening, (lemma,))


def same_people(situation: Situation) -> Iterator[Conjecture]:
    """Two means that differ only in a test are equal if the same people pass both tests."""
    (x,) = situation.new("l")
    match goal := situation.goal:
        case Compare("==", Mean() as left, Mean() as right):
            f, g, law = integrand_of(left)(x), integrand_of(right)(x), measure_of(left)
        case _:
            return
    if law != measure_of(right) or not (isinstance(f, If) and isinstance(g, If)):
        return
    if (f.then, f.otherwise) == (g.then, g.otherwise):
        use = rules.linearity, (left, Sum(((ONE, integrand_of(right)),)))
        ways = [
            Forall((x.name,), lies(situation, law, x), implies(*tests))
            for tests in permutations((f.test, g.test))
        ]

        def opening(state: Saturation) -> None:
            for each in ways:
                at_its_point(use, each, state)

        lemmas = tuple(Conjecture(each, "a pointwise identity") for each in ways)
        yield Conjecture(goal, "averaging", opening, lemmas)


def two_people(situation: Situation) -> Iterator[Conjecture]:
    """A goal that is quadratic in means is one mean over two independent people."""
    for gap in gaps(situation):
        parts = gap.parts
        if not parts or max(len(means) for _, means in parts) > 2:
            continue
        laws = [each for each in measures_of(parts) if isinstance(each, Law)]
        statement = le(ZERO, gap.ring.term(gap.polynomial))
        if laws != measures_of(parts) or len(laws) > 2:
            continue
        if len(laws) == 1 and any(means[1:] for _, means in parts):
            pairs = [_factors(weight, means, laws[0], None) for weight, means in parts]
            halves = (each for w, f, g in pairs for each in ((w, f, g), (w, g, f)))
            h = Products(tuple((mul(HALF, w), f, g) for w, f, g in halves))
            opening = using(rules.independent, laws[0], laws[0], h)
            yield Conjecture(statement, "two independent people", opening)
        elif all(len({*map(measure_of, means)}) == len(means) for _, means in parts):
            for high, low in permutations(laws, 2):
                h = Products(tuple(_factors(weight, means, high, low) for weight, means in parts))
                if _is_ratio_order_known(situation, high, low):
                    opening = using(rules.likelihood_ratio, high, low, h)
                    yield Conjecture(statement, "the likelihood-ratio order", opening)


def _is_ratio_order_known(situation: Situation, high: Law, low: Law) -> bool:
    stated = (each for each in situation.known if isinstance(each, Forall))
    return high.name != low.name and any(
        len(each.variables) == 3 and has_average(each) for each in stated
    )


def _factors(
    weight: Term, means: Sequence[Average], first: Law, second: Law | None
) -> tuple[Term, Curve, Curve]:
    one = Curve("l", ONE)
    curves = [*map(integrand_of, means), one, one][:2]
    is_swapped = bool(means) and second is not None and measure_of(means[0]) != first
    return weight, curves[is_swapped], curves[not is_swapped]


def cauchy_schwarz(situation: Situation) -> Iterator[Conjecture]:
    """For the square or the root in a goal, and for covariances."""
    if not isinstance(goal := situation.goal, Compare):
        return
    for m, a, b in _triples(situation, goal):
        sides = [_as_mean(situation, each) for each in (m, a, b)]
        known = [each for each in sides if each is not None]
        if (
            len(known) == 3
            and len(measures := measures_of([x for each in known for x in each])) == 1
        ):
            sums = [linear_sum(each, measures[0]) for each in known]
            middle, first, second = (each.over(measures[0]) for each in sums)
            statement = both(
                le(ZERO, first), le(ZERO, second), le(mul(middle, middle), mul(first, second))
            )
            opening = using(rules.cauchy_schwarz, measures[0], *sums)
            yield Conjecture(statement, "Cauchy-Schwarz", opening)


def _triples(situation: Situation, goal: Compare) -> Iterator[tuple[Term, Term, Term]]:
    """The goal as m ≤ √(a·b), or as m² ≤ a·b."""
    for gap in gaps(situation, rewritten=False):
        ring, groups = gap.ring, gap.ring.grouped(gap.polynomial)
        for monomial, weight in groups.items():
            atoms = [ring.atoms[atom] for atom, n in monomial if n == 1]
            roots = [x.base for x in atoms if isinstance(x, Pow) and x.exponent == HALF]
            if roots and len(roots) == len(monomial) <= 2:
                own = polynomials.product(weight, {monomial: Fraction(1)})
                rest = polynomials.plus(own, gap.polynomial, -1)
                a, b = _split(roots[0]) if len(roots) == 1 else roots
                yield div(ring.term(rest), ring.term(weight)), a, b
    if isinstance(goal.left, Pow) and goal.left.exponent == num(2):
        yield goal.left.base, *_split(goal.right)


def _split(term: Term) -> tuple[Term, Term]:
    if isinstance(term, Mul) and len([*filter(has_average, term.factors)]) == 2:
        return mul(*term.factors[:-1]), term.factors[-1]
    return term, ONE


def _as_mean(situation: Situation, term: Term) -> list[tuple[Term, list[Average]]] | None:
    """The term as a weighted sum of means. A product of two means is centred, so that
    E(f·g) - E f·E g is the mean of (f - E f)·(g - E g)."""
    ring = Ring(situation.context, has_average)
    with suppress(TooLargeError):
        (_, form), *others = islice(polynomials.in_each_cell(partial(ring.of, term)), 2)
        parts = Gap(ring, form).parts
        if others or parts is None or any(means[2:] for _, means in parts):
            return None
        found: list[tuple[Term, list[Average]]] = []
        for weight, means in parts:
            if len(means) < 2:
                found.append((weight, means))
            else:
                f, g = means
                found += [
                    (mul(weight, g), [f]),
                    (mul(weight, f), [g]),
                    (neg(mul(weight, f, g)), []),
                ]
        return found
    return None
