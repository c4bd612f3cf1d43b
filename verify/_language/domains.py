"""The domain of a declared function, over which `convex(phi)` and the like are asserted.

It is the narrowest of three that holds every argument with which the claim can call the function.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import get_args

from verify._core import build, terms
from verify._core.build import OO, ZERO, add, compare, mul, sub
from verify._core.claim import Claim, Domain
from verify._core.terms import Node, Statement, Term
from verify._core.tree import free, substitute, walk
from verify._language.document import Section
from verify._language.intervals import ANYWHERE, NOT_NEGATIVE, Extent, inside
from verify._language.range_analysis import RangeContext
from verify._language.scope import Callee, Meaning, Scope, Setting

DOMAINS: tuple[Domain, ...] = get_args(Domain)
SPAN, HALF_LINE, LINE = DOMAINS


def stated(setting: Setting, table: Section) -> dict[str, Domain]:
    """The domains under a file's `domains` key, where a counterexample keeps its claim's."""
    spellings = {each.replace(" ", ""): each for each in DOMAINS}
    found: dict[str, Domain] = {}
    for name in table.only(list(setting.functions)).items:
        if (domain := spellings.get("".join(table.text(name).split()))) is None:
            raise table.error(name, f"it must be one of {', '.join(map(repr, DOMAINS))}")
        found[name] = domain
    return found


def kept_domains(claim: Claim) -> dict[str, Domain] | None:
    """The `domains` key of a variant of the claim, whose own calls may be other ones."""
    return {**claim.source.document.get("domains", {}), **claim.domains} or None


def needed(
    setting: Setting, trees: Iterable[tuple[Node, RangeContext]], concluded: Statement
) -> dict[str, Domain]:
    """The domain that each function's calls in these trees need. A shape that is `concluded` covers
    at least the span."""
    shapes = {each for noted in setting.shapes.values() for each in noted}
    calls: dict[str, list[Extent]] = {name: [] for name in setting.functions}
    for name, own in setting.shapes.items() if _by_width(setting) != DOMAINS else ():
        calls[name] += [] if own.isdisjoint(walk(concluded)) else [setting.context.span]

    def is_call(node: Node) -> bool:
        return isinstance(node, terms.Apply) and node.name in calls

    for tree, context in trees:
        for call, there in replace(context, only_finite=True).occurrences(tree, is_call, shapes):
            assert isinstance(call, terms.Apply)
            calls[call.name] += map(there.extent, call.arguments)
    return {
        name: next(
            x for x in _by_width(setting) if all(inside(y, extent(setting, x)) for y in seen)
        )
        if seen
        else SPAN
        for name, seen in calls.items()
    }


def _by_width(setting: Setting) -> tuple[Domain, ...]:
    span = setting.context.span
    is_wider = span != NOT_NEGATIVE and inside(NOT_NEGATIVE, span)
    return (HALF_LINE, SPAN, LINE) if is_wider else DOMAINS


def extent(setting: Setting, domain: Domain) -> Extent:
    return {SPAN: setting.context.span, HALF_LINE: NOT_NEGATIVE, LINE: ANYWHERE}[domain]


def of(scope: Scope, function: Meaning) -> Domain:
    if isinstance(function, Callee) and function.is_declared:
        return scope.setting.domains.get(function.name, SPAN)
    return SPAN


def ends(scope: Scope, domain: Domain) -> tuple[Term, Term]:
    lo, hi = scope.setting.span.ends
    return (lo, hi) if domain == SPAN else (ZERO if domain == HALF_LINE else build.neg(OO), OO)


def noted(scope: Scope, arguments: Sequence[Meaning], found: Meaning) -> Meaning:
    """Record a built-in statement about a declared function, so that the calls inside it don't
    widen the function's domain."""
    match arguments:
        case [Callee(name, is_declared=True)] if isinstance(found, Statement):
            scope.setting.shapes.setdefault(name, set()).update(build.conjuncts(found))
    return found


def continuous(scope: Scope, function: Callee, on_span: terms.Continuous) -> Statement:
    """Continuity beyond the span is continuity on it of the function stretched by any factor.

    With two arguments `on_span` leaves out l = lo, as it should for a cost, so the function is also
    turned round.
    """
    domain, (lo, hi) = of(scope, function), scope.setting.span.ends
    xs = [terms.Var(each) for each in on_span.variables]
    k = terms.Var(replace(scope, local={x.name: x for x in xs}).bind("k")[1])

    def moved(place: Callable[[terms.Var], Term]) -> terms.Continuous:
        return replace(on_span, body=substitute(on_span.body, {x.name: place(x) for x in xs}))

    if not scope.setting.span.is_bounded:
        if domain == SPAN and (not xs[1:] or build.is_infinite(lo)):
            return on_span
        # A shift brings any point inside the span, and a fold makes it the domain's end.
        start = {SPAN: lo, HALF_LINE: ZERO}.get(domain)
        shifted = moved(lambda x: add(start, terms.Call("abs", sub(x, k))) if start else sub(x, k))
        return terms.Forall((k.name,), build.TRUE, shifted)
    if domain == SPAN:
        turned = moved(lambda x: sub(add(lo, hi), x))
        return build.all_of([on_span, turned]) if xs[1:] else on_span
    centre = hi if domain == HALF_LINE else mul(build.HALF, add(lo, hi))
    stretched = moved(lambda x: mul(k, sub(centre, x)))
    beyond = terms.Forall((k.name,), compare("<", ZERO, k), stretched)
    return (
        build.all_of([on_span, beyond]) if domain == LINE or scope.setting.span.lo >= 0 else beyond
    )


def derivative(scope: Scope, variable: str, body: Term, at: Term) -> Term:
    """A derivative that is one-sided at the ends of the span, or of the domain of the declared
    functions in its body."""
    setting, slope = scope.setting, terms.Derivative(variable, body, at)
    moving = [each for each in walk(body) if variable in free(each)]
    names = {
        each.name for each in moving if isinstance(each, terms.Apply)
    } & setting.functions.keys()
    if not names or any(isinstance(each, terms.Cost | terms.Mean) for each in moving):
        return slope
    for name in names:
        setting.shapes.setdefault(name, set())
    domain = min((setting.domains.get(x, SPAN) for x in names), key=_by_width(setting).index)
    if domain == SPAN:
        return slope
    lo, hi = setting.span.ends
    inner_ends = (
        end for end in (lo, hi) if (domain == LINE or end != ZERO) and not build.is_infinite(end)
    )
    found = build.choose(
        build.any_of(compare("==", at, end) for end in inner_ends),
        terms.Derivative(variable, body, at, one_sided=False),
        slope,
    )
    if domain == LINE or lo == ZERO:
        return found
    x = terms.Var(variable)
    if build.is_infinite(lo):
        # The body, continued to the left by turning it about its value at 0.
        start, turned = (substitute(body, {variable: each}) for each in (ZERO, build.neg(x)))
        odd = build.choose(compare("<=", ZERO, x), body, sub(add(start, start), turned))
        from_right = terms.Derivative(variable, odd, ZERO, one_sided=False)
    else:
        from_right = terms.Derivative(variable, substitute(body, {variable: sub(x, lo)}), lo)
    return build.choose(compare("==", at, ZERO), from_right, found)
