"""Conjectures from the classical inequalities between means."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, permutations

from verify._core.build import HALF, ONE, TRUE, ZERO, add, all_of, div, mul, neg, num, sub
from verify._core.dependencies import needs
from verify._core.terms import (
    Apply,
    Compare,
    Cost,
    Forall,
    Integral,
    Mean,
    Mul,
    Node,
    Pow,
    Term,
    Var,
)
from verify._core.tree import canonical, free, rewrite, walk
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.notation import (
    Average,
    Curve,
    Law,
    Measure,
    Products,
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
from verify._prove.kernel.rules.inequalities import under_chord
from verify._prove.strategies import polynomials
from verify._prove.strategies.closed_forms import computed
from verify._prove.strategies.moments import rate_of, reweighted
from verify._prove.strategies.pointwise import TypicalPoint, lies
from verify._prove.strategies.polynomials import Polynomial, Ring, TooLargeError
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    closed_terms,
    distinct_averages,
    using,
)

_MOST_BRANCHES, _MOST_PAIRS = 4, 4


def has_average(node: Node) -> bool:
    return any(isinstance(part, Mean | Integral) for part in walk(node))


@dataclass(frozen=True)
class Gap:
    """A polynomial in means that the goal needs not to be negative, in one of its branches."""

    ring: Ring
    polynomial: Polynomial

    @property
    def parts(self) -> list[tuple[Term, list[Average]]] | None:
        """Each product of means with its weight. None if a mean is inside something else."""
        found = []
        for monomial, weight in self.ring.grouped(self.polynomial).items():
            factors = [self.ring.atoms[atom] for atom, n in monomial for _ in range(n)]
            means = [each for each in factors if isinstance(each, Mean | Integral)]
            if means != factors:
                return None
            found.append((self.ring.term(weight), means))
        return found


def gaps(situation: Situation, *, rewritten: bool = True) -> Iterator[Gap]:
    """With denominators cleared, and if `rewritten` with the known identities put in."""
    if not isinstance(goal := situation.goal, Compare) or goal.relation == "!=":
        return
    stated = (each for each in situation.premises if isinstance(each, Compare) and rewritten)
    lemmas = {each.statement for each in identities(situation)}
    equals: dict[Node, Term] = {
        canonical(each.left): each.right for each in stated if each in lemmas
    }
    ring = Ring(situation.context, has_average, equals)
    with suppress(TooLargeError):
        forms = polynomials.in_each_cell(
            lambda cell: ring.cleared(ring.of(sub(goal.right, goal.left), cell), cell)
        )
        for _, form in islice(forms, _MOST_BRANCHES):
            for sign in (1, -1) if goal.relation == "==" else (1,):
                yield Gap(ring, polynomials.plus({}, form, sign))


def identities(situation: Situation) -> Iterator[Conjecture]:
    """Bring the goal's means to one law: weight the positives by the rate, and use Fubini."""
    averages = distinct_averages(closed_terms(situation.goal))
    for whole in averages:
        if isinstance(whole, Integral):
            yield from _exchanged(situation, whole)
        elif law := reweighted(situation, whole, averages):
            (x,), rate = situation.new("l"), rate_of(situation, law)
            weighted = law.mean(Curve(x.name, mul(rate(x), integrand_of(whole)(x))))
            opening = using(rules.positives, law.name, integrand_of(whole))
            yield Conjecture(
                eq(whole, div(weighted, law.mean(rate))), "Bayes' rule", opening, (), "fully", True
            )


def _exchanged(situation: Situation, whole: Integral) -> Iterator[Conjecture]:
    z, l = situation.new("x l")
    ring, length = Ring(situation.context, has_average), measure_of(whole)
    with suppress(TooLargeError):
        ((_, form), *others) = islice(
            polynomials.in_each_cell(partial(ring.of, integrand_of(whole)(z))), 2
        )
        parts = Gap(ring, form).parts
        if others or not parts or any(len(means) != 1 for _, means in parts):
            return
        inside, outside = [], []
        for weight, (mean,) in parts:
            if not isinstance(mean, Mean):
                return
            law, f = Law(mean.law, mean.positives), mul(weight, integrand_of(mean)(l))
            inside.append(Curve(z.name, law.mean(Curve(l.name, f))))
            outside.append(law.mean(Curve(l.name, average(length, Curve(z.name, f)))))

        def opening(state: Saturation) -> None:
            state.offer(0, rules.linearity, whole, Sum(tuple((ONE, each) for each in inside)))
            for each in inside:
                state.offer(0, rules.fubini, average(length, each))

        yield Conjecture(eq(whole, add(*outside)), "Fubini", opening, is_routine=True)


def _linear(parts: Sequence[tuple[Term, list[Average]]], measure: Measure) -> Sum:
    """A weighted sum of means and a constant, as the mean of one sum."""
    return Sum(
        tuple(
            (weight, integrand_of(means[0]))
            if means
            else (div(weight, mass(measure)), Curve("l", ONE))
            for weight, means in parts
        )
    )


def _measures(parts: Sequence[tuple[Term, list[Average]]]) -> list[Measure]:
    return list(dict.fromkeys(measure_of(mean) for _, means in parts for mean in means))


