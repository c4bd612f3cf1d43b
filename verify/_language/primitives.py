"""The built-in names that can't be written in the language."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

from verify._core import build, terms
from verify._core.build import ONE, L, num
from verify._core.functions import FUNCTIONS
from verify._core.model import UNIT_SPAN
from verify._core.names import with_group
from verify._core.terms import Node, Statement, Term
from verify._core.tree import substitute
from verify._language import (
    domains,
    groups,
    lower,
    means,
    model_formulas,
    size_limits,
    syntax,
    traits,
)
from verify._language.document import PAYOFFS
from verify._language.intervals import hull
from verify._language.likely_mistakes import refuse_outside_span
from verify._language.partial_derivatives import in_parameter
from verify._language.scope import Callee, Hole, Meaning, Primitive, Scope, SpecialForm
from verify._language.statistics import STATISTICS


def _tau_0(outer: Scope, ending: str) -> Meaning:
    """The best threshold when nobody moves. builtins.toml defines it for formulas."""
    setting, group = outer.setting, ending or outer.population
    setting.keys_relied_on.update(("rate", *PAYOFFS[1:]))
    if (key := (group, *setting.named_groups)) not in setting.tau_0:
        setting.tau_0[key] = _lowered_tau_0(Scope(setting, outer.place, depth=outer.depth), group)
    return setting.tau_0[key]


def _lowered_tau_0(outer: Scope, group: str) -> Meaning:
    setting = outer.setting
    if setting.data:
        penalties = [model_formulas.payoff(setting, name) for name in PAYOFFS[1:]]
        numbers = [each.value for each in penalties if isinstance(each, terms.Num)]
        if len(numbers) < len(penalties):
            raise outer.error("with data, tau_0 needs penalties that are plain numbers")
        return build.num(setting.data.best_threshold(group, *numbers))
    scope = replace(outer, population=group, person=group)
    # Where the definition has the same value under every law, it is given without one.
    if setting.features or (setting.span, model_formulas.rates(setting, group)) == (UNIT_SPAN, [L]):
        return lower.lookup(scope, "_break_even")
    crosses = lower.lookup(scope, "_crosses_once")
    assert isinstance(crosses, Statement)
    return lower.lookup(
        scope, "_crossing" if model_formulas.always(setting, crosses) else "_best_unmoved"
    )


def _extreme_rate(kind: type[terms.Min] | type[terms.Max], scope: Scope, _ending: str) -> Callee:
    """The lowest or the highest of the groups' rates at a point."""
    rate = reduce(kind, model_formulas.rates(scope.setting, scope.population))

    def apply(inner: Scope, arguments: Sequence[Meaning]) -> Term:
        return substitute(rate, {L.name: lower.as_term(inner, arguments[0])})

    return Callee("rate", 1, apply)


def function(name: str, arity: int | None, formula: Callable[..., Node]) -> Callee:
    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Node:
        return formula(*(lower.as_term(scope, each) for each in arguments))

    return Callee(name, arity, apply)


def fixed(meaning: Meaning) -> Primitive:
    return Primitive(lambda _scope, _ending: meaning)


def extreme(kind: type[terms.Min] | type[terms.Max], *operands: Term) -> Term:
    if all(isinstance(each, terms.Num) for each in operands):
        return num(
            (min if kind is terms.Min else max)(
                t.value for t in operands if isinstance(t, terms.Num)
            )
        )
    return reduce(kind, operands)


def _cost(outer: Scope, ending: str) -> Callee:
    owner = outer.setting.groups[ending or outer.person].owner

    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Term:
        l, t = (lower.as_term(scope, each) for each in arguments)
        means.refuse_outside_data(scope, l)
        means.refuse_outside_data(scope, t)
        if (given := scope.context.model.trait_costs.get(owner)) is None:
            return terms.Cost(owner, l, t)
        refuse_outside_span(terms.Cost(owner, l, t), scope.context, scope.place)
        values = {x: traits.in_cost(outer, x, ending or outer.person) for x in given.traits}
        return traits.cost(scope, given, values, l, t)

    return Callee("c", 2, apply)


