"""Conjectures from convexity: the inequalities of Jensen and Hölder."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, permutations

from verify._core.build import HALF, ONE, TRUE, ZERO, add, all_of, div, mul, num, power, sub
from verify._core.dependencies import needs
from verify._core.terms import (
    Apply,
    Call,
    Cost,
    Forall,
    Integral,
    Mean,
    Mul,
    Num,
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
    Sum,
    average,
    eq,
    integrand_of,
    le,
    lt,
    mass,
    measure_of,
)
from verify._prove.kernel.rules.inequalities import geometric_mean, under_chord
from verify._prove.kernel.skeletons import skeleton
from verify._prove.strategies import polynomials
from verify._prove.strategies.closed_forms import computed
from verify._prove.strategies.gaps import Gap, gaps, linear_sum, measures_of
from verify._prove.strategies.pointwise import TypicalPoint, lies
from verify._prove.strategies.polynomials import Ring, TooLargeError
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    at_its_point,
    by_saturation,
    closed_terms,
    distinct_averages,
)

_MOST_PAIRS = 4


def jensen(situation: Situation) -> Iterator[Conjecture]:
    """For two means of which one averages a function of the other's integrand."""
    x, y, u, v, w = situation.new("l z u v w")
    in_goal = distinct_averages(closed_terms(situation.goal))
    centres = _centres(situation)
    yield from (computed(situation, eq(each, middle)) for each, middle in centres.items())
    pairs = (
        (inner, outer, phi)
        for inner, outer in permutations([*situation.averages, *centres], 2)
        if measure_of(inner) == measure_of(outer) and outer in in_goal
        if (phi := _outer_function(integrand_of(outer)(x), integrand_of(inner)(x), x, y))
    )
    for inner, outer, phi in islice(pairs, _MOST_PAIRS):
        measure = measure_of(inner)
        is_explicit = not needs(phi.body, situation.context.model)
        is_wanted = inner in centres or any(_is_about(each, inner) for each in situation.terms)
        if is_wanted or (is_explicit and not _is_quadratic(situation, phi)):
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


def _of_unknown_functions(situation: Situation) -> Iterator[Average]:
    """The goal's means of an unknown function of the point, if one is also called elsewhere."""
    closed = list(closed_terms(situation.goal))
    called = {each.name for each in closed if isinstance(each, Apply)}
    for each in distinct_averages(closed):
        match integrand_of(each):
            case Curve(x, Apply(function, (Var(name),))) if name == x and function in called:
                yield each


def _centres(situation: Situation) -> dict[Average, Term]:
    """The integral of x over the range of each such integral, with its value."""
    return {
        replace(each, body=Var(each.variable)): mul(
            HALF, add(each.lower, each.upper), sub(each.upper, each.lower)
        )
        for each in _of_unknown_functions(situation)
        if isinstance(each, Integral)
    }


def chords(situation: Situation) -> Iterator[Conjecture]:
    """A convex function's mean is at most that of its chord, and a concave one's at least."""
    (x,), context = situation.new("l"), situation.context
    for whole in _of_unknown_functions(situation):
        measure, f = measure_of(whole), integrand_of(whole)
        start, end = (
            (whole.lower, whole.upper) if isinstance(whole, Integral) else (context.lo, context.hi)
        )
        below_chord = (
            (sub(mul(end, f(start)), mul(start, f(end))), Curve(x.name, ONE)),
            (sub(f(end), f(start)), Curve(x.name, x)),
            (sub(start, end), f),
        )
        for sign in (1, -1):
            h = Sum(tuple((mul(num(sign), weight), g) for weight, g in below_chord))
            everyone = Forall((x.name,), lies(situation, measure, x), le(ZERO, h(x)))
            shape = Conjecture(everyone, "convexity", partial(_between, everyone, start, end))
            lemmas = shape, by_saturation(h.is_finite_over(measure), "boundedness")
            opening = partial(at_its_point, (rules.typical, (measure, h)), everyone)
            yield Conjecture(le(ZERO, h.over(measure)), "averaging", opening, lemmas, "alone")


def _between(everyone: Forall, start: Term, end: Term, state: Saturation) -> None:
    def weigh(point: Var) -> None:
        state.anchors[div(sub(end, point), sub(end, start))] = 1

    state.anchors |= {start: 0, end: 0}
    state.upon((rules.witness, (everyone,)), weigh)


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
    """The function of the part that the whole is. The part's own outer function may be undone."""
    body = rewrite(whole, lambda node: y if node == part else node)
    if x.name in free(body):
        match part:
            case Call("log" | "exp" as name, inner):
                undone: Term = Call("exp" if name == "log" else "log", y)
            case Pow(inner, Num(n)) if n:
                undone = power(y, num(1 / n))
            case _:
                return None
        direct = _outer_function(whole, inner, x, y)
        return direct and Curve(y.name, direct(undone))
    is_curved = body != y and not (isinstance(body, Mul) and body.factors[1:] == (y,))
    return Curve(y.name, body) if y.name in free(body) and is_curved else None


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
    lemmas = [curved] if curved else []
    composed = average(measure, Curve(f.variable, phi(f.body)))
    if skeleton(composed) != skeleton(outer):
        lemmas.append(Conjecture(eq(outer, composed), "a pointwise identity"))
    return Conjecture(statement, "Jensen", opening, tuple(lemmas))


def holder(situation: Situation) -> Iterator[Conjecture]:
    """For a goal that bounds a mean by a product of powers of two others."""
    (x,) = situation.new("l")
    for gap in gaps(situation, rewritten=False):
        ring = gap.ring
        for monomial, weight in ring.grouped(gap.polynomial).items():
            match [ring.atoms[atom] for atom, n in monomial if n == 1]:
                case [Pow(Mean() | Integral() as a, theta), Pow(Mean() | Integral() as b, _)]:
                    own = polynomials.product(weight, {monomial: Fraction(1)})
                    rest = ring.term(polynomials.plus(own, gap.polynomial, -1))
                    parts = Gap(ring, ring.of(div(rest, ring.term(weight)), {})).parts
                case _:
                    continue
            if not parts or measures_of([*parts, (ONE, [a, b])]) != [measure := measure_of(a)]:
                continue
            sums = [linear_sum(each, measure) for each in (parts, [(ONE, [a])], [(ONE, [b])])]
            there = le(sums[0](x), geometric_mean(sums[1](x), sums[2](x), theta))
            everyone = Forall((x.name,), lies(situation, measure, x), there)
            opening = partial(at_its_point, (rules.holder, (measure, *sums, theta)), everyone)
            statement = le(sums[0].over(measure), geometric_mean(a, b, theta))
            lemma = Conjecture(everyone, "a pointwise inequality")
            yield Conjecture(statement, "Hölder", opening, (lemma,))
