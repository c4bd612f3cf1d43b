"""Lemmas that a mean is finite. On an unbounded span, that mostly rests on the assumptions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from verify._bound.lemmas import Lemmas
from verify._core.build import FALSE, ONE, TRUE, ZERO, add, conjuncts, mul, neg, num, power
from verify._core.claim import Named
from verify._core.dependencies import VALUES, needs
from verify._core.terms import Compare, Exists, Mean, Statement, Var
from verify._core.tree import free, walk
from verify._prove.kernel.checker import Refutation, Use, check
from verify._prove.kernel.notation import Curve, Law, Sum, both, finite, integrand_of, le
from verify._prove.kernel.side_conditions import Moving, bounded

_SIZES = 1, 10**3, 10**9


def finiteness(lemmas: Lemmas, mean: Mean) -> Statement:
    """What shows that the mean is finite. If it may be infinite, that it is not negative."""
    context = lemmas.context
    condition = bounded(context, mean.body, Moving.over(context, mean.law, mean.variable))
    if condition != FALSE and not any(isinstance(x, Exists) for x in walk(condition)):
        return TRUE if needs(condition, context.model) else lemmas.known(condition)
    if context.model.span_of(mean.law).is_bounded:
        return lemmas.searched(finite(mean))
    if lemmas.has(finite(mean)):
        return finite(mean)
    found = _assumed(lemmas, mean) or _dominated(lemmas, mean) or _sign(lemmas, mean)
    return found or lemmas.searched(finite(mean))


def _figures(lemmas: Lemmas, law: Law) -> Iterator[tuple[Mean, Statement]]:
    """The means under a law that the assumptions compare, each with its assumption."""
    for assumption in lemmas.given:
        parts = (
            x for each in conjuncts(assumption) if isinstance(each, Compare) for x in walk(each)
        )
        for mean in (x for x in parts if isinstance(x, Mean) and Law(x.law, x.positives) == law):
            if free(mean) <= {*lemmas.question.scalars}:
                yield mean, assumption


def _assumed(lemmas: Lemmas, mean: Mean) -> Statement | None:
    """By arithmetic from the assumptions, as for a mean that is at least 0 and at most 1."""
    figures = [*_figures(lemmas, Law(mean.law, mean.positives))]
    stated, goal = [*dict.fromkeys(each for _, each in figures)], finite(mean)
    for is_signed in (False, True) if figures else ():
        signs = filter(None, (_sign(lemmas, each) for each, _ in figures if is_signed))
        premises = (*stated, *signs)
        named = tuple(Named(str(index), "", each) for index, each in enumerate(premises))
        claim = replace(
            lemmas.question.claim, assumptions=(*lemmas.question.claim.assumptions, *named)
        )
        if check(claim, goal, [Refutation(goal, premises, ())], is_brief=True):
            return lemmas.add(goal, "logic", premises, [])
    return None


def _sign(lemmas: Lemmas, mean: Mean) -> Statement | None:
    law, f, x = Law(mean.law, mean.positives), integrand_of(mean), lemmas.point("l")
    if not (pointwise := lemmas.evaluated(lemmas.for_everyone(law, x, le(ZERO, f(x))))):
        return None
    p = lemmas.point("p")
    uses = [Use("monotone", (law, f, f), (p.name,)), *lemmas.at(law, pointwise, p)]
    return lemmas.add(le(ZERO, mean), "averaging", [pointwise], uses)


def _dominated(lemmas: Lemmas, mean: Mean) -> Statement | None:
    """Its integrand is within a roof whose mean is finite. One that may be negative is first
    lifted by the roof."""
    law, f, x = Law(mean.law, mean.positives), integrand_of(mean), lemmas.point("l")
    for (roof, reason), is_lifted in product(_roofs(lemmas, law, mean), (False, True)):
        top = Sum(tuple((mul(num(1 + is_lifted), w), g) for w, g in roof.parts))
        low = Curve(x.name, add(f(x), roof(x)) if is_lifted else f(x))
        within = both(le(ZERO, low(x)), le(low(x), top(x)))
        if not (pointwise := lemmas.evaluated(lemmas.for_everyone(law, x, within))):
            continue
        high, (p, q, r) = Curve(x.name, top(x)), map(lemmas.point, "pqr")
        uses = [Use("monotone", (law, low, high), (p.name,)), *lemmas.at(law, pointwise, p)]
        uses.append(Use("linearity", (law.mean(high), top), (q.name,)))
        if is_lifted:
            lowered = Sum(((ONE, low), *((neg(w), g) for w, g in roof.parts)))
            uses += [Use("linearity", (mean, lowered), (r.name,)), *lemmas.at(law, pointwise, r)]
        return lemmas.add(finite(mean), "averaging", [pointwise, reason], uses)
    return None


def _roofs(lemmas: Lemmas, law: Law, mean: Mean) -> Iterator[tuple[Sum, Statement]]:
    """Constants, and their sums with an integrand whose mean is finite for the reason given."""
    model, one = lemmas.context.model, Curve(mean.variable, ONE)
    scalars = (x for x in lemmas.question.scalars if VALUES in needs(mean, model, [x]))
    height = add(ONE, *(power(Var(each), num(2)) for each in scalars))
    means = dict.fromkeys(each for each, _ in _figures(lemmas, law))
    anchors = [(integrand_of(x), reason) for x in means if (reason := _assumed(lemmas, x))]
    for size in _SIZES:
        constant = mul(num(size**2), height), one
        yield Sum((constant,)), TRUE
        for (g, reason), side in product(anchors, (1, -1)):
            yield Sum((constant, (num(side * size), g))), reason
