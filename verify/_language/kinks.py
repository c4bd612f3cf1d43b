"""Quantifying over points at which a derivative may not exist.

`forall` passes over such a point only if it is isolated along the variable of differentiation, and
only in the comparison that holds the derivative. `exists`, `sup` and `inf` can't use such a point.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import assert_never

from verify._core import build, terms
from verify._core.build import TRUE, all_of, any_of, compare, implies, negate, num
from verify._core.terms import Node, Statement, Term
from verify._core.tree import binding, children, free, fresh, rebuild, rewrite, substitute, walk
from verify._language.intervals import ANYWHERE, Extent, inside
from verify._language.partial_derivatives import held_slope
from verify._language.range_analysis import RangeContext, linear


@dataclass(frozen=True)
class _Slope:
    """A derivative, or a mean or an integral of one, and when it is evaluated."""

    term: Term
    when: Statement = TRUE

    @property
    def exists(self) -> Statement:
        return implies(self.when, terms.Defined(self.term))


def differentiable(node: Node, variables: Sequence[str]) -> Statement:
    """That each derivative which varies with the variables exists, wherever it is evaluated."""
    return all_of(each.exists for each in _slopes(node, set(variables)))


def forall(
    context: RangeContext, variables: tuple[str, ...], bounds: Statement, body: Statement
) -> Statement:
    """A `forall` that skips isolated kinks. `context` is the one inside its range."""
    if not _has_derivative(body):
        return terms.Forall(variables, bounds, body)
    # A plain comparison keeps its derivatives in the range, where the engines look for them.
    by_bounds: dict[Statement, list[Statement]] = {}
    for part in build.conjuncts(body):
        if isinstance(part, terms.Compare):
            slopes = _passable(part, set(variables))
            by_bounds.setdefault(all_of([bounds, *(x.exists for x in slopes)]), []).append(part)
            rest = all_of(_if_missing_then_isolated(context, each, variables) for each in slopes)
        else:
            rest = _passed_over(context, part, variables, wanted=True, universal=True)
        if rest != TRUE:
            by_bounds.setdefault(bounds, []).append(rest)
    return all_of(terms.Forall(variables, each, all_of(parts)) for each, parts in by_bounds.items())


def witnessed(
    context: RangeContext, variables: Sequence[str], body: Statement
) -> tuple[Statement, ...]:
    """The conditions that `exists`, `sup` and `inf` add to their range, and their new body."""
    if not _has_derivative(body):
        return TRUE, body
    parts = build.conjuncts(body)
    needs = all_of(
        differentiable(each, variables) for each in parts if isinstance(each, terms.Compare)
    )
    return needs, _passed_over(context, body, variables, wanted=True, universal=False)


def _has_derivative(node: Node) -> bool:
    return any(isinstance(each, terms.Derivative) for each in walk(node))


def _passed_over(
    context: RangeContext,
    node: Statement,
    variables: Sequence[str],
    *,
    wanted: bool,
    universal: bool,
    inner: Set[str] = frozenset(),
) -> Statement:
    """The statement with its comparisons made true at isolated kinks, where that helps a `forall`
    or hinders an `exists`. Elsewhere a comparison with an undefined derivative is false. `wanted`
    is the polarity of the node."""

    def again(part: Node, helps: bool = wanted, at: RangeContext = context) -> Statement:
        assert isinstance(part, Statement)
        hidden = {*inner, *binding(node)[0]}
        return _passed_over(at, part, variables, wanted=helps, universal=universal, inner=hidden)

    match node:
        case _ if not _has_derivative(node):
            return node
        case terms.Compare() if wanted == universal:
            # Those that vary with an inner quantifier's variables are that quantifier's business.
            slopes = [x for x in _passable(node, set(variables)) if not free(x.term) & inner]
            isolated = (_if_missing_then_isolated(context, each, variables) for each in slopes)
            there = implies(all_of(each.exists for each in slopes), node)
            return all_of([there, *isolated])
        case terms.Not(part):
            return negate(again(part, not wanted))
        case terms.Implies(premise, consequence):
            return implies(again(premise, not wanted), again(consequence))
        case terms.Iff(left, right):
            return again(terms.And((terms.Implies(left, right), terms.Implies(right, left))))
        case terms.And(parts) | terms.Or(parts):
            return rebuild(node, [again(each) for each in parts])
        case terms.Forall(_, bounds, body) | terms.Exists(_, bounds, body):
            return rebuild(node, [bounds, again(body, at=[*context.parts(node)][1][1])])
        case terms.Truth() | terms.Compare() | terms.Defined() | terms.Continuous():
            return node
    assert_never(node)


def _passable(comparison: terms.Compare, variables: Set[str]) -> list[_Slope]:
    """The derivatives whose kinks may be skipped. One at a fixed point is not among them, since it
    is undefined for many values of the variables if for any."""
    return [
        each
        for each in _slopes(comparison, variables)
        if not isinstance(x := each.term, terms.Derivative) or free(x.at) or held_slope(x)
    ]


def _slopes(node: Node, variables: Set[str], when: Statement = TRUE) -> Iterator[_Slope]:
    if not free(node) & variables or not _has_derivative(node):
        return
    match node:
        case terms.Derivative() | terms.Mean():
            yield _Slope(node, when)
        case terms.If(test, then, otherwise):
            yield from _slopes(test, variables, when)
            yield from _slopes(then, variables, all_of([when, test]))
            yield from _slopes(otherwise, variables, all_of([when, negate(test)]))
        case terms.Integral(variable, body) if any(
            isinstance(each, terms.Derivative) and variable not in free(each.at)
            for each in walk(body)
        ):
            yield _Slope(node, when)
        case _:
            names, scope = binding(node)
            for index, part in enumerate(children(node)):
                for each in _slopes(part, variables, when):
                    if index >= scope or not free(each.exists).intersection(names):
                        yield each


def _if_missing_then_isolated(
    context: RangeContext, slope: _Slope, along: Sequence[str]
) -> Statement:
    isolated = _isolated(context.assuming(slope.when), slope.term, along)
    return TRUE if isolated == TRUE else any_of([slope.exists, isolated])


def _isolated(context: RangeContext, term: Term, variables: Sequence[str]) -> Statement:
    """That the term has a value at all other points near this one."""
    z = terms.Var(fresh("z", {*free(term), *variables, *context.extents}))
    along = [name for name in variables if name in free(term)]
    match term:
        case terms.Mean() if _has_few_kinks(context, term):
            return TRUE
        case terms.Derivative() if held := held_slope(term):
            return rebuild(held[0], [held[0].range, _isolated(context, held[1], variables)])
        case terms.Derivative(variable, body, at, one_sided) if _moves_past(term):
            if _is_piecewise_smooth(context, term):
                return TRUE
            there = terms.Derivative(variable, body, z, one_sided)
            return _alone(context, at, z, there, one_sided=one_sided)
        case terms.Derivative(_, _, at):
            # The point may stay on a kink, or the kink move with it.
            along = [name for name in along if name in free(at)]
    moved = ((terms.Var(name), substitute(term, {name: z})) for name in along)
    return any_of(_alone(context, x, z, there, one_sided=True) for x, there in moved)


def _moves_past(slope: terms.Derivative) -> bool:
    """Whether some variable moves the point steadily, and leaves the function as it is."""
    still = free(slope.at) - (free(slope.body) - {slope.variable})
    weights = linear(slope.at)
    others = {name for part in weights if not isinstance(part, terms.Var) for name in free(part)}
    return any(terms.Var(name) in weights for name in still - others)


def _is_piecewise_smooth(context: RangeContext, slope: terms.Derivative) -> bool:
    """Whether the body is finite along the whole line, and so has finitely many kinks on it."""
    span, known = context.span, context.extent(slope.at)
    if slope.at != terms.Var(slope.variable) or slope.one_sided:
        is_confined = slope.one_sided and inside(known, span)
        context = context.binding(slope.variable, span if is_confined else ANYWHERE)
    elif not all(map(context.is_positive, _margins(slope.at, known))):
        context = context.binding(slope.variable)
    if isinstance(slope.body, terms.Derivative):
        return _is_piecewise_smooth(context, slope.body)
    return context.is_finite(slope.at) and context.is_finite(slope.body)


def _has_few_kinks(context: RangeContext, mean: terms.Mean) -> bool:
    """Whether it is a mean of slopes at one point for everyone, each of which has few kinks."""
    person = context.with_person(mean.variable)
    slopes = [each for each in walk(mean) if isinstance(each, terms.Derivative)]
    bound = {name for each in walk(mean) if each not in slopes for name in binding(each)[0]}
    any_number = terms.Var(fresh("slope", {*bound, *context.extents}))
    rest = rewrite(mean, lambda node: any_number if isinstance(node, terms.Derivative) else node)
    return context.is_finite(rest) and all(
        _moves_past(each) and not free(each.at) & bound and _is_piecewise_smooth(person, each)
        for each in slopes
    )


def _margins(x: Term, known: Extent) -> Iterator[Term]:
    """How far a parameter is from each finite end of its range."""
    for end, sign in zip(known, (1, -1), strict=True):
        if not isinstance(end, float):
            yield build.mul(num(sign), build.sub(x, num(end)))


def _alone(
    context: RangeContext, x: Term, z: terms.Var, there: Term, *, one_sided: bool
) -> Statement:
    """That no points at which `there` is missing come arbitrarily close to x."""
    lo, hi = context.model.span.ends
    missing = negate(terms.Defined(there))
    below = compare("<", terms.Sup(z.name, all_of([compare("<", z, x), missing])), x)
    above = compare("<", x, terms.Inf(z.name, all_of([compare("<", x, z), missing])))
    if one_sided:
        below, above = any_of([compare("==", x, lo), below]), any_of([compare("==", x, hi), above])
    return all_of([below, above])