def pointwise(situation: Situation) -> Iterator[Conjecture]:
    """A goal that is linear in the means of one measure may hold of each point."""
    for gap in gaps(situation):
        parts = gap.parts
        if not parts or any(means[1:] for _, means in parts) or len(_measures(parts)) != 1:
            continue
        (measure,), (x,) = _measures(parts), situation.new("l")
        h = _linear(parts, measure)
        assert isinstance(situation.goal, Compare)
        sign = lt if situation.goal.relation == "<" else le
        everyone = Forall((x.name,), lies(situation, measure, x), sign(ZERO, h(x)))

        opening = partial(_at_the_lowest, measure, h, everyone)
        lemma = Conjecture(everyone, "a pointwise inequality")
        yield Conjecture(sign(ZERO, h.over(measure)), "averaging", opening, (lemma,))


def _at_the_lowest(measure: Measure, h: Sum, everyone: Forall, state: Saturation) -> None:
    state.offer(0, rules.typical, measure, h)
    state.upon(
        (rules.typical, (measure, h)), lambda p: state.offer(0, rules.instance, everyone, (p,))
    )


def two_people(situation: Situation) -> Iterator[Conjecture]:
    """A goal that is quadratic in means is one mean over two independent people."""
    for gap in gaps(situation):
        parts = gap.parts
        if not parts or max(len(means) for _, means in parts) > 2:
            continue
        laws = [each for each in _measures(parts) if isinstance(each, Law)]
        statement = le(ZERO, gap.ring.term(gap.polynomial))
        if laws != _measures(parts) or len(laws) > 2:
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
        if len(known) == 3 and len(measures := _measures([x for each in known for x in each])) == 1:
            sums = [_linear(each, measures[0]) for each in known]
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


def jensen(situation: Situation) -> Iterator[Conjecture]:
    """For two means of which one averages a function of the other's integrand."""
    x, y, u, v, w = situation.new("l z u v w")
    in_goal = distinct_averages(closed_terms(situation.goal))
    pairs = (
        (inner, outer, phi)
        for inner, outer in permutations(situation.averages, 2)
        if measure_of(inner) == measure_of(outer) and outer in in_goal
        if (phi := _outer_function(integrand_of(outer)(x), integrand_of(inner)(x), x, y))
    )
    for inner, outer, phi in islice(pairs, _MOST_PAIRS):
        measure = measure_of(inner)
        is_explicit = not needs(phi.body, situation.context.model)
        if (is_explicit and not _is_quadratic(situation, phi)) or any(
            _is_about(each, inner) for each in situation.terms
        ):
            point = TypicalPoint(situation, measure, x, [f := integrand_of(inner)(x)])
            start = [each(ZERO, u) for each in (lt, le) if point.entails(TRUE, each(ZERO, f))]
            stop = [each(w, ONE) for each in (lt, le) if point.entails(TRUE, each(f, ONE))]
            chain = all_of([*start[:1], lt(u, v), lt(v, w), *stop[:1]])
            for is_convex in (True, False):
                curved = Forall(
                    (u.name, v.name, w.name), chain, under_chord(phi, u, v, w, is_convex)
                )
                lemma = computed(situation, curved) if is_explicit else None
                yield _by_a_chord(inner, outer, phi, is_convex, lemma)


def _is_quadratic(situation: Situation, phi: Curve) -> bool:
    """Then the Cauchy-Schwarz inequality says all that Jensen's does."""
    ring = Ring(situation.context, lambda node: phi.variable in free(node))
    with suppress(TooLargeError):
        (_, form), *others = islice(polynomials.in_each_cell(partial(ring.of, phi.body)), 2)
        powers = (pair for monomial in ring.grouped(form) for pair in monomial)
        return not others and all(
            ring.atoms[x] == Var(phi.variable) and 0 < n <= 2 for x, n in powers
        )
    return False


def _is_about(term: Term, mean: Average) -> bool:
    return isinstance(term, Apply | Cost) and any(
        canonical(each) == canonical(mean)
        for each in walk(term)
        if isinstance(each, Mean | Integral)
    )


def _outer_function(whole: Term, part: Term, x: Var, y: Var) -> Curve | None:
    body = rewrite(whole, lambda node: y if node == part else node)
    is_curved = body != y and not (isinstance(body, Mul) and body.factors[1:] == (y,))
    return (
        Curve(y.name, body)
        if x.name not in free(body) and y.name in free(body) and is_curved
        else None
    )


def _by_a_chord(
    inner: Average, outer: Average, phi: Curve, is_convex: bool, curved: Conjecture | None
) -> Conjecture:
    """Without a lemma on the function's shape, that is left to the assumptions."""
    measure = measure_of(inner)
    f, centre, mean = integrand_of(inner), div(inner, mass(measure)), div(outer, mass(measure))
    arguments = measure, phi, f, is_convex

    def opening(state: Saturation) -> None:
        def across(p: Var, q: Var) -> None:
            if curved:
                state.offer(0, rules.instance, curved.statement, (f(p), centre, f(q)))
            else:
                state.anchors[div(sub(f(q), centre), sub(f(q), f(p)))] = 1

        state.offer(0, rules.jensen, *arguments, wanted=True)
        state.upon((rules.jensen, arguments), across)

    statement = le(phi(centre), mean) if is_convex else le(mean, phi(centre))
    return Conjecture(statement, "Jensen", opening, (curved,) if curved else ())
