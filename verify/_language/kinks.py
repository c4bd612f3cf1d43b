"""Quantifying over points at which a derivative may not exist.

A kink is such a point that is isolated along the variable of differentiation. `forall` passes over
a kink, in the comparison that holds the derivative. `exists`, `sup`, `inf` and the extrema can't
use one. Any other point counts, and there a comparison of the derivative is false, in a test too.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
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
    """A derivative, or a mean or an integral of one, and when it is evaluated.

    It is `strict` if the whole is undefined without it. One in the test of an `if` is not.
    """

    term: Term
    when: Statement
    strict: bool

    @property
    def exists(self) -> Statement:
        return implies(self.when, terms.Defined(self.term))

    def is_isolated(self, context: RangeContext, variables: Sequence[str]) -> Statement:
        return _isolated(context.assuming(self.when), self.term, variables)


def usable(context: RangeContext, node: Node, variables: Sequence[str]) -> Statement:
    """That the point is no kink of a term or a comparison, and that each derivative exists without
    which it has no value."""
    slopes = (x for x in _slopes(node, set(variables)) if x.strict or _is_passable(x))
    return _counted(context, list(slopes), variables)


def forall(
    context: RangeContext, variables: tuple[str, ...], bounds: Statement, body: Statement
) -> Statement:
    """A `forall` that skips kinks. `context` is the one inside its range."""
    if not _has_derivative(body):
        return terms.Forall(variables, bounds, body)
    # A plain comparison keeps its derivatives in the range, where the engines look for them.
    by_bounds: dict[Statement, list[Statement]] = {}
    for part in build.conjuncts(body):
        if isinstance(part, terms.Compare):
            slopes = _passable(part, set(variables))
            counted = all_of([bounds, _counted(context, slopes, variables)])
            by_bounds.setdefault(counted, []).append(part)
            rest = _missing_only_at_kinks(context, slopes, variables)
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
    needs: list[Statement] = []
    parts: list[Statement] = []
    for part in build.conjuncts(body):
        if isinstance(part, terms.Compare):
            needs.append(usable(context, part, variables))
            parts.append(part)
        else:
            parts.append(_passed_over(context, part, variables, wanted=True, universal=False))
    return all_of(needs), all_of(parts)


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
    """The statement with each comparison given, at a kink, the truth value that helps a `forall`
    or hinders an `exists`. `wanted` is the polarity of the node."""

    def again(part: Node, helps: bool = wanted, at: RangeContext = context) -> Statement:
        assert isinstance(part, Statement)
        hidden = {*inner, *binding(node)[0]}
        return _passed_over(at, part, variables, wanted=helps, universal=universal, inner=hidden)

    match node:
        case _ if not _has_derivative(node):
            return node
        case terms.Compare():
            # Those that vary with an inner quantifier's variables are that quantifier's business.
            slopes = [x for x in _passable(node, set(variables)) if not free(x.term) & inner]
            if wanted != universal:
                in_tests = [each for each in slopes if not each.strict]
                return all_of([_counted(context, in_tests, variables), node])
            there = implies(_counted(context, slopes, variables), node)
            return all_of([there, _missing_only_at_kinks(context, slopes, variables)])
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
        case terms.Truth() | terms.Defined() | terms.Continuous():
            return node
    assert_never(node)


def _passable(comparison: terms.Compare, variables: Set[str]) -> list[_Slope]:
    return [*filter(_is_passable, _slopes(comparison, variables))]


def _is_passable(slope: _Slope) -> bool:
    """Whether its kinks may be skipped. Not so for a derivative at a fixed point, since it is
    undefined for many values of the variables if for any."""
    x = slope.term
    return not isinstance(x, terms.Derivative) or bool(free(x.at) or held_slope(x))


def _slopes(
    node: Node, variables: Set[str], when: Statement = TRUE, *, strict: bool = True
) -> Iterator[_Slope]:
    """The derivatives that vary with the variables."""
    if not free(node) & variables or not _has_derivative(node):
        return
    match node:
        case terms.Derivative():
            yield _Slope(node, when, strict)
        case terms.If(test, then, otherwise):
            yield from _slopes(test, variables, when, strict=False)
            yield from _slopes(then, variables, all_of([when, test]), strict=strict)
            yield from _slopes(otherwise, variables, all_of([when, negate(test)]), strict=strict)
        case _:
            if is_whole := _is_one_slope(node):
                assert isinstance(node, Term)
                yield _Slope(node, when, strict)
            names, scope = binding(node)
            for index, part in enumerate(children(node)):
                passes_on = strict and isinstance(part, Term)
                for each in _slopes(part, variables, when, strict=passes_on):
                    is_bound = index < scope and free(each.exists).intersection(names)
                    if not is_bound and not (is_whole and each.strict):
                        yield each


def _is_one_slope(node: Node) -> bool:
    """Whether it is a mean or an integral that is undefined where too many of its slopes are."""
    if isinstance(node, terms.Integral):
        slopes = (each for each in walk(node.body) if isinstance(each, terms.Derivative))
        return any(node.variable not in free(each.at) for each in slopes)
    return isinstance(node, terms.Mean)


def _counted(
    context: RangeContext, slopes: Sequence[_Slope], variables: Sequence[str]
) -> Statement:
    """That each strict slope exists, and that no other has a kink."""
    return all_of(
        each.exists
        if each.strict or replace(each, strict=True) in slopes
        else any_of([each.exists, negate(each.is_isolated(context, variables))])
        for each in slopes
    )


def _missing_only_at_kinks(
    context: RangeContext, slopes: Sequence[_Slope], variables: Sequence[str]
) -> Statement:
    """That each strict slope exists or has a kink."""
    strict = (each for each in slopes if each.strict)
    return all_of(any_of([each.exists, each.is_isolated(context, variables)]) for each in strict)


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