def _rate(scope: Scope, ending: str) -> Callee:
    setting, group = scope.setting, ending or scope.person
    if setting.named_groups and not group:
        common, *others = model_formulas.rates(setting, "")
        forms = " or ".join(with_group("rate", each) for each in setting.named_groups)
        if setting.data or others:
            raise scope.error(f"the groups have different rates: write {forms}")
        if setting.states_top_level_rate and common != model_formulas.rate(setting, ""):
            raise scope.error(
                f"rate could be the top-level one or the groups' own: write {forms}, or "
                "write the top-level one out"
            )
    return function("rate", 1, partial(means.rate_at, scope, group or _any_group(scope)))


def _any_group(scope: Scope) -> str:
    return next(iter(scope.setting.named_groups), "")


def _arguments(scope: Scope, node: syntax.Call, usage: str) -> tuple[syntax.Syntax, ...]:
    if len(node.arguments) != usage.count(",") + 1:
        raise scope.error(f"write {node.name}({usage})", node)
    return node.arguments


def _variable(scope: Scope, node: syntax.Syntax) -> str:
    if not isinstance(node, syntax.Name):
        raise scope.error("the name of a variable is needed here", node)
    return node.name


def _integral(scope: Scope, node: syntax.Call) -> Term:
    body, name, *ends = _arguments(scope, node, "e, x, from, to")
    start, stop = (lower.term(scope, each) for each in ends)
    between = hull(*map(scope.context.extent, (start, stop)))
    inner, variable = scope.bind(_variable(scope, name), between)
    integrand = lower.term(inner.about(scope.whose([start, stop]), [variable]), body)
    if (written := _variable(scope, name)) in scope.setting.parameters:
        lower.refuse_shadowed_parameter(replace(scope, place=scope.at(name)), [written], integrand)
    return terms.Integral(variable, integrand, start, stop)


def _sum(scope: Scope, node: syntax.Call) -> Term:
    body, written, *ends = _arguments(scope, node, "e, k, from, to")
    if (name := _variable(scope, written)) in scope.setting.parameters:
        raise scope.error(f"{name} is a parameter: give the sum's variable another name", written)
    limits = [lower.term(scope, each) for each in ends]
    if any(isinstance(scope.local.get(x), Hole) for end in ends for x in syntax.names(end)):
        limits = [ONE, ONE]
    whole = [int(x.value) for x in limits if isinstance(x, terms.Num) and x.value.denominator == 1]
    if len(whole) < len(ends):
        raise scope.error("the ends of a sum are constant whole numbers", node)
    if whole[1] - whole[0] >= size_limits.SUMMANDS:
        raise scope.error(f"a sum may have up to {size_limits.SUMMANDS:,} terms", node)
    indices = range(whole[0], whole[1] + 1)
    return build.add(*(lower.term(scope.let({name: num(k)}), body) for k in indices))


def _diff(scope: Scope, node: syntax.Call) -> Term:
    body, written = _arguments(scope, node, "e, x")
    name, at = lower.spelling(scope, _variable(scope, written)), lower.term(scope, written)
    if name not in scope.local:
        if name not in scope.setting.parameters:
            raise scope.error(f"{name} is not a variable or a parameter", written)
        return in_parameter(scope, name, body)
    inner, variable = lower.near(scope, name, at)
    return domains.derivative(scope, variable, lower.term(inner, body), at)


def _continuous(scope: Scope, arguments: Sequence[Meaning]) -> Meaning:
    given = lower.as_function(scope, arguments[0], None)
    if given.arity not in (1, 2, None):
        raise scope.error("continuous takes a function of one argument, or a cost")
    inner, variables = replace(scope, local={}), []
    for name in ("l", "t") if given.arity == 2 else ("t",):
        inner, variable = inner.bind(name, scope.context.span)
        variables.append(variable)
    body = lower.as_term(scope, lower.call(inner, given, [terms.Var(each) for each in variables]))
    whole = terms.Continuous(tuple(variables), body)
    if given.is_declared:
        return domains.noted(scope, [given], domains.continuous(scope, given, whole))
    at_lo = _up_to_lowest_score(scope, whole) if given.arity == 2 and scope.setting.data else []
    return traits.for_every_value(scope, build.all_of([whole, *at_lo]))


