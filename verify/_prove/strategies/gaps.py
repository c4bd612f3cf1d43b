"""A goal as a polynomial in means, brought to one law where that can be done."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from verify._core.build import ONE, add, div, mul, sub
from verify._core.terms import (
    Compare,
    Integral,
    Mean,
    Node,
    Term,
)
from verify._core.tree import canonical, walk
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.notation import (
    Average,
    Curve,
    Law,
    Measure,
    Sum,
    average,
    eq,
    integrand_of,
    mass,
    measure_of,
)
from verify._prove.strategies import polynomials
from verify._prove.strategies.moments import rate_of, reweighted
from verify._prove.strategies.polynomials import Polynomial, Ring, TooLargeError
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    closed_terms,
    distinct_averages,
    using,
)

_MOST_BRANCHES = 4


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


def linear_sum(parts: Sequence[tuple[Term, list[Average]]], measure: Measure) -> Sum:
    """A weighted sum of means and a constant, as the mean of one sum."""
    return Sum(
        tuple(
            (weight, integrand_of(means[0]))
            if means
            else (div(weight, mass(measure)), Curve("l", ONE))
            for weight, means in parts
        )
    )


def measures_of(parts: Sequence[tuple[Term, list[Average]]]) -> list[Measure]:
    return list(dict.fromkeys(measure_of(mean) for _, means in parts for mean in means))
