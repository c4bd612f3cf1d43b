"""Lemmas that a mean is finite. On an unbounded span, that mostly rests on the assumptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from verify._bound.lemmas import Lemmas
from verify._core.build import FALSE, ONE, TRUE, ZERO, add, conjuncts, implies, mul, num, power
from verify._core.claim import Named
from verify._core.dependencies import VALUES, needs
from verify._core.terms import Call, Compare, Exists, Mean, Node, Statement, Var
from verify._core.tree import free, walk
from verify._prove.kernel.checker import Refutation, Use, check
from verify._prove.kernel.notation import Law, Sum, finite, integrand_of, le
from verify._prove.kernel.side_conditions import Moving, bounded

_FACTORS = 1, 10**3, 10**9


@dataclass(frozen=True)
class Finiteness:
    """Facts which show that a mean is finite. If it may not be, they say what holds anyway."""

    facts: Sequence[Statement]
    is_sure: bool = True


def finiteness(lemmas: Lemmas, mean: Mean) -> Finiteness:
    context, model = lemmas.context, lemmas.context.model
    condition = bounded(context, mean.body, Moving.over(context, mean.law, mean.variable))
    if condition != FALSE and not any(isinstance(x, Exists) for x in walk(condition)):
        return Finiteness([] if needs(condition, model) else [lemmas.known(condition)])
    if model.span_of(mean.law).is_bounded or needs(mean.body, model):
        return Finiteness([lemmas.searched(finite(mean))])
    if assumed := _assumed(lemmas, mean):
        return Finiteness([assumed])
    law = Law(mean.law, mean.positives)
    anchors = [x for x, _ in _figures(lemmas, law) if _assumed(lemmas, x)]
    if dominated := _dominated(lemmas, mean, [None, *dict.fromkeys(anchors)]):
        return Finiteness([dominated])
    # If it is infinite, so may the expression be, which then has no bound to break.
    others = (x for x in _means(lemmas, lemmas.question.expression, law) if x != mean)
    facts = _sign(lemmas, mean), _dominated(lemmas, mean, [*others])
    return Finiteness([*filter(None, facts)], is_sure=False)


def _means(lemmas: Lemmas, tree: Node, law: Law) -> Iterator[Mean]:
    means = (x for x in walk(tree) if isinstance(x, Mean) and Law(x.law, x.positives) == law)
    return (each for each in means if free(each) <= {*lemmas.question.scalars})


def _figures(lemmas: Lemmas, law: Law) -> Iterator[tuple[Mean, Statement]]:
    """The means under a law that the assumptions compare, each with its assumption."""
    for assumption in lemmas.given:
        for part in (each for each in conjuncts(assumption) if isinstance(each, Compare)):
            yield from ((mean, assumption) for mean in _means(lemmas, part, law))


def _assumed(lemmas: Lemmas, mean: Mean) -> Statement | None:
    """By arithmetic from the assumptions, as for a mean that is at least 0 and at most 1."""
    figures = [*_figures(lemmas, Law(mean.law, mean.positives))]
    stated, goal = [*dict.fromkeys(each for _, each in figures)], finite(mean)
    if lemmas.has(goal):
        return goal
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


def _dominated(lemmas: Lemmas, mean: Mean, anchors: Sequence[Mean | None]) -> Statement | None:
    """That it is finite if one of the anchors is, since its integrand grows no faster."""
    law, x, p = Law(mean.law, mean.positives), lemmas.point("l"), lemmas.point("p")
    model, size = lemmas.context.model, Call("abs", integrand_of(mean)(x))
    scalars = (each for each in lemmas.question.scalars if VALUES in needs(mean, model, [each]))
    height = add(ONE, *(power(Var(each), num(2)) for each in scalars))
    for factor, anchor in product(_FACTORS, anchors):
        most = mul(num(factor**2), height)
        h = Sum(((num(factor), integrand_of(anchor)),) if anchor else ())
        within = le(size, add(most, Call("abs", h(x))) if anchor else most)
        if pointwise := lemmas.evaluated(lemmas.for_everyone(law, x, within)):
            uses = [Use("confined", (mean, most, h), (p.name,)), *lemmas.at(law, pointwise, p)]
            if lemmas.has(reason := finite(anchor) if anchor else TRUE):
                return lemmas.add(finite(mean), "averaging", [pointwise, reason], uses)
            return lemmas.add(implies(reason, finite(mean)), "averaging", [pointwise], uses)
    return None
