"""The built-in names that can't be written in the language."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import get_args

from verify._core import build
from verify._core.build import ONE, L, num
from verify._core.terms import (
    Call,
    Continuous,
    Cost,
    Derivative,
    Elementary,
    Integral,
    Max,
    Min,
    Node,
    Num,
    Pi,
    Term,
    Truth,
    Var,
)
from verify._language import limits, lower, means, parts, syntax
from verify._language.extent import extent
from verify._language.partials import in_parameter
from verify._language.parts import PAYOFFS
from verify._language.scope import Form, Function, Hole, Meaning, Primitive, Scope


def function(name: str, arity: int | None, formula: Callable[..., Node]) -> Function:
    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Node:
        return formula(*(lower.as_term(scope, each) for each in arguments))

    return Function(name, arity, apply)


def fixed(meaning: Meaning) -> Primitive:
    return Primitive(lambda _scope, _ending: meaning)


def extreme(kind: type[Min] | type[Max], *terms: Term) -> Term:
    if all(isinstance(each, Num) for each in terms):
        return num((min if kind is Min else max)(t.value for t in terms if isinstance(t, Num)))
    return reduce(kind, terms)


def _cost(outer: Scope, ending: str) -> Function:
    owner = outer.setting.groups[ending or outer.person].owner

    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Term:
        l, t = (lower.as_term(scope, each) for each in arguments)
        means.refuse_outside_data(scope, l)
        means.refuse_outside_data(scope, t)
        return Cost(owner, l, t)

    return Function("c", 2, apply)


def _rate(scope: Scope, ending: str) -> Function:
    group = ending or scope.person
    if scope.setting.two_groups and not group and (scope.setting.data or _rates(scope)[1:]):
        raise scope.error("the groups have different rates: write rate_a or rate_b")
    return function("rate", 1, partial(means.rate_at, scope, group or _any_group(scope)))


def _any_group(scope: Scope) -> str:
    return "a" if scope.setting.two_groups else ""


def _rates(scope: Scope, group: str = "") -> list[Term]:
    groups = [group] if group or not scope.setting.two_groups else ["a", "b"]
    return list(dict.fromkeys(parts.rate(scope.setting, each) for each in groups))


def _tau_0(scope: Scope, ending: str) -> Meaning:
    """The best threshold when nobody moves."""
    setting, group = scope.setting, ending or scope.population
    if setting.data:
        penalties = [parts.payoff(setting, name) for name in PAYOFFS[1:]]
        numbers = [each.value for each in penalties if isinstance(each, Num)]
        if len(numbers) < len(penalties):
            raise scope.error("with data, tau_0 needs penalties that are plain numbers")
        return num(setting.data.best_threshold(group, *numbers))
    rates = _rates(scope, group)
    calibrated = rates == [L] or setting.features
    kind = "calibrated" if calibrated else "two_rates" if rates[1:] else "one_rate"
    return lower.lookup(replace(scope, population=group, person=group), f"_tau_0_{kind}")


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
    inner, variable = scope.bind(
        _variable(scope, name), extent(Min(start, stop), scope.all_extents())
    )
    return Integral(variable, lower.term(inner, body), start, stop)


def _diff(scope: Scope, node: syntax.Call) -> Term:
    body, written = _arguments(scope, node, "e, x")
    name, at = _variable(scope, written), lower.term(scope, written)
    if name not in scope.local:
        if name not in scope.setting.parameters:
            raise scope.error(f"{name} is not a variable or a parameter", written)
        return in_parameter(scope, name, body)
    inner, variable = lower.near(scope, name, at)
    return Derivative(variable, lower.term(inner, body), at)


def _continuous(scope: Scope, arguments: Sequence[Meaning]) -> Node:
    given = lower.as_function(scope, arguments[0], None)
    if given.arity not in (1, 2, None):
        raise scope.error("continuous takes a function of one argument, or a cost")
    inner, variables = replace(scope, local={}), []
    for name in ("l", "t") if given.arity == 2 else ("t",):
        inner, variable = inner.bind(name, scope.setting.span)
        variables.append(variable)
    body = lower.call(inner, given, [Var(each) for each in variables])
    return Continuous(tuple(variables), lower.as_term(scope, body))


def _iterate(scope: Scope, arguments: Sequence[Meaning]) -> Term:
    step = lower.as_function(scope, arguments[0], None)
    point, times = lower.as_term(scope, arguments[1]), arguments[2]
    if isinstance(times, Hole):
        times = ONE
    if not isinstance(times, Num) or times.value not in range(limits.ITERATIONS + 1):
        raise scope.error(f"iterate(f, x, n) needs a whole number n from 0 to {limits.ITERATIONS}")
    for _ in range(int(times.value)):
        point = lower.as_term(scope, lower.call(scope, step, [point]))
        limits.checked(point, scope.place)
    return point


def _payoff(name: str) -> Primitive:
    return Primitive(lambda scope, _: parts.payoff(scope.setting, name))


PRIMITIVES = {
    "pi": fixed(Pi()),
    "oo": fixed(build.OO),
    "lo": Primitive(lambda scope, _: num(scope.setting.span[0])),
    "hi": Primitive(lambda scope, _: num(scope.setting.span[1])),
    "from_data": Primitive(lambda scope, _: Truth(scope.setting.data is not None)),
    **{name: _payoff(name) for name in PAYOFFS},
    **{name: fixed(function(name, 1, partial(Call, name))) for name in get_args(Elementary)},
    "sqrt": fixed(function("sqrt", 1, lambda x: build.power(x, build.HALF))),
    "min": fixed(function("min", None, partial(extreme, Min))),
    "max": fixed(function("max", None, partial(extreme, Max))),
    "integral": fixed(Form("integral", _integral)),
    "diff": fixed(Form("diff", _diff)),
    "continuous": fixed(Function("continuous", 1, _continuous)),
    "iterate": fixed(Function("iterate", 3, _iterate)),
    "c": Primitive(_cost, has_group_forms=True),
    "rate": Primitive(_rate, has_group_forms=True),
    "tau_0": Primitive(_tau_0, has_group_forms=True),
    "E": means.primitive("E", "everyone"),
    "E_pos": means.primitive("E_pos", "positives"),
    "E_neg": means.primitive("E_neg", "negatives"),
    "P": means.primitive("P", "everyone", probability=True),
    "P_pos": means.primitive("P_pos", "positives", probability=True),
    "P_neg": means.primitive("P_neg", "negatives", probability=True),
}