def _up_to_lowest_score(scope: Scope, whole: terms.Continuous) -> list[Statement]:
    """A cost's continuity at a table's lowest score. Since a cost never falls in t, continuity in
    each variable alone is joint continuity."""
    (l, t), cost, (lo, hi) = whole.variables, whole.body, scope.setting.span.ends
    along_l = terms.Forall((t,), build.between(lo, terms.Var(t), hi), terms.Continuous((l,), cost))
    return [terms.Continuous((t,), substitute(cost, {l: lo})), along_l]


def _end(index: int) -> Primitive:
    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Term:
        return domains.ends(scope, domains.of(scope, arguments[0]))[index]

    return fixed(Callee("end", 1, apply))


def _iterate(scope: Scope, arguments: Sequence[Meaning]) -> Term:
    step = lower.as_function(scope, arguments[0], None)
    point, times = lower.as_term(scope, arguments[1]), arguments[2]
    if isinstance(times, Hole):
        times = ONE
    if not isinstance(times, terms.Num) or times.value not in range(size_limits.ITERATIONS + 1):
        raise scope.error(
            f"iterate(f, x, n) needs a whole number n from 0 to {size_limits.ITERATIONS}"
        )
    for _ in range(int(times.value)):
        point = lower.as_term(scope, lower.call(scope, step, [point]))
        size_limits.checked(point, scope.place)
    return point


def _is_point(scope: Scope, arguments: Sequence[Meaning]) -> Statement:
    """That a number between the ends of the span is not an infinite one of them."""
    size = terms.Call("abs", lower.as_term(scope, arguments[0]))
    return build.TRUE if scope.setting.span.is_bounded else build.compare("<", size, build.OO)


def _payoff(name: str) -> Primitive:
    return Primitive(lambda scope, _: model_formulas.payoff(scope.setting, name))


PRIMITIVES = {
    "pi": fixed(terms.Pi()),
    "oo": fixed(build.OO),
    "lo": Primitive(lambda scope, _: scope.setting.span.ends[0]),
    "hi": Primitive(lambda scope, _: scope.setting.span.ends[1]),
    "from_data": Primitive(lambda scope, _: terms.Truth(scope.setting.data is not None)),
    **{name: _payoff(name) for name in PAYOFFS},
    **{name: fixed(function(name, 1, partial(terms.Call, name))) for name in FUNCTIONS},
    "sqrt": fixed(function("sqrt", 1, lambda x: build.power(x, build.HALF))),
    "min": fixed(function("min", None, partial(extreme, terms.Min))),
    "max": fixed(function("max", None, partial(extreme, terms.Max))),
    "integral": fixed(SpecialForm("integral", _integral)),
    "sum": fixed(SpecialForm("sum", _sum)),
    "share": Primitive(groups.share, has_group_forms=True),
    "_is_point": fixed(Callee("_is_point", 1, _is_point)),
    "diff": fixed(SpecialForm("diff", _diff)),
    "continuous": fixed(Callee("continuous", 1, _continuous)),
    "iterate": fixed(Callee("iterate", 3, _iterate)),
    "c": Primitive(_cost, has_group_forms=True),
    "rate": Primitive(_rate, has_group_forms=True),
    "tau_0": Primitive(_tau_0, has_group_forms=True),
    "_lowest_rate": Primitive(partial(_extreme_rate, terms.Min)),
    "_highest_rate": Primitive(partial(_extreme_rate, terms.Max)),
    "_start": _end(0),
    "_stop": _end(1),
    **STATISTICS,
}
